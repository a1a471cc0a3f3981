from dataclasses import replace

import pytest

from model.pages.context.page import apply_context
from model.pages.context.totals import sums_of
from model.pages.sums import Sum, check_sums
from model.schema import COLUMN_OF_TEXT, Constraints, Reading
from tests.support.readings import LEDGER, WORD, doubts, seen, table

COLUMN = [
    [text]
    for text in ["23.4", "21.9", "24.1", "22.6", "25.0", "23.8", "21.2", "24.7", "22.3", "23.1"]
]
MARK = Reading("", "not_a_digit", "no_digits", 0.0)
DASH = Reading("", "not_a_digit", "dash", 0.97)


def judged(rows, threshold=0.9, **changed):
    return apply_context(table(rows, **changed), (), threshold)


def failures(page):
    return [c.failure for c in check_sums(sums_of([page]), page.fields) if c.holds is False]


@pytest.mark.parametrize(
    ("ink", "text", "reason"),
    [
        ({"234": 0.6, "23.4": 0.39}, "23.4", "low_confidence"),
        ({"23.4": 0.6, "234": 0.39}, "23.4", None),
        ({"73.4": 0.52, "23.4": 0.46}, "23.4", None),
        ({"73.4": 0.77, "23.4": 0.22}, "23.4", "low_confidence"),
        ({"234": 0.88, "23.4": 0.1}, "23.4", "low_confidence"),
        ({"23.4": 0.55, "23.9": 0.44}, "23.4", "low_confidence"),
        ({"73.4": 0.88, "23.4": 0.11}, "73.4", "unusual"),
        ({"234": 0.93, "23.4": 0.06}, "234", "unusual"),
        ({"73.4": 0.3, "23.4": 0.1}, "23.4", "low_confidence"),
        ("93.4", "93.4", "unusual"),
        ("-23.4", "-23.4", "unusual"),
        ("17", "17", "unusual"),
        ("27.5", "27.5", None),
        ("24", "24", None),
    ],
)
def test_a_column_settles_near_calls_and_flags_outliers(ink, text, reason):
    first, *others = judged(COLUMN, t1r1c1=ink).fields
    assert (first.text, first.reading.reason, doubts(others)) == (text, reason, {})


@pytest.mark.parametrize(("share", "clear_rows"), [(0.4, 3), (0.28, 10)])
def test_a_point_that_is_faint_in_row_after_row_is_supplied(share, clear_rows):
    faint = [[{text.replace(".", ""): 0.98 - share, text: share}] for [text] in COLUMN[1:]]
    page = judged(faint + COLUMN[:clear_rows])
    [line] = page.fields[0].reading.lines
    assert [(c.text, c.box[2]) for c in line.characters] == [
        ("2", 10),
        ("1", 10),
        (".", 0),
        ("9", 10),
    ]
    assert (page.fields[0].reading.value, doubts(page.fields)) == (21.9, {})


def test_no_point_is_supplied_where_the_column_has_none():
    whole = [[text.replace(".", "")] for [text] in COLUMN]
    first = judged(whole, t1r1c1={"234": 0.6, "23.4": 0.39}).fields[0]
    assert (first.text, first.needs_review) == ("234", False)


def test_misreadings_do_not_shield_each_other():
    page = judged(COLUMN * 2, t1r1c1="234", t1r2c1="219")
    assert doubts(page.fields) == {"t1r1c1": "unusual", "t1r2c1": "unusual"}


def test_a_row_of_another_kind_is_not_judged_by_its_columns():
    counts = [["18", {"12": 0.7, "1.2": 0.25}, "27"]]
    page = judged([["1941", "1942", "1943"], *(row * 3 for row in COLUMN), *counts])
    assert (page.fields[-2].text, doubts(page.fields)) == ("12", {"t1r12c2": "low_confidence"})


def test_nothing_is_accepted_at_a_min_confidence_of_one():
    assert all(field.needs_review for field in judged(LEDGER, 1).fields)


def test_sums_and_means_are_found_in_both_directions():
    page = judged(LEDGER)
    assert [(t.is_row, t.line, t.parts, t.mean) for t in page.totals] == [
        (True, 6, (0, 1, 2, 3, 4, 5), False),
        (True, 7, (0, 1, 2, 3, 4, 5), True),
        (False, 4, (0, 1, 2, 3), False),
    ]
    assert (doubts(page.fields), failures(page)) == ({}, [])


def test_subtotals_are_found_and_a_grand_total_of_them():
    second = [
        [f"{float(text) + 1.1 * n:.1f}" for text in row[:4]] for n, row in enumerate(LEDGER[:3])
    ]

    def total(rows):
        return [f"{sum(map(float, texts)):.1f}" for texts in zip(*rows, strict=True)]

    first = [row[:4] for row in LEDGER[3:6]]
    rows = [*first, total(first), [""] * 4, *second, total(second), total(first + second)]
    found = [(total.line, total.parts) for total in judged(rows).totals]
    assert found == [(3, (0, 1, 2)), (8, (5, 6, 7)), (9, (3, 8))]


def test_a_total_that_the_template_gives_is_not_found_again():
    page = judged(LEDGER)
    [row_sums] = [total for total in page.totals if not total.is_row]
    given = sums_of([page.replace(totals=(row_sums,))])
    assert {*apply_context(table(LEDGER), given, 0.9).totals} == {*page.totals} - {row_sums}


