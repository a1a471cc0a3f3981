"""A table in a template: its grid, and what is known about its rows and columns."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import product
from typing import Annotated, Any, Self

import numpy as np
import pydantic

from model.arrays import Box, Floats
from model.limits import MAX_CELLS
from model.pages.ranges import (
    Range,
    Ranges,
    by_number,
    numbers_in,
    numbers_in_list,
    overlaid,
    refuse_large_ranges,
)
from model.pages.sums import Sum
from model.schema import Cell, Constraints, Field, Position, Table

LONGEST_TITLE = 50
Title = Annotated[
    str,
    pydantic.Field(
        pattern=r"^[^\x00-\x1f\x7f]+$", max_length=LONGEST_TITLE, coerce_numbers_to_str=True
    ),
]

NOT_ADDED = ("date", "time", "text", "barcode")  # the formats that no sum may name

_SMALLEST_CELL = 4  # pixels
_MOST_PARTS = 6 * MAX_CELLS
_NOT_FOR_TOTALS = {"min", "max", "length", "choices", "checksum", "boxes"}


class Band(Constraints):
    """A row or a column of a table, or a range of them."""

    name: Title | None = pydantic.Field(
        None,
        description='By default its number, as in "3" for a row and "column 3" for a column. '
        'A number at its end counts on through a range: "q1" names q1, q2 and so on.',
    )
    sum_of: Ranges | None = pydantic.Field(
        None, description='The rows, or for a column the columns, that add up to it: "2-6,9".'
    )
    mean_of: Ranges | None = pydantic.Field(None, description="Those that it is the mean of.")
    within: Ranges | None = pydantic.Field(
        None,
        description="The columns, or for a column the rows, in which that sum or mean holds. "
        "By default, all that can hold a number.",
    )

    @property
    def parts(self) -> list[int]:
        return numbers_in_list(given) if (given := self.sum_of or self.mean_of) else []

    @pydantic.model_validator(mode="after")
    def _refuse_sum_and_mean(self) -> Self:
        if self.sum_of and self.mean_of:
            raise ValueError("give sum_of or mean_of, not both")
        return self


Bands = dict[int, Band]  # those that are read, by their number in the grid


class TemplateTable(pydantic.BaseModel, frozen=True, extra="forbid", use_attribute_docstrings=True):
    columns: dict[Range, Band] = {}
    """By number from 1, or by range, as "2-11". Where ranges overlap, the narrower one wins."""
    rows: dict[Range, Band] = {}
    """As for `columns`. A row's constraints win over a column's."""
    grid: list[list[tuple[Position, Position]]]
    """For each horizontal rule, from the top: the [x, y] at which each vertical rule meets it."""

    @cached_property
    def read_rows(self) -> Bands:
        return _bands(self.rows, len(self.grid) - 1, "row", str)

    @cached_property
    def read_columns(self) -> Bands:
        return _bands(self.columns, len(self.grid[0]) - 1, "column", column_heading)

    @property
    def row_names(self) -> list[str]:
        return [str(row.name) for row in self.read_rows.values()]

    @property
    def column_names(self) -> list[str]:
        return [str(column.name) for column in self.read_columns.values()]

    @property
    def shape(self) -> Table:
        """The table as a page has it, without the rows and columns that are skipped."""
        return Table(len(self.read_rows), len(self.read_columns))

    def fields(self, name: str, number: int) -> list[Field]:
        """The cells row by row, for a table of this name and this place on its page."""
        return [
            Field(self._cell_name(name, *place), None, rules, cell=Cell(number, *cell))
            for place, (cell, rules) in self._cells.items()
        ]

    def cells_in(self, name: str, column: int) -> list[str]:
        return [self._cell_name(name, row, column) for row in self.read_rows]

    def boxes(self, name: str) -> dict[str, Box]:
        boxes = self._boxes.tolist()
        return {self._cell_name(name, r, c): tuple(boxes[r - 1][c - 1]) for r, c in self._cells}

    def sums(self, name: str) -> Iterator[Sum]:
        """A cell that is both a row's total and a column's has two."""
        for number, total, line in _totals(self.read_rows, self.read_columns):
            *parts, last = (self._cell_name(name, row, line) for row in (*total.parts, number))
            yield Sum(parts=tuple(parts), total=last, mean=bool(total.mean_of))
        for number, total, line in _totals(self.read_columns, self.read_rows):
            *parts, last = (self._cell_name(name, line, each) for each in (*total.parts, number))
            yield Sum(parts=tuple(parts), total=last, mean=bool(total.mean_of))

    def column_keys(self, name: str) -> dict[str, int]:
        """Each column's number by TABLE.COLUMN, which is the key of its roster."""
        return {f"{name}.{each.name}": number for number, each in self.read_columns.items()}

    def with_choices(self, number: int, choices: Sequence[str] | None) -> Self:
        """The table with other choices for one column."""
        key = next((key for key in self.columns if [*numbers_in(key)] == [number]), str(number))
        columns = self.columns | {
            key: overlaid(self.columns.get(key, Band()), {"choices": choices})
        }
        return type(self)(columns=columns, rows=self.rows, grid=self.grid)

    def _cell_name(self, table: str, row: int, column: int) -> str:
        return f"{table}.{self.read_rows[row].name}.{self.read_columns[column].name}"

    @cached_property
    def _cells(self) -> dict[tuple[int, int], tuple[tuple[int, int], Constraints]]:
        """By a cell's place in the grid: its place among those read, and its constraints."""
        rows, columns = (
            [(number, _unnamed(band)) for number, band in bands.items()]
            for bands in (self.read_rows, self.read_columns)
        )
        constraints = cache(_cell_constraints)  # most rows are alike, and a roster is long
        return {
            (row, column): ((down, across), constraints(of_row, of_column))
            for (down, (row, of_row)), (across, (column, of_column)) in product(
                enumerate(rows, start=1), enumerate(columns, start=1)
            )
        }

    @property
    def _boxes(self) -> Floats:
        """[rows, columns, 4]: each cell's upright box, through the middles of its sides."""
        x, y = np.moveaxis(np.array(self.grid, float), -1, 0)
        x, y = (x[:-1] + x[1:]) / 2, (y[:, :-1] + y[:, 1:]) / 2
        return np.dstack([x[:, :-1], y[:-1], np.diff(x, axis=1), np.diff(y, axis=0)])

    @pydantic.field_validator("columns", "rows")
    @classmethod
    def _count_names_on(cls, given: dict[str, Band]) -> dict[str, Band]:
        refuse_large_ranges(given)
        bands, own_key = dict(given), {numbers_in(k)[0]: k for k in given if not numbers_in(k)[1:]}
        for key in sorted(given, key=lambda key: len(numbers_in(key))):  # the narrower wins
            name = re.fullmatch(r"(.*?)([0-9]+)", given[key].name or "")
            if name and len(numbers := numbers_in(key)) > 1:
                bands[key] = _unnamed(given[key])
                for count, number in enumerate(numbers, start=int(name[2])):
                    band = bands.get(own := own_key.get(number, str(number)), Band())
                    counted = name[1] + str(count).zfill(len(name[2]))
                    bands[own] = overlaid(band, {"name": band.name or counted})
        return bands

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        points = {len(rule) for rule in self.grid}
        if len(self.grid) < 2 or len(points) > 1 or min(points) < 2:
            raise ValueError("a grid has at least two lines, each with the same number of points")
        if (cells := (len(self.grid) - 1) * (min(points) - 1)) > MAX_CELLS:
            raise ValueError(f"the grid has {cells:,} cells, and the limit is {MAX_CELLS:,}")
        if self._boxes[..., 2:].min() < _SMALLEST_CELL:
            raise ValueError("a grid's lines go from top to bottom, and their points left to right")
        _check_totals(self.read_rows, "row", len(self.grid[0]) - 1)
        _check_totals(self.read_columns, "column", len(self.grid) - 1)
        parts = sum(len(band.parts) for band in self.read_rows.values()) * len(self.read_columns)
        parts += sum(len(band.parts) for band in self.read_columns.values()) * len(self.read_rows)
        if parts > _MOST_PARTS:
            raise ValueError(f"its sums and means may have {_MOST_PARTS:,} parts in all")
        if not self._cells:
            raise ValueError("every row or every column is skipped; leave the table out")
        return self


