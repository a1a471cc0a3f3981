"""Shape a text's characters, and set them side by side.

Lengths are in digit heights, measured from the middle of the line with y downwards.
"""

import math
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np

from model.arrays import Floats, Pixels
from model.nets.alphabet import CURRENCY, DEGREE, DIGITS, MARKS
from model.synthesis.strings.glyphs import Glyph
from model.synthesis.strings.pen import hurried, hurried_point, hyphen, mark
from model.synthesis.strings.style import Style

_SMALL = MARKS + ":+" + DEGREE
# The least and the greatest height of the signs that are not as tall as a digit, or are taller.
_SIZES = {"(": (1, 1.55), ")": (1, 1.55), "<": (0.5, 0.95), ">": (0.5, 0.95)}
_SIZES |= {CURRENCY: (0.95, 1.4), DEGREE: (0.22, 0.4)}


class Shape(NamedTuple):
    """A character about to be placed: pen strokes, or a picture and its affine map."""

    width: float  # the body's width; a tail or a flourish may reach further
    strokes: list[Floats]
    picture: Pixels | None = None
    mapping: Floats | None = None

    def reach(self) -> tuple[float, float]:
        """The shape's top and bottom."""
        if self.picture is None or self.mapping is None:
            y = np.concatenate(self.strokes)[:, 1]
            return float(y.min()), float(y.max())
        top = float(self.mapping[1] @ (self.picture.shape[1] / 2, -0.5, 1))
        return top, top + float(self.mapping[1, 1]) * len(self.picture)

    def points(self) -> Floats:
        """Points on the shape's ink."""
        if self.picture is None or self.mapping is None:
            points = np.concatenate(self.strokes)
            return np.concatenate([points, *((s[1:] + s[:-1]) / 2 for s in self.strokes)])
        rows, columns = np.nonzero(self.picture > 90)
        return np.column_stack([columns, rows]) @ self.mapping[:, :2].T + self.mapping[:, 2]


def lay_out(
    text: str, glyphs: list[Glyph | None], style: Style, rng: Random
) -> tuple[list[Shape], list[float]]:
    """Each character's shape and its middle's place along the line. A mark's glyph is None."""
    slants = [glyph.slant for glyph in glyphs if glyph] or [0.0]
    natural = sum(slants) / len(slants)
    lean = natural * style.stretch * (1 - max(0.0, style.slant))
    shapes = [
        _mark(character, index, len(text), lean, style, rng)
        if glyph is None
        else _distorted(character, glyph, natural, index / len(text), style, rng)
        for index, (character, glyph) in enumerate(zip(text, glyphs, strict=True))
    ]
    return shapes, _space(text, shapes, style, rng)


def _distorted(
    character: str, glyph: Glyph, natural: float, along: float, style: Style, rng: Random
) -> Shape:
    """`natural` is the mean slant of the string's glyphs, which each is drawn towards.

    `along` is the share of the string that comes before this one.
    """
    size = min(1.25, max(0.55, rng.gauss(1, style.unevenness)))
    if character == "0":
        size = max(0.42, size * style.zero_size)
    elif character in style.long_digits:
        size = rng.uniform(1.2, 1.9)
    elif character in DIGITS and rng.random() < (0.12 if character == "1" else 0.02):
        size = rng.uniform(0.45, 0.75)
    elif character == "1" and rng.random() < 0.12:
        size = rng.uniform(1.2, 1.55)
    elif character in _SIZES:
        size = rng.uniform(*_SIZES[character])
    lost = max(0.0, min(size - 0.42, size * style.taper * math.sqrt(along)))
    drop = lost / 2  # a digit that shrinks stays on the line
    across = style.stretch * rng.uniform(0.85, 1.18) * math.sqrt(size - lost)
    across = min(across, 1.5 / max(glyph.width, 0.1))
    drop += (1 - size) * rng.uniform(-0.3, 0.5) + rng.gauss(0, style.unevenness / 2)
    if character in style.long_digits:
        drop = (size - 1) * rng.uniform(0.3, 0.55) * (-1 if character in "68" else 1)
    if character in _SIZES:  # a sign keeps its proportions, and is centred on the line or raised
        across = size * rng.uniform(0.75, 1.15)
        drop = rng.gauss(-0.45 if character == DEGREE else 0.02, 0.07)
    lean = rng.gauss(0, 0.08) + across * (
        glyph.slant * max(0.0, style.slant) + 0.3 * (glyph.slant - natural)
    )
    turn = rng.gauss(0, 0.08)
    linear = np.array([[across, lean], [turn, size - lost]])
    width = glyph.width * across

    if glyph.picture is not None:
        mapping = linear / len(glyph.picture)
        shift = (0, drop) - mapping @ (glyph.middle, (len(glyph.picture) - 1) / 2)
        return Shape(width, [], glyph.picture, np.column_stack([mapping, shift]))

    assert glyph.points is not None
    x, y = glyph.points.T
    bulge = 0.25 - y * y
    bent = np.column_stack(
        [
            x * (1 + rng.gauss(0, 0.4) * y) + rng.gauss(0, 0.2) * bulge,
            y + rng.gauss(0, 0.35) * bulge + rng.gauss(0, 0.25) * x * y,
        ]
    )
    if style.tremor:
        bent += np.random.default_rng(rng.getrandbits(32)).normal(0, style.tremor, bent.shape)
    points = bent @ linear.T + (0, drop)
    strokes = [points[stroke] for stroke in glyph.strokes]
    return Shape(width, hurried(character, strokes, style.haste, rng))


def _mark(character: str, index: int, count: int, lean: float, style: Style, rng: Random) -> Shape:
    """The mark that stands at `index` among `count` characters."""
    if character == "." and rng.random() < 2 * style.haste:
        strokes = hurried_point(rng)
    elif character == "-" and 0 < index < count - 1:
        strokes = hyphen(rng)
    else:
        strokes = mark(character, index == count - 1, rng)
    across = float(np.ptp(np.concatenate(strokes)[:, 0]))
    width = 0.12 if character in ".,:" else max(0.1, across * (0.75 if character == "/" else 1))
    return Shape(width, [stroke @ np.array([[1, 0], [-lean, 1]]) for stroke in strokes])


def _space(text: str, shapes: list[Shape], style: Style, rng: Random) -> list[float]:
    centres = [shape.width / 2 for shape in shapes[:1]]
    for pair, (left, right) in zip(pairwise(text), pairwise(shapes), strict=True):
        gap = style.gap + rng.gauss(0, 0.05 + abs(style.gap) / 4)
        least = 0.34 if pair[0] == pair[1] else 0.25
        if pair[0] in _SMALL or pair[1] in _SMALL:
            gap = max(gap * 0.7, rng.uniform(-0.03, 0.22))
            # A mark may touch its neighbour, but one that is buried in it cannot be read.
            least = max(least - 0.05, _touching(left, right) + 0.8 * style.pen + gap / 3)
        elif min(left.width, right.width) < 0.25:  # a bare stroke would vanish into its neighbour
            gap = max(gap, rng.uniform(0.1, 0.25))
        gap += 0.6 * style.pen
        pitch = (left.width + right.width) / 2 + max(gap, -0.25 * min(left.width, right.width))
        centres.append(centres[-1] + max(pitch, least))
    return centres


def _touching(left: Shape, right: Shape) -> float:
    """The distance between two shapes' middles at which their ink would meet."""
    apart = left.points()[:, None] - right.points()
    return float(apart[np.abs(apart[..., 1]) < 0.12, 0].max(initial=0))
