"""Propose the fields of a sheet, so that a person has only to name them."""

import numpy as np

from model.detection.window import Window
from model.files.images import Picture
from model.pages.reader import PageReader
from model.pages.tables.fields import refuse_too_many_cells
from model.pages.templates.spaces import find_spaces
from model.schema import Field

_WATERMARK = 0.5  # print paler than this share of the sheet's usual print is a watermark


def propose_fields(reader: PageReader, picture: Picture) -> list[Field]:
    """The ruled spaces of an upright sheet, blank or filled, but for those that hold print."""
    spaces = find_spaces(picture)
    refuse_too_many_cells(len(spaces))
    fields = reader.read_fields(picture, [Field(corners=space.corners) for space in spaces])
    printed = {each.corners: _darkness(picture, each) for each in fields if each.reading.printed}
    palest = _WATERMARK * np.median(list(printed.values()) or [0])
    return [space for space in spaces if printed.get(space.corners, -1) < palest]


def _darkness(picture: Picture, space: Field) -> float:
    """The darkness of a space's darkest marks, away from its borders, relative to the paper."""
    window = Window.within(picture.grey, space.quad / picture.scale)
    rim = 0.2 * min(window.width, window.height)
    x, y = np.meshgrid(*(np.arange(rim, side - rim) for side in (window.width, window.height)))
    darkest, paper = np.percentile(window.sample((x, y))[0], (0.5, 70))
    return float(1 - darkest / max(paper, 1))
