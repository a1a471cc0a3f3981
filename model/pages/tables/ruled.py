"""Choose each table's ruled borders from the candidates, and separate tables that touch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from model.arrays import Floats, Mask
from model.pages.tables.borders import Border, RuledBorder
from model.pages.tables.rules import AXES

Candidates = Sequence[list[RuledBorder]]  # for each axis

NARROWEST_CELL = 11  # borders that are closer are one double rule
_SLACK = 8
_OVERRUN = 40
_END_ZONE = 4, 9  # distances from a junction


@dataclass(frozen=True)
class RuledTable:
    borders: Candidates  # for each axis, in order
    bounds: Floats  # [axis, 2]: how far the borders of that axis may run

    def is_framed(self, smallest: float) -> bool:
        """Whether the table is closed on all four sides, and no side is under `smallest`."""
        if any(len(line) < 2 or line[-1].level - line[0].level < smallest for line in self.borders):
            return False
        return all(
            each.share(each.dark, others[0].level, others[-1].level) > 0.6
            for line, others in (self.borders, self.borders[::-1])
            for each in (line[0], line[-1])
        )


def crossings(borders: Sequence[Border], others: Sequence[Border]) -> Floats:
    """[border, other]: how far along each border it meets each of the other direction."""
    along = np.tile([other.level for other in others], (len(borders), 1))
    if along.size:
        across = np.array([border.at(row) for border, row in zip(borders, along, strict=True)])
        along = np.array([other.at(at) for other, at in zip(others, across.T, strict=True)]).T
    return along


def drawn_edges(borders: list[RuledBorder], others: Sequence[Border]) -> Mask:
    """[border, band]: whether anything of a rule lies between one junction and the next."""
    drawn = np.ones((len(borders), max(len(others) - 1, 0)), bool)
    for index, (each, meets) in enumerate(zip(borders, crossings(borders, others), strict=True)):
        start, end = meets[:-1] + 4, meets[1:] - 4
        dark, ruled = each.share(each.dark, start, end), each.share(each.ruled, start, end)
        drawn[index] = ~((dark < 0.75) & (ruled < 0.3))
    return drawn


def find_ruled_tables(
    candidates: Candidates, bounds: Floats, splits: int = 3
) -> Iterator[RuledTable]:
    inside = [
        [each for each in candidates[axis] if _within(each, bounds[axis], bounds[1 - axis])]
        for axis in AXES
    ]
    borders = [_longest(inside[axis], bounds[axis]) for axis in AXES]
    for _ in range(2):
        borders = [_chosen(inside[axis], borders, axis) for axis in AXES]
    for axis in AXES:
        if splits and (boundaries := _table_boundaries(borders, axis)):
            low, high = bounds[1 - axis]
            limits = [low + _SLACK, *np.ravel(boundaries), high - _SLACK]
            for first, last in np.reshape(limits, (-1, 2)):
                part = bounds.copy()
                part[1 - axis] = first - _SLACK, last + _SLACK
                yield from find_ruled_tables(inside, part, splits - 1)
            return
    yield RuledTable(borders, bounds)


def _within(each: RuledBorder, along: Floats, across: Floats) -> bool:
    return bool(across[0] <= each.level <= across[1] and each.amount(each.ruled, *along) > _SLACK)


def _longest(candidates: list[RuledBorder], span: Floats) -> list[RuledBorder]:
    lengths = np.array([each.amount(each.ruled, *span) for each in candidates])
    long = np.flatnonzero(lengths >= max(0.55 * lengths.max(initial=0), 0.4 * np.ptp(span)))
    return _spaced([(candidates[i], NARROWEST_CELL) for i in long[np.argsort(-lengths[long])]])


def _chosen(candidates: list[RuledBorder], borders: Candidates, axis: int) -> list[RuledBorder]:
    """The candidates that reach the borders across them. Lined-up writing stops short of those."""
    others = borders[1 - axis]
    if len(others) < 2:
        return _with_aligned_ends(borders[axis])
    pitch = min(
        float(np.median(np.diff([each.level for each in line]))) for line in borders if line[1:]
    )
    usual_darkness = np.median([each.darkness for line in borders for each in line])
    ranked: list[tuple[Floats, RuledBorder, float]] = []
    for each, meets in zip(candidates, crossings(candidates, others), strict=True):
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
    paper_lines = _paper_lines([each for _, each, _ in ranked], borders[1 - axis])
    return _spaced([(each, room) for _, each, room in ranked if each not in paper_lines])


def _paper_lines(borders: list[RuledBorder], others: list[RuledBorder]) -> list[RuledBorder]:
    """The pale lines of lined paper, which run on past a table that has rules of its own."""
    pen = np.median([each.darkness for each in others])
    first, last = others[0].level - _OVERRUN, others[-1].level + _OVERRUN
    pale = [b for b in borders if b.darkness < 0.4 * pen and (b.start < first or b.end > last)]
    return pale if len(borders) - len(pale) >= max(4, 0.3 * len(pale)) else []


def _with_aligned_ends(borders: list[RuledBorder]) -> list[RuledBorder]:
    """The rules that start and end together, for a table with no rules across them."""
    if not borders:
        return []
    ends = np.array([(each.start, each.end) for each in borders])
    usual = np.median(ends, axis=0)
    alike = np.flatnonzero(np.abs(ends - usual).max(axis=1) < _SLACK + 0.15 * np.ptp(usual))
    return borders[alike[0] : alike[-1] + 1] if len(alike) else []


def _longest_run(flags: Mask, lengths: Floats) -> float:
    return float(np.bincount(np.cumsum(~flags), lengths * flags).max(initial=0))


def _spaced(ranked: list[tuple[RuledBorder, float]]) -> list[RuledBorder]:
    """Take each border in turn, unless one already taken is within its `room`."""
    taken: list[RuledBorder] = []
    for each, room in ranked:
        along, across = each.middle
        near = (other for other in taken if abs(other.level - across) < 6 * room)
        if all(abs(border.at(along) - across) >= room for border in near):
            taken.append(each)
    return sorted(taken, key=lambda each: each.level)


def _table_boundaries(borders: Candidates, axis: int) -> list[tuple[float, float]]:
    """Pairs of levels on this axis: one table's last border, and the next table's first."""
    levels = [each.level for each in borders[axis]]
    if len(levels) < 2 or len(borders[1 - axis]) < 2:
        return []
    drawn = drawn_edges(borders[1 - axis], borders[axis])
    bordered = drawn.sum(axis=0) > 0
    bordered[[0, -1]] = drawn[:, [0, -1]].sum(axis=0) >= min(2, len(drawn) - 1)
    if gaps := sorted({change + bordered[change] for change in np.flatnonzero(np.diff(bordered))}):
        return [(levels[band], levels[band + 1]) for band in gaps]
    # A table ends where some borders end and others begin. At a heading or a total, only one does.
    boundaries = []
    for index in range(3, len(levels) - 3):
        change = drawn[:, index:].mean(axis=1) - drawn[:, :index].mean(axis=1)
        if change.min() < -0.6 and change.max() > 0.6:
            boundaries.append((np.abs(change).sum(), levels[index]))
    return [(max(boundaries)[1],) * 2] if boundaries else []
