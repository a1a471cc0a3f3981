"""Pale writing is judged with the rest of its page."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from model.arrays import corners_of
from model.files.images import Picture
from model.reading.show_through import without_show_through
from model.reading.verdicts import Draft
from model.schema import Field, Line, Reading
from tests.support.plain_hand import page, strokes

WIDTH, HEIGHT = 240, 110
DARK, PALE = ["34", "72", "56", "29"], ["47", "23", "34", "92", "37", "13", "79", "74", "43", "80"]


def cell(text, ink, mirrored=False):
    paths = strokes(text)
    points = np.concatenate(paths)
    shift = np.array([WIDTH, HEIGHT]) / 2 - (points.min(axis=0) + points.max(axis=0)) / 2
    pixels = page([(path + shift).tolist() for path in paths], (WIDTH, HEIGHT), 235, ink)
    return cv2.GaussianBlur(pixels[:, ::-1], (0, 0), 1) if mirrored else pixels


def read_column(reader, cells):
    boxes = [(0, row * HEIGHT, WIDTH, HEIGHT) for row in range(len(cells))]
    fields = [Field(str(box), corners_of(box)) for box in boxes]
    return [field.reading for field in reader.read_fields(Picture(np.vstack(cells), 1), fields)]


def test_the_backs_writing_is_blank_and_pencil_among_it_is_not(reader):
    back = [cell(text, 200, mirrored=True) for text in PALE]
    *read, pencil = read_column(reader, [*(cell(t, 40) for t in DARK), *back, cell("57", 200)])
    assert [(each.text, each.verdict) for each in read[:4]] == [(t, "accepted") for t in DARK]
    assert {each.verdict for each in read[4:]} == {"blank"}
    assert (pencil.text, pencil.reason) == ("57", "pale_ink")


def test_a_column_of_pencil_beside_ink_is_read(reader):
    read = read_column(reader, [*(cell(t, 40) for t in DARK), *(cell(t, 200) for t in PALE)])
    assert [(each.text, each.verdict) for each in read] == [(t, "accepted") for t in DARK + PALE]


def test_a_lone_pale_number_could_be_either(reader):
    *_, pale = read_column(reader, [*(cell(t, 40) for t in DARK), cell("80", 200)])
    assert (pale.verdict, pale.reason) == ("unsure", "pale_ink")


@pytest.mark.parametrize(("density", "blank"), [(0.1, [True, False]), (0.5, [True, True])])
def test_where_all_writing_is_faint_a_trace_of_ink_is_not_blank(density, blank):
    seven = Draft(Reading("", "accepted", None, 0, (Line("7", (0, 0, 1, 1), 1, (), ()),)), [])
    nothing = Reading("", "not_a_digit", "no_digits", 0)
    empty = [Draft(nothing, [{"ink_peak": peak}], may_be_blank=True) for peak in (-5, -1)]
    lines = [[SimpleNamespace(strip=SimpleNamespace(density=density))]] * 4 + [[], []]
    drafts = without_show_through([seven] * 4 + empty, lines, lambda strips: [])
    assert [draft.may_be_blank for draft in drafts[4:]] == blank
