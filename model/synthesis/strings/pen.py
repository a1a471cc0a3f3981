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


def mark(character: str, last: bool, dice: Random) -> list[Floats]:
    """The strokes of a mark, a sign or a cross. The `last` of a string may close a sum."""
    if character == "/":
        half = dice.triangular(0.45, 0.85, 0.58)
        lean, drop = half * dice.triangular(0.12, 0.75, 0.38), dice.gauss(0.02, 0.07)
        if dice.random() < 0.45:  # nearly upright, so that only its length tells it from a 1
            half = dice.uniform(0.75, 1.3)
            lean = half * dice.uniform(0, 0.25)
        return [bowed((lean, drop - half), (-lean, drop + half), dice)[:: dice.choice((1, 1, -1))]]
    if character == ":":
        low, gap, aside = dice.uniform(0.15, 0.45), dice.uniform(0.3, 0.65), dice.gauss(0, 0.04)
        return [_dot(aside, low - gap, dice), _dot(0, low, dice)]
    if character in "+x":
        half = dice.triangular(0.17, 0.5, 0.28) if character == "+" else dice.uniform(0.35, 0.75)
        middle = np.array([0, dice.gauss(0.03, 0.08)])
        turns = (0, math.pi / 2) if character == "+" else (0.93, math.pi - 0.93)
        arms = [_step(dice.gauss(turn, 0.1), half * dice.uniform(0.8, 1.2)) for turn in turns]
        dice.shuffle(arms)
        return [bowed(middle - arm, middle + arm * dice.uniform(0.8, 1.25), dice) for arm in arms]
    if character == ".":
        y = dice.gauss(0.42, 0.07) if dice.random() < 0.75 else dice.uniform(-0.15, 0.35)
        return [_dot(0, y, dice)]
    if character == ",":
        top, length = dice.uniform(0.22, 0.5), dice.triangular(0.16, 0.65, 0.27)
        lean, bow = dice.uniform(-0.05, 0.35) * length, dice.uniform(-0.01, 0.06)
        points = [(lean, top), (bow, top + length / 2), (-lean, top + length)]
        return [spline(np.array(points))]
    half = dice.triangular(0.16, 1.1 if last else 0.5, 0.25)
    y = dice.uniform(-0.3, 0.45) if last else dice.gauss(0.02, 0.11)
    tilt = dice.gauss(-0.03 - 0.06 * half, 0.08) if last else dice.gauss(-0.015, 0.04)
    dash = spline(np.array([(-half, y - tilt), (0, y + dice.gauss(0, 0.02)), (half, y + tilt)]))
    if last and dice.random() < 0.35:  # a sum is often closed with a short double dash
        dash[:, 0] *= dice.uniform(0.04, 0.3) / half
        above = dash + np.array([dice.gauss(0, 0.04), -dice.uniform(0.12, 0.4)])
        return [dash, above]
    return [dash]


def bowed(start: ArrayLike, end: ArrayLike, dice: Random, bow: float = 0.025) -> Floats:
    """A stroke that was meant to be straight."""
    a, b = np.array([start, end], float)
    astray = math.dist(a, b) * bow
    return spline(np.array([a, (a + b) / 2 + (dice.gauss(0, astray), dice.gauss(0, astray)), b]))


def _dot(x: float, y: float, dice: Random) -> Floats:
    reach = dice.triangular(0.005, 0.09, 0.025)
    return np.array([[c + dice.uniform(-reach, reach) for c in (x, y)] for _ in range(4)])


def hurried_point(dice: Random) -> list[Floats]:
    """A short tick, or a dot that was gone over twice; often above the line. Neither is a digit."""
    middle = np.array([0, dice.triangular(-0.15, 0.5, 0.35)])
    if dice.random() < 0.5:
        half = _step(dice.uniform(0, math.pi), dice.uniform(0.04, 0.1))
        return [middle + _SPREAD * half]
    radius = dice.uniform(0.03, 0.08)
    return [middle + [_step(turn, radius * dice.uniform(0.4, 1.1)) for turn in range(9)]]


def hurried(character: str, strokes: list[Floats], haste: float, dice: Random) -> list[Floats]:
    """Each slip happens with the probability `haste`, or half or twice it."""
    if dice.random() < 2 * haste:
        lag, rounding = dice.gauss(0, 0.04), dice.triangular(0, 0.17, 0)
        strokes = [swung(stroke, lag, rounding) for stroke in strokes]
    first, *rest = strokes
    if dice.random() < haste:  # the pen lands early, mostly on its way from the last digit
        angle = dice.gauss(2.6, 0.7) if dice.random() < 0.7 else dice.uniform(0, 2 * math.pi)
        first = np.vstack([first[0] + _step(angle, dice.triangular(0.05, 0.35, 0.1)), first])
    elif dice.random() < haste / 2:
        first = first[int(len(first) * dice.uniform(0, 0.12)) :]
    strokes = [first, *rest]
    if rest and dice.random() < haste / 2:  # it is not lifted between strokes
        strokes = [np.vstack(strokes)]

    last = strokes[-1]
    across, down = last[-1] - last[max(0, len(last) - 4)]
    if dice.random() < haste:
        if character in "2457" and across > abs(down):  # a bar or a base runs on
            end = _step(math.atan2(down, across) / 2, dice.triangular(0.1, 0.7, 0.2))
        else:  # it is lifted late, on its way to the next digit
            end = _step(dice.gauss(-0.7, 0.7), dice.triangular(0.05, 0.3, 0.1))
        last = np.vstack([last, last[-1] + end])
    elif dice.random() < haste / 2:
        last = last[: len(last) - int(len(last) * dice.uniform(0, 0.12))]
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
