"""Propose the fields of a sheet, so that a person has only to name them."""

from collections.abc import Sequence

import cv2
import numpy as np

from model.arrays import size_of
from model.detection.window import Window
from model.files.images import Picture
from model.pages.reader import PageReader
from model.pages.tables.fields import refuse_too_many_cells
from model.pages.templates.check_boxes import find_check_boxes
from model.pages.templates.spaces import find_spaces, in_reading_order
from model.pages.templates.table import TemplateTable
from model.pages.templates.table_proposals import outside
from model.schema import Field

_WATERMARK = 0.5  # print paler than this share of the sheet's usual print is a watermark


def propose_fields(
    reader: PageReader, picture: Picture, besides: Sequence[TemplateTable] = ()
) -> list[Field]:
    """An upright sheet's check boxes, bubbles and ruled spaces, but for spaces that hold print."""
    spaces = outside(besides, find_spaces(picture))
    refuse_too_many_cells(len(spaces))
    fields = reader.read_fields(picture, [Field(corners=space.corners) for space in spaces])
    printed = {each.corners: _darkness(picture, each) for each in fields if each.reading.printed}
    palest = _WATERMARK * np.median(list(printed.values()) or [0])
    unprinted = [space for space in spaces if printed.get(space.corners, -1) < palest]
    return _with_marks(unprinted, outside(besides, find_check_boxes(picture)))


def _with_marks(spaces: list[Field], marks: list[Field]) -> list[Field]:
    """A space that holds marks is no field itself, unless they are the boxes of its comb."""
    combs = [space for space in spaces if space.name == "comb"]
    marks = [
        mark
        for mark in marks
        if not any(_holds(comb, mark) and _height(comb) < 1.2 * _height(mark) for comb in combs)
    ]
    spaces = [s for s in spaces if not any(_holds(s, mark) or _holds(mark, s) for mark in marks)]
    return in_reading_order(spaces + marks)


def _holds(outer: Field, inner: Field) -> bool:
    middle = inner.quad.mean(axis=0).tolist()
    return cv2.pointPolygonTest(outer.quad.astype(np.float32), middle, measureDist=False) > 0


def _height(field: Field) -> float:
    return float(size_of(field.quad)[1])


def _darkness(picture: Picture, space: Field) -> float:
    """The darkness of a space's darkest marks, away from its borders, relative to the paper."""
    window = Window.within(picture.grey, space.quad / picture.scale)
    rim = 0.2 * min(window.width, window.height)
    x, y = np.meshgrid(*(np.arange(rim, side - rim) for side in (window.width, window.height)))
    darkest, paper = np.percentile(window.sample((x, y))[0], (0.5, 70))
    return float(1 - darkest / max(paper, 1))
