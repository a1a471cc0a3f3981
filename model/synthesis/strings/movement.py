"""Write a text as a pen's path, with the habits that leave no mark on the page.

Lengths are in digit heights, measured from the middle of the line with y downwards.
"""

from random import Random

import numpy as np

from model.arrays import Floats
from model.nets.reader_architecture import DIGIT_HEIGHT, DIGITS
from model.synthesis.strings.glyphs import Glyph
from model.synthesis.strings.layout import lay_out
from model.synthesis.strings.style import Style


def move_pen(text: str, glyphs: list[Glyph | None], style: Style, dice: Random) -> list[Floats]:
    """The strokes in the order that they are made. The glyphs must have strokes, not pictures."""
    shapes, centres = lay_out(text, glyphs, style, dice)
    stride = dice.choices((1, 2, 3), (7, 2, 1))[0]  # a mouse, or a quick hand, gives few points
    strokes: list[Floats] = []
    for index, (character, shape) in enumerate(zip(text, shapes, strict=True)):
        own = _point(shape.strokes, dice) if character == "." else _habitual(shape.strokes, dice)
        first, *rest = (np.add(_thinned(stroke, stride), (centres[index], 0)) for stroke in own)
        among_digits = index and {text[index - 1], character} <= set(DIGITS)
        if among_digits and style.gap < 0.4 and dice.random() < style.joins / 2:
            first = np.vstack([strokes.pop(), first])
        strokes += [first, *rest]

    line = np.array([[1, -style.slant], [dice.gauss(0, 0.09) / max(centres[-1], 2), 1]])
    level = dice.gauss(0, 0.06) - line[1, 0] * centres[-1] / 2
    return [(stroke @ line.T + (0, level)) * style.height / DIGIT_HEIGHT for stroke in strokes]


def _point(strokes: list[Floats], dice: Random) -> list[Floats]:
    """On a screen, most points are one tap."""
    return [strokes[0][:1]] if dice.random() < 0.4 else strokes


def _habitual(strokes: list[Floats], dice: Random) -> list[Floats]:
    """The same ink, laid down in another way."""
    strokes = [stroke[::-1] if dice.random() < 0.04 else stroke for stroke in strokes]
    if dice.random() < 0.1:
        dice.shuffle(strokes)
    place = dice.randrange(len(strokes))
    stroke, roll = strokes[place], dice.random()
    cut = dice.randrange(len(stroke))
    if roll < 0.05 and 1 < cut < len(stroke) - 3:  # the pen is lifted on the way
        parts = [stroke[:cut], stroke[cut + dice.randint(0, 2) :]]
        strokes[place : place + 1] = parts if dice.random() < 0.7 else parts[::-1]
    elif 0.05 < roll < 0.08:  # it comes to its start along the stroke itself
        strokes[place] = np.vstack([stroke[cut // 2 : 0 : -1], stroke])
    elif 0.08 < roll < 0.11:  # or goes back along it
        strokes[place] = np.vstack([stroke, stroke[: -2 - cut // 2 : -1]])
    elif 0.11 < roll < 0.12:  # a part is written again
        strokes.append(stroke[cut // 2 : cut + 1] + dice.gauss(0, 0.03))
    elif 0.12 < roll < 0.13:  # it touches down once before it starts
        strokes.insert(place, stroke[:1] + dice.gauss(0, 0.06))
    return strokes


def _thinned(stroke: Floats, stride: int) -> Floats:
    return np.vstack([stroke[:-1:stride], stroke[-1:]]) if len(stroke) > 12 * stride else stroke
