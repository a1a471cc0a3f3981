"""Erase the handwriting from the fields of a template's picture, so that it can be shared."""

from collections.abc import Mapping

import cv2
import numpy as np

from model.arrays import Box, Mask
from model.files.images import Picture
from model.imaging import blur
from model.pages.templates.sheet_print import SheetPrint

_INK = 0.88  # ink is darker than this share of the paper's brightness
_WIDEST_MARK = 0.04  # a dark area wider than this share of the picture is shadow or print
_SHARE_INSIDE = 0.15  # a mark with less of itself in a field is print that the field's box clips


def blank_fields(picture: Picture, boxes: Mapping[str, Box]) -> Picture:
    """Paint paper over each field's inside, and over the strokes that run out of it.

    Matching never looks inside a field, and the ruling round it is kept.
    """
    sheet, grey = SheetPrint(picture, boxes), picture.grey

    def at_picture_size(mask: Mask) -> Mask:
        unpadded = mask[: sheet.grey.shape[0], : sheet.grey.shape[1]].astype(np.float32)
        return np.asarray(cv2.resize(unpadded, grey.shape[::-1]) > 0.5)

    inside = at_picture_size(sheet.written_on)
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
    blanked = np.where(erased, paper.round().clip(0, 255), grey)
    return Picture(blanked.astype(np.uint8), picture.scale)


def _dilated(mask: Mask, pixels: int) -> Mask:
    return np.asarray(cv2.dilate(mask.view(np.uint8), np.ones((2 * pixels + 1,) * 2, np.uint8)) > 0)
