"""Characters of each kind that a digit model is shown, made from nothing but what is installed."""

import numpy as np
from numpy.random import Generator

from model.data.digits import Digits
from model.data.labelled import Example
from model.progress import Work
from model.synthesis import framing
from model.synthesis.strings import cursive

# In the notation of `cursive`, which has the fast and continental forms.
_PLAIN_DIGITS = (
    ("0", "3,0 0,3 0,8 3,10 6,8 6,2 3,0"),
    ("1", "0,0 0,10"),
    ("2", "0,2 3,0 6,2 4,6 0,10 0,10 7,10"),
    ("3", "0,1 3,0 5,2 2,5 2,5 6,7 3,10 0,9"),
    ("4", "1,0 0,6 0,6 7,6 | 5,1 5,10"),
    ("4", "5,10 5,0 5,0 0,7 0,7 7,7"),
    ("5", "6,0 1,0 1,0 0,5 0,5 4,4 6,7 3,10 0,9"),
    ("6", "5,0 1,3 0,8 3,10 6,8 4,5 0,7"),
    ("7", "0,0 6,0 6,0 2,10"),
    ("8", "5,1 3,0 0,2 3,5 6,8 3,10 0,8 3,5 5,1"),
    ("9", "6,1 3,0 0,3 3,5 6,1 6,1 5,10"),
    ("9", "6,1 3,0 0,3 3,5 6,2 6,2 6,7 3,10 0,9"),
)
_LETTERS = (
    ("A", "0,10 4,0 4,0 8,10 | 1,6 7,6"),
    ("E", "6,0 0,0 0,0 0,10 0,10 6,10 | 0,5 5,5"),
    ("F", "6,0 0,0 0,0 0,10 | 0,5 5,5"),
    ("H", "0,0 0,10 | 6,0 6,10 | 0,5 6,5"),
    ("K", "0,0 0,10 | 6,0 0,5 0,5 6,10"),
    ("M", "0,10 1,0 1,0 5,7 5,7 9,0 9,0 10,10"),
    ("N", "0,10 0,0 0,0 7,10 7,10 7,0"),
    ("P", "0,10 0,0 0,0 4,0 6,2 4,5 0,5"),
    ("R", "0,10 0,0 0,0 4,0 6,2 4,5 0,5 0,5 6,10"),
    ("U", "0,0 0,7 3,10 7,7 7,0"),
    ("V", "0,0 4,10 4,10 8,0"),
    ("W", "0,0 2,10 2,10 5,3 5,3 8,10 8,10 10,0"),
    ("X", "0,0 8,10 | 8,0 0,10"),
    ("Y", "0,0 4,5 4,5 8,0 | 4,5 4,10"),
    ("f", "6,1 4,0 2,2 2,10 | 0,5 5,5"),
    ("h", "0,0 0,10 0,10 1,6 4,5 5,10"),
    ("k", "0,0 0,10 | 5,4 0,7 0,7 5,10"),
    ("m", "0,3 0,10 0,10 1,5 3,3 5,5 5,10 5,10 6,5 8,3 10,5 10,10"),
    ("n", "0,1 0,10 0,10 1,4 5,1 8,4 8,10"),
    ("p", "0,0 0,10 | 0,1 3,0 5,2 3,5 0,4"),
    ("r", "0,1 1,10 1,10 1,4 4,1 7,2"),
    ("u", "0,1 0,7 3,10 7,6 7,1 7,1 8,10"),
    ("w", "0,2 0,8 2,10 5,5 5,5 7,10 10,8 10,2"),
    ("+", "5,0 5,10 | 0,5 10,5"),
    ("=", "0,3 10,3 | 0,7 10,7"),
    ("#", "4,0 2,10 | 8,0 6,10 | 0,3 10,3 | 0,7 10,7"),
)


def drawings(count: int, rng: Generator) -> Work[Digits]:
    return framing.rewritten("invented digits", _digits(count, rng), 1, rng)


def photos(count: int, rng: Generator) -> Work[Digits]:
    return framing.photographed(_digits(count, rng), count, rng)


def non_digits(digits: Digits, count: int, rng: Generator) -> Work[Digits]:
    """Letters and signs, and some scribbles that are made with the `digits`."""
    written = [_written(_LETTERS, rng) for _ in range(count - count // 4)]
    letters = yield from framing.rewritten("invented letters", written, 1, rng)
    return Digits.join([letters, (yield from framing.invented_rubbish(digits, count // 4, rng))])


def cursive_digits(writers: int, rng: Generator) -> list[Example]:
    hands = (cursive.invent_writer(rng, copies=1) for _ in range(writers))
    return [
        Example("cursive", digit, "", strokes=glyph.paths())
        for hand in hands
        for digit, [glyph] in hand.items()
    ]


def _digits(count: int, rng: Generator) -> list[Example]:
    fast = cursive_digits(count // 20, rng)
    return fast + [_written(_PLAIN_DIGITS, rng) for _ in range(count - len(fast))]


def _written(forms: tuple[tuple[str, str], ...], rng: Generator) -> Example:
    label, form = forms[rng.integers(len(forms))]
    moves = rng.normal(0, rng.uniform(0.2, 0.8), (11, 11, 2))
    grids = (np.array([p.split(",") for p in stroke.split()], int) for stroke in form.split("|"))
    return Example(label, label, "", strokes=[cursive.spline(g + moves[*g.T]) for g in grids])
