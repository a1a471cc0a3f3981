"""A small copy of a field's picture or strokes, which is kept for review."""

from dataclasses import replace

import numpy as np

from model.arrays import Box, Pixels
from model.detection.window import Window
from model.files.images import Picture
from model.imaging import halve, to_grey
from model.schema import Strokes

Original = Pixels | Strokes  # a grey crop, or the strokes

SURROUNDINGS = 0.25  # the margin kept around a box, as a share of its shorter side
_KEPT_SIDE = 80
_MAX_AREA = 200 * 200


def of_window(window: Window, around: Box | None) -> Original | None:
    """A drawing's strokes, a boxed field with its surroundings, or else a crop `around` the ink."""
    if window.drawing is not None:
        return window.drawing or None
    if not window.boxed:
        return of_picture(Picture(window.pixels, window.scale), around)
    shorter = min(window.width, window.height)
    margin, step = SURROUNDINGS * shorter, max(shorter / _KEPT_SIDE, 1)
    across, down = (np.arange(-margin, end + margin, step) for end in (window.width, window.height))
    x, y = np.meshgrid(across, down)
    pixels, _ = replace(window, light_on_dark=False).sample((x, y))
    return of_picture(Picture(to_grey(pixels), 1), None)


def box_in_original(width: int, height: int) -> Box:
    """Where a boxed field lies in an original of this size."""
    margin = min(width, height) * SURROUNDINGS / (1 + 2 * SURROUNDINGS)
    return margin, margin, width - 2 * margin, height - 2 * margin


def of_picture(picture: Picture, box: Box | None) -> Pixels:
    """A grey crop around the box, or of the whole picture. It carries no metadata."""
    grey = picture.grey
    if box is not None:
        x, y, width, height = (value / picture.scale for value in box)
        margin = 0.25 * height + 2
        top, left = int(max(y - margin, 0)), int(max(x - margin, 0))
        grey = grey[top : int(y + height + margin), left : int(x + width + margin)]
    while grey.size > _MAX_AREA and min(grey.shape) > 1:
        grey = halve(grey)
    return grey.copy()  # a view would keep the whole picture alive
