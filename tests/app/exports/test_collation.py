import pytest

from app.exports.collation import collate


def cut(batch, parts, pages):
    """A digit is a page that matches that template, and a dot is one that matches none."""
    cuts = collate([None if page == "." else int(page) - 1 for page in batch], parts, pages)
    return " ".join(batch[each] for each, _ in cuts)


@pytest.mark.parametrize(
    "sheets",
    [
        "1234 1234",
        "234 1234 1234",
        "1234 124 1234",
        "123 1234 1234",
        "1234 2134 1234",
        "1243 1234 4321",
        "1234 12.34 1234",
        "1234. 1234",
        "1234 1.34 1234",
        "1234 .234 1234",
        "1 1 1234",
    ],
)
def test_a_missing_extra_blank_or_swapped_page_shifts_no_other_sheet(sheets):
    assert cut(sheets.replace(" ", ""), parts=4, pages=4) == sheets


@pytest.mark.parametrize(
    "sheets",
    [
        "1... 1... 1...",
        "1.. 1... 1...",
        "1... 1.... 1...",
        "1... .... 1...",
        "... 1... 1...",
        "..1. ..1. ..1.",
        "..1. .... ..1.",
        "..1. ..1 ..1. ..1.",
    ],
)
def test_nor_where_only_one_page_has_a_template(sheets):
    assert cut(sheets.replace(" ", ""), parts=1, pages=4) == sheets


def test_each_page_of_a_one_page_form_is_a_sheet():
    assert cut("1..11", parts=1, pages=1) == "1 . . 1 1"


def test_a_sheet_stays_within_its_file_unless_a_scanner_split_it():
    def sheets(batch, file_boundaries):
        found = collate(batch, parts=3, pages=3, file_boundaries=file_boundaries)
        return [(cut.stop - cut.start, faults.across_files) for cut, faults in found]

    assert sheets([0, 1, 2, 0, 1], {2}) == [(2, False), (3, False)]
    assert sheets([0, 1, 2, None, 0, 1, 2], {3, 4}) == [(3, False), (1, False), (3, False)]
    assert sheets([0, 1, 2, 0, 1, 2], {4}) == [(3, False), (3, True)]


def test_a_sheet_that_may_be_two_peoples_halves_is_doubted():
    found = collate([0, 0, 1, 1], parts=2, pages=2)
    assert [faults.between_incomplete_sheets for _, faults in found] == [False, True, False]
