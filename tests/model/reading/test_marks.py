from dataclasses import replace

import numpy as np
import pytest
import zxingcpp
from PIL import Image, ImageDraw, ImageFont
from pydantic import ValidationError

from model.arrays import corners_of
from model.errors import BadInput
from model.files.images import Picture
from model.nets.architecture import Mark
from model.pages.layouts import Regions
from model.pages.sums import check_sums
from model.pages.templates.check_boxes import find_check_boxes
from model.pages.templates.table import TemplateTable
from model.pages.templates.template import Template
from model.reading import marks
from model.reading.checks import as_marked
from model.reading.codes import read_code
from model.reading.mark_boxes import boxes_in
from model.reading.marks import allow_for_habit, read_marks, reading_of
from model.schema import Cell, Constraints, Field, Label
from tests.support.surveys import REGIONS, Survey, code_image

ABC = Constraints(format="bubbles", choices=("A", "B", "C"))
GRID = Constraints(format="bubbles", boxes=3, digit_order="01")


def said(reading):
    return reading.text, reading.reason


@pytest.fixture(scope="module")
def survey():
    sheet = Survey().fill("q1", 1).fill("q2", 3).fill("q3", 0).fill("q3", 2)
    sheet.fill("q4", 1).cross("q4", 1, reach=0.3).fill("q5", 2, grey=200)
    return sheet.tick("milk").cross("rice").number("0412").remark().code("=A-17")


def test_a_survey_is_read_by_the_format_of_each_field(page_reader, survey):
    page = page_reader.read(Picture(survey.grey, 1), [Regions(REGIONS)])
    read = {field.name: field.reading for field in page.fields}
    assert {name: each.text for name, each in read.items() if each.verdict == "accepted"} == {
        **{"q1": "B", "q2": "D", "milk": "✓", "rice": "✓", "id": "0412", "code": "=A-17"}
    }
    assert [name for name, each in read.items() if each.verdict == "blank"] == [
        "q6",
        "eggs",
        "salt",
    ]
    assert [read[name].reason for name in ("q3", "remarks")] == ["several_marks", "to_be_typed"]
    assert [read[name].value for name in ("milk", "eggs", "q1", "code")] == [1, None, None, None]
    assert all(each.original is not None and each.corners for each in read.values())


def test_every_field_of_an_unmarked_sheet_is_blank(page_reader):
    page = page_reader.read(Picture(Survey().grey, 1), [Regions(REGIONS)])
    assert {field.reading.verdict for field in page.fields} == {"blank"}


def test_a_template_of_a_filled_sheet_shows_every_box_empty():
    filled = Survey().fill("q1", 0).cross("q2", 3).fill("eggs").cross("salt").number("0977")
    kept = Template.of(Picture(filled.grey, 1), REGIONS).picture.grey.astype(int)
    assert np.count_nonzero(abs(kept - Survey().grey) > 100) < 200


def test_the_printed_heading_of_a_column_of_ticks_is_no_tick(page_reader):
    image = Image.new("L", (400, 300), 250)
    pen = ImageDraw.Draw(image)
    for top in range(20, 260, 60):
        pen.rectangle((100, top, 280, top + 60), outline=40, width=2)
    pen.text((120, 32), "Present", 20, ImageFont.load_default(34))
    for top in (80, 200):
        pen.line((165, top + 30, 178, top + 46, 210, top + 10), 40, 3)
    tick = Constraints(format="tick")
    cells = [
        Field(str(row), corners_of((100, 60 * row - 40, 180, 60)), tick, cell=Cell(1, row, 1))
        for row in range(1, 5)
    ]
    heading, *others = page_reader.read_fields(Picture(np.array(image), 1), cells)
    assert heading.reading.printed
    assert [said(cell.reading) for cell in others] == [("✓", None), ("", "no_ink"), ("✓", None)]


def test_the_ticks_of_a_register_add_up_to_its_written_total():
    grid = [[(x, y) for x in range(0, 200, 40)] for y in (0, 40)]
    table = TemplateTable(grid=grid, columns={"1-3": {"format": "tick"}, "4": {"sum_of": "1-3"}})
    cells = [
        replace(cell, label=Label(text))
        for cell, text in zip(table.fields("days", 1), ("✓", "", "✓", "2"), strict=True)
    ]
    [check] = check_sums(list(table.sums("days")), cells)
    assert (check.computed, check.holds) == (2, True)


def chances(boxes):
    """A letter for each box: . is empty, x marked, p pale, ? spoilt, and ~ probably empty."""
    rows = {".": (1, 0, 0), "x": (0, 1, 0), "?": (0.1, 0.2, 0.7), "~": (0.8, 0.2, 0)}
    rows["p"] = 0, 0.8, 0.2
    found = np.zeros((len(boxes), len(Mark)))
    found[:, [Mark.EMPTY, Mark.OTHER, Mark.DOUBTFUL]] = [rows[box] for box in boxes]
    return found


@pytest.mark.parametrize(
    ("boxes", "constraints", "expected"),
    [
        (".x.", ABC, ("B", None)),
        ("...", ABC, ("", "no_ink")),
        ("x.x", ABC, ("A", "several_marks")),
        ("?.x", ABC, ("C", "doubtful_mark")),
        ("~.x", ABC, ("C", "low_confidence")),
        ("x..xx.", GRID, ("010", None)),
        ("x..x..", GRID, ("01", "missing_mark")),
        ("x..x..", GRID.model_copy(update={"length": (2, 3)}), ("01", None)),
        ("x....x", GRID.model_copy(update={"length": (2, 3)}), ("01", "missing_mark")),
        ("......", GRID, ("", "no_ink")),
    ],
)
def test_only_one_clear_mark_in_each_line_is_accepted(boxes, constraints, expected):
    assert said(reading_of(chances(boxes), constraints, 0.9)) == expected


