"""The pen's paths for each kind of mark, in a box that runs from −½ to ½ both ways."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from model.arrays import Floats

Paths = list[Floats]


def tick(rng: Generator) -> Paths:
    foot = rng.normal((-0.08, 0.27), 0.07)
    start = foot - rng.uniform((0.1, 0.12), (0.38, 0.6))
    end = foot + rng.uniform(0.6, 1.35) * _heading(-rng.uniform(0.65, 1.3))
    path = np.concatenate([_stroke(start, foot, rng), _stroke(foot, end, rng)])
    for _ in range(rng.choice([0, 1, 4], p=[0.55, 0.25, 0.2])):  # a quick hand rounds the foot
        path[1:-1] = (path[:-2] + path[1:-1] + path[2:]) / 3
    return [path * (-1, 1) if rng.random() < 0.08 else path]  # a left-handed tick


def cross(rng: Generator) -> Paths:
    turn = rng.normal(0, 0.15)
    first, second = (
        _through(rng.normal(0, 0.06, 2), turn + rng.normal(angle, 0.15), rng)
        for angle in (0.85, -0.85)
    )
    is_one_stroke = rng.random() < 0.12  # the pen stays down from one to the other
    return [np.concatenate([first, second[::-1]])] if is_one_stroke else [first, second]


def slash(rng: Generator) -> Paths:
    angle = rng.normal(-0.9, 0.2) if rng.random() < 0.7 else rng.uniform(0, math.pi)
    return [_through(rng.normal(0, 0.07, 2), angle, rng)]


def dash(rng: Generator) -> Paths:
    return [_through(rng.normal(0, 0.07, 2), rng.normal(0, 0.1), rng) * rng.uniform(0.4, 1)]


def tally(rng: Generator) -> Paths:
    count, angle = int(rng.integers(2, 6)), rng.choice([0, math.pi / 2], p=[0.3, 0.7])
    places = np.outer(np.arange(count) - (count - 1) / 2, _heading(angle + math.pi / 2)) * 0.25
    return [_through(place, rng.normal(angle, 0.1), rng) * 0.7 for place in places]


def ring(rng: Generator) -> Paths:
    angles = rng.uniform(0, 7) + np.linspace(0, rng.uniform(5.6, 8), 24)
    radii = rng.uniform(0.66, 0.85) * np.linspace(1, rng.uniform(0.85, 1.15), 24)
    return [(radii * _heading(angles)).T * rng.uniform(0.92, 1.12, 2)]


def fill(rng: Generator, strokes: int) -> Paths:
    """Shading, to and fro or round and round. With few `strokes` it is a scribble."""
    if rng.random() < 0.35:
        angles = np.linspace(0, 2.6 * strokes, 4 * strokes)
        radii = np.linspace(0.47, 0.03, len(angles)) + rng.normal(0, 0.025, len(angles))
        return [(radii * _heading(angles)).T]
    across = np.linspace(-0.45, 0.45, strokes + 1) + rng.normal(0, 0.02, strokes + 1)
    reach = np.sqrt(np.maximum(rng.uniform(0.2, 0.3) - across**2, 0.02))
    along = reach * (-1) ** np.arange(strokes + 1) * rng.uniform(0.75, 1.1, strokes + 1)
    along *= 1 + 0.5 * rng.random(strokes + 1) * (rng.random(strokes + 1) < 0.06)  # overshoots
    angle = rng.uniform(0, math.pi)
    return [np.outer(along, _heading(angle)) + np.outer(across, _heading(angle + math.pi / 2))]


def disc(rings: int) -> Paths:
    """Shading that shows no strokes, if the pen is as wide as the rings are apart."""
    circle = _heading(np.linspace(0, 2 * math.pi, 24)).T
    return [radius * circle for radius in np.linspace(0, 0.5, rings)]


def _heading(angle: float | Floats) -> Floats:
    return np.array([np.cos(angle), np.sin(angle)])


def _through(middle: Floats, angle: float, rng: Generator) -> Floats:
    before, after = rng.uniform(0.42, 0.75, 2)
    return _stroke(middle - before * _heading(angle), middle + after * _heading(angle), rng)


def _stroke(start: Floats, end: Floats, rng: Generator) -> Floats:
    """A line with the slight bow of a quick hand."""
    t = np.linspace(0, 1, 5)[:, None]
    bow = (end - start)[::-1] * (1, -1) * rng.normal(0, 0.2)
    return np.asarray(start + t * (end - start) + t * (1 - t) * bow)


STROKED: dict[str, Callable[[Generator], Paths]] = {
    "tick": tick,
    "cross": cross,
    "slash": slash,
    "ring": ring,
}
