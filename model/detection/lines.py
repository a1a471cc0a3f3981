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

_FAINTEST = 0.25  # low, as the reader can dismiss a false line and can do nothing for a lost one
_MOST_PATCHES = 2_000  # the heaviest; they hold far more than one field may
_STRETCH = 64  # points of a baseline at a time, or a long line would cost its length squared


class _Votes(NamedTuple):
    """Those of some blocks, in the window's coordinates."""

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
    """From top to bottom."""
    weights = sigmoid(votes.on_line)
    _, labels = cv2.connectedComponents((weights > _FAINTEST).view(np.uint8), connectivity=4)
    rows, columns = blocks = np.nonzero(labels)
    if not len(rows):
        return []
    y, x = overview.to_window(np.array([rows + votes.drop[blocks] + 0.5, columns + 0.5]) * BLOCK)
    height = USUAL_HEIGHT * np.exp(votes.size[blocks].clip(-2, 2.5)) / overview.zoom
    order = np.lexsort((y, labels[blocks]))
    table = np.vstack([weights[blocks], x, y, height, sigmoid(votes.printed[blocks])])[:, order]
    patches = np.split(table, np.flatnonzero(np.diff(labels[blocks][order])) + 1, axis=1)
    parts = [part for patch in patches for part in _parted(_Votes(*patch))]
    parts.sort(key=lambda part: -part.weight.sum())
    reach = BLOCK / overview.zoom / 2
    lines = [_baseline(line, reach) for line in _joined(parts[:_MOST_PATCHES])]
    return sorted(lines, key=lambda line: line.y.mean())


def _parted(patch: _Votes) -> list[_Votes]:
    """Close lines may touch, but their blocks still point to different middles."""
    gaps = np.flatnonzero(np.diff(patch.y) > 0.35 * patch.mean(patch.height)) + 1
    return [_Votes(*part) for part in np.split(np.array(patch), gaps, axis=1)]


def _joined(parts: list[_Votes]) -> list[_Votes]:
    """Each part, the heaviest first, carries on the line that is level with it, if one is."""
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


def _baseline(votes: _Votes, reach: float) -> Baseline:
    """The height is taken from the whole line, never from one part: a speck enlarged is a 1."""
    height = float(np.exp(votes.mean(np.log(votes.height))))
    left, right = votes.x.min() - reach / 2, votes.x.max() + reach / 2
    x = np.linspace(left, right, int((right - left) / height) + 2)

    # A straight line, held back towards level where the writing is too short to show a slope.
    centre, level = votes.mean(votes.x), votes.mean(votes.y)
    spread = votes.mean((votes.x - centre) ** 2) + 0.3 * height**2
    slope = votes.mean((votes.x - centre) * (votes.y - level)) / spread
    astray = votes.y - level - slope * (votes.x - centre)
    stretches = np.split(x, range(_STRETCH, len(x), _STRETCH))
    bend = np.concatenate([_smoothed(astray, votes, each, 1.5 * height) for each in stretches])
    y = level + slope * (x - centre) + bend

    return Baseline(x, y, height, votes.mean(votes.printed), float(votes.weight.max()))


def _smoothed(values: Floats, votes: _Votes, x: Floats, spread: float) -> Floats:
    """At each x, the mean of the nearby votes' values, held back towards nought."""
    near = (votes.x > x[0] - 6 * spread) & (votes.x < x[-1] + 6 * spread)
    nearness = np.exp(-0.5 * ((x[:, None] - votes.x[near]) / spread) ** 2) * votes.weight[near] ** 2
    return np.asarray(nearness @ values[near] / (nearness.sum(axis=1) + 0.5))
