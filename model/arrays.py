"""Names for the NumPy arrays that pass between modules, and the geometry of a field's corners."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

FRAME_SIZE = 28

Pixels = NDArray[np.uint8]
Frame = Pixels  # [28, 28] in MNIST's convention: 0 is background, 255 is full ink
Frames = Pixels  # [n, 28, 28]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Box = tuple[float, float, float, float]  # x, y, width, height
Point = tuple[float, float]  # x, y
# Top left, top right, bottom right and bottom left of the writing, so their order carries its turn.
Corners = tuple[Point, Point, Point, Point]


def corners_of(box: Box) -> Corners:
    """The corners of writing that stands upright in the box."""
    x, y, width, height = map(float, box)
    return (x, y), (x + width, y), (x + width, y + height), (x, y + height)


def as_corners(points: Floats) -> Corners:
    a, b, c, d = ((x, y) for x, y in points.astype(float).round(2).tolist())
    return a, b, c, d


def box_of(corners: ArrayLike) -> Box:
    """The upright box round the corners, to a tenth of a pixel."""
    points = np.asarray(corners, float)
    x, y, width, height = (round(float(n), 1) for n in (*points.min(0), *np.ptp(points, axis=0)))
    return max(x, 0), max(y, 0), width, height


def size_of(corners: ArrayLike) -> Floats:
    """The width and height along the corners' own sides, however they are turned."""
    points = np.asarray(corners)
    return np.asarray(np.linalg.norm(points[[1, 3]] - points[0], axis=1))


def runs_of(flags: Mask) -> Ints:
    """The start and stop of each run of true flags, as [runs, 2]."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
