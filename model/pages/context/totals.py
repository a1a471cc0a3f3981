"""Find a table's own arithmetic: a row or column that is the sum or mean of a run of others.

Here a line is a row, and its places are the columns; then the table is transposed. A run counts
only if it fits in more places than chance explains, allowing for all the runs that were tried.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from model.pages.sums import Sum, decimals_in
from model.reading.value import value_of
from model.schema import UNCONSTRAINED, Page, Total

_Values = Float[np.ndarray, "lines places"]
_Flags = Bool[np.ndarray, "lines places"]

_FALSE_FINDS = 1e-3  # the most that may be expected in a table with no totals
_FEWEST_HITS = 3
_LONGEST_RUN = 200  # keeps the time linear
_WIDEST_GAP = 2  # lines of other numbers between a run and its total
_NEAR = 5  # units of the last digit, over which the chance of a value is smoothed


class _Numbers(NamedTuple):
    values: _Values  # zero where there is no number
    written: _Flags
    units: _Values  # of each number's last digit


class _Run(NamedTuple):
    line: int
    parts: tuple[int, ...]  # from the nearest
    mean: bool
    hits: int


def find_totals(table: int, texts: Sequence[Sequence[str]]) -> tuple[Total, ...]:
    """The totals of a table, given each cell's likeliest text."""
    values = np.array([[value_of(text, UNCONSTRAINED) for text in row] for row in texts], float)
    units = 10.0 ** -np.array([[*map(decimals_in, row)] for row in texts])
    numbers = _Numbers(np.nan_to_num(values), ~np.isnan(values), units)
    sides = {True: numbers, False: _Numbers(*(each.T for each in numbers))}
    runs = {is_row: _find_runs(side) for is_row, side in sides.items()}
    return tuple(
        Total(
            table,
            is_row,
            run.line,
            _with_empty_lines(sides[is_row], run),
            run.mean,
            _places(sides[is_row], run, runs[is_row], runs[not is_row]),
        )
        for is_row in sides
        for run in runs[is_row]
    )


def sums_of(pages: Sequence[Page], given: Sequence[Sum] = ()) -> list[Sum]:
    """The given sums, and one for each place of the pages' totals that they leave out."""
    taken = {each.total for each in given}
    found = (each for page in pages if page.totals for _, each in _found_sums(page))
    return [*given, *(each for each in found if each.total not in taken)]


def new_totals(page: Page, given: Sequence[Sum]) -> tuple[Total, ...]:
    """The page's totals, but for those that its template has given in every place."""
    taken = {each.total for each in given}
    return tuple({total: None for total, each in _found_sums(page) if each.total not in taken})


def _found_sums(page: Page) -> Iterator[tuple[Total, Sum]]:
    grids = page.grids()
    for total in page.totals:
        grid = grids[total.table]
        for place in total.places:
            *parts, last = (
                grid[line][place] if total.is_row else grid[place][line]
                for line in (*total.parts, total.line)
            )
            if last and (names := tuple(part.name for part in parts if part)):
                yield total, Sum(parts=names, total=last.name, mean=total.mean)


def describe(total: Total, table: str | None = None, names: Sequence[str] = ()) -> str:
    """As "Table 1: row 7 is the sum of rows 2 to 6", or by the `names` of a template's lines."""

    def name(line: int) -> str:
        return repr(names[line]) if names else str(line + 1)

    runs = np.split(total.parts, np.flatnonzero(np.diff(total.parts) > 1) + 1)
    named = ", ".join(" to ".join(map(name, sorted({run[0], run[-1]}))) for run in runs)
    line, kind = "row" if total.is_row else "column", "mean" if total.mean else "sum"
    table = table or f"Table {total.table + 1}"
    return f"{table}: {line} {name(total.line)} is the {kind} of {line}s {named}"


def _find_runs(numbers: _Numbers) -> list[_Run]:
    """Runs of any lines; then of subtotals; then of the lines that are no totals."""
    lines = np.flatnonzero(numbers.written.any(axis=1)).tolist()
    if len(lines) < 3 or numbers.values.shape[1] < _FEWEST_HITS:
        return []
    all_runs = 4 * (_WIDEST_GAP + 1) * len(lines) * min(len(lines), _LONGEST_RUN)
    found: dict[tuple[int, bool], _Run] = {}

    def search(among: list[int], means: Sequence[bool]) -> None:
        for mean, line in product(means, lines):
            known = [found[line, mean]] if (line, mean) in found else []
            runs = [*known, *_runs_beside(numbers, line, among, mean)]
            run = max(runs, key=lambda run: (run.hits, -len(run.parts)), default=None)
            if run and run not in known and run.hits >= _FEWEST_HITS:
                # The mean of a run that has a sum is one of far fewer guesses.
                is_summed = any(run.parts == other.parts for other in found.values())
                tried = len(lines) if is_summed else all_runs
                if _evidence(numbers, run) > math.log(tried / _FALSE_FINDS):
                    found[line, mean] = run

    search(lines, (False, True))
    if derived := {line for line, _ in found}:
        search(sorted(line for line, mean in found if not mean), (False,))
        search([line for line in lines if line not in derived], (False, True))
    return sorted(found.values())


