"""Find the grids on a page: trace its rules, group them, flatten each group, choose borders."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from model.arrays import Floats, Point
from model.files.images import Picture
from model.pages.tables.borders import line_up, measure_borders
from model.pages.tables.cells import grid_of
from model.pages.tables.flattening import Flattening, fit_flattening
from model.pages.tables.grid import CellGrid
from model.pages.tables.groups import Rules, group_rules, longest_in, points_of
from model.pages.tables.ruled import RuledTable, find_ruled_tables
from model.pages.tables.rules import AXES, Rule, Tracing, swapped, trace
from model.pages.tables.unruled import all_borders
from model.pages.tables.view import View, sample, view_of
from model.pages.tables.words import Words, find_words

_SMALLEST_TABLE = 100
_SHORTEST_BORDER = 30
_TALL_ROW = 30  # rows this high need no second pass at a higher resolution
_MARGIN = 10
_LONE_COLUMN = 0.3  # one column is a table if it fills this share of the picture, unlike a comb


@dataclass(frozen=True)
class Ruling:
    """All the lines on a page."""

    view: View
    tracings: tuple[Tracing, Tracing]

    @property
    def rules(self) -> Rules:
        return self.tracings[0].rules, self.tracings[1].rules


def find_ruling(picture: Picture, origin: Point = (0, 0), *, may_be_strip: bool = False) -> Ruling:
    view = view_of(picture, origin, may_be_strip=may_be_strip)
    return Ruling(view, (trace(view.darkness, 0), trace(view.darkness, 1)))


def find_grids(picture: Picture) -> list[CellGrid]:
    """The tables, as they lie in the picture, which may be turned."""
    ruling = find_ruling(picture, may_be_strip=True)
    grids = tables_in(ruling)
    if not grids or grids[0].pitch > _TALL_ROW * ruling.view.scale:
        return grids
    # Small writing looks much like ruling, so small tables are cropped out and traced again.
    points = np.concatenate([grid.outline for grid in grids]) / picture.scale
    margin = 0.06 * np.ptp(points, axis=0).max()
    left, top = np.maximum(points.min(axis=0) - margin, 0).astype(int)
    right, bottom = (points.max(axis=0) + margin).astype(int)
    closer = picture.grey[top:bottom, left:right]
    if not closer.size or (closer.size > 0.6 * picture.grey.size and not ruling.view.is_strip):
        return grids
    origin = left * picture.scale, top * picture.scale
    return tables_in(find_ruling(Picture(closer, picture.scale), origin)) or grids


def tables_in(ruling: Ruling) -> list[CellGrid]:
    """The tables among the rules, the one with most cells first."""
    view = ruling.view
    taken: set[Rule] = set()
    found: list[tuple[CellGrid, float]] = []
    for group in group_rules(view, ruling.rules):
        if longest_in(group) < _SMALLEST_TABLE:
            continue
        if grids := list(_tables_of(ruling, group, taken)):
            middles = [swapped(rule.middle, axis) for axis in AXES for rule in group[axis]]
            paper = float(np.quantile(sample(view.paper, np.array(middles)), 0.8))
            found += [(grid, paper) for grid in grids]
            taken.update(*group)
    # A "table" on something much darker than another's paper is the grain of the desk.
    brightest = max((paper for _, paper in found), default=0)
    return _without_overlaps([grid for grid, paper in found if paper > 0.6 * brightest])


def _tables_of(ruling: Ruling, group: Rules, taken: set[Rule]) -> Iterator[CellGrid]:
    def written_tables(flattening: Flattening) -> list[tuple[RuledTable, Words]]:
        return [
            (table, find_words(ruling.view, flattening, table))
            for table in ruled_tables_of(ruling, group, flattening, taken)
            if _has_enough_rules(table, ruling.view)
        ]

    flattening = fit_flattening(group)
    found = written_tables(flattening)
    # Where the rows are not ruled, only the writing shows how they bend.
    neighbours: tuple[list[Floats], list[Floats]] = [], []
    for table, words in found:
        if len(table.borders[words.axis]) < 2:
            neighbours[words.axis].extend(flattening.bent(words.neighbours()))
    if any(neighbours):
        flattening = fit_flattening(group, neighbours)
        found = written_tables(flattening)
    for table, words in found:
        borders = all_borders(table, words)
        fewer, more = sorted(map(len, borders))
        if fewer >= 3 or (fewer == 2 and more > 3):
            grid = grid_of(ruling.view, flattening, table, borders, words)
            if fewer >= 3 or grid.area > _LONE_COLUMN * ruling.view.area:
                yield grid


def _has_enough_rules(table: RuledTable, view: View) -> bool:
    """A crop of one column may have no rules but its two walls."""
    fewer, more = sorted(map(len, table.borders))
    return more >= (2 if view.is_strip else 3 if fewer else 4)


def _without_overlaps(grids: list[CellGrid]) -> list[CellGrid]:
    """Of two grids that overlap, keep the one with more cells."""
    kept: list[CellGrid] = []
    for grid in sorted(grids, key=lambda grid: -grid.owners.size):
        if sum(map(grid.shared_area, kept)) < 0.25 * grid.area:
            kept.append(grid)
    return kept


def ruled_tables_of(
    ruling: Ruling, group: Rules, flattening: Flattening, taken: set[Rule]
) -> Iterator[RuledTable]:
    """The group's tables. Any nearby rule may be a border, unless another table has taken it."""
    points = points_of(group)
    flat = flattening.flat(points)
    bounds = np.column_stack([flat.min(axis=0) - _MARGIN, flat.max(axis=0) + _MARGIN])
    candidates = []
    for axis, tracing in enumerate(ruling.tracings):
        near = [rule for rule in tracing.around(swapped(points, axis)) if rule not in taken]
        (start, end), (low, high) = bounds[axis], bounds[1 - axis]
        rules = [
            rule
            for rule in flattening.flat_rules(near, axis)
            if low < rule.level < high and rule.end > start and rule.start < end
        ]
        lines = line_up(rules, _SHORTEST_BORDER)
        candidates += [measure_borders(ruling.view, tracing, flattening, lines, axis, bounds[axis])]
    return find_ruled_tables(candidates, bounds)
