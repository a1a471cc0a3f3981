"""A drawn line as the pen network sees it: the pen's path, unrolled from left to right.

A picture of the ink loses the order in which it was laid down, which is what tells a 9 with a
shut loop from a 1, and parts two digits that were written over each other.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from model.arrays import Floats
from model.detection.baseline import Baseline
from model.nets.reader_architecture import STRIDE, TRACE_HEIGHT

# Lengths are in digit heights.
_STEP = 0.07
_SKIP = 0.05  # a pen that lands this close to where it left has only skipped
_APART = 0.45  # strokes whose middles are further apart belong to different characters
_LONGEST_PATH = 15  # for each digit height of the line; a longer one is shading, not writing
_FEWEST_STEPS = 4  # in a stroke, so that a tap shows in the trace


class Trace(NamedTuple):
    features: Floats  # [24, columns, 1]
    x: Floats  # where the pen is at each column


def of_line(strokes: Sequence[Floats], baseline: Baseline) -> Trace | None:
    """The trace of a line's strokes, with x in the window. None for ink that is not writing."""
    levelled = [
        np.column_stack([x, y - baseline.middle_at(x)]) / baseline.height
        for x, y in (stroke.T for stroke in strokes)
    ]
    path = sum(float(np.hypot(*np.diff(stroke, axis=0).T).sum()) for stroke in levelled)
    if not strokes or path > _LONGEST_PATH * (baseline.length + 2):
        return None
    features, x = unroll(levelled)
    return Trace(features, x * baseline.height)


def unroll(strokes: Sequence[Floats]) -> Trace:
    """The strokes' trace. A column is two steps of the pen, so a digit is as wide as in a strip.

    The strokes are in digit heights, with y measured downwards from the middle of the line.
    """
    x, y, lifted = _steps(_from_left_to_right(_joined_over_skips(strokes)))
    across, down = np.diff(x, prepend=x[0]) / _STEP, np.diff(y, prepend=y[0]) / _STEP
    turn = np.append(across[:-1] * down[1:] - down[:-1] * across[1:], 0) * (1 - lifted)
    aside = 2 * (x - cv2.blur(x[None], (31, 1), borderType=cv2.BORDER_REPLICATE)[0])
    signed = np.array([across / 1.5, down / 1.5, 1.5 * turn, 1.2 * y, aside])
    measures = 2 * np.vstack([signed, -signed, lifted, 0.5 * (1 - lifted)]).clip(0, 1)
    margins = 8, 8 + -len(x) % (2 * STRIDE)
    columns = np.pad(measures.T, (margins, (0, 0))).reshape(-1, TRACE_HEIGHT).T
    return Trace(columns[..., None].astype(np.float32), np.pad(x, margins, "edge")[::2])


def _joined_over_skips(strokes: Sequence[Floats]) -> list[Floats]:
    runs = [[strokes[0]]]
    for stroke in strokes[1:]:
        if np.abs(stroke[0] - runs[-1][-1][-1]).max() > _SKIP:
            runs.append([])
        runs[-1].append(stroke)
    return [np.concatenate(run) for run in runs]


def _from_left_to_right(strokes: list[Floats]) -> list[Floats]:
    """The strokes by x, so that a point added later is in place. Close ones keep their order."""
    left, right = np.array([(stroke[:, 0].min(), stroke[:, 0].max()) for stroke in strokes]).T
    order = np.argsort(left + right)
    left, right = left[order], right[order]
    apart = (left[1:] > right[:-1]) | (np.diff(left + right) > 2 * _APART)
    places = np.append(0, apart.cumsum())
    return [strokes[index] for index in order[np.lexsort((order, places))]]


def _steps(strokes: list[Floats]) -> tuple[Floats, Floats, Floats]:
    """The pen's x and y at even steps, and whether it is lifted. It moves faster in the air."""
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
