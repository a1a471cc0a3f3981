"""Single characters, as pen strokes or as pictures, in a form that is quick to place on a line."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from model.arrays import Floats, Pixels

_PICTURE_HEIGHT = 40


class Glyph(NamedTuple):
    """A character, centred, with its ink from y = −½ to ½. `slant` is dx/dy, to the right."""

    slant: float
    width: float  # the width without the slant
    points: Floats | None = None
    strokes: tuple[slice, ...] = ()
    picture: Pixels | None = None
    middle: float = 0.0  # the picture's column at x = 0

    def paths(self) -> list[Floats]:
        """The glyph's pen strokes; a picture has none."""
        return [] if self.points is None else [self.points[stroke] for stroke in self.strokes]


def from_strokes(strokes: Sequence[Floats]) -> Glyph:
    points = np.concatenate(strokes).astype(np.float32)
    low, high = points.min(axis=0), points.max(axis=0)
    height = max(high[1] - low[1], (high[0] - low[0]) / 2.5, 1e-6)
    points = (points - (low + high) / 2) / height
    slant, middle, width = _measure(points[:, 0], points[:, 1])
    points[:, 0] -= middle
    ends = np.cumsum([0, *map(len, strokes)])
    return Glyph(slant, width, points, tuple(slice(a, b) for a, b in pairwise(ends)))


def from_picture(ink: Pixels) -> Glyph | None:
    """The glyph in a picture that is bright on black; None if it has too little ink."""
    x, y, width, height = cv2.boundingRect((ink > 90).astype(np.uint8))
    if height < 8:
        return None
    crop = ink[y : y + height, x : x + width]
    if height > _PICTURE_HEIGHT:
        size = max(1, round(width * _PICTURE_HEIGHT / height)), _PICTURE_HEIGHT
        crop = np.asarray(cv2.resize(crop, size, interpolation=cv2.INTER_AREA), np.uint8)
    rows, columns = np.nonzero(crop > crop.max() / 3)
    size_y = len(crop)
    slant, middle, span = _measure(columns / size_y, (rows + 0.5) / size_y - 0.5)
    return Glyph(slant, span, picture=crop.copy(), middle=middle * size_y)


def _measure(x: Floats, y: Floats) -> tuple[float, float, float]:
    centred = y - y.mean()
    slant = min(0.8, max(-0.4, -float(x @ centred) / (float(centred @ centred) + 1e-6)))
    upright = x + slant * y
    left, right = float(upright.min()), float(upright.max())
    return slant, (left + right) / 2, right - left
