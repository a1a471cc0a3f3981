"""Write a text as a pen's path, with the habits that leave no mark on the page.

Lengths are in digit heights, measured from the middle of the line with y downwards.
"""

import math
from random import Random

import numpy as np

from model.arrays import Floats
from model.synthesis.strings.style import Style
from model.synthesis.strings.writing import Writing


def move_pen(writing: Writing, style: Style, rng: Random) -> list[Floats]:
    """The strokes of one line, in the order that they are made."""
    [line] = writing.lines
    stride = rng.choices((1, 2, 3), (7, 2, 1))[0]  # a mouse, or a quick hand, gives few points
    strokes: list[Floats] = []
    for character in writing.characters:
        is_dot = max(np.ptp(stroke, axis=0).max() for stroke in character) < 0.18
        own = _tapped(character, rng) if is_dot else _habitual(character, rng)
        first, *rest = (_thinned(stroke, stride) for stroke in own)
        near = strokes and math.dist(strokes[-1][-1], first[0]) < 1.2 and len(strokes[-1]) > 11
        if near and len(first) > 11 and style.gap < 0.4 and rng.random() < style.joins / 2:
            first = np.vstack([strokes.pop(), first])
        strokes += [first, *rest]

    rise = rng.gauss(0, 0.07) / max(line.right, 2)
    level = rng.gauss(-line.y, 0.06) - rise * line.right / 2
    size = rng.triangular(0.78, 1.22, 1) / line.height
    return [(stroke @ np.array([[1, rise], [0, 1]]) + (0, level)) * size for stroke in strokes]


def _tapped(strokes: list[Floats], rng: Random) -> list[Floats]:
    """The strokes of a decimal point, which on a screen is mostly one tap."""
    return [stroke[:1] for stroke in strokes] if rng.random() < 0.4 else strokes


def _habitual(strokes: list[Floats], rng: Random) -> list[Floats]:
    """Strokes that leave the same ink, with another direction, lift or retracing."""
    strokes = [stroke[::-1] if rng.random() < 0.04 else stroke for stroke in strokes]
    if rng.random() < 0.1:
        rng.shuffle(strokes)
    place = rng.randrange(len(strokes))
    stroke, roll = strokes[place], rng.random()
    cut = rng.randrange(len(stroke))
    if roll < 0.05 and 1 < cut < len(stroke) - 3:  # the pen is lifted on the way
        parts = [stroke[:cut], stroke[cut + rng.randint(0, 2) :]]
        strokes[place : place + 1] = parts if rng.random() < 0.7 else parts[::-1]
    elif 0.05 < roll < 0.08:  # the pen reaches the start along the stroke itself
        strokes[place] = np.vstack([stroke[cut // 2 : 0 : -1], stroke])
    elif 0.08 < roll < 0.11:  # the pen goes back along the stroke
        strokes[place] = np.vstack([stroke, stroke[: -2 - cut // 2 : -1]])
    elif 0.11 < roll < 0.12:  # a part is written again
        strokes.append(stroke[cut // 2 : cut + 1] + rng.gauss(0, 0.03))
    elif 0.12 < roll < 0.13:  # the pen touches down once before it starts
        strokes.insert(place, stroke[:1] + rng.gauss(0, 0.06))
    return strokes


def _thinned(stroke: Floats, stride: int) -> Floats:
    return np.vstack([stroke[:-1:stride], stroke[-1:]]) if len(stroke) > 12 * stride else stroke
