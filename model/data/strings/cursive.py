"""Fast and continental forms of the digits, which sets of carefully written digits mostly lack.

A form is a few strokes, split by `|`. A stroke is a spline through x,y points on a grid ten
high; a point given twice is a corner. Shaking the points makes one form into many.
"""

import numpy as np

from model.arrays import Floats
from model.data.strings.glyphs import Glyph, from_strokes

_FORMS = {
    "0": (
        "5,0 1,3 0,8 3,10 7,7 7,2 4,0 1,2",
        "4,1 1,3 0,8 4,10 8,6 7,1 3,0 3,2 7,2 10,1",
        "2,1 0,6 2,10 6,8 7,3 4,0",
        "6,2 4,0 1,3 0,8 3,10 7,6 6,1 3,1 2,5",
        "1,3 0,8 3,10 7,7 7,2 4,0 1,2 0,5 2,8",
        "2,0 0,5 1,9 4,10 6,6 5,2 2,2",
        "4,0 1,2 0,7 3,10 6,7 6,2 3,0 | 0,0 7,10",
        "4,0 1,2 0,7 3,10 6,7 6,2 3,0 | 7,0 0,10",
        "5,1 2,0 0,4 1,9 4,10 7,6 6,1 4,1 6,3 10,1",
    ),
    "1": (
        "0,9 3,5 5,0 5,0 5,5 6,10",
        "0,6 3,3 5,0 5,0 4,5 4,10",
        "0,10 2,6 4,0 4,0 5,6 7,10",
        "0,4 2,3 4,0 4,0 3,10",
        "0,4 4,0 4,0 3,10 | 0,10 7,10",
        "0,3 3,0 3,0 3,9 3,9 0,10 0,10 7,9",
        "0,7 2,6 4,0 4,0 3,8 4,10 6,9",
        "2,0 1,5 0,10",
        "0,9 3,4 4,0 2,1 2,6 3,10",
        "1,0 1,10 1,10 2,8",
        "3,0 1,5 0,10 0,10 2,9",
        "1,0 0,5 0,9 1,10 2,9",
    ),
    "2": (
        "1,3 3,0 6,1 5,6 2,10 0,9 2,7 5,9 8,10",
        "3,4 1,3 3,0 6,1 4,7 1,10 0,9 2,8 5,10 8,9",
        "3,5 1,4 2,1 5,0 6,3 3,8 0,10 0,10 4,9 8,10",
        "1,1 4,0 5,2 1,8 1,10 8,9",
        "0,1 6,0 6,0 0,10 0,10 7,9",
        "2,2 4,0 5,3 3,9 1,10 0,8 3,8 9,10",
        "4,3 2,5 1,3 3,0 6,1 5,6 2,10 0,9 2,8 5,10 7,9",
        "4,2 3,4 1,4 2,1 5,0 6,3 3,8 0,10 0,9 3,9 7,10",
        "5,3 2,4 1,2 4,0 6,2 4,7 1,10 1,10 4,9 8,10",
        "1,2 3,0 4,2 2,7 0,10 0,10 5,9",
    ),
    "3": (
        "1,1 4,0 5,2 2,4 2,4 6,6 4,9 0,10",
        "0,0 6,0 6,0 2,4 2,4 6,6 4,10 0,9",
        "1,1 4,0 4,2 3,4 5,6 4,9 0,10",
        "0,2 4,0 6,1 3,4 2,5 4,4 7,6 4,10 1,9 2,8",
        "1,1 4,0 5,2 1,5 1,5 5,6 6,9 3,10 0,9 1,7",
        "0,1 6,0 6,0 2,5 2,5 6,6 5,9 0,10 1,8",
    ),
    "4": (
        "3,0 0,5 1,6 5,5 6,2 6,2 5,10",
        "4,0 0,6 0,6 5,5 5,5 4,10",
        "1,0 0,4 2,5 5,3 6,0 6,0 5,10",
        "4,0 0,7 0,7 7,6 | 6,4 4,10",
        "3,0 0,7 0,7 3,5 5,5 5,7 4,10",
        "4,10 5,0 5,0 0,7 0,7 8,6",
        "2,0 0,6 1,7 5,6 | 6,1 5,10",
        "5,0 0,5 0,5 7,5 | 5,0 5,10",
        "7,6 0,6 0,6 5,0 5,0 6,10",
        "5,0 1,4 0,6 3,6 8,5 | 5,1 5,10",
    ),
    "5": (
        "8,0 3,1 2,3 4,6 3,9 0,10",
        "9,0 3,1 3,1 3,5 3,9 2,10 0,8",
        "0,6 2,10 2,10 3,5 3,1 3,1 9,0",
        "0,7 1,9 3,10 4,7 3,2 4,1 9,0",
        "2,1 1,4 1,4 5,5 5,8 2,10 0,9 | 3,1 9,0",
        "2,1 2,4 4,7 3,10 0,9 | 2,1 9,0",
        "6,0 2,1 1,3 5,6 4,9 0,10",
        "2,0 1,4 4,5 5,8 1,10 | 4,2 9,1",
        "0,9 2,10 4,8 3,4 3,1 6,0 10,0",
    ),
    "6": (
        "6,0 2,3 0,8 2,10 5,8 4,6 1,8",
        "5,0 1,4 0,9 3,10 6,7 4,5 2,7 2,10",
        "2,0 0,6 1,10 5,9 5,6 2,6 0,8",
        "6,1 4,0 1,3 0,8 3,10 6,7 5,6 2,7",
        "2,0 0,5 0,9 3,9 4,7 3,7 3,10",
        "1,0 0,6 1,10 1,10 2,6 5,6 5,9 2,10",
        "3,0 1,4 1,8 3,9 5,8 5,8 4,10",
        "0,1 3,0 3,0 2,5 2,8 4,8 5,8 4,10",
        "3,0 0,6 1,9 4,8 4,6 2,7 3,10 5,10",
    ),
    "7": (
        "0,1 5,0 5,0 4,5 3,10 | 1,6 8,5",
        "0,3 1,0 1,0 3,1 6,0 6,0 4,10 | 1,6 8,5",
        "1,1 4,0 5,1 3,10 3,10 1,6 1,6 8,5",
        "2,1 4,0 4,0 4,10 | 0,6 8,5",
        "0,2 3,0 5,1 4,6 4,10 | 3,5 9,5",
        "0,1 6,0 6,0 2,10 | 2,5 7,5",
    ),
    "8": (
        "6,1 3,0 1,2 4,6 4,9 1,10 0,8 4,4 8,0",
        "5,1 2,0 1,2 5,7 3,10 0,8 3,5 6,2",
        "3,4 1,2 3,0 5,2 3,4 0,8 2,10 5,8 3,4",
        "2,4 5,2 4,0 2,1 3,5 4,9 2,10 1,8 3,5 7,3",
        "5,0 2,1 0,4 4,6 4,9 2,10 2,7 6,3",
        "3,0 0,2 2,5 3,8 2,10 2,7 5,1",
        "4,0 1,1 2,4 4,7 2,10 1,9 3,5 7,1",
        "6,0 3,1 1,4 4,6 4,9 1,10 1,8 4,5 8,3",
        "3,4 1,2 3,0 5,2 3,4 | 2,5 0,8 3,10 6,8 4,5",
        "3,1 2,0 0,1 2,5 2,9 1,10 1,7 3,1",
    ),
    "9": (
        "5,1 3,0 0,3 2,5 5,2 5,2 4,10",
        "6,1 3,0 0,3 2,5 6,1 6,1 5,7 3,10 0,9",
        "5,4 2,5 0,3 3,0 6,1 5,5 2,10",
        "6,0 2,1 0,4 2,5 5,2 5,2 5,10",
        "5,3 4,0 1,1 1,4 4,4 5,2 5,2 5,7 6,10",
        "4,2 6,1 4,0 0,2 1,4 4,4 4,4 3,10",
        "5,1 2,0 0,2 2,4 5,2 5,2 4,9 2,10 2,8 7,6",
        "3,4 6,3 6,1 3,0 0,2 2,5 3,7 2,10",
        "2,4 5,4 6,1 3,0 1,2 2,5 2,10",
        "4,4 6,2 4,0 1,1 1,3 4,5 4,8 2,10",
        "3,5 6,3 6,1 3,0 1,2 1,5 2,10",
        "6,0 2,1 0,4 2,5 6,3 6,3 4,10",
        "3,1 1,0 0,2 1,3 3,1 3,1 3,10",
        "3,0 1,1 0,4 2,3 3,0 3,0 4,10",
        "3,1 2,0 0,3 1,4 3,1 3,1 3,10",
        "3,0 0,2 1,3 3,2 3,0 3,0 2,10",
    ),
}
_PER_CENT = (
    "2,0 0,2 1,3 3,2 2,0 | 8,0 1,10 | 7,7 5,9 7,10 8,8 7,7",
    "2,0 0,2 1,3 3,1 2,0 4,1 8,0 8,0 2,10 | 7,7 5,9 7,10 8,8 7,7",
    "2,1 0,3 2,3 3,1 8,0 8,0 2,10 2,10 6,7 8,8 6,10 5,8",
    "1,1 1,3 | 7,0 1,10 | 7,7 7,9",
)


