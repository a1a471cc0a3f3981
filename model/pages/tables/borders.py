"""Candidates for a table's borders: the rules that lie on one line, and the ink along that line."""

from bisect import bisect, insort
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal

import numpy as np
import scipy

from model.arrays import Floats, Mask
from model.pages.tables.flattening import Flattening
from model.pages.tables.rules import STEP, Rule, Tracing, swapped
from model.pages.tables.view import View, sample

_SAME_LINE = 5
_MAX_DRIFT = 60  # the most that a hand-drawn line wanders from its mean level
_SAMPLE_STEP = 2  # the distance between samples of the ink
_WIDEST_DOTS = 17  # the widest spacing of a dotted rule; rows of writing are further apart
_SURELY_INK = 0.1
_LEVEL = attrgetter("level")


@dataclass(frozen=True, eq=False)
class Border(Rule):
    """A line right through a table, in flat coordinates. It need not be drawn all the way."""

    basis: Literal["ruled", "open", "gutter", "missed"]


@dataclass(frozen=True, eq=False)
class RuledBorder(Border):
    """A drawn border, with what lies along it as running totals of length."""

    darkness: float  # of the rule, where it shows
    along: Floats
    shown: Floats  # the length that is in the picture
    dark: Floats  # the length that is inked, perhaps by writing that crosses the border
    ruled: Floats  # the length that is a thin line with paper on both sides

    def amount(self, total: Floats, start: Floats | float, end: Floats | float) -> Floats:
        return np.asarray(np.interp(end, self.along, total) - np.interp(start, self.along, total))

    def share(self, total: Floats, start: Floats | float, end: Floats | float) -> Floats:
        """`amount` as a share of the length that is in the picture; NaN where little is."""
        shown = self.amount(self.shown, start, end)
        enough = shown > 0.3 * np.abs(np.subtract(end, start))
        return self.amount(total, start, end) / np.where(enough, shown, np.nan)


def straight_border(level: float, basis: Literal["open", "gutter", "missed"]) -> Border:
    return Border(np.array([[0.0, level]]), basis)


def line_up(rules: list[Rule], shortest: float) -> list[Rule]:
    """Join flattened rules across gaps of any length, the longest first."""
    lines: list[Rule] = []
    for rule in sorted(rules, key=lambda rule: -rule.drawn):
        along, across = rule.points.T
        if abs(across[-1] - across[0]) > 2 + 0.08 * rule.length:
            continue
        low, high = (bisect(lines, rule.level + side * _MAX_DRIFT, key=_LEVEL) for side in (-1, 1))
        ends = rule.points[[0, len(along) // 2, -1]]
        offsets = [np.abs(line.at(ends[:, 0]) - ends[:, 1]).mean() for line in lines[low:high]]
        if offsets and min(offsets) < _SAME_LINE:
            line = lines.pop(low + offsets.index(min(offsets)))
            insort(lines, _extended(line, rule), key=_LEVEL)
        elif rule.drawn >= shortest:
            insort(lines, rule, key=_LEVEL)
    return [_smoothed(line) for line in lines]


def measure_borders(
    view: View, tracing: Tracing, flattening: Flattening, lines: list[Rule], axis: int, span: Floats
) -> list[RuledBorder]:
    if not lines:
        return []
    along = np.arange(span[0], span[1] + _SAMPLE_STEP, _SAMPLE_STEP)
    knots = np.linspace(along[0], along[-1], len(along) // 8 + 2)
    flat = np.array([np.column_stack([knots, line.at(knots)]) for line in lines])
    bent = flattening.bent(swapped(flat, axis))
    paths = np.array([[np.interp(along, knots, each) for each in path.T] for path in bent])
    paths = paths.transpose(0, 2, 1)
    beside = swapped(paths, axis) + np.array([(0, -1), (0, 0), (0, 1)])[:, None, None]
    shown = view.shows(paths)
    on_ridge = sample(tracing.ridges, beside).max(axis=0) > 0
    darkness = sample(tracing.darkness, beside).max(axis=0)
    flanks = sample(tracing.darkness, beside[1] + np.array([(0, -3), (0, 3)])[:, None, None])
    usual = (darkness * on_ridge).sum(axis=1) / np.maximum(on_ridge.sum(axis=1), 1)
    dark = darkness > np.minimum(0.45 * usual, np.maximum(0.25 * usual, _SURELY_INK))[:, None]
    blots = (dark[:, 1:] & ~dark[:, :-1] & on_ridge[:, 1:]).sum(axis=1)
    dotted = _SAMPLE_STEP * on_ridge.sum(axis=1) < _WIDEST_DOTS * blots
    closed = scipy.ndimage.minimum_filter1d(scipy.ndimage.maximum_filter1d(dark, 3), 3)
    dark = closed | on_ridge & dotted[:, None]
    totals = _SAMPLE_STEP * np.cumsum(
        shown & np.array([shown, dark, on_ridge]), axis=2, dtype=float
    )
    edges = along + _SAMPLE_STEP / 2
    ruled = ~_is_writing(darkness, flanks.mean(axis=0), on_ridge)
    # The stems of letters that stand one under another are joined by blur, not by ink.
    ruled &= (dark & on_ridge).sum(axis=1) > 0.62 * on_ridge.sum(axis=1)
    kept = np.flatnonzero(ruled)
    return [RuledBorder(lines[i].points, "ruled", usual[i], edges, *totals[:, i]) for i in kept]


def _is_writing(darkness: Floats, flanks: Floats, on_ridge: Mask) -> Mask:
    """Which lines are small print: rough ones, unless narrow and long like a dotted rule."""
    weight = (darkness * on_ridge).sum(axis=1) + 1e-6
    breadth = (flanks * on_ridge).sum(axis=1) / weight
    steps = np.abs(np.diff(darkness, axis=1, append=0))
    jumps = [
        np.median(row[on]) * on.sum() if on.any() else 0
        for row, on in zip(steps, on_ridge, strict=True)
    ]
    roughness, length = jumps / weight, on_ridge.sum(axis=1)
    long = length >= 0.5 * length.max()
    like_dots = (length > 0.7 * length.max()) & (breadth < np.quantile(breadth[long], 0.3) + 0.15)
    return np.asarray((roughness > max(0.13, 2 * np.quantile(roughness[long], 0.3))) & ~like_dots)


def _extended(line: Rule, rule: Rule) -> Rule:
    known, along = line.points[:, 0], rule.points[:, 0]
    new = np.searchsorted(known, along - STEP) == np.searchsorted(known, along + STEP)
    points = np.concatenate([line.points, rule.points[new]])
    return Rule(points[points[:, 0].argsort()])


def _smoothed(line: Rule) -> Rule:
    """Median-filter the line. A rule bends slowly, but a column of 1s is jagged."""
    along, across = line.points.T
    return Rule(np.column_stack([along, scipy.ndimage.median_filter(across, 17, mode="mirror")]))