@pytest.mark.parametrize(
    ("boxes", "accepted"), [("p" * 30 + "?", 30), ("ppp", 0), ("x" * 30 + "p", 30), ("?" * 30, 0)]
)
def test_a_pale_mark_is_accepted_only_where_it_is_the_writers_habit(boxes, accepted):
    tick = Constraints(format="tick")
    verdicts = [reading_of(each, tick, 0.9).verdict for each in allow_for_habit(chances(boxes))]
    assert verdicts == ["accepted"] * accepted + ["unsure"] * (len(boxes) - accepted)


def test_a_low_threshold_never_makes_a_faint_mark_blank():
    assert reading_of(chances("~.."), ABC, 0).verdict == "unsure"


@pytest.mark.parametrize(("width", "pitch"), [(20, 30), (20, 120), (44, 52), (70, 70)])
def test_the_size_of_the_boxes_in_a_row_is_measured(width, pitch):
    image = Image.new("L", (600, 110), 255)
    for x in range(20, 20 + 4 * pitch, pitch):
        ImageDraw.Draw(image).rectangle((x, 20, x + width - 1, 39), outline=0, width=1)
    abcd = Constraints(format="bubbles", choices=tuple("abcd"))
    rows = [Field("", corners_of((20, y, 3 * pitch + width, 20)), abcd) for y in (20, 70)]
    # The second row has lost its print, and takes the measure of the first.
    for boxes in boxes_in(np.array(image), 1, rows):
        assert boxes[:, :2, 0] == pytest.approx(
            np.add.outer(20 + pitch * np.arange(4), (0, width)), abs=3
        )


@pytest.mark.parametrize(
    ("shapes", "reasons"),
    [((Mark.TICK, Mark.CROSS), [None, "unusual"]), ((Mark.CROSS, Mark.CROSS), [None, None])],
)
def test_a_cross_among_the_ticks_of_a_table_is_not_taken_for_a_tick(monkeypatch, shapes, reasons):
    monkeypatch.setattr(marks, "mark_chances", lambda *_: np.eye(len(Mark))[list(shapes)])
    corners, tick = corners_of((0, 0, 9, 9)), Constraints(format="tick")
    cells = [Field("", corners, tick, cell=Cell(1, row, 1)) for row in (1, 2)]
    assert [each.reason for each in read_marks(np.ones((9, 9), "u1"), 1, cells, None)] == reasons


@pytest.mark.parametrize(
    ("codes", "expected"),
    [
        (["0042"], ("0042", None)),
        (["a", "b"], ("a", "several_codes")),
        (["7" * 600], ("7" * 500, "code_too_long")),
        ([], ("", "no_ink")),
    ],
)
def test_only_one_whole_code_is_accepted(codes, expected):
    image = Image.new("L", (600, 300), 255)
    for place, text in enumerate(codes):
        image.paste(code_image(text), (30 + 260 * place, 30))
    assert said(read_code(np.array(image), np.array(corners_of((20, 20, 560, 260))))) == expected


def test_a_bar_code_is_read_and_a_torn_one_goes_to_a_person():
    grey = np.pad(code_image("S511821", zxingcpp.BarcodeFormat.Code128), 40, constant_values=255)
    quad = np.array(corners_of((30, 30, grey.shape[1] - 60, len(grey) - 60)))
    assert said(read_code(grey, quad)) == ("S511821", None)
    grey[:, 150:200] = 255
    assert said(read_code(grey, quad)) == ("", "unreadable_code")


def test_marks_are_not_read_on_strokes(reader):
    with pytest.raises(BadInput, match="on an image"):
        reader.read_strokes([[[0, 0], [5, 9]]], Constraints(format="tick"))


@pytest.mark.parametrize(
    ("given", "fault"),
    [
        ({"format": "tick", "max": 3}, "takes no max"),
        ({"format": "bubbles"}, "two or more different choices"),
        ({"format": "bubbles", "choices": ["A", "A"]}, "two or more different choices"),
        ({"format": "bubbles", "boxes": 31}, "300 bubbles"),
        ({"format": "bubbles", "boxes": 4, "choices": ["A", "B"]}, "made of digits"),
        ({"choices": ["yes"]}, "made of digits"),
        ({"direction": "down"}, "for the format `bubbles`"),
    ],
)
def test_constraints_that_a_format_cannot_use_are_refused(given, fault):
    with pytest.raises(ValidationError, match=fault):
        Constraints(**given)


def test_a_typed_label_becomes_the_mark_that_it_stands_for():
    assert [as_marked(label, Constraints(format="tick")) for label in "10?"] == ["✓", "", "?"]
    assert [as_marked(label, ABC) for label in "bE"] == ["B", "E"]


def test_the_boxes_and_bubbles_of_a_filled_sheet_are_proposed():
    sheet = Survey().fill("q1", 0).fill("q2", 3).tick("milk").number("0412")
    found = find_check_boxes(Picture(sheet.grey, 1))
    expected = [region for region in REGIONS.values() if region.format in ("tick", "bubbles")]
    assert len(found) == len(expected)
    for region in expected:
        [near] = (f.constraints for f in found if abs(f.quad - corners_of(region.box)).max() < 4)
        assert (near.format, near.choices, near.boxes) == (
            region.format,
            region.choices,
            region.boxes,
        )
