"""Ink that is not one digit, for the MAP loss's eleventh class."""

import numpy as np
from numpy.random import Generator
from scipy.interpolate import CubicSpline

from model.arrays import Floats, Frame, Frames, Pixels
from model.detection.strokes import draw
from model.imaging import resize

# Other letters and marks (O, l, Z, S, g, b, T, / and more) can be a digit in someone's hand.
UNLIKE_ANY_DIGIT = frozenset("AEFHKMNPRUVWXYfhkmnpruvwx#%*+=@-~.")

_ZOOM = 3
_SIDE = 28 * _ZOOM


def invent(digits: Frames, rng: Generator) -> Pixels:
    """A picture of a scribble, a crossed-out digit, or two digits that touch."""
    first, second = digits[rng.integers(len(digits), size=2)]
    kind = rng.random()
    if kind < 0.2:
        return draw([_scribble(rng)], (_SIDE, _SIDE), int(rng.integers(1, 7)))
    if kind < 0.7:
        strikes = draw(_crossing(rng), (_SIDE, _SIDE), int(rng.integers(3, 7)))
        return np.asarray(np.maximum(resize(first, _ZOOM), strikes))
    return _touching(first, second, rng)


def _scribble(rng: Generator) -> Floats:
    knots = rng.uniform(14, _SIDE - 14, (rng.integers(8, 16), 2))
    if rng.random() < 0.3:
        return knots
    return CubicSpline(np.arange(len(knots)), knots)(np.linspace(0, len(knots) - 1, 120))


def _crossing(rng: Generator) -> list[Floats]:
    """An X, a few parallel strikes, or a zigzag. One level strike could be the bar of a 7."""
    kind = rng.random()
    lines: list[list[tuple[float, float]]]
    if kind < 0.4:
        lines = [[(-1, -1), (1, 1)], [(1, -1), (-1, 1)]]
    elif kind < 0.7:
        offsets = np.linspace(-0.3, 0.3, rng.integers(2, 5)) * rng.uniform(0.7, 1.5)
        lines = [[(-1.1, offset), (1.1, offset)] for offset in offsets]
    else:
        lines = [
            [((-1) ** i, y) for i, y in enumerate(np.linspace(-0.8, 0.8, rng.integers(5, 11)))]
        ]
    angle = rng.normal(0, 0.15) if kind < 0.4 else rng.normal(-0.3, 0.6)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    size = rng.uniform(22, 32, 2)
    return [rng.normal(line, 0.09) @ turn * size + _SIDE / 2 for line in lines]


def _touching(first: Frame, second: Frame, rng: Generator) -> Pixels:
    left, right = (resize(frame[:, frame.any(axis=0)], _ZOOM) for frame in (first, second))
    overlap = int(min(rng.integers(0, 12), left.shape[1] // 3, right.shape[1] // 3))
    left_part = np.pad(left, ((0, 0), (6, right.shape[1] - overlap + 6)))
    return np.maximum(left_part, np.pad(right, ((0, 0), (left.shape[1] - overlap + 6, 6))))
