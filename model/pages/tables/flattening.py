"""Undo slant, perspective and curl: a smooth map under which a table's rules are straight."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyval2d, polyvander2d

from model.arrays import Floats
from model.pages.tables.groups import Rules, points_of
from model.pages.tables.rules import AXES, Rule, swapped

_DEGREES = 4, 2  # along a rule, and from one rule to the next
_SMOOTHNESS = 0.03
_LONG = 150
_END_WEIGHT = 0.1
_MOST_POINTS = 30  # of one rule
_MARGIN = 1.15  # beyond the rules there is nothing to fit, so the bend is held as it is


@dataclass(frozen=True)
class Flattening:
    middle: Floats
    radius: Floats
    bends: tuple[Floats, Floats]  # for each axis, a polynomial: its rules' offset across it

    def flat(self, points: Floats) -> Floats:
        return points - self._offset(points)

    def bent(self, flat: Floats) -> Floats:
        points = flat
        for _ in range(5):
            points = flat + self._offset(points)
        return points

    def flat_rules(self, rules: list[Rule], axis: int) -> list[Rule]:
        if not rules:
            return []
        points = swapped(np.concatenate([rule.points for rule in rules]), axis)
        ends = np.cumsum([len(rule.points) for rule in rules])
        return [Rule(each) for each in np.split(swapped(self.flat(points), axis), ends[:-1])]

    def _offset(self, points: Floats) -> Floats:
        x, y = np.moveaxis(((points - self.middle) / self.radius).clip(-_MARGIN, _MARGIN), -1, 0)
        return np.stack([polyval2d(y, x, self.bends[1]), polyval2d(x, y, self.bends[0])], axis=-1)


def fit_flattening(group: Rules, neighbours: Sequence[Sequence[Floats]] = ((), ())) -> Flattening:
    """Fit the map to the rules, and to `neighbours`: by axis, pairs of words on one line."""
    points = points_of(group)
    middle, radius = (points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0) / 2 + 1
    horizontal, vertical = (
        _fit_bend(
            _guides(group, axis, radius[axis])
            + [(swapped(p, axis), 1.0) for p in neighbours[axis]],
            swapped(middle, axis),
            swapped(radius, axis),
        )
        for axis in AXES
    )
    return Flattening(middle, radius, (horizontal, vertical))


def _guides(group: Rules, axis: int, radius: float) -> list[tuple[Floats, float]]:
    """Runs of points that should come out straight, and the weight of each point."""
    guides = []
    for rule in group[axis]:
        if rule.drawn > min(radius / 2, _LONG):
            every = -(-len(rule.points) // _MOST_POINTS)
            guides.append((rule.points[(len(rule.points) - 1) % every // 2 :: every], float(every)))
    # Where rules run only one way, their ends line up the other way.
    if crossing := group[1 - axis]:
        longest = max(rule.length for rule in crossing)
        whole = [rule for rule in crossing if rule.length >= 0.7 * longest]
        guides += [(np.array([r.points[end, ::-1] for r in whole]), _END_WEIGHT) for end in (0, -1)]
    return guides or [(np.zeros((1, 2)), 0.0)]


def _fit_bend(guides: list[tuple[Floats, float]], middle: Floats, radius: Floats) -> Floats:
    """Least squares, reweighted so that a pen stroke taken for a rule has little weight."""
    terms, offsets, weights = [], [], []
    for points, each_weight in guides:
        along, across = ((points - middle) / radius).T
        powers = polyvander2d(along, across, _DEGREES)[:, _DEGREES[1] + 1 :]
        terms.append(powers - powers.mean(axis=0))
        offsets.append(points[:, 1] - points[:, 1].mean())
        weights.append(np.full(len(points), each_weight))
    design, offset, weight = (np.concatenate(each) for each in (terms, offsets, weights))
    order = np.add.outer(np.arange(_DEGREES[0]), np.arange(_DEGREES[1] + 1)).ravel()
    penalty = np.diag(_SMOOTHNESS * order**3 + 1e-4)
    error = np.zeros(len(offset))
    for tolerance in (1, 12, 6, 3, 2, 2):
        weighted = design.T * weight / (1 + (error / tolerance) ** 2)
        bend = np.linalg.solve(weighted @ design + penalty, weighted @ offset)
        error = design @ bend - offset
    return np.vstack([np.zeros(_DEGREES[1] + 1), bend.reshape(_DEGREES[0], -1)])