def test_found_sums_settle_what_a_column_cannot():
    page = judged(LEDGER, t1r2c2={"28.4": 0.55, "28.3": 0.4}, t1r4c1={"17.6": 0.5})
    assert (page.fields[6].text, doubts(page.fields)) == ("28.3", {})


def test_a_failing_row_and_a_failing_column_point_at_one_cell():
    page = judged(LEDGER, t1r2c2="28.4")
    assert (page.fields[6].text, doubts(page.fields)) == ("28.4", {"t1r2c2": "sum_fails"})
    assert "t1r2c1 + t1r2c2 + t1r2c3 + t1r2c4 is 74.6, but t1r2c5 is 74.5" in failures(page)


def test_a_writers_wrong_total_stays_and_is_flagged():
    page = judged([row[:4] for row in LEDGER[:7]], t1r7c2="196.2")
    assert (page.fields[-3].text, page.fields[-3].reading.reason) == ("196.2", "sum_fails")
    assert failures(page) == [
        "t1r1c2 + t1r2c2 + t1r3c2 + t1r4c2 + t1r5c2 + t1r6c2 is 186.2, but t1r7c2 is 196.2"
    ]


def test_a_row_of_totals_may_hold_a_highest_value_too():
    page = judged([[*row, row[0]] for row in LEDGER[:7]], t1r7c6="17.6")
    assert [total.places for total in page.totals if total.is_row] == [(0, 1, 2, 3, 4)]
    assert doubts(page.fields) == {}


def test_a_given_sum_is_not_found_again():
    given = Sum(parts=[f"t1r{row}c1" for row in range(1, 7)], total="t1r7c1")
    sums = sums_of([apply_context(table(LEDGER), [given], 0.9)], [given])
    assert [each for each in sums if each.total == "t1r7c1"] == [given]


def test_a_column_of_words_is_one_doubt_and_hides_no_number():
    blot = Reading("", "unsure", "obscured", 0.0)
    page = judged([[WORD]] * 10, t1r4c1={"12": 0.5}, t1r5c1=blot)
    assert doubts(page.fields) == {
        "t1r1c1": "words",
        "t1r4c1": "low_confidence",
        "t1r5c1": "obscured",
    }
    assert (page.fields[1].reading.verdict, page.fields[1].reading.reason) == (
        "not_a_digit",
        COLUMN_OF_TEXT,
    )


def test_words_among_numbers_or_under_constraints_stay_doubts():
    assert len(doubts(judged([[WORD]] * 6 + COLUMN[:4]).fields)) == 6
    page = table([[WORD]] * 6)
    fields = [replace(field, constraints=Constraints(max=20)) for field in page.fields]
    assert len(doubts(apply_context(page.replace(fields=fields), (), 0.9).fields)) == 6


def test_doubtful_print_passes_only_among_words_that_tesseract_was_sure_of():
    sure = Reading("Ada Byron", "accepted", None, 0.95, printed=True)
    unsure = sure.doubted("low_confidence")
    assert len(doubts(judged([[sure]] * 4 + [[unsure]] * 4).fields)) == 1
    assert len(doubts(judged([[unsure]] * 8).fields)) == 8


def test_digits_among_ticks_are_unusual_and_do_not_vouch_for_each_other():
    queries = [[{"2": 0.85}]] * 5 + [["7"], ["111"]]
    page = judged([[MARK]] * 9 + queries)
    assert doubts(page.fields).keys() == {"t1r1c1", *(f"t1r{row}c1" for row in range(10, 17))}
    assert page.fields[-1].reading.reason == "unusual"


@pytest.mark.parametrize(("number", "threshold"), [({"23.4": 0.3}, 0.9), ("7", 1)])
def test_a_hard_hand_or_a_strict_min_confidence_makes_no_column_of_text(number, threshold):
    assert len(doubts(judged([[WORD]] * 6 + [[number]] * 4, threshold).fields)) == 10


def test_a_column_of_dashes_needs_no_review_unless_they_are_among_marks():
    assert doubts(judged([[DASH]] * 8).fields) == {}
    assert doubts(judged([[MARK]] * 6 + [[DASH]] * 4).fields)["t1r10c1"] == "dash"


def test_clear_dashes_among_numbers_need_no_review():
    page = judged([*COLUMN, *[[DASH]] * 4, [replace(DASH, confidence=0.6)]])
    assert (page.fields[-2].text, doubts(page.fields)) == ("-", {"t1r15c1": "dash"})


def test_a_dash_is_not_accepted_as_the_total_of_a_failing_sum():
    page = table([["12", "3", DASH], *[["", "", DASH]] * 4])
    sums = [Sum(parts=[f"t1r{n}c1", f"t1r{n}c2"], total=f"t1r{n}c3") for n in range(1, 6)]
    assert doubts(apply_context(page, sums, 0.9).fields) == {"t1r1c3": "dash"}


def test_a_doubt_of_the_layout_is_never_lifted():
    page = table(LEDGER)
    fields = [
        replace(f, doubt="poorly_aligned", reading=seen(f.text).doubted("poorly_aligned"))
        for f in page.fields
    ]
    assert apply_context(page.replace(fields=fields), (), 0.9).fields == fields


def test_a_speck_is_not_accepted_as_a_point_where_the_other_points_are_plain():
    reading = seen({"242": 0.2, "24.2": 0.12})
    reading = replace(reading, lines=(replace(reading.lines[0], digits_confidence=0.98),))
    first = judged(COLUMN, t1r1c1=reading).fields[0]
    assert (first.text, first.needs_review) == ("24.2", True)
