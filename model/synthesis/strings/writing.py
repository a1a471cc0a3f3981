"""Generated writing before it is rendered, with its labels.

Lengths are in digit heights, with y downwards.
"""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np

from model.arrays import Floats, Pixels


class Line(NamedTuple):
    text: str
    spans: Floats  # [symbols, 2]: the left and right of each
    y: float = 0.0  # of the digits' middle, where x is 0
    height: float = 1.0
    rise: float = 0.0
    kind: Literal["written", "printed", "numerator"] = "written"

    @property
    def left(self) -> float:
        return float(self.spans[0, 0])

    @property
    def right(self) -> float:
        return float(self.spans[-1, 1])


class Stamp(NamedTuple):
    picture: Pixels  # bright on black
    mapping: Floats  # affine, from its pixels
    printed: bool = False


@dataclass(frozen=True)
class Writing:
    bounds: tuple[float, float, float, float]  # left, top, right, bottom
    lines: tuple[Line, ...] = ()
    characters: tuple[list[Floats], ...] = ()  # each one's strokes, in the order of writing
    stamps: tuple[Stamp, ...] = ()
    flourishes: tuple[Floats, ...] = ()  # strokes that spell nothing: a ring, an underline, a join

    @property
    def width(self) -> float:
        return self.bounds[2] - self.bounds[0]

    @property
    def height(self) -> float:
        return self.bounds[3] - self.bounds[1]

    @property
    def middle(self) -> tuple[float, float]:
        return self.bounds[0] + self.width / 2, self.bounds[1] + self.height / 2

    def moved(self, x: float = 0, y: float = 0, scale: float = 1, rise: float = 0) -> Self:
        """The writing, scaled and sloped about the origin and then shifted."""
        linear, shift = np.array([[scale, 0], [rise * scale, scale]]), np.array([x, y])
        left, top, right, bottom = (side * scale for side in self.bounds)
        lifts = rise * left, rise * right

        def of_line(line: Line) -> Line:
            slope = line.rise + rise
            level = line.y * scale + y - slope * x
            return Line(
                line.text, line.spans * scale + x, level, line.height * scale, slope, line.kind
            )

        def of_stamp(stamp: Stamp) -> Stamp:
            mapping = linear @ stamp.mapping
            mapping[:, 2] += shift
            return stamp._replace(mapping=mapping)

        return type(self)(
            (left + x, top + y + min(lifts), right + x, bottom + y + max(lifts)),
            tuple(map(of_line, self.lines)),
            tuple([s @ linear.T + shift for s in strokes] for strokes in self.characters),
            tuple(map(of_stamp, self.stamps)),
            tuple(stroke @ linear.T + shift for stroke in self.flourishes),
        )

    def centred(self, x: float, y: float, rise: float = 0) -> Self:
        across, down = self.middle
        return self.moved(x - across, y - down - rise * across, rise=rise)

    def __add__(self, other: Self) -> Self:
        return type(self)(
            _around(self.bounds, other.bounds),
            self.lines + other.lines,
            self.characters + other.characters,
            self.stamps + other.stamps,
            self.flourishes + other.flourishes,
        )

    def followed_by(self, other: Self, gap: float, between: str = "") -> Self:
        """This writing and the other on one line. `between` is a symbol for the gap's label."""
        other = other.moved(self.bounds[2] + gap - other.bounds[0])
        [first], [second] = self.lines, other.lines
        pause = (first.right + second.left) / 2 + np.tile((-0.1, 0.1), (len(between), 1))
        spans = np.concatenate([first.spans, pause, second.spans])
        line = first._replace(text=first.text + between + second.text, spans=spans)
        return replace(self + other, lines=(line,))

    def spelling(self, symbol: str) -> Self:
        """The writing, with its whole line labelled as one symbol."""
        [line] = self.lines
        spans = np.array([[line.left, line.right]])
        return replace(self, lines=(line._replace(text=symbol, spans=spans),))

    def with_flourishes(self, *strokes: Floats) -> Self:
        points = np.concatenate(strokes)
        (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
        return self + type(self)((left, top, right, bottom), flourishes=strokes)


_Bounds = tuple[float, float, float, float]


def _around(a: _Bounds, b: _Bounds) -> _Bounds:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])
