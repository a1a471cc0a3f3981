"""A drawn line as the pen network sees it: the pen's path, unrolled from left to right.

A picture of the ink loses the order in which it was laid down, which is what tells a 9 with a
shut loop from a 1, and parts two digits that were written over each other.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from model.arrays import Floats, Pixels
from model.imaging import to_pixels
from model.layout.baseline import Course
from model.layout.field_ink import FieldInk
from model.layout.lines import InkLine
from model.nets.reader_architecture import DIGIT_HEIGHT, TRACE_HEIGHT

# Lengths are in digit heights.
_STEP = 0.07
_SKIP = 0.05  # a pen that lands this close to where it left has only skipped
_APART = 0.45  # strokes whose middles are further apart belong to different characters
_LONGEST_PATH = 15  # for each digit height of the line; a longer one is shading, not writing
_FEWEST_STEPS = 4  # that a stroke takes, so that a tap is seen


class Trace(NamedTuple):
    pixels: Pixels
    x: Floats  # where the pen is at each column

    def x_at(self, column: float) -> float:
        return float(self.x[min(int(column), len(self.x) - 1)])


def of_line(field: FieldInk, line: InkLine, course: Course) -> Trace | None:
    """With x in the strip's columns. None for a picture, and for ink that is not writing."""
    if not field.strokes:
        return None
    starts = (np.array([path[0] for path in field.strokes]) - field.ink.origin) / field.ink.scale
    height, width = line.own.shape
    columns, rows = (starts - (line.left, line.top)).round().astype(int).T
    inside = (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
    inside[inside] = line.own[rows[inside], columns[inside]]

    size = float(np.median(course.step)) * DIGIT_HEIGHT
    strokes = []
    for index in np.flatnonzero(inside).tolist():
        x, y = ((field.strokes[index] - field.ink.origin) / field.ink.scale + 0.5).T
        strokes.append(np.column_stack([x, y - np.interp(x, course.x, course.middle)]) / size)
    path = sum(float(np.hypot(*np.diff(stroke, axis=0).T).sum()) for stroke in strokes)
    if not strokes or path > _LONGEST_PATH * len(course.x) / DIGIT_HEIGHT:
        return None
    pixels, x = unroll(strokes)
    return Trace(pixels, np.interp(x * size, course.x, np.arange(len(course.x))))


def unroll(strokes: Sequence[Floats]) -> Trace:
    """Each column describes two steps of the pen, so a digit is about as wide as in a strip.

    The strokes are in digit heights, with y measured downwards from the middle of the line.
    """
    x, y, lifted = _steps(_from_left_to_right(_mended(strokes)))
    across, down = np.diff(x, prepend=x[0]) / _STEP, np.diff(y, prepend=y[0]) / _STEP
    turn = np.append(across[:-1] * down[1:] - down[:-1] * across[1:], 0) * (1 - lifted)
    aside = 2 * (x - uniform_filter1d(x, 31, mode="nearest"))
    signed = np.array([across / 1.5, down / 1.5, 1.5 * turn, 1.2 * y, aside])
    features = to_pixels(np.vstack([signed, -signed, lifted, 0.5 * (1 - lifted)]))
    margins = 8, 8 + len(x) % 2
    pixels = np.pad(features.T, (margins, (0, 0))).reshape(-1, TRACE_HEIGHT).T
    return Trace(pixels, np.pad(x, margins, "edge")[::2])


def _mended(strokes: Sequence[Floats]) -> list[Floats]:
    runs = [[strokes[0]]]
    for stroke in strokes[1:]:
        if np.abs(stroke[0] - runs[-1][-1][-1]).max() > _SKIP:
            runs.append([])
        runs[-1].append(stroke)
    return [np.concatenate(run) for run in runs]


def _from_left_to_right(strokes: list[Floats]) -> list[Floats]:
    """A point or a digit that was added later moves to its place. Close strokes keep their turn."""
    left, right = np.array([(stroke[:, 0].min(), stroke[:, 0].max()) for stroke in strokes]).T
    order = np.argsort(left + right)
    left, right = left[order], right[order]
    apart = (left[1:] > right[:-1]) | (np.diff(left + right) > 2 * _APART)
    places = np.append(0, apart.cumsum())
    return [strokes[index] for index in order[np.lexsort((order, places))]]


def _steps(strokes: list[Floats]) -> tuple[Floats, Floats, Floats]:
    """The pen's x and y at even steps, and whether it is lifted. It is quicker through the air."""
    paths = [np.vstack([stroke, stroke[-1:]]) for stroke in strokes]
    points, ends = np.concatenate(paths), np.cumsum([len(path) for path in paths]) - 1
    durations = np.hypot(*np.diff(points, axis=0, prepend=points[:1]).T) / _STEP
    landings = ends[:-1] + 1
    flights = 2 + np.minimum(durations[landings] / 3, 5)
    durations[landings] = 0
    written = np.add.reduceat(durations, np.append(0, landings))
    durations[ends] = np.maximum(_FEWEST_STEPS - written, 0)
    durations[landings] = flights

    clock = durations.cumsum()
    times = np.arange(0, clock[-1] + 1)
    lifted = np.isin(np.searchsorted(clock, times), landings).astype(float)
    return np.interp(times, clock, points[:, 0]), np.interp(times, clock, points[:, 1]), lifted