def _runs_beside(numbers: _Numbers, line: int, among: list[int], mean: bool) -> Iterator[_Run]:
    """For each side of the line and each gap, the shortest run that fits in the most places."""
    before, after = [n for n in among if n < line][::-1], [n for n in among if n > line]
    for side, gap in product((before, after), range(_WIDEST_GAP + 1)):
        if len(parts := side[gap : gap + _LONGEST_RUN]) >= 2:
            _, telling, holds = _running_checks(numbers, line, parts, mean)
            hits = (telling & holds).sum(axis=1)
            yield _Run(line, tuple(parts[: hits.argmax() + 1]), mean, int(hits.max()))


def _running_checks(
    numbers: _Numbers, line: int, parts: Sequence[int], mean: bool
) -> tuple[_Values, _Flags, _Flags]:
    """For the first part, the first two, and so on: what they come to in each place, whether that
    is more than a copy of one number, and whether the line agrees."""
    values, written = numbers.values[list(parts)], numbers.values[line]
    computed = values.cumsum(axis=0)
    telling = numbers.written[line] & ((values != 0).cumsum(axis=0) >= 2)
    if not mean:
        return computed, telling, abs(computed - written) < 5e-7
    computed /= numbers.written[list(parts)].cumsum(axis=0).clip(min=1)
    errors = (computed - written) / numbers.units[line] * np.where(written < 0, -1, 1)
    return computed, telling, (errors > -0.5001) & (errors < 0.999)


def _evidence(numbers: _Numbers, run: _Run) -> float:
    """The log-likelihood ratio of the hits and misses, between a rule and chance."""
    computed, telling, holds = (each[-1] for each in _running_checks(numbers, *run[:3]))
    places = np.flatnonzero(telling).tolist()
    chances = np.array([_chance(numbers, run, place, computed[place]) for place in places])
    hits = holds[telling]
    by_rule = np.maximum(hits.mean(), chances)
    return float(np.log(np.where(hits, by_rule / chances, (1 - by_rule) / (1 - chances))).sum())


def _chance(numbers: _Numbers, run: _Run, place: int, computed: float) -> float:
    """That the line would hold this value here if it were like the rest of its line or place."""
    unit, width = numbers.units[run.line, place], 1.5 if run.mean else 1
    parts = numbers.values[list(run.parts), place][numbers.written[list(run.parts), place]]
    # A number that follows others is apt to lie among them, and so near their mean.
    chances = [width / ((np.ptp(parts) if run.mean else abs(parts).sum()) / unit + 1)]
    for cells, own in ((np.s_[run.line], place), (np.s_[:, place], run.line)):
        others = np.delete(numbers.values[cells], own)[np.delete(numbers.written[cells], own)]
        distances = abs(others - computed) / unit
        for reach in (width / 2, _NEAR):
            chances.append((distances <= reach).sum() / max(len(others), 1) * width / (2 * reach))
    return float(np.clip(max(chances), 1e-4, 0.99))


def _places(
    numbers: _Numbers, run: _Run, alongside: list[_Run], across: list[_Run]
) -> tuple[int, ...]:
    """Where the rule holds, and where it was meant to: a row of totals may have a mean in one
    column and a highest value in the next."""
    holds = _running_checks(numbers, *run[:3])[2][-1]
    written, parts = numbers.values[run.line], numbers.values[list(run.parts)]
    has_part = numbers.written[list(run.parts)]
    filled = np.where(has_part | ~has_part.any(axis=0), parts, np.nan)
    lowest, middle, highest = np.nanpercentile(filled, (0, 50, 100), axis=0)
    if run.mean:
        is_other = (written == lowest) | (written == highest)
    else:  # by the median, since one misread part may be larger than the total
        is_like_part = abs(written - middle) < abs(written - middle * has_part.sum(axis=0))
        is_other = (lowest <= written) & (written <= highest) & is_like_part
    for other in alongside:
        if other.line == run.line and other != run:
            is_other |= _running_checks(numbers, *other[:3])[2][-1]
    for other in across:  # rounded means do not add up exactly
        is_other[other.line] |= run.mean or other.mean
    applies = numbers.written[run.line] & has_part.any(axis=0) & (holds | ~is_other)
    return tuple(np.flatnonzero(applies).tolist())


def _with_empty_lines(numbers: _Numbers, run: _Run) -> tuple[int, ...]:
    """The run in order, with the empty lines between its parts: a label may yet fill one."""
    lines = set(run.parts)
    for first, last in pairwise(sorted(run.parts)):
        if not numbers.written[first + 1 : last].any():
            lines.update(range(first, last))
    return tuple(sorted(lines))
