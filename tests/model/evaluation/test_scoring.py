import pytest

from model.evaluation.baseline import changed_readings, worse_figures
from model.evaluation.pictures import miss_sheet
from model.evaluation.reader_report import SetReport
from model.evaluation.scoring import Figures, Label, score, score_block
from model.schema import Reading


def scored(label, text, verdict, place="a", confidence=None):
    return score(Label(place, label), Reading(text, verdict, None, confidence))


def report(*rows):
    fields = [scored(*row[:3], f"f{number}", *row[3:]) for number, row in enumerate(rows)]
    return SetReport(figures=Figures.of(fields), fields=fields)


def grid(text, make):
    rows = enumerate(text.split("/"), start=1)
    return {(r, c): make(cell) for r, row in rows for c, cell in enumerate(row.split(","), start=1)}


def block(text):
    return [Label("cell", cell, position=at) for at, cell in grid(text, str).items()]


def table(text):
    return grid(text, lambda cell: Reading(cell, "accepted" if cell else "blank", None, None))


@pytest.mark.parametrize(
    ("compare", "label", "right", "wrong"),
    [
        ("text", "07,5", ["07,5", "07, 5"], ["7,5", "07.5"]),
        ("digits", "1250", ["1.250-", "12\n50"], ["125"]),
        ("cell", "0.5", [",5", "0,5", "-.5-", ".5."], ["5", "-0.5"]),
        ("cell", "-12", ["-12"], ["12", "-12-"]),
        ("line", "154", ["9\n15.4"], ["15\n4", "9154"]),
        ("tenths", "28.1", ["28,1", "281", "28.10"], ["2.81", "281.0", "28/1", ""]),
    ],
)
def test_a_text_is_compared_as_its_set_asks(compare, label, right, wrong):
    label = Label("a", label, compare=compare)
    readings = [Reading(text, "unsure", None, None) for text in right + wrong]
    assert [each.text for each in readings if score(label, each).right] == right


@pytest.mark.parametrize(
    ("label", "right"),
    [("", ["blank"]), ("-", ["blank", "not_a_digit"]), ("?", ["unsure", "not_a_digit"])],
)
def test_a_label_that_is_no_number_is_met_by_a_verdict(label, right):
    verdicts = ["accepted", "unsure", "blank", "not_a_digit", "missing", "failed"]
    assert [verdict for verdict in verdicts if scored(label, "1", verdict).right] == right


def test_each_figure_has_its_own_denominator():
    numbers = [("1", "1", "accepted"), ("2", "2", "unsure"), ("3", "8", "accepted")]
    numbers += [("4", "", "blank"), ("5", "6", "unsure")]
    others = [("?", "", "not_a_digit"), ("", "", "blank"), ("", "1", "accepted")]
    others += [("", "1", "unsure")]
    assert report(*numbers, *others).figures == Figures(
        fields=9, numbers=5, right=2 / 5, accepted=1 / 5, silent=3 / 7, empty_blank=1 / 3
    )


def test_a_block_is_laid_where_most_numbers_agree():
    tables = [table("1,9"), table("7,7,7/7,1,2/7,,5")]
    fields = score_block(block("1,2/,4/5,6"), tables)
    assert [each.text for each in fields] == ["1", "2", "", "5", "", ""]
    assert [each.right for each in fields] == [True, True, True, False, False, False]
    assert [each.verdict for each in fields[-2:]] == ["missing", "missing"]


def test_the_accepted_cells_of_a_table_that_does_not_fit_are_silent_errors():
    fields = score_block(block("1,2,3/4,5,6/,,"), [table("1,9/,")])
    assert [each.silent for each in fields] == [True] * 2 + [False] * 4
    assert not any(each.right for each in fields)


def test_a_changed_reading_is_listed_and_only_a_loss_is_worse():
    old = report(("1", "7", "unsure"), ("2", "2", "accepted", 0.99), ("3", "3", "accepted"))
    new = report(("1", "7", "accepted"), ("2", "2", "accepted", 0.95), ("3", "3", "accepted"))
    assert list(changed_readings(old, new)) == [
        "f0, labelled '1': '7' unsure, wrong → '7' accepted, wrong",
        "fields that differ only in confidence, by over 0.01: 1",
    ]
    assert list(worse_figures(old, new)) == ["silent went from 0.00% to 33.33%"]
    assert list(worse_figures(new, old)) == list(changed_readings(old, old)) == []


def test_a_loss_in_one_kind_or_of_the_whole_set_is_worse():
    good, bad = report(("", "", "blank")), report(("", "1", "accepted"))
    assert list(worse_figures(*(SetReport(kinds={"a": r.figures}) for r in (good, bad)))) == [
        "silent of a went from 0.00% to 100.00%",
        "empty_blank of a went from 100.00% to 0.00%",
    ]
    unread = SetReport(error="damaged")
    assert list(worse_figures(good, unread)) == ["it can no longer be read"]
    assert list(worse_figures(unread, unread)) == list(worse_figures(unread, bad)) == []


def test_the_sheet_of_misses_begins_with_the_silent_ones():
    fields = report(("1", "7", "unsure", 0.8), ("2", "2", "accepted"), ("$3$", "", "blank")).fields
    [panel] = miss_sheet(fields).axes
    assert [text.get_text().split() for text in panel.texts[1:]] == [
        ["f2", "label", "'$3$'", "read", "''", "blank"],
        ["f0", "label", "'1'", "read", "'7'", "unsure"],
    ]
