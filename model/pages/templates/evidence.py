"""Which of a placed template's fields really lie there on the page."""

from collections.abc import Collection
from itertools import compress

import cv2
import numpy as np

from model.arrays import Floats, Mask
from model.pages.templates.registration import Registration
from model.pages.templates.surroundings import Caption

_LIKE_SIZE = 1.5  # the fields of one series differ by less than this factor
_LONGEST_SLIP = 2  # rows; more that are bare have been covered


def confirmed_fields(placed: Registration, names: Collection[str]) -> set[str]:
    """Of these fields, those whose frame is there and whose captions fit no other place better.

    Without a caption, rows are told apart only by counting from the table's end. So such a field
    is confirmed only if the others of its column are.
    """
    sheet = placed.sheet
    boxes = np.array(list(sheet.boxes.values()))
    asked = np.array([name in names for name in sheet.boxes])
    slack = np.ones((2 * max(2, round(0.1 * sheet.field_height)) + 1,) * 2, np.uint8)
    inked = cv2.dilate((placed.print > 0.1).view(np.uint8), slack) > 0
    lettering = sheet.small_lettering(placed.print)
    in_row, in_column = sheet.captions[0].in_page(lettering), sheet.captions[1].in_page(lettering.T)

    fitting = sheet.frames[0].are_in(inked) & sheet.frames[1].are_in(inked.T)
    fitting &= (in_row != Caption.ELSEWHERE) & (in_column != Caption.ELSEWHERE)
    confirmed, failing = asked & fitting, asked & ~fitting
    bare = np.array([_is_bare(placed.print, box) for box in boxes[failing]], np.bool_)
    for captions, each in ((in_row, boxes), (in_column, boxes[:, [1, 0, 3, 2]])):
        counted = confirmed & (captions == Caption.NOTHING)
        confirmed[counted] = ~_may_have_slipped(each[counted], each[failing], bare)
    return set(compress(sheet.boxes, confirmed))


def _may_have_slipped(boxes: Floats, failing: Floats, bare: Mask) -> Mask:
    """For each box, whether one like it fails in its column, other than under or beside a cover."""
    (x, _, width, height), (other_x, _, other_width, other_height) = boxes.T[..., None], failing.T
    series = np.abs(x + width / 2 - other_x - other_width / 2) < np.maximum(width, other_width) / 2
    for ours, theirs in ((width, other_width), (height, other_height)):
        series &= (ours < _LIKE_SIZE * theirs) & (theirs < _LIKE_SIZE * ours)
    failed, covered = series.sum(axis=1), series[:, bare].sum(axis=1)
    cover_and_its_edges = np.where(covered > _LONGEST_SLIP, covered + 2, 0)
    return np.asarray(failed > cover_and_its_edges)


def _is_bare(page: Floats, box: Floats) -> bool:
    x, y, width, height = np.maximum(box, 0).round().astype(int)
    inside = page[y : y + height, x : x + width]
    return bool(np.count_nonzero(inside > 0.5) < 0.02 * inside.size)
