"""Names for the NumPy arrays that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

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
    """For writing that stands upright in the box."""
    x, y, width, height = map(float, box)
    return (x, y), (x + width, y), (x + width, y + height), (x, y + height)


def as_corners(points: Floats) -> Corners:
    a, b, c, d = ((x, y) for x, y in points.astype(float).round(2).tolist())
    return a, b, c, d