def column_heading(number: int) -> str:
    """For a column that has no name."""
    return f"column {number}"


def _bands(
    given: Mapping[str, Band], count: int, kind: str, default_name: Callable[[int], str]
) -> Bands:
    for key in given:
        if numbers_in(key)[-1] > count:
            raise ValueError(
                f"there are options for {kind} {key}, but the grid has {count} {kind}s"
            )
    merged, plain = by_number(given), Band()
    bands = {
        number: band.model_copy(update={"name": band.name or default_name(number)})
        for number in range(1, count + 1)
        if not (band := merged.get(number, plain)).skip
    }
    for name, uses in Counter(band.name for band in bands.values()).items():
        if uses > 1:
            raise ValueError(f"{uses} {kind}s are named {name!r}; give each a name of its own")
    return bands


def _check_totals(bands: Bands, kind: str, across: int) -> None:
    for number, band in bands.items():
        if number in band.parts:
            raise ValueError(f"{kind} {number} is among its own parts")
        if missing := [part for part in band.parts if part not in bands]:
            raise ValueError(
                f"{kind} {number} adds up {kind} {missing[0]}, which is skipped or not in the grid"
            )
        if band.within and not band.parts:
            raise ValueError(f"{kind} {number} has `within`, which needs sum_of or mean_of")
        if band.within and numbers_in_list(band.within)[-1] > across:
            raise ValueError(f"the `within` of {kind} {number} runs past the grid's {across}")


def _totals(bands: Bands, crossing: Bands) -> Iterator[tuple[int, Band, int]]:
    """Each band that is a sum or a mean, by number, with each crossing band that it holds in."""
    for number, band in bands.items():
        if band.within:
            yield from ((number, band, n) for n in numbers_in_list(band.within) if n in crossing)
        elif band.parts:
            yield from ((number, band, n) for n, each in crossing.items() if _can_be_added(each))


def _can_be_added(band: Band) -> bool:
    is_list_of_ids = band.choices and band.format != "bubbles"
    return band.format not in NOT_ADDED and not is_list_of_ids


def _unnamed(band: Band) -> Band:
    return band.model_copy(update={"name": None})


def _cell_constraints(row: Band, column: Band) -> Constraints:
    """A total is free of its parts' range and length, and a mean need not be a whole number."""

    def options(band: Band, crossing: Band) -> dict[str, Any]:
        if crossing.parts and band.format in ("tick", "bubbles"):
            return {}  # marks add up to a written number
        given = band.model_dump(include=set(Constraints.model_fields), exclude_none=True)
        dropped = _NOT_FOR_TOTALS if crossing.parts else set()
        if crossing.mean_of and band.format in ("digits", "integer"):
            dropped = dropped | {"format"}
        return {name: value for name, value in given.items() if name not in dropped}

    return overlaid(Constraints(), options(column, row) | options(row, column))
