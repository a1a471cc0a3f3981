"""The borders that were not drawn: a missing frame, gutters in the writing, and faded rules."""

from itertools import pairwise

import numpy as np

from model.arrays import Floats, runs_of
from model.pages.tables.borders import Border, straight_border
from model.pages.tables.ruled import NARROWEST_CELL, RuledTable
from model.pages.tables.rules import AXES
from model.pages.tables.words import Words

_WIDEST_CELL = 4  # in row heights
_EVEN = 0.12  # bands that differ by less than this are of one size


def all_borders(table: RuledTable, words: Words) -> list[list[Border]]:
    """The ruled and unruled borders of each axis, in order."""
    framed = [_with_open_ends(table, words, axis) for axis in AXES]
    if min(map(len, framed)) < 2:
        return framed
    for axis in AXES:
        if len(table.borders[1 - axis]) < 2:
            ends = framed[1 - axis][0].level, framed[1 - axis][-1].level
            framed[axis] = _with_outer_writing(framed[axis], words.between(axis, *ends), axis)
    for axis in AXES:
        words = words.between(1 - axis, framed[axis][0].level, framed[axis][-1].level)
    for axis in AXES:
        if axis == words.axis or not _is_one_column(table, axis):
            framed[axis] = _with_gutters(framed[axis], words, axis)
    return [_with_missed(framed[axis], words, axis) for axis in AXES]


def _is_one_column(table: RuledTable, axis: int) -> bool:
    """Whether two walls are too close for several columns. Gaps there are between digits."""
    walls, rules = ([border.level for border in table.borders[a]] for a in (axis, 1 - axis))
    if len(walls) != 2 or len(rules) < 4:
        return False
    return bool(walls[1] - walls[0] < _WIDEST_CELL * np.median(np.diff(rules)))


def _with_open_ends(table: RuledTable, words: Words, axis: int) -> list[Border]:
    """Where the crossing rules run on past the last border, there is one more row or column."""
    borders = list[Border](table.borders[axis])
    if not (crossing := table.borders[1 - axis]):
        return borders
    span = table.bounds[1 - axis]
    ends = np.array([(each.start, each.end) for each in crossing])
    starts, stops = ends.clip(*span).T
    first = straight_border(float(np.quantile(starts, 0.3)), "open")
    last = straight_border(float(np.quantile(stops, 0.7)), "open")
    if not borders:
        return [first, last]
    sizes = np.diff([border.level for border in borders])
    usual = float(np.median(sizes)) if len(sizes) else np.inf
    written = words.between(axis, *table.bounds[axis])

    def holds_cells(low: float, high: float) -> bool:
        inked = len(written.between(1 - axis, low, high).boxes) >= 2
        ruled = np.mean([each.amount(each.ruled, low, high) for each in crossing])
        if len(sizes) == 1 and high - low < 0.4 * usual:
            return False  # a crop of one column shows a sliver of its neighbour
        return bool(ruled > 0.4 * (high - low)) and high - low > max(
            2 * NARROWEST_CELL, min(0.6 * usual, words.letter if inked else 99)
        )

    before = [first] if holds_cells(first.level, borders[0].level) else []
    after = [last] if holds_cells(borders[-1].level, last.level) else []
    return before + borders + after


def _with_outer_writing(borders: list[Border], words: Words, axis: int) -> list[Border]:
    """A table that is ruled one way may have its first or last cells outside the rules."""
    levels = [border.level for border in borders]
    pitch, across = float(np.median(np.diff(levels))), 1 - axis
    usual = np.median([len(words.between(across, *band).boxes) for band in pairwise(levels)])
    for edge, side in ((levels[0], -1), (levels[-1], 1)):
        reach = pitch * (1 if axis == words.axis else 1.6)
        outside = words.between(across, *sorted((edge, edge + side * reach))).boxes[:, across]
        if len(outside) >= max(2, 0.5 * usual):
            depth = max(pitch, np.abs(outside - edge).max() + 0.3 * words.letter)
            borders = [*borders, straight_border(edge + side * depth, "open")]
    return sorted(borders, key=lambda border: border.level)


def _with_gutters(borders: list[Border], words: Words, axis: int) -> list[Border]:
    """Split any band that is most of the table along the gaps in its writing."""
    added = []
    for low, high in pairwise(border.level for border in borders):
        inside = words.between(1 - axis, low, high)
        if high - low < (borders[-1].level - borders[0].level) / 2 or len(inside.boxes) < 4:
            continue
        if axis == words.axis:
            levels = _in_rows(inside, 1 - axis, low, high, _gutters(inside.boxes[:, 1 - axis], 1))
        else:
            levels = _between_columns(inside, 1 - axis)
        if len(levels) >= 2 or len(borders) == 2:
            added += [straight_border(level, "gutter") for level in levels]
    return sorted(borders + added, key=lambda border: border.level)


