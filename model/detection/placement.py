"""From a field to the window that the networks look through, and back to the caller's places."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from model.arrays import Box, Floats
from model.detection.original import Original, of_picture
from model.detection.strokes import bounds, draw
from model.detection.window import Window
from model.files.images import Picture
from model.imaging import to_grey
from model.layout.field import Field

_DRAWN_HEIGHT, _DRAWN_PEN, _TAP_PEN = 48, 2, 4
_DRAWN_MARGIN = 16
_DRAWN_AREA = 4_000_000
_LONGEST_SIDE = 30_000  # OpenCV's coordinates are 16-bit
SURROUNDINGS = 0.25  # of a box's shorter side, kept around it for whoever reviews it
_KEPT_SIDE = 80


@dataclass(frozen=True)
class Placement:
    """Pixel (x, y) of the window's picture is at `origin` + (x, y)·`scale` for the caller."""

    field: Field
    window: Window
    scale: float
    origin: tuple[float, float] = (0, 0)

    def box(self, points: Floats) -> Box:
        """The caller's box around some points of the window."""
        places = self.window.in_picture(points.astype(float)) * self.scale + self.origin
        digits = max(2, 1 - math.floor(math.log10(self.scale)))
        x, y, width, height = (round(value, digits) for value in bounds([places]))
        return x, y, width, height

    def strokes(self) -> list[Floats]:
        """A drawing's, in the window."""
        if isinstance(self.field.source, Picture):
            return []
        return [(path - self.origin) / self.scale + 0.5 for path in self.field.source]

    def original(self, around: Box | None) -> Original | None:
        source, window = self.field.source, self.window
        if not isinstance(source, Picture):
            return source or None
        if not window.boxed:
            return of_picture(source, around)
        shorter = min(window.width, window.height)
        margin, step = SURROUNDINGS * shorter, max(shorter / _KEPT_SIDE, 1)
        across, down = (
            np.arange(-margin, end + margin, step) for end in (window.width, window.height)
        )
        x, y = np.meshgrid(across, down)
        return of_picture(Picture(to_grey(window.sample((x, y))[0]), 1), None)


def box_in_original(width: int, height: int) -> Box:
    """Where a boxed field lies in an `original` of this size."""
    margin = min(width, height) * SURROUNDINGS / (1 + 2 * SURROUNDINGS)
    return margin, margin, width - 2 * margin, height - 2 * margin


def place(field: Field) -> Placement:
    if not isinstance(field.source, Picture):
        return _drawn(field, field.source)
    pixels, scale = field.source.pixels, field.source.scale
    if field.corners is None:
        return Placement(field, Window.whole(pixels), scale)
    return Placement(field, Window.within(pixels, np.divide(field.corners, scale)), scale)


def _drawn(field: Field, paths: Sequence[Floats]) -> Placement:
    """Draw the strokes so that a digit comes out at one size, whatever the caller's unit."""
    left, top, width, height = bounds(paths) if paths else (0, 0, 0, 0)
    if max(width, height) < 1e-200:
        return Placement(field, Window.whole(np.full((1, 1), 255, np.uint8)), 1)
    sizes = np.array([np.ptp(path, axis=0) for path in paths])
    tall = np.maximum(sizes[:, 1], sizes[:, 0] / (8 if len(paths) > 1 else 1.5))
    digit_height = np.median(tall[tall >= 0.4 * tall.max()])
    if len(paths) > 40:  # perhaps a pen that keeps lifting, whose strokes are mere scraps
        digit_height = max(digit_height, min(width, height) / 40)
    scale = max(
        float(digit_height or height or width) / _DRAWN_HEIGHT,
        math.sqrt(width / _DRAWN_AREA) * math.sqrt(height),
        max(width, height) / _LONGEST_SIDE,
    )
    extent = np.array([width, height]) / scale
    margins = np.maximum((_DRAWN_HEIGHT - extent) / 2, 0) + _DRAWN_MARGIN
    placed = [(path - (left, top)) / scale + margins for path in paths]
    columns, rows = (extent + 2 * margins).round().astype(int).tolist()
    canvas = draw(placed, (rows, columns), _DRAWN_PEN)
    # A real pen leaves a point that is wider than its line; a tap on a screen does not.
    if taps := [path for path, size in zip(placed, sizes / scale, strict=True) if size.max() < 4]:
        canvas = np.maximum(canvas, draw(taps, (rows, columns), _TAP_PEN))
    x, y = ((left, top) - margins * scale).tolist()
    return Placement(field, replace(Window.whole(~canvas), drawn=True), scale, (x, y))
