"""Choose the walls of each table from the candidates, and part tables that touch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from model.arrays import Floats, Mask
from model.pages.tables.borders import Evidence, Wall
from model.pages.tables.rules import AXES

Candidates = Sequence[list[Evidence]]  # for each axis

NARROWEST_CELL = 11  # walls that are closer are one double rule
_SLACK = 8
_RUN_ON = 40
_END_ZONE = 4, 9  # from a junction


@dataclass(frozen=True)
class Lattice:
    walls: Candidates  # in order
    bounds: Floats  # [axis, 2]: how far the walls of that axis may run

    def is_framed(self, smallest: float) -> bool:
        """Is it closed on all four sides, and no smaller than that?"""
        walls = [[each.wall for each in line] for line in self.walls]
        if any(len(line) < 2 or line[-1].level - line[0].level < smallest for line in walls):
            return False
        frames = ([line[0], line[-1]] for line in self.walls)
        return all(
            each.share(each.dark, others[0].level, others[-1].level) > 0.6
            for frame, others in zip(frames, walls[::-1], strict=True)
            for each in frame
        )


def crossings(walls: Sequence[Wall], others: Sequence[Wall]) -> Floats:
    """[wall, other]: how far along each wall it meets each of the other direction."""
    along = np.tile([other.level for other in others], (len(walls), 1))
    if along.size:
        across = np.array([wall.course.at(row) for wall, row in zip(walls, along, strict=True)])
        along = np.array(
            [other.course.at(at) for other, at in zip(others, across.T, strict=True)]
        ).T
    return along


def drawn_edges(walls: list[Evidence], others: Sequence[Wall]) -> Mask:
    """[wall, band]: whether anything of a rule lies between one junction and the next."""
    drawn = np.ones((len(walls), max(len(others) - 1, 0)), bool)
    for index, meets in enumerate(crossings([each.wall for each in walls], others)):
        each, start, end = walls[index], meets[:-1] + 4, meets[1:] - 4
        dark, ruled = each.share(each.dark, start, end), each.share(each.ruled, start, end)
        drawn[index] = ~((dark < 0.75) & (ruled < 0.3))
    return drawn


def find_lattices(candidates: Candidates, bounds: Floats, partings: int = 3) -> Iterator[Lattice]:
    inside = [
        [each for each in candidates[axis] if _within(each, bounds[axis], bounds[1 - axis])]
        for axis in AXES
    ]
    walls = [_longest(inside[axis], bounds[axis]) for axis in AXES]
    for _ in range(2):
        walls = [_chosen(inside[axis], walls, axis) for axis in AXES]
    for axis in AXES:
        if partings and (seams := _seams(walls, axis)):
            low, high = bounds[1 - axis]
            limits = [low + _SLACK, *np.ravel(seams), high - _SLACK]
            for first, last in np.reshape(limits, (-1, 2)):
                part = bounds.copy()
                part[1 - axis] = first - _SLACK, last + _SLACK
                yield from find_lattices(inside, part, partings - 1)
            return
    yield Lattice(walls, bounds)


def _within(each: Evidence, along: Floats, across: Floats) -> bool:
    level = each.wall.level
    return bool(across[0] <= level <= across[1] and each.length(each.ruled, *along) > _SLACK)


def _longest(candidates: list[Evidence], span: Floats) -> list[Evidence]:
    lengths = np.array([each.length(each.ruled, *span) for each in candidates])
    long = np.flatnonzero(lengths >= max(0.55 * lengths.max(initial=0), 0.4 * np.ptp(span)))
    return _spaced([(candidates[i], NARROWEST_CELL) for i in long[np.argsort(-lengths[long])]])


def _chosen(candidates: list[Evidence], walls: Candidates, axis: int) -> list[Evidence]:
    """A wall reaches the walls that cross it. Writing stops short of them, however it lines up."""
    others = [each.wall for each in walls[1 - axis]]
    if len(others) < 2:
        return _abreast(walls[axis])
    pitch = min(
        float(np.median(np.diff([each.wall.level for each in line]))) for line in walls if line[1:]
    )
    usual_darkness = np.median([each.darkness for line in walls for each in line])
    ranked: list[tuple[Floats, Evidence, float]] = []
    meetings = crossings([each.wall for each in candidates], others)
    for each, meets in zip(candidates, meetings, strict=True):
        start, end = meets[:-1], meets[1:]
        near, far = _END_ZONE
        zones = np.array([(start + near, start + far), (end - far, end - near)]).swapaxes(0, 1)
        reach = np.nan_to_num(each.share(each.dark, *zones), nan=1)
        ruled, dark = (each.share(total, meets[0], meets[-1]) for total in (each.ruled, each.dark))
        by_chance = 0.8 / np.sqrt(len(start))  # a broken rule may have its gaps just there
        reaches = reach.mean(axis=1).min() > max(0.7 * dark - by_chance, 0.12)
        # What is much fainter than the rest may be a crease, or show through from the back.
        faint = each.darkness < 0.4 * usual_darkness
        solid = (reach.min(axis=0) > 0.7) & (each.share(each.dark, start, end) > 0.93)
        run = _longest_run(solid & (each.share(each.ruled, start, end) > 0.7), end - start)
        if reaches and ruled > (0.65 if faint else 0.45):
            ranked.append((1 + ruled, each, NARROWEST_CELL))
        elif not faint and run > min(2.5 * pitch, 0.45 * (end[-1] - start[0])):
            ranked.append((ruled, each, max(NARROWEST_CELL, 0.4 * pitch)))
    ranked.sort(key=lambda entry: -entry[0])
    stationery = _stationery([each for _, each, _ in ranked], walls[1 - axis])
    return _spaced([(each, room) for _, each, room in ranked if each not in stationery])


def _stationery(walls: list[Evidence], others: list[Evidence]) -> list[Evidence]:
    """The pale lines of lined paper, which run on past a table that has rules of its own."""
    pen = np.median([each.darkness for each in others])
    first, last = others[0].wall.level - _RUN_ON, others[-1].wall.level + _RUN_ON
    pale = [
        each
        for each in walls
        if each.darkness < 0.4 * pen
        and (each.wall.course.start < first or each.wall.course.end > last)
    ]
    return pale if len(walls) - len(pale) >= max(4, 0.3 * len(pale)) else []


def _abreast(walls: list[Evidence]) -> list[Evidence]:
    """With nothing to cross them, a table's rules are known by starting and ending together."""
    if not walls:
        return []
    ends = np.array([(each.wall.course.start, each.wall.course.end) for each in walls])
    usual = np.median(ends, axis=0)
    alike = np.flatnonzero(np.abs(ends - usual).max(axis=1) < _SLACK + 0.15 * np.ptp(usual))
    return walls[alike[0] : alike[-1] + 1] if len(alike) else []