def spline(points: Floats, steps: int = 5) -> Floats:
    """The Catmull-Rom curve through the points."""
    padded = np.concatenate([points[:1], points, points[-1:]])
    a, b, c, d = (padded[i : i + len(points) - 1, None] for i in range(4))
    t = (np.arange(steps) / steps)[:, None]
    curve = b + t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))) / 2
    return np.concatenate([curve.reshape(-1, 2), points[-1:]])


def invent_writer(rng: np.random.Generator, copies: int = 3) -> dict[str, list[Glyph]]:
    """A writer who keeps to one form of each digit."""
    chosen = {digit: forms[rng.integers(len(forms))] for digit, forms in _FORMS.items()}
    return {digit: [_shaken(form, rng) for _ in range(copies)] for digit, form in chosen.items()}


def invent_scribble(rng: np.random.Generator) -> Glyph:
    """A per cent sign, a tangle, or a digit that has been struck out with a cross or a zigzag."""
    if rng.random() < 0.35:
        return _shaken(_PER_CENT[rng.integers(len(_PER_CENT))], rng)
    kind = rng.random()
    if kind < 0.3:
        return from_strokes([spline(rng.uniform(0, (8, 10), (rng.integers(10, 20), 2)))])
    forms = _FORMS[str(rng.integers(10))]
    digit = _shaken(forms[rng.integers(len(forms))], rng)
    if kind < 0.6:
        strikes = [np.array([(-0.45, -side), (0.45, side)]) for side in (-0.5, 0.5)]
    else:
        turns = np.linspace(-0.45, 0.45, rng.integers(6, 12))
        zigzag = np.column_stack([0.42 * (-1) ** np.arange(len(turns)), turns])
        strikes = [zigzag if rng.random() < 0.5 else zigzag[:, ::-1]]
    strikes = [rng.normal(strike, 0.06) for strike in strikes]
    return from_strokes(digit.paths() + strikes)


def _shaken(form: str, rng: np.random.Generator) -> Glyph:
    # Each grid point moves once, so that corners stay corners and joins stay joined.
    moves = rng.normal(0, rng.uniform(0.2, 0.55), (11, 11, 2))
    strokes = []
    for stroke in form.split("|"):
        grid = np.array([point.split(",") for point in stroke.split()], int)
        strokes.append(spline(grid + moves[grid[:, 0], grid[:, 1]]))
    return from_strokes(strokes)
