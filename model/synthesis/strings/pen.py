"""What a pen does besides the digits themselves: marks, and the slips of fast writing.

Lengths are in digit heights, measured from the middle of the line with y downwards.
"""

import math
from random import Random

import numpy as np
from numpy.typing import ArrayLike

from model.arrays import Floats
from model.synthesis.strings.cursive import spline

_SPREAD = np.array([[-1.0], [0.0], [1.0]])


def mark(character: str, last: bool, rng: Random) -> list[Floats]:
    """The strokes of a mark, a sign or a cross. The `last` of a string may close a sum."""
    if character == "/":
        half = rng.triangular(0.45, 0.85, 0.58)
        lean, drop = half * rng.triangular(0.12, 0.75, 0.38), rng.gauss(0.02, 0.07)
        if rng.random() < 0.45:  # nearly upright, so that only its length tells it from a 1
            half = rng.uniform(0.75, 1.3)
            lean = half * rng.uniform(0, 0.25)
        return [bowed((lean, drop - half), (-lean, drop + half), rng)[:: rng.choice((1, 1, -1))]]
    if character == ":":
        low, gap, aside = rng.uniform(0.15, 0.45), rng.uniform(0.3, 0.65), rng.gauss(0, 0.04)
        return [_dot(aside, low - gap, rng), _dot(0, low, rng)]
    if character in "+x":
        half = rng.triangular(0.17, 0.5, 0.28) if character == "+" else rng.uniform(0.35, 0.75)
        middle = np.array([0, rng.gauss(0.03, 0.08)])
        turns = (0, math.pi / 2) if character == "+" else (0.93, math.pi - 0.93)
        arms = [_step(rng.gauss(turn, 0.1), half * rng.uniform(0.8, 1.2)) for turn in turns]
        rng.shuffle(arms)
        return [bowed(middle - arm, middle + arm * rng.uniform(0.8, 1.25), rng) for arm in arms]
    if character == ".":
        y = rng.gauss(0.42, 0.07) if rng.random() < 0.68 else rng.uniform(-0.35, 0.35)
        return [_dot(0, y, rng)]
    if character == ",":
        top, length = rng.uniform(0.22, 0.5), rng.triangular(0.16, 0.65, 0.27)
        if rng.random() < 0.25:  # a long stroke, which only its low place tells from a 1
            top, length = rng.uniform(0.08, 0.4), rng.uniform(0.45, 0.9)
        lean, bow = rng.uniform(-0.05, 0.35) * length, rng.uniform(-0.01, 0.06)
        points = [(lean, top), (bow, top + length / 2), (-lean, top + length)]
        return [spline(np.array(points))]
    half = rng.triangular(0.16, 1.1 if last else 0.5, 0.25)
    y = rng.uniform(-0.3, 0.45) if last else rng.gauss(0.02, 0.11)
    tilt = rng.gauss(-0.03 - 0.06 * half, 0.08) if last else rng.gauss(-0.015, 0.04)
    dash = spline(np.array([(-half, y - tilt), (0, y + rng.gauss(0, 0.02)), (half, y + tilt)]))
    if last and rng.random() < 0.35:  # a sum is often closed with a short double dash
        dash[:, 0] *= rng.uniform(0.04, 0.3) / half
        above = dash + np.array([rng.gauss(0, 0.04), -rng.uniform(0.12, 0.4)])
        return [dash, above]
    return [dash]


def bowed(start: ArrayLike, end: ArrayLike, rng: Random, bow: float = 0.025) -> Floats:
    """A stroke that was meant to be straight."""
    a, b = np.array([start, end], float)
    astray = math.dist(a, b) * bow
    return spline(np.array([a, (a + b) / 2 + (rng.gauss(0, astray), rng.gauss(0, astray)), b]))


def _dot(x: float, y: float, rng: Random) -> Floats:
    reach = rng.triangular(0.005, 0.09, 0.025)
    return np.array([[c + rng.uniform(-reach, reach) for c in (x, y)] for _ in range(4)])


def hurried_point(rng: Random) -> list[Floats]:
    """A short tick, or a dot that was gone over twice; often above the line. Neither is a digit."""
    middle = np.array([0, rng.triangular(-0.15, 0.5, 0.35)])
    if rng.random() < 0.5:
        half = _step(rng.uniform(0, math.pi), rng.uniform(0.04, 0.1))
        return [middle + _SPREAD * half]
    radius = rng.triangular(0.03, 0.14, 0.04)
    return [middle + [_step(2 * turn, radius * rng.uniform(0.4, 1.1)) for turn in range(14)]]


def hyphen(rng: Random) -> list[Floats]:
    """A dash between digits, as in a date. It is shorter than a minus, and often lower."""
    half, y = rng.triangular(0.14, 0.4, 0.16), rng.triangular(-0.1, 0.5, 0.05)
    return [bowed((-half, y), (half, y + rng.gauss(-0.01, 0.03)), rng)]


def hurried(character: str, strokes: list[Floats], haste: float, rng: Random) -> list[Floats]:
    """The strokes with slips of the pen, each with a probability near `haste`."""
    if rng.random() < 2 * haste:
        lag, rounding = rng.gauss(0, 0.04), rng.triangular(0, 0.17, 0)
        strokes = [swung(stroke, lag, rounding) for stroke in strokes]
    first, *rest = strokes
    if rng.random() < haste:  # the pen lands early, mostly on its way from the last digit
        angle = rng.gauss(2.6, 0.7) if rng.random() < 0.7 else rng.uniform(0, 2 * math.pi)
        first = np.vstack([first[0] + _step(angle, rng.triangular(0.05, 0.35, 0.1)), first])
    elif rng.random() < haste / 2:
        first = first[int(len(first) * rng.uniform(0, 0.12)) :]
    strokes = [first, *rest]
    if rest and rng.random() < haste / 2:  # the pen is not lifted between strokes
        strokes = [np.vstack(strokes)]

    last = strokes[-1]
    across, down = last[-1] - last[max(0, len(last) - 4)]
    if rng.random() < haste:
        if character in "2457" and across > abs(down):  # a bar or a base runs on
            end = _step(math.atan2(down, across) / 2, rng.triangular(0.1, 0.7, 0.2))
        else:  # the pen is lifted late, on its way to the next digit
            end = _step(rng.gauss(-0.7, 0.7), rng.triangular(0.05, 0.3, 0.1))
        last = np.vstack([last, last[-1] + end])
    elif rng.random() < haste / 2:
        last = last[: len(last) - int(len(last) * rng.uniform(0, 0.12))]
    return [*strokes[:-1], last]


def swung(stroke: Floats, lag: float, rounding: float) -> Floats:
    """A quick hand cuts corners, and its sideways swing falls out of step with its upward one.

    The second opens cusps into loops and shuts loops into cusps (Hollerbach, 1981). Both amounts
    are lengths along the stroke.
    """
    travelled = np.append(0, np.hypot(*np.diff(stroke, axis=0).T).cumsum())
    if travelled[-1] < 0.6:
        return stroke
    along = np.linspace(0, travelled[-1], round(travelled[-1] / 0.07)) + _SPREAD * rounding
    x = np.interp(along + lag, travelled, stroke[:, 0]).mean(axis=0)
    y = np.interp(along - lag, travelled, stroke[:, 1]).mean(axis=0)
    return np.column_stack([x, y])


def _step(angle: float, length: float) -> Floats:
    return np.array([length * math.cos(angle), length * math.sin(angle)])
