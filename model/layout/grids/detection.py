"""Find the grids on a page: trace its rules, group them, flatten each group, and choose walls."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from model.arrays import Floats
from model.files.images import Picture
from model.layout.grids.cells import grid_of
from model.layout.grids.flattening import Flattening, fit_flattening
from model.layout.grids.grid import Grid
from model.layout.grids.groups import Rules, group_rules
from model.layout.grids.lattice import Lattice, find_lattices
from model.layout.grids.rules import AXES, Tracing, swapped, trace
from model.layout.grids.unruled import all_walls
from model.layout.grids.view import View, sample, view_of
from model.layout.grids.walls import Evidence, examine, line_up
from model.layout.grids.words import find_words

_SMALLEST_TABLE = 100
_SHORTEST_WALL = 30
_MARGIN = 10


@dataclass(frozen=True)
class Ruling:
    """All the lines on a page."""

    view: View
    tracings: tuple[Tracing, Tracing]

    @property
    def rules(self) -> Rules:
        return self.tracings[0].rules, self.tracings[1].rules

    def without(self, group: Rules) -> "Ruling":
        level, upright = (
            replace(tracing, rules=[rule for rule in tracing.rules if rule not in taken])
            for tracing, taken in zip(self.tracings, map(set, group), strict=True)
        )
        return Ruling(self.view, (level, upright))


def find_ruling(picture: Picture) -> Ruling:
    view = view_of(picture)
    return Ruling(view, (trace(view.darkness, 0), trace(view.darkness, 1)))


def find_grids(picture: Picture) -> list[Grid]:
    """The tables, as they lie in the picture, which may be turned."""
    return tables_in(find_ruling(picture))


def tables_in(ruling: Ruling) -> list[Grid]:
    view = ruling.view
    found: list[tuple[Grid, float]] = []
    for group in group_rules(view, ruling.rules):
        if max(rule.length for each in group for rule in each) < _SMALLEST_TABLE:
            continue
        if grids := list(_tables_of(ruling, group)):
            middles = [swapped(rule.middle, axis) for axis in AXES for rule in group[axis]]
            paper = float(np.quantile(sample(view.paper, np.array(middles)), 0.8))
            found += [(grid, paper) for grid in grids]
            ruling = ruling.without(group)
    # A "table" on something much darker than another's paper is the grain of the desk.
    brightest = max((paper for _, paper in found), default=0)
    return _apart([grid for grid, paper in found if paper > 0.6 * brightest])


def _tables_of(ruling: Ruling, group: Rules) -> Iterator[Grid]:
    for flattening, lattice in lattices_of(ruling, group):
        fewer, more = sorted(map(len, lattice.walls))
        if more >= (3 if fewer else 4):
            words = find_words(ruling.view, flattening, lattice)
            walls = all_walls(lattice, words)
            if min(map(len, walls)) >= 3:
                yield grid_of(ruling.view, flattening, lattice, walls, words)


def _apart(grids: list[Grid]) -> list[Grid]:
    """Of two that claim one place, the one with more cells."""
    kept: list[Grid] = []
    for grid in sorted(grids, key=lambda grid: -grid.owners.size):
        if sum(map(grid.shared_area, kept)) < 0.25 * grid.area:
            kept.append(grid)
    return kept


def lattices_of(ruling: Ruling, group: Rules) -> Iterator[tuple[Flattening, Lattice]]:
    flattening = fit_flattening(group)
    points = np.concatenate([swapped(r.points, axis) for axis in AXES for r in group[axis]])
    flat = flattening.flat(points)
    bounds = np.column_stack([flat.min(axis=0) - _MARGIN, flat.max(axis=0) + _MARGIN])
    candidates = [_candidates(ruling, flattening, bounds, axis) for axis in AXES]
    for lattice in find_lattices(candidates, bounds):
        yield flattening, lattice


def _candidates(
    ruling: Ruling, flattening: Flattening, bounds: Floats, axis: int
) -> list[Evidence]:
    (start, end), (low, high) = bounds[axis], bounds[1 - axis]
    rules = [
        rule
        for rule in flattening.flat_rules(ruling.rules[axis], axis)
        if low < rule.level < high and rule.end > start and rule.start < end
    ]
    lines = line_up(rules, _SHORTEST_WALL)
    return examine(ruling.view, ruling.tracings[axis], flattening, lines, axis, bounds[axis])
