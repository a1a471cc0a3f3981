"""Put a page's fields in their context: the columns and totals of its tables, and its sums."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from model.pages.context.columns import POOR_FIT, Column, Ink, best_of, holds_number, is_measured
from model.pages.context.ink import candidates_of
from model.pages.context.no_numbers import judge_by_kind
from model.pages.context.settling import settle
from model.pages.context.totals import find_totals, new_totals, sums_of
from model.pages.sums import Sum, check_sums
from model.reading.rescoring import Term, total_of
from model.schema import Field, Page, Reading
from model.verdict import NEAR_CALL

Grid = Sequence[Sequence[Field | None]]

_LONGEST_SCRAP = 3  # characters that a dash or a neighbour's stroke may be read as


def apply_context(page: Page, given: Sequence[Sum], min_confidence: float) -> Page:
    """The page as its context judges it, with the totals that were found in its tables."""
    tables = [TableColumns(grid) for grid in page.grids()]
    totals = (find_totals(number, table.texts()) for number, table in enumerate(tables))
    page = page.replace(totals=sum(totals, ()), min_confidence=min_confidence)
    page = page.replace(totals=new_totals(page, given))
    sums = sums_of([page], given)
    columns = {name: column for table in tables for name, column in table.columns(sums).items()}
    page = page.replace(fields=settle(page.fields, sums, columns, min_confidence))
    summed, readings = {name for each in sums for name in each.names}, dict[str, Reading]()
    failing = {each.total for each in check_sums(sums, page.fields) if each.holds is False}
    for cells in (cells for grid in page.grids() for cells in _columns_in(grid)):
        readings |= judge_by_kind(cells, summed, failing, min_confidence)
    return page.replace(
        fields=[
            replace(f, reading=readings[f.name]) if f.name in readings else f for f in page.fields
        ]
    )


class TableColumns:
    """What a table's columns expect of each cell that holds a number.

    A row that is unlike its columns in most of them, as headings and counts are, is left alone.
    """

    def __init__(self, grid: Grid) -> None:
        self._grid, self._forms, self._inks = grid, dict[str, Column](), dict[str, Ink]()
        columns = [*map(_numbers_in, _columns_in(grid))]
        for cells in columns:
            self._learn_forms(cells)
        fits = {
            name: _mean_fit(self._inks[name], forms.term)
            for name, (forms, _) in self._forms.items()
            if forms
        }
        apart = set(self._in_rows_apart(fits))
        for cells in (cells for cells in columns if any(cell.name in apart for cell in cells)):
            self._learn_forms([cell for cell in cells if cell.name not in apart])
        self._forms |= dict.fromkeys(apart, Column())
        self._likeliest = {
            name: best_of(column.rescore(self._inks[name])) for name, column in self._forms.items()
        }
        self._illegible = {
            name for name, ink in self._inks.items() if total_of(ink[:-1]) < NEAR_CALL
        }

    def columns(self, sums: Sequence[Sum]) -> dict[str, Column]:
        """By the cells' names. A total has the form of the numbers above it, but not their size."""
        columns = dict(self._forms)
        a_part_of = {each.total: each.parts[0] for each in sums if not each.mean}
        for cells in _columns_in(self._grid):
            names = {cell.name for cell in cells}
            alike = [
                name
                for name in (cell.name for cell in cells)
                if name in columns and columns[name].forms and a_part_of.get(name) not in names
            ]
            if texts := [self._likeliest[name] for name in alike if name not in self._illegible]:
                columns |= dict.fromkeys(alike, columns[alike[0]].with_spread_of(texts))
        fits = {
            name: spread.fit(self._likeliest[name])
            for name, (_, spread) in columns.items()
            if spread
        }
        return columns | {name: self._forms[name] for name in self._in_rows_apart(fits)}

    def texts(self) -> list[list[str]]:
        """Each cell's likeliest number, or nothing where that is more probably a scrap."""

        def text(cell: Field | None) -> str:
            if not (cell and holds_number(cell)):
                return ""
            text = self._likeliest.get(cell.name, cell.text)
            return "" if cell.name in self._illegible and len(text) <= _LONGEST_SCRAP else text

        return [[*map(text, row)] for row in self._grid]

    def _learn_forms(self, cells: Sequence[Field]) -> None:
        column = Column.of_inks([candidates_of(cell) for cell in cells])
        self._forms |= {cell.name: column for cell in cells}
        self._inks |= {cell.name: column.ink_of(cell) for cell in cells}

    def _in_rows_apart(self, fits: Mapping[str, float]) -> Iterator[str]:
        for row in self._grid:
            names = [cell.name for cell in row if cell and cell.name in fits]
            if len(names) > 1 and 2 * sum(fits[name] < POOR_FIT for name in names) > len(names):
                yield from names


def _mean_fit(ink: Ink, term: Term) -> float:
    return sum(share * term.fit(text) for text, share in ink[:-1]) / (total_of(ink[:-1]) or 1)


def _numbers_in(column: Sequence[Field]) -> list[Field]:
    """A first number that is printed is the column's heading."""
    numbers = [cell for cell in column if holds_number(cell) and is_measured(cell.constraints)]
    return numbers[1:] if numbers and numbers[0].reading.printed else numbers


def _columns_in(grid: Grid) -> Iterator[list[Field]]:
    return ([cell for cell in cells if cell] for cells in zip(*grid, strict=True))
