"""Erase the handwriting from the fields of a template's picture, so that it can be shared."""

from collections.abc import Mapping

import cv2
import numpy as np

from model.arrays import Box, Floats, Mask, corners_of
from model.files.images import Picture
from model.imaging import blur, resample
from model.nets.architecture import Mark
from model.pages.templates.sheet_print import SheetPrint
from model.reading.marks import Boxes, judge_boxes
from model.schema import Field, Region

_MARKS = "tick", "bubbles"
_SURELY_EMPTY = 0.8
_INK = 0.88  # ink is darker than this share of the paper's brightness
_WIDEST_MARK = 0.04  # a dark area wider than this share of the picture is shadow or print
_SHARE_INSIDE = 0.15  # a mark with less of itself in a field is print that the field's box clips


def blank_fields(
    picture: Picture, boxes: Mapping[str, Box], regions: Mapping[str, Region]
) -> Picture:
    """Paint paper over each field's inside, and over the strokes that run out of it.

    Matching never looks inside a field, and the ruling round it is kept. The check boxes and
    bubbles among `regions` are erased whole, since a mark covers its outline, and put back empty.
    """
    sheet, grey = SheetPrint(picture, boxes), picture.grey

    def at_picture_size(mask: Mask) -> Mask:
        unpadded = mask[: sheet.grey.shape[0], : sheet.grey.shape[1]].astype(np.float32)
        return np.asarray(cv2.resize(unpadded, grey.shape[::-1]) > 0.5)

    inside = at_picture_size(sheet.written_on)
    marked = [
        Field(name, corners_of(region.box), region)
        for name, region in regions.items()
        if region.format in _MARKS
    ]
    for field in marked:
        inside[_around(field.quad / picture.scale)] = True
    ruling = at_picture_size(_dilated(np.logical_or(*sheet.rules), 1)) & ~inside
    kernel = np.ones((round(_WIDEST_MARK * max(grey.shape)) | 1,) * 2, np.uint8)
    paper = cv2.morphologyEx(blur(grey, 1.5), cv2.MORPH_CLOSE, kernel).astype(np.float32)
    # Closing follows the brightest grain, and a patch that bright would have an edge like a rule.
    paper *= np.median((grey + 1.0) / (paper + 1))

    marks = (grey < _INK * paper) & ~ruling
    crossings = ruling & _dilated(marks, 4)  # these join the halves of a stroke across a rule
    count, labels = cv2.connectedComponents((marks | crossings).view(np.uint8))
    within, whole = (np.bincount(labels[each], minlength=count) for each in (marks & inside, marks))
    handwriting = (within > _SHARE_INSIDE * whole)[labels.astype(int)] & marks
    erased = inside | (_dilated(handwriting, 3) & ~ruling)
    shades = np.where(erased, 1, grey / paper.clip(1))
    for format in _MARKS:
        if fields := [field for field in marked if field.constraints.format == format]:
            _print_empty(judge_boxes(grey, picture.scale, fields), grey / paper.clip(1), shades)
    return Picture((shades * paper.clip(1)).round().clip(0, 255).astype(np.uint8), picture.scale)


def _print_empty(boxes: Boxes, shades: Floats, onto: Floats) -> None:
    """Copy each box from the nearest empty one like it, which is itself unless it is marked."""
    middles, sizes = boxes.quads.mean(axis=1), np.ptp(boxes.quads, axis=1)
    is_empty = boxes.chances[:, Mark.EMPTY] > _SURELY_EMPTY
    for quad, middle, size, print_ in zip(boxes.quads, middles, sizes, boxes.prints, strict=True):
        alike = is_empty & (boxes.prints == print_) & (abs(sizes / size - 1) < 0.2).all(axis=1)
        if alike.any():
            shift = min(middles[alike] - middle, key=np.linalg.norm)
            rows, columns = _around(quad)
            corner = np.add(np.rint(shift), (columns.start, rows.start))
            if (place := onto[rows, columns]).size:
                place[:] = resample(shades, corner, 1, place.shape)


def _around(quad: Floats) -> tuple[slice, slice]:
    """The rows and columns of a box with its outline."""
    (left, top), (right, bottom) = np.rint([quad.min(0) - 2, quad.max(0) + 2]).astype(int).clip(0)
    return slice(top, bottom), slice(left, right)


def _dilated(mask: Mask, pixels: int) -> Mask:
    return np.asarray(cv2.dilate(mask.view(np.uint8), np.ones((2 * pixels + 1,) * 2, np.uint8)) > 0)