def _between_columns(words: Words, across: int) -> list[float]:
    cuts = _gutters(words.boxes[:, across], 0.5 * words.letter)
    # A heading may stand to one side of its own figures. Two columns have some line in common.
    for cut in sorted(cuts, key=lambda cut: np.abs(words.boxes[:, across] - cut).min()):
        limits = [-np.inf, *cuts, np.inf]
        index = limits.index(cut)
        left = words.between(across, limits[index - 1], cut).boxes[:, words.axis ^ 1]
        right = words.between(across, cut, limits[index + 1]).boxes[:, words.axis ^ 1]
        apart = np.abs(np.subtract.outer(left.mean(axis=1), right.mean(axis=1)))
        if not (apart < words.letter).any():
            cuts.remove(cut)
    return cuts


def _in_rows(words: Words, across: int, low: float, high: float, cuts: list[float]) -> list[float]:
    lines = [words.between(across, *band).boxes[:, across] for band in pairwise([low, *cuts, high])]
    if len(cuts) < 2 or not all(map(len, lines)):
        return cuts
    middles = [float(np.median(line.mean(axis=1))) for line in lines]
    pitch = float(np.median(np.diff(middles)))
    if np.diff(middles).min() < 0.55 * pitch:  # one line, some of it written high
        closest = int(np.diff(middles).argmin())
        return _in_rows(words, across, low, high, cuts[:closest] + cuts[closest + 1 :])
    # Where the lines of writing skip a place, a row was left empty.
    levels: list[float] = []
    for cut, (above, below) in zip(cuts, pairwise(middles), strict=True):
        rows = round((below - above) / pitch)
        levels += [cut] if rows < 2 else np.linspace(above, below, 2 * rows + 1)[1::2].tolist()
    levels += np.arange(middles[0] - pitch / 2, low + 0.6 * pitch, -pitch).tolist()
    return [*levels, *np.arange(middles[-1] + pitch / 2, high - 0.6 * pitch, pitch).tolist()]


def _gutters(spans: Floats, narrowest: float) -> list[float]:
    """The middle of each gap that no word crosses, or few compared with those on either side."""
    origin = spans.min()
    starts, stops = np.rint(spans - origin).astype(int).T
    size = stops.max() + 1
    cover = np.cumsum(np.bincount(starts, minlength=size) - np.bincount(stops, minlength=size))[:-1]
    clear = [run for run in runs_of(cover == 0) if run[1] - run[0] >= narrowest]
    cuts = [(start + stop) / 2 for start, stop in clear]
    for first, last in np.reshape([0, *np.ravel(clear).astype(int), len(cover)], (-1, 2)):
        block = cover[first:last]
        beside = np.minimum(np.maximum.accumulate(block), np.maximum.accumulate(block[::-1])[::-1])
        for start, stop in runs_of(block <= 0.26 * beside):
            if stop - start >= narrowest:
                gap = block[start:stop]
                cuts.append(first + start + np.median(np.flatnonzero(gap == gap.min())))
    return sorted(float(origin + cut) for cut in cuts)


def _with_missed(borders: list[Border], words: Words, axis: int) -> list[Border]:
    """Split a row that is a multiple of its even neighbours' height, where its rules have faded."""
    levels = np.array([border.level for border in borders])
    sizes, across = np.diff(levels), 1 - axis
    added = []
    for band in range(len(sizes)):
        near = np.delete(sizes[max(0, band - 3) : band + 4], min(band, 3))
        pitch = np.median(near) if len(near) >= 3 else np.inf
        parts = round(sizes[band] / pitch)
        even = np.mean(np.abs(near / pitch - 1) < _EVEN) > 0.6 if parts >= 2 else False
        if not even or abs(sizes[band] / pitch - parts) > 2 * _EVEN:
            continue
        cuts = np.linspace(levels[band], levels[band + 1], parts + 1)
        inside = words.between(across, cuts[0], cuts[-1])
        counts = [len(inside.between(across, *part).boxes) for part in pairwise(cuts)]
        straddled = sum(inside.straddled(across, cut).sum() for cut in cuts[1:-1])
        empty = not sum(counts) and 0 < band < len(sizes) - 1
        if empty or (min(counts) >= max(2, 0.6 * max(counts)) and straddled <= 0.1 * sum(counts)):
            added += [straight_border(cut, "missed") for cut in cuts[1:-1]]
    return sorted(borders + added, key=lambda border: border.level)