def _longest_run(flags: Mask, lengths: Floats) -> float:
    return float(np.bincount(np.cumsum(~flags), lengths * flags).max(initial=0))


def _spaced(ranked: list[tuple[Evidence, float]]) -> list[Evidence]:
    """Take each in turn, if it has the room that it asks for."""
    taken: list[Evidence] = []
    for each, room in ranked:
        along, across = each.wall.course.middle
        near = (other.wall for other in taken if abs(other.wall.level - across) < 6 * room)
        if all(abs(wall.course.at(along) - across) >= room for wall in near):
            taken.append(each)
    return sorted(taken, key=lambda each: each.wall.level)


def _seams(walls: Candidates, axis: int) -> list[tuple[float, float]]:
    """The last wall of one table and the first of the next, among those of this axis."""
    levels = [each.wall.level for each in walls[axis]]
    if len(levels) < 2 or len(walls[1 - axis]) < 2:
        return []
    drawn = drawn_edges(walls[1 - axis], [each.wall for each in walls[axis]])
    walled = drawn.sum(axis=0) > 0
    walled[[0, -1]] = drawn[:, [0, -1]].sum(axis=0) >= min(2, len(drawn) - 1)
    if gaps := sorted({change + walled[change] for change in np.flatnonzero(np.diff(walled))}):
        return [(levels[band], levels[band + 1]) for band in gaps]
    # Under a heading walls begin, and above a total they end. Where some do each, a table ends.
    seams = []
    for index in range(3, len(levels) - 3):
        change = drawn[:, index:].mean(axis=1) - drawn[:, :index].mean(axis=1)
        if change.min() < -0.6 and change.max() > 0.6:
            seams.append((np.abs(change).sum(), levels[index]))
    return [(max(seams)[1],) * 2] if seams else []
