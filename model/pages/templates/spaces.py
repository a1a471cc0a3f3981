"""The places on an upright form that are ruled for writing in: boxes, cells, combs, underlines."""

import cv2
import numpy as np
import scipy

from model.arrays import Floats, as_corners, box_of, size_of
from model.files.images import Picture
from model.pages.tables.cells import grid_of
from model.pages.tables.finder import Ruling, find_ruling, ruled_tables_of, tables_in
from model.pages.tables.flattening import fit_flattening
from model.pages.tables.grid import CellGrid
from model.pages.tables.groups import group_rules
from model.pages.tables.rules import Rule, swapped
from model.pages.tables.view import View, sample
from model.pages.tables.words import find_words
from model.schema import Constraints, Field

_SMALLEST_BOX = 20
_SHORTEST_UNDERLINE = 70
_WRITING_HEIGHT = 48  # about 8 mm, where the picture is a whole page
_SHORTEST_TICKS = {"underline": 0.17, "box": 0.3, "cell": 0.8}  # shares of a space's height
_COMB_SHAPES = 0.3, 1.35  # the range of a comb's boxes, in width over height


def find_spaces(picture: Picture) -> list[Field]:
    """The spaces in reading order, captions' too. Each is named box, cell, comb or underline."""
    ruling = find_ruling(picture)
    grids, taken = _boxed(ruling)
    grids += [table for table in tables_in(ruling) if _is_ruled_one_way(table, grids)]
    spaces = _with_combs([space for grid in grids for space in _cells(ruling, grid)])
    spaces += _underlines(ruling, grids, taken)
    spaces = [space if space.name == "comb" else _as_comb(ruling, space) for space in spaces]
    return in_reading_order(spaces)


def in_reading_order(spaces: list[Field]) -> list[Field]:
    return [space for line in _in_lines(spaces) for space in line]


def _boxed(ruling: Ruling) -> tuple[list[CellGrid], set[Rule]]:
    grids = []
    taken: set[Rule] = set()
    for group in group_rules(ruling.view, ruling.rules, stacks=False):
        flattening = fit_flattening(group)
        for table in ruled_tables_of(ruling, group, flattening, taken):
            if table.is_framed(_SMALLEST_BOX):
                words = find_words(ruling.view, flattening, table)
                grids.append(grid_of(ruling.view, flattening, table, table.borders, words))
                taken.update(*group)
    return grids, taken


def _is_ruled_one_way(table: CellGrid, boxed: list[CellGrid]) -> bool:
    """Whether a table has no boxes, and more rows than a stack of captioned underlines."""
    return table.shape[0] > 5 and not any(table.shared_area(grid) for grid in boxed)


def _cells(ruling: Ruling, grid: CellGrid) -> list[Field]:
    # In a lone row a written 1 passes for a border, so test for a comb's even spacing first.
    if grid.shape[0] == 1 and (row := _as_comb(ruling, Field("box", grid.corners))).name == "comb":
        return [row]
    cells = grid.fields().values()
    spaces = [Field("cell" if len(cells) > 1 else "box", cell.corners) for cell in cells]
    smallest = 0.85 * _SMALLEST_BOX * ruling.view.scale
    return [space for space in spaces if size_of(space.quad).min() > smallest]


def _with_combs(spaces: list[Field]) -> list[Field]:
    """Join each run of digit-shaped boxes into a comb, unless it is one row of many."""
    runs: list[list[Field]] = []
    for line in _in_lines(spaces):
        runs.append(line[:1])
        for space in line[1:]:
            if _continues(runs[-1][-1], space):
                runs[-1].append(space)
            else:
                runs.append([space])
    starts = np.array([box_of(run[0].quad) for run in runs if len(run) > 1]).reshape(-1, 4)
    joined = []
    for run in runs:
        x, y, width, height = box_of(run[0].quad)
        stacked = (np.abs(starts[:, 0] - x) < width) & (np.abs(starts[:, 1] - y) < 4.5 * height)
        if len(run) == 1 or stacked.sum() > 4:
            joined += run
        else:
            first, last = run[0].quad, run[-1].quad
            corners = as_corners(np.array([first[0], last[1], last[2], first[3]]))
            joined.append(Field("comb", corners, Constraints(boxes=len(run))))
    return joined


def _continues(last: Field, space: Field) -> bool:
    (width, height), size = size_of(last.quad), size_of(space.quad)
    gap = np.linalg.norm(space.quad[0] - last.quad[1])
    alike = np.allclose(size, (width, height), rtol=0.25)
    return bool(alike and gap < 0.5 * width and _COMB_SHAPES[0] < width / height < _COMB_SHAPES[1])


