from functools import cache

import cv2
import numpy as np
import pytest
from PIL import Image

from model.files.documents import decode_page
from model.files.images import Picture
from model.pages.templates import alignment
from model.pages.templates.alignment import is_blank_page
from model.pages.templates.template import Template
from model.schema import Region
from model.synthesis.page_canvas import Canvas
from model.synthesis.page_photos import photographed, scaled, turned
from model.synthesis.pages import form_page, table_page
from tests.support.handwriting import saved


def picture(page):
    return Picture(page.pixels, 1.0)


def locate(template, picture):
    return alignment.locate([template], picture)[1]


def template_of(page):
    written = {name: each for name, each in page.fields.items() if not each.printed}
    return Template.of(picture(page), {name: Region(box=f.box) for name, f in written.items()})


@cache
def form():
    return template_of(form_page(0))


@cache
def photo():
    return photographed(form_page(1), 1, tilt=0.08, curl=0.018)


def misses(fields, page):
    """How far each field's worst corner is from the truth, in heights of that field."""
    found = {}
    for field in fields:
        truth = page.fields[field.name].corners
        height = np.linalg.norm(truth[0] - truth[3])
        found[field.name] = np.abs(field.corners - truth).max() / height
    return found


def doubted(fields):
    return {field.name for field in fields if field.doubt == "poorly_aligned"}


@pytest.mark.parametrize(("quarters", "factor"), [(0, 1), (1, 0.4), (2, 0.6), (3, 1.5)])
def test_a_curled_and_shadowed_sheet_is_found_at_any_turn_and_size(quarters, factor):
    page = turned(scaled(photo(), factor), quarters)
    fields = locate(form(), picture(page))
    assert [field.name for field in fields] == list(page.fields)
    assert max(misses(fields, page).values()) < 0.15
    assert not doubted(fields)


def test_corners_are_in_the_callers_pixels_when_a_pdf_was_reduced():
    reduced = decode_page(saved(Image.fromarray(photo().pixels), "PDF"), longest=1000)
    assert reduced.scale == pytest.approx(2, abs=0.01)
    assert max(misses(locate(form(), reduced), photo()).values()) < 0.15


def test_a_blank_sheet_serves_as_well_as_a_filled_one():
    fields = locate(template_of(form_page(filled=False)), picture(photo()))
    assert max(misses(fields, photo()).values()) < 0.15


def test_fields_beyond_the_edge_are_doubted_and_the_others_are_not():
    page = form_page(2)
    cut = round(page.fields["total"].corners[:, 1].mean())
    fields = locate(form(), Picture(page.pixels[:cut], 1.0))
    assert doubted(fields) == {"total", "marker"}


