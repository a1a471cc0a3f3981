"""Pen strokes: checking them, and drawing them."""

from collections.abc import Sequence
from itertools import chain

import cv2
import numpy as np

from model.arrays import Box, Floats, Pixels
from model.errors import BadInput, TooLarge
from model.limits import MAX_POINTS, MAX_STROKES

_SHAPE = "`strokes` must be a list of strokes, each a list of [x, y] points"
_MAX_COORDINATE = 1e15
_SUBPIXEL_BITS = 4


def parse_strokes(strokes: object) -> list[Floats]:
    """One [points, 2] array for each stroke that has any points."""
    if not isinstance(strokes, list) or not all(isinstance(stroke, list) for stroke in strokes):
        raise BadInput(f"{_SHAPE}.", code="bad_strokes")
    if len(strokes) > MAX_STROKES or sum(map(len, strokes)) > MAX_POINTS:
        raise TooLarge(
            f"A drawing may have {MAX_STROKES:,} strokes and {MAX_POINTS:,} points. Thin it out."
        )
    return [_parse(stroke, number) for number, stroke in enumerate(strokes, start=1) if stroke]


def _parse(stroke: list[object], number: int) -> Floats:
    pairs = [point for point in stroke if isinstance(point, list) and len(point) == 2]
    if len(pairs) != len(stroke):
        raise BadInput(f"{_SHAPE}; stroke {number} is not.", code="bad_strokes")
    numbers = chain.from_iterable(pairs)
    if not all(type(n) in (int, float) and abs(n) <= _MAX_COORDINATE for n in numbers):
        raise BadInput(
            f"Stroke {number} has a coordinate that is NaN, infinite, huge or not a number. "
            "Leave such points out.",
            code="bad_strokes",
        )
    return np.array(pairs, np.float64)


def bounds(strokes: Sequence[Floats]) -> Box:
    points = np.concatenate(strokes)
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return left, top, right - left, bottom - top


def draw(strokes: Sequence[Floats], shape: tuple[int, int], pen: int) -> Pixels:
    """Draw the strokes light on dark. Coordinates and the pen's width are in pixels."""
    canvas = np.zeros(shape, np.uint8)
    # The last point is repeated so that a lone point leaves a dot.
    paths = [np.vstack([stroke, stroke[-1:]]) * 2**_SUBPIXEL_BITS for stroke in strokes]
    fixed = [path.round().astype(np.int32) for path in paths]
    cv2.polylines(canvas, fixed, False, 255, pen, cv2.LINE_AA, _SUBPIXEL_BITS)
    return canvas