def _in_lines(spaces: list[Field]) -> list[list[Field]]:
    if not spaces:
        return []
    corners = np.array([space.corners for space in spaces])
    along = (corners[:, 1] - corners[:, 0]).sum(axis=0)
    along /= np.linalg.norm(along)
    x, y = corners.mean(axis=1) @ along, corners.mean(axis=1) @ (-along[1], along[0])
    lines: list[list[int]] = []
    for index in np.argsort(y):
        if not lines or y[index] - y[lines[-1][-1]] > 0.3 * size_of(corners[index])[1]:
            lines.append([])
        lines[-1].append(index)
    return [[spaces[index] for index in sorted(line, key=x.__getitem__)] for line in lines]


def _underlines(ruling: Ruling, grids: list[CellGrid], taken: set[Rule]) -> list[Field]:
    view = ruling.view
    rules = [rule for rule in ruling.rules[0] if _is_a_line(view, rule)]
    found = []
    for rule in (rule for rule in rules if rule not in taken):
        if any(_is_part_of(grid, view.in_caller(rule.middle), 8 * view.scale) for grid in grids):
            continue
        x, y = rule.middle
        above = [float(y - other.at(x)) for other in rules if other.start < x < other.end]
        height = min([_WRITING_HEIGHT, *(gap for gap in above if gap > 0)])
        if height >= _SMALLEST_BOX:
            left, right = rule.points[[0, -1]]
            quad = np.array([left - (0, height), right - (0, height), right, left])
            found.append(Field("underline", as_corners(view.in_caller(quad))))
    return found


def _is_part_of(grid: CellGrid, point: Floats, reach: float) -> bool:
    """Whether the point is on the grid's outline or inside a table. A lone frame is no table."""
    depth = cv2.pointPolygonTest(grid.outline, point.tolist(), True)
    return depth > -reach and (depth < reach or grid.owners.size > 1)


def _is_a_line(view: View, rule: Rule) -> bool:
    """Whether a rule is long, straight and on clean paper, unlike print or a desk's grain."""
    if rule.drawn < max(_SHORTEST_UNDERLINE, 0.75 * rule.length):
        return False
    along, across = rule.points.T
    wobble = np.abs(np.polyval(np.polyfit(along, across, 2), along) - across).mean()
    over, on, under = sample(view.darkness, rule.points + np.array([[(0, -6)], [(0, 0)], [(0, 6)]]))
    clear = np.quantile(np.maximum(over, under), 0.65) < 0.25 * on.mean()
    # The tops and feet of letters line up too, but have the rest of their letters close by.
    near = sample(view.darkness, rule.points + np.array([[(0, -10)], [(0, 10)]])) > 0.5 * on.mean()
    clear &= near.mean(axis=1).max() < 0.35
    paper = sample(view.paper, rule.middle + np.array([(0, -20), (0, 20)])).min()
    return bool(wobble < 0.6 and clear and on.mean() > 0.1 and paper > 0.45)


def _as_comb(ruling: Ruling, space: Field) -> Field:
    """The space as a comb, if evenly spaced dividers or ticks stand on its bottom edge."""
    top_left, top_right, right, left = ruling.view.from_caller(space.quad)
    width, height = np.linalg.norm([right - left, top_left - left], axis=1)
    bottom = np.linspace(left, right, round(width) + 1)
    up = np.linspace(top_left - left, top_right - right, len(bottom)) / height
    vertical = ruling.tracings[1].darkness
    heights = np.linspace(4, _SHORTEST_TICKS[space.name] * height, 5)
    ink = sample(vertical, swapped(bottom + up * heights[:, None, None], 1))
    ink = scipy.ndimage.maximum_filter1d(ink, 3).min(axis=0)
    divided = scipy.ndimage.maximum_filter1d(ink > max(0.05, 3 * np.median(ink)), 7)
    narrowest = max(_SMALLEST_BOX, _COMB_SHAPES[0] * height)
    for boxes in range(int(width / narrowest), 1, -1):
        borders = np.rint(np.linspace(0, width, boxes + 1)[1:-1]).astype(int)
        likely = width / boxes < _COMB_SHAPES[1] * height and (boxes > 2 or space.name == "box")
        if likely and divided[borders].all() and divided.mean() ** len(borders) < 0.3:
            return Field("comb", space.corners, Constraints(boxes=boxes))
    return space
