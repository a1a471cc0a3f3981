"""The walls that were not drawn: a missing frame, gutters in the writing, and rules that faded."""

from itertools import pairwise

import numpy as np

from model.arrays import Floats, runs_of
from model.pages.tables.borders import Wall, straight_wall
from model.pages.tables.ruled import NARROWEST_CELL, Lattice
from model.pages.tables.rules import AXES
from model.pages.tables.words import Words

_EVEN = 0.12  # bands that differ by less than this are of one size


def all_walls(lattice: Lattice, words: Words) -> list[list[Wall]]:
    """For each axis, in order."""
    framed = [_with_open_ends(lattice, words, axis) for axis in AXES]
    if min(map(len, framed)) < 2:
        return framed
    for axis in AXES:
        if len(lattice.walls[1 - axis]) < 2:
            ends = framed[1 - axis][0].level, framed[1 - axis][-1].level
            framed[axis] = _with_outer_writing(framed[axis], words.between(axis, *ends), axis)
    for axis in AXES:
        words = words.between(1 - axis, framed[axis][0].level, framed[axis][-1].level)
    return [_with_missed(_with_gutters(framed[axis], words, axis), words, axis) for axis in AXES]


def _with_open_ends(lattice: Lattice, words: Words, axis: int) -> list[Wall]:
    """Where the crossing rules run on past the last wall, there is one more row or column."""
    walls = [each.wall for each in lattice.walls[axis]]
    if not (crossing := lattice.walls[1 - axis]):
        return walls
    span = lattice.bounds[1 - axis]
    ends = np.array([(each.wall.course.start, each.wall.course.end) for each in crossing])
    starts, stops = ends.clip(*span).T
    first = straight_wall(float(np.quantile(starts, 0.3)), "open")
    last = straight_wall(float(np.quantile(stops, 0.7)), "open")
    if not walls:
        return [first, last]
    sizes = np.diff([wall.level for wall in walls])
    usual = float(np.median(sizes)) if len(sizes) else np.inf
    written = words.between(axis, *lattice.bounds[axis])

    def holds_cells(low: float, high: float) -> bool:
        inked = len(written.between(1 - axis, low, high).boxes) >= 2
        ruled = np.mean([each.length(each.ruled, low, high) for each in crossing])
        return bool(ruled > 0.4 * (high - low)) and high - low > max(
            2 * NARROWEST_CELL, min(0.6 * usual, words.letter if inked else 99)
        )

    before, after = (
        holds_cells(first.level, walls[0].level),
        holds_cells(walls[-1].level, last.level),
    )
    return [first] * before + walls + [last] * after


def _with_outer_writing(walls: list[Wall], words: Words, axis: int) -> list[Wall]:
    """A table that is ruled one way may have its first or last cells outside the rules."""
    levels = [wall.level for wall in walls]
    pitch, across = float(np.median(np.diff(levels))), 1 - axis
    usual = np.median([len(words.between(across, *band).boxes) for band in pairwise(levels)])
    for edge, side in ((levels[0], -1), (levels[-1], 1)):
        reach = pitch * (1 if axis == words.axis else 1.6)
        outside = words.between(across, *sorted((edge, edge + side * reach))).boxes[:, across]
        if len(outside) >= max(2, 0.5 * usual):
            depth = max(pitch, np.abs(outside - edge).max() + 0.3 * words.letter)
            walls = [*walls, straight_wall(edge + side * depth, "open")]
    return sorted(walls, key=lambda wall: wall.level)


def _with_gutters(walls: list[Wall], words: Words, axis: int) -> list[Wall]:
    """Part the bands that are most of the table along the clear lanes in their writing."""
    added = []
    for low, high in pairwise(wall.level for wall in walls):
        inside = words.between(1 - axis, low, high)
        if high - low < (walls[-1].level - walls[0].level) / 2 or len(inside.boxes) < 4:
            continue
        if axis == words.axis:
            levels = _in_rows(inside, 1 - axis, low, high, _gutters(inside.boxes[:, 1 - axis], 1))
        else:
            levels = _between_columns(inside, 1 - axis)
        if len(levels) >= 2 or len(walls) == 2:
            added += [straight_wall(level, "gutter") for level in levels]
    return sorted(walls + added, key=lambda wall: wall.level)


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
    """The middle of each lane that no word crosses, or few beside those that lie either side."""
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
                lane = block[start:stop]
                cuts.append(first + start + np.median(np.flatnonzero(lane == lane.min())))
    return sorted(float(origin + cut) for cut in cuts)


def _with_missed(walls: list[Wall], words: Words, axis: int) -> list[Wall]:
    """Among even rows, one that is two or three rows high has lost its rules, or is written so."""
    levels = np.array([wall.level for wall in walls])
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
        astride = sum(inside.astride(across, cut).sum() for cut in cuts[1:-1])
        empty = not sum(counts) and 0 < band < len(sizes) - 1
        if empty or (min(counts) >= max(2, 0.6 * max(counts)) and astride <= 0.1 * sum(counts)):
            added += [straight_wall(cut, "missed") for cut in cuts[1:-1]]
    return sorted(walls + added, key=lambda wall: wall.level)
