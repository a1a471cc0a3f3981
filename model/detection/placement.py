"""From a field of a picture or a drawing to its `Window`."""

import math
from dataclasses import replace

import numpy as np

from model import allowance
from model.arrays import Corners, corners_of
from model.detection.strokes import bounds, draw
from model.detection.window import Window
from model.files.images import Picture
from model.schema import Strokes

Source = Picture | Strokes

_DRAWN_HEIGHT, _DRAWN_PEN, _TAP_PEN = 48, 2, 4
_DRAWN_MARGIN = 16
_DRAWN_AREA = 4_000_000
_LONGEST_SIDE = 30_000  # OpenCV's coordinates are 16-bit


def window_on(source: Source, corners: Corners | None = None) -> Window:
    """The window on a field. Nothing is cropped, so a page's fields share its pixels."""
    allowance.check()
    if not isinstance(source, Picture):
        return replace(_drawn(source), drawing=source)
    if corners is None:
        return replace(Window.whole(source.pixels), scale=source.scale)
    window = Window.within(source.pixels, np.divide(corners, source.scale))
    return replace(window, scale=source.scale)


def outline_of(source: Source) -> Corners:
    if isinstance(source, Picture):
        return corners_of((0, 0, *source.size))
    return corners_of(bounds(source) if source else (0, 0, 0, 0))


def _drawn(paths: Strokes) -> Window:
    """Draw the strokes so that a digit comes out at one size, whatever the caller's unit."""
    left, top, width, height = bounds(paths) if paths else (0, 0, 0, 0)
    if max(width, height) < 1e-200:
        return Window.whole(np.full((1, 1), 255, np.uint8))
    sizes = np.array([np.ptp(path, axis=0) for path in paths])
    tall = np.maximum(sizes[:, 1], sizes[:, 0] / (8 if len(paths) > 1 else 1.5))
    digit_height = np.median(tall[tall >= 0.4 * tall.max()])
    if len(paths) > 40:  # perhaps a pen that keeps lifting, whose strokes are only fragments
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
    return replace(Window.whole(~canvas), drawn=True, scale=scale, origin=(x, y))
