"""Undo slant, perspective and curl: a smooth map under which a table's rules are straight."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyval2d, polyvander2d

from model.arrays import Floats
from model.pages.tables.groups import Rules
from model.pages.tables.rules import AXES, Rule, swapped

_DEGREES = 4, 2  # along a rule, and from one rule to the next
_STIFFNESS = 0.03
_LONG = 150
_END_SAY = 0.1
_MOST_POINTS = 30  # of one rule
_MARGIN = 1.15  # beyond the rules there is nothing to fit, so the bend is held as it is


@dataclass(frozen=True)
class Flattening:
    middle: Floats
    radius: Floats
    bends: tuple[Floats, Floats]  # for each axis, a polynomial: how far its rules stray across

    def flat(self, points: Floats) -> Floats:
        return points - self._stray(points)

    def bent(self, flat: Floats) -> Floats:
        points = flat
        for _ in range(5):
            points = flat + self._stray(points)
        return points

    def flat_rules(self, rules: list[Rule], axis: int) -> list[Rule]:
        if not rules:
            return []
        points = swapped(np.concatenate([rule.points for rule in rules]), axis)
        ends = np.cumsum([len(rule.points) for rule in rules])
        return [Rule(each) for each in np.split(swapped(self.flat(points), axis), ends[:-1])]

    def _stray(self, points: Floats) -> Floats:
        x, y = np.moveaxis(((points - self.middle) / self.radius).clip(-_MARGIN, _MARGIN), -1, 0)
        return np.stack([polyval2d(y, x, self.bends[1]), polyval2d(x, y, self.bends[0])], axis=-1)


def fit_flattening(group: Rules, neighbours: Sequence[Sequence[Floats]] = ((), ())) -> Flattening:
    """`neighbours` has, for each axis, pairs of words that stand on one line along it."""
    points = np.concatenate([swapped(r.points, axis) for axis in AXES for r in group[axis]])
    middle, radius = (points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0) / 2 + 1
    level, upright = (
        _fit_bend(
            _guides(group, axis, radius[axis])
            + [(swapped(p, axis), 1.0) for p in neighbours[axis]],
            swapped(middle, axis),
            swapped(radius, axis),
        )
        for axis in AXES
    )
    return Flattening(middle, radius, (level, upright))


def _guides(group: Rules, axis: int, radius: float) -> list[tuple[Floats, float]]:
    """Runs of points that should come out level, and how much say each point has."""
    guides = []
    for rule in group[axis]:
        if rule.drawn > min(radius / 2, _LONG):
            every = -(-len(rule.points) // _MOST_POINTS)
            guides.append((rule.points[(len(rule.points) - 1) % every // 2 :: every], float(every)))
    # Where rules run only one way, their ends line up the other way.
    if crossing := group[1 - axis]:
        longest = max(rule.length for rule in crossing)
        whole = [rule for rule in crossing if rule.length >= 0.7 * longest]
        guides += [(np.array([r.points[end, ::-1] for r in whole]), _END_SAY) for end in (0, -1)]
    return guides or [(np.zeros((1, 2)), 0.0)]


def _fit_bend(guides: list[tuple[Floats, float]], middle: Floats, radius: Floats) -> Floats:
    """Least squares, reweighted so that a pen stroke taken for a rule has little say."""
    terms, strays, says = [], [], []
    for points, each_say in guides:
        along, across = ((points - middle) / radius).T
        powers = polyvander2d(along, across, _DEGREES)[:, _DEGREES[1] + 1 :]
        terms.append(powers - powers.mean(axis=0))
        strays.append(points[:, 1] - points[:, 1].mean())
        says.append(np.full(len(points), each_say))
    design, stray, say = (np.concatenate(each) for each in (terms, strays, says))
    order = np.add.outer(np.arange(_DEGREES[0]), np.arange(_DEGREES[1] + 1)).ravel()
    penalty = np.diag(_STIFFNESS * order**3 + 1e-4)
    error = np.zeros(len(stray))
    for tolerance in (1, 12, 6, 3, 2, 2):
        weighted = design.T * say / (1 + (error / tolerance) ** 2)
        bend = np.linalg.solve(weighted @ design + penalty, weighted @ stray)
        error = design @ bend - stray
    return np.vstack([np.zeros(_DEGREES[1] + 1), bend.reshape(_DEGREES[0], -1)])
