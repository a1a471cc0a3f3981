"""From the line finder's votes to the lines of a field."""

from typing import NamedTuple, Self

import cv2
import numpy as np

from model.arrays import Floats
from model.detection.baseline import Baseline
from model.detection.overview import Overview
from model.imaging import sigmoid
from model.nets.architecture import LineVotes
from model.nets.ink_net import BLOCK, USUAL_HEIGHT

_MIN_PRESENCE = 0.25  # low: the reader can dismiss a false line, but never sees a lost one
_MAX_PATCHES = 2_000  # only the heaviest are kept, which is far more than a field may hold
_CHUNK = 64  # baseline points that are smoothed at once, to keep the cost linear


class _Votes(NamedTuple):
    """The votes of some blocks, in the window's coordinates."""

    weight: Floats
    x: Floats
    y: Floats
    height: Floats
    printed: Floats

    def __add__(self, other: Self) -> Self:  # type: ignore[override]
        return type(self)(*np.concatenate([self, other], axis=1))

    def mean(self, values: Floats) -> float:
        return float(values @ self.weight**2 / (self.weight @ self.weight))


def lines_from(votes: LineVotes, overview: Overview) -> list[Baseline]:
    """The lines that the blocks vote for, from top to bottom."""
    weights = sigmoid(votes.on_line)
    _, labels = cv2.connectedComponents((weights > _MIN_PRESENCE).view(np.uint8), connectivity=4)
    rows, columns = blocks = np.nonzero(labels)
    if not len(rows):
        return []
    y, x = overview.to_window(np.array([rows + votes.drop[blocks] + 0.5, columns + 0.5]) * BLOCK)
    height = USUAL_HEIGHT * np.exp(votes.size[blocks].clip(-2, 2.5)) / overview.zoom
    order = np.lexsort((y, labels[blocks]))
    table = np.vstack([weights[blocks], x, y, height, sigmoid(votes.printed[blocks])])[:, order]
    patches = np.split(table, np.flatnonzero(np.diff(labels[blocks][order])) + 1, axis=1)
    parts = [part for patch in patches for part in _split_by_level(_Votes(*patch))]
    parts.sort(key=lambda part: -part.weight.sum())
    half_block = BLOCK / overview.zoom / 2
    lines = [_baseline(line, half_block) for line in _join_level_parts(parts[:_MAX_PATCHES])]
    return sorted(lines, key=lambda line: line.y.mean())


def _split_by_level(patch: _Votes) -> list[_Votes]:
    """Split a patch of touching lines, whose blocks vote for different middles."""
    gaps = np.flatnonzero(np.diff(patch.y) > 0.35 * patch.mean(patch.height)) + 1
    return [_Votes(*part) for part in np.split(np.array(patch), gaps, axis=1)]


def _join_level_parts(parts: list[_Votes]) -> list[_Votes]:
    """Join each part to the line that is level with it, or else start a line with it."""
    lines: list[_Votes] = []
    for part in parts:
        x, y, height = (part.mean(values) for values in (part.x, part.y, part.height))
        offsets = [
            abs(line.y[np.abs(line.x - x).argmin()] - y) / max(line.mean(line.height), height)
            for line in lines
        ]
        if offsets and min(offsets) < 0.6:
            lines[offsets.index(min(offsets))] += part
        else:
            lines.append(part)
    return lines


def _baseline(votes: _Votes, half_block: float) -> Baseline:
    """Fit a baseline to the votes. It has one height: an enlarged speck would look like a 1."""
    height = float(np.exp(votes.mean(np.log(votes.height))))
    left, right = votes.x.min() - half_block / 2, votes.x.max() + half_block / 2
    x = np.linspace(left, right, int((right - left) / height) + 2)

    # Ridge regression keeps the line level where the writing is too short to show a slope.
    centre, level = votes.mean(votes.x), votes.mean(votes.y)
    spread = votes.mean((votes.x - centre) ** 2) + 0.3 * height**2
    slope = votes.mean((votes.x - centre) * (votes.y - level)) / spread
    residuals = votes.y - level - slope * (votes.x - centre)
    chunks = np.split(x, range(_CHUNK, len(x), _CHUNK))
    bend = np.concatenate([_smoothed(residuals, votes, each, 1.5 * height) for each in chunks])
    y = level + slope * (x - centre) + bend

    return Baseline(x, y, height, votes.mean(votes.printed), float(votes.weight.max()))


def _smoothed(values: Floats, votes: _Votes, x: Floats, spread: float) -> Floats:
    """At each x, the mean of the nearby votes' values, shrunk towards zero."""
    near = (votes.x > x[0] - 6 * spread) & (votes.x < x[-1] + 6 * spread)
    nearness = np.exp(-0.5 * ((x[:, None] - votes.x[near]) / spread) ** 2) * votes.weight[near] ** 2
    return np.asarray(nearness @ values[near] / (nearness.sum(axis=1) + 0.5))
