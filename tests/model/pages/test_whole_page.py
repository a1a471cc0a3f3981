"""A page of tables as a whole: how it lies, its streaks, and when nothing on it is accepted."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from model.arrays import corners_of
from model.files.images import Picture
from model.pages.layouts import Regions, Tables, WholePicture
from model.pages.orientation import AS_SENT, Orientation
from model.pages.tables import turn
from model.pages.tables.doubts import page_doubt
from model.pages.tables.fields import RuledPage
from model.pages.tables.grid import CellGrid
from model.pages.tables.streaks import find_streaks, flag_streaked, paint_out
from model.schema import Cell, Field, Line, Page, Reading, Region
from model.synthesis.pages import table_page

WAYS = [Orientation(*way) for way in product(range(4), (False, True))]
WORDS = Reading("", "not_a_digit", "words", 0.0, printed=True)


@pytest.fixture(scope="module")
def page():
    return table_page(4, rows=4, columns=4, empty=0)


def lying(pixels, way):
    pixels = np.rot90(pixels[:, :: -1 if way.mirrored else 1], -way.quarters)
    return Picture(np.ascontiguousarray(pixels), 1.0)


def number(text, confidence=0.99, box=(0, 0, 1, 1)):
    return Reading(text, "accepted", None, confidence, (Line(text, box, confidence, (), ()),))


def grid_of(rows, columns):
    junctions = np.dstack(np.meshgrid(np.arange(columns + 1.0), np.arange(rows + 1.0))) * 50
    owners = np.arange(rows * columns).reshape(rows, columns)
    return CellGrid(junctions, owners, owners < 0, owners >= 0)


def orientation_by(readings, otherwise, rows=6):
    """Each cell reads as `readings` has it for that way. Also returns how many were read."""
    count = []

    def read_fields(_, fields):
        count.extend(fields)
        for field in fields:
            box = corners_of((*field.quad.min(axis=0), 50, 50))
            [way] = (way for way in WAYS if way.reordered(box) == field.corners)
            yield replace(field, reading=readings.get(way, otherwise))

    return *turn.find_orientation(read_fields, None, [grid_of(rows, 4)]), len(count)


@pytest.mark.parametrize("way", WAYS)
def test_a_page_lies_in_the_way_that_it_reads_best(way):
    readings = {Orientation((way.quarters + 2) % 4, not way.mirrored): number("32", 0.7)}
    assert orientation_by(readings | {way: number("47")}, number("8", 0.3))[:2] == (way, True)


def test_a_clear_upright_page_is_tried_in_no_other_way():
    assert orientation_by({}, number("47")) == (AS_SENT, True, 8)


def test_numbers_that_nobody_writes_do_not_turn_a_page():
    readings = {AS_SENT: number(".08", 0.6), Orientation(2): number("80.")}
    assert orientation_by(readings, number("1"))[:2] == (AS_SENT, True)


def test_a_tie_goes_to_the_way_that_the_page_was_sent():
    readings = {AS_SENT: number("69"), Orientation(2): number("69")}
    assert orientation_by(readings, number("1"))[:2] == (AS_SENT, True)


def test_a_near_call_for_another_way_is_a_doubt():
    readings = {AS_SENT: number("69", 0.97), Orientation(2): number("69", 0.99)}
    assert orientation_by(readings, number("1"))[:2] == (AS_SENT, False)


def test_print_decides_where_the_numbers_cannot(monkeypatch):
    def words_in(_, cells):
        upside_down = (a > b and a[1] > d[1] for a, b, _, d in cells)
        return [[("January", 0.95)] if each else [("Aj", 0.4)] for each in upside_down]

    monkeypatch.setattr(turn, "words_in", words_in)
    assert orientation_by({}, WORDS)[:2] == (Orientation(2), True)


@pytest.mark.parametrize("way", WAYS)
def test_what_was_read_upright_is_mapped_back_to_the_picture_that_was_sent(way):
    pixels = np.zeros((40, 60), np.uint8)
    pixels[5:9, 10:30], pixels[5, 10] = 1, 2
    sent, box = lying(pixels, way), (10, 5, 20, 4)
    assert (way.upright(sent).pixels == pixels).all()
    field = Field("a", corners_of(box), reading=number("1", box=box))
    [field] = way.as_sent(Page(fields=[field]), way.upright(sent)).fields
    x, y, width, height = map(int, field.reading.lines[0].box)
    assert sent.pixels[y : y + height, x : x + width].sum() == 81 == width * height + 1
    assert np.abs(np.argwhere(sent.pixels == 2)[0, ::-1] + 0.5 - field.corners[0]).max() == 0.5


def test_a_mirrored_and_turned_page_gives_the_same_answers(page_reader, page, monkeypatch):
    def answers(way):
        monkeypatch.setattr("model.pages.tables.fields.find_orientation", lambda *_: (way, True))
        read = page_reader.read(lying(page.pixels, way), [Tables()])
        return [(each.name, each.text, each.reading.confidence) for each in read.fields]

    assert answers(Orientation(1, mirrored=True)) == answers(AS_SENT)


def test_a_turn_that_is_given_applies_to_regions_and_whole_pictures(page_reader, page):
    (left, top), _, (right, bottom), _ = page.fields["t1r2c2"].corners.astype(int)
    crop = page.pixels[top + 3 : bottom - 3, left + 3 : right - 3]
    regions = {"a": Region(box=(left, top, right - left, bottom - top))}
    for pixels, layout in ((page.pixels, Regions(regions)), (crop, WholePicture())):
        [upright] = page_reader.read(lying(pixels, AS_SENT), [layout]).fields
        sent = lying(pixels, Orientation(3))
        [turned] = page_reader.read(sent, [layout._replace(turn="270")]).fields
        assert upright.text and turned.text == upright.text


@pytest.mark.parametrize(("grey", "quarters"), [(20, 0), (255, 0), (20, 1)])
def test_a_streak_is_no_rule_and_obscures_the_numbers_that_it_crosses(page, grey, quarters):
    pixels = page.pixels.copy()
    pixels[:, 500:503] = grey
    [streak] = find_streaks(picture := lying(pixels, Orientation(quarters)))
    cleaned = paint_out(picture, [streak])
    assert np.median(np.rot90(cleaned.grey, quarters)[:, 501]) > 200
    boxes = [(x, 300, 40, 30) for x in (480, 520)]
    boxes = [(300, x, 30, 40) for x, *_ in boxes] if quarters else boxes
    fields = flag_streaked([Field(reading=number("12", box=box)) for box in boxes], [streak])
    assert [each.reading.reason for each in fields] == ["obscured", None]


@pytest.mark.parametrize("inset", [-2, 10])
def test_the_rules_of_a_crop_are_no_streaks(page, inset):
    crop = page.pixels[200 + inset : -100 - inset, 100 + inset : -100 - inset]
    assert find_streaks(Picture(crop.copy(), 1.0)) == []


@pytest.mark.parametrize(
    ("confidences", "doubtful_rows", "why"),
    [
        ((0.6, 0.6, 0.1), 3, None),
        ((0.1, 0.1, 0.95), 0, None),
        ((0.1, 0.1, 0.6), 0, "most of the page is illegible"),
        ((0.99, 0.99, 0.99), 7, "most of the table's rules are in doubt"),
    ],
)
def test_a_page_is_in_doubt_if_most_of_it_is(confidences, doubtful_rows, why):
    grid = grid_of(10, 3)
    grid.doubtful[:doubtful_rows] = True
    cells = [
        Field(cell=Cell(1, row, column), reading=number("5", confidence))
        for row, (column, confidence) in product(range(10), enumerate(confidences))
    ]
    assert page_doubt(RuledPage(None, [grid], [], AS_SENT), cells) == why


def test_nothing_on_a_doubtful_page_is_accepted_or_blank(page_reader, page, monkeypatch):
    monkeypatch.setattr("model.pages.tables.fields.find_orientation", lambda *_: (AS_SENT, False))
    read = page_reader.read(lying(page.pixels, AS_SENT), [Tables()])
    assert {(f.reading.verdict, f.reading.reason) for f in read.fields} == {
        ("unsure", "doubtful_page")
    }
    assert "give its turn" in read.error