@pytest.mark.parametrize("shade", [60, 255], ids=["thumb", "paper"])
def test_a_half_covered_field_is_doubted(shade):
    page = form_page(2)
    x, y, width, height = map(round, page.fields["room"].box)
    page.pixels[y - 12 : y + height + 12, x + width // 2 : x + width + 40] = shade
    assert doubted(locate(form(), picture(page))) == {"room"}


def test_every_cell_of_a_long_table_is_found_in_its_own_row():
    page = photographed(table_page(1, rows=24, columns=4), 3, curl=0.01)
    fields = locate(template_of(table_page(0, rows=24, columns=4)), picture(page))
    assert max(misses(fields, page).values()) < 0.25
    assert not doubted(fields)


def test_a_table_that_lost_a_row_is_not_read_one_row_out():
    page = form_page(2)
    top, bottom = (round(page.fields["q3"].corners[i, 1]) + 5 for i in (0, 3))
    shorter = Picture(np.delete(page.pixels, np.s_[top:bottom], axis=0), 1.0)
    fields = {field.name: field for field in locate(form(), shorter)}
    assert fields["q3"].doubt
    for name in ("q4", "q5", "q6", "total"):
        level = page.fields[name].corners[0, 1] - (bottom - top)
        assert fields[name].doubt or fields[name].corners[0][1] == pytest.approx(level, abs=20)


@pytest.mark.parametrize(("erased", "in_doubt"), [(1, 9), (4, 4)], ids=["a row", "a cover"])
def test_rows_without_captions_are_doubted_if_one_is_lost_but_not_beside_a_cover(erased, in_doubt):
    page = form_page(filled=False)
    page.pixels[580:1200] = 255
    boxes = {f"row{n}": (700, 600 + 60 * n, 200, 44) for n in range(9)}
    for x, y, width, height in boxes.values():
        cv2.rectangle(page.pixels, (x, y), (x + width, y + height), (0, 0, 0), 2)
    template = Template.of(picture(page), {name: Region(box=box) for name, box in boxes.items()})
    page.pixels[592 + 60 * (9 - erased) : 1200] = 255
    found = alignment.locate([template], picture(page))
    assert len(doubted(found.fields) if found else boxes) == in_doubt


@pytest.mark.parametrize(("axis", "quarters"), [(1, 0), (0, 2)], ids=["beside", "head to foot"])
def test_with_two_sheets_in_the_picture_every_field_is_doubted(axis, quarters):
    both = np.concatenate([form_page(1).pixels, turned(form_page(2), quarters).pixels], axis)
    assert {field.doubt for field in locate(form(), Picture(both, 1.0))} == {"several_sheets"}


def test_a_neighbours_heading_or_another_form_is_no_second_sheet():
    page = form_page(1).pixels
    for other in (form_page(2).pixels[:600], cv2.resize(table_page(1).pixels, (1240, 900))):
        fields = locate(form(), Picture(np.concatenate([page, other]), 1.0))
        assert {field.doubt for field in fields} == {None}


OTHERS = {
    "another form": lambda: table_page(1).pixels,
    "mirrored": lambda: form_page(1).pixels[:, ::-1].copy(),
    "blank": lambda: np.full((900, 700), 240, np.uint8),
    "noise": lambda: np.random.default_rng(0).integers(256, size=(300, 300), dtype=np.uint8),
    "one pixel": lambda: np.zeros((1, 1), np.uint8),
    "a thread": lambda: np.random.default_rng(0).integers(256, size=(2, 5000), dtype=np.uint8),
}


@pytest.mark.parametrize("kind", OTHERS)
def test_anything_else_does_not_match(kind):
    assert alignment.locate([form()], Picture(OTHERS[kind](), 1.0)) is None


def test_the_pages_of_a_longer_form_are_told_apart():
    templates = [template_of(table_page(0)), form()]
    assert alignment.locate(templates, picture(form_page(3)))[0] == 1
    assert alignment.locate(templates, picture(table_page(3)))[0] == 0
    assert alignment.locate(templates, Picture(OTHERS["blank"](), 1.0)) is None


def quiz_page(seed, *, heading=True):
    """A scan with the same small heading as the others, over a long question of its own."""
    rng = np.random.default_rng(seed)
    canvas = Canvas(800, 1024, rng)
    words = [
        "the",
        "tank",
        "of",
        "water",
        "and",
        "a",
        "rope",
        "in",
        "mass",
        "of",
        "liquid",
        "find",
        "its",
        "height",
        "at",
        "planet",
    ]
    for line in range(12):
        canvas.print(" ".join(rng.choice(words, 12)), (90, 70 + 75 * heading + 24 * line), 19)
    if heading:
        canvas.print("Name and student number", (70, 80), 16, bold=True)
        canvas.print("Section of the course", (560, 80), 16, bold=True)
        for box in QUIZ_BOXES.values():
            canvas.frame(box)
    return Picture(np.roll(canvas.pixels, seed, axis=(0, 1)), 1.0)


QUIZ_BOXES = {"id": (70, 95, 190, 26), "section": (560, 95, 150, 26)}


def test_versions_of_a_quiz_match_by_their_heading_and_its_other_pages_do_not():
    template = Template.of(quiz_page(0), {name: Region(box=b) for name, b in QUIZ_BOXES.items()})
    for seed in (3, 5):
        for field in locate(template, quiz_page(seed)):
            x, y, width, height = QUIZ_BOXES[field.name]
            true = np.add([(x, y), (x + width, y + height)], seed)
            assert (field.doubt, field.quad[::2]) == (None, pytest.approx(true, abs=1.5))
    assert alignment.locate([template], quiz_page(4, heading=False)) is None


def test_a_blank_page_may_have_grain_and_a_dark_edge_but_no_writing():
    sheet = np.random.default_rng(0).normal(235, 3, (1754, 1240)).astype(np.uint8)
    sheet[:, :30] = 40
    assert is_blank_page(Picture(sheet, 1.0))
    sheet[800:860, 500:824] = picture(form_page(1)).grey[270:330, 400:724]
    assert not is_blank_page(Picture(sheet, 1.0))
