"""Which rules belong together: those that enclose cells, and those that lie in a stack."""

import numpy as np
import scipy

from model.arrays import Floats, Ints
from model.errors import TooLarge
from model.limits import MAX_RULED_AREAS
from model.pages.tables.rules import AXES, Rule, swapped
from model.pages.tables.view import View

Rules = tuple[list[Rule], list[Rule]]  # horizontal, vertical

_TOUCH = 12
_SHORTEST_BORDER = 18
_LONGEST_STROKE = 130  # the longest stroke of handwriting in a cell
_SHORTEST_STACKED = 150


def group_rules(view: View, rules: Rules, *, stacks: bool = True) -> list[Rules]:
    """The groups of rules, smallest first, since a frame may be drawn round other tables."""
    horizontal, vertical = ([r for r in each if r.drawn >= _SHORTEST_BORDER] for each in rules)
    every = horizontal + vertical
    links = [_enclosing(_crossings(horizontal, vertical), len(every))]
    drawn = np.array([rule.drawn for rule in every])
    bordering = links[0][drawn[links[0]].min(axis=1) > _LONGEST_STROKE]
    free = ~np.isin(np.arange(len(every)), bordering)
    long = np.array([rule.length >= _SHORTEST_STACKED for rule in every], bool)
    axes = (np.arange(len(every)) >= len(horizontal)).astype(int)
    for axis in AXES if stacks else ():
        chosen = np.flatnonzero(free & long & (axes == axis))
        links.append(chosen[_stacked(view, [every[index] for index in chosen], axis)])
    pairs = np.concatenate(links)
    graph = scipy.sparse.coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(every),) * 2)
    labels = scipy.sparse.csgraph.connected_components(graph, directed=False)[1]
    groups: dict[int, Rules] = {}
    for index in np.unique(pairs):
        groups.setdefault(labels[index], ([], []))[axes[index]].append(every[index])
    if len(groups) > MAX_RULED_AREAS:
        raise TooLarge(
            f"The page has {len(groups):,} separate boxes and tables, and the limit is "
            f"{MAX_RULED_AREAS:,}. Send it in parts.",
            code="too_many_cells",
        )
    return sorted(groups.values(), key=longest_in)


def longest_in(group: Rules) -> float:
    return max(rule.length for each in group for rule in each)


def points_of(group: Rules) -> Floats:
    """Every point of the group's rules, as (x, y)."""
    return np.concatenate([swapped(rule.points, axis) for axis in AXES for rule in group[axis]])


def _crossings(horizontal: list[Rule], vertical: list[Rule]) -> Ints:
    if not horizontal or not vertical:
        return np.empty((0, 2), int)
    points = [np.concatenate([rule.points for rule in each]) for each in (horizontal, vertical)]
    owners = [
        np.repeat(np.arange(len(each)), [len(rule.points) for rule in each])
        for each in (horizontal, vertical)
    ]
    near = scipy.spatial.KDTree(points[0]).sparse_distance_matrix(
        scipy.spatial.KDTree(points[1][:, ::-1]), _TOUCH, output_type="ndarray"
    )
    pairs = np.unique(owners[0][near["i"]] * len(vertical) + owners[1][near["j"]])
    return np.column_stack([pairs // len(vertical), pairs % len(vertical) + len(horizontal)])


def _enclosing(pairs: Ints, count: int) -> Ints:
    """The crossings of rules that meet at least two others, as a stray pen stroke does not."""
    while not (kept := (np.bincount(pairs.ravel(), minlength=count) >= 2)[pairs].all(axis=1)).all():
        pairs = pairs[kept]
    return pairs


def _stacked(view: View, rules: list[Rule], axis: int) -> Ints:
    """Each rule, paired with the nearest on either side that runs beside it."""
    starts, ends, levels = np.reshape([(r.start, r.end, r.level) for r in rules], (-1, 3)).T
    pairs = []
    for index, rule in enumerate(rules):
        distance = levels - rule.level
        shared = np.minimum(ends, rule.end) - np.maximum(starts, rule.start)
        alike = (shared > 0.65 * rule.length) & (shared > 0.3 * (ends - starts))
        for side in (-distance, distance):
            if len(near := np.flatnonzero(alike & (side > 0) & (side < 1.5 * rule.length))):
                nearest = near[side[near].argmin()]
                if view.on_one_sheet(*(swapped(r.middle, axis) for r in (rule, rules[nearest]))):
                    pairs.append((index, nearest))
    return np.array(pairs, int).reshape(-1, 2)
