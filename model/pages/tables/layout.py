"""Read the ruled tables on a page, with no template."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

import numpy as np

from model.arrays import Corners
from model.errors import TooLarge
from model.files.images import Picture
from model.layout.field import Field
from model.limits import MAX_CELLS
from model.pages.printed import PrintUnread, read_print
from model.pages.tables.detection import find_grids
from model.pages.tables.grid import Grid, Place
from model.pages.tables.orientation import find_turn
from model.reading.reader import PAGE_SIDE, Reader
from model.reading.result import Reading
from model.schema import DEFAULT_METHOD, UNCONSTRAINED, Constraints, Method

TABLE_PAGE_SIDE = PAGE_SIDE


@dataclass(frozen=True)
class Cell:
    reading: Reading
    span: tuple[int, int] = (1, 1)  # rows, columns
    covered: bool = False  # by a merged cell that stands earlier, and holds what is written here


@dataclass(frozen=True)
class Table:
    corners: Corners
    rows: tuple[tuple[Cell, ...], ...]  # all of one length, from the top left of the writing


@dataclass(frozen=True)
class PageTables:
    tables: tuple[Table, ...]  # from the top of the page
    missing: str | None = None  # what could not be read, and why

    def readings(self) -> list[Reading]:
        rows = (row for table in self.tables for row in table.rows)
        return [cell.reading for row in rows for cell in row if not cell.covered]


def read_tables(
    reader: Reader,
    picture: Picture,
    constraints: Constraints = UNCONSTRAINED,
    columns: Mapping[int, Constraints] | None = None,
    *,
    method: Method = DEFAULT_METHOD,
    min_confidence: float | None = None,
) -> PageTables:
    """`columns` counts from 0, and takes the place of `constraints` in those columns."""
    grids = find_grids(picture)
    refuse_too_many_cells(sum(grid.owners.size for grid in grids))
    turn, sure = find_turn(reader, picture, [place for grid in grids for place in grid.places()])
    grids = sorted((grid.turned(turn) for grid in grids), key=lambda grid: _top(grid, turn))
    fields = [
        Field(
            picture,
            place.corners,
            (columns or {}).get(place.column, constraints),
            "poorly_aligned" if place.doubtful or not sure else None,
            f"row {place.row + 1}, column {place.column + 1}",
        )
        for grid in grids
        for place in grid.places()
        if not place.covered
    ]
    readings, missing = reader.read_fields(fields, method, min_confidence), None
    try:
        readings = read_print(picture, readings)
    except PrintUnread as error:
        missing = str(error)
    unplaced = iter(readings)
    return PageTables(tuple(_table(grid, unplaced) for grid in grids), missing)


def refuse_too_many_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise TooLarge(
            f"The page is ruled into {count:,} cells, and the limit is {MAX_CELLS:,}. "
            "Send it in parts.",
            code="too_many_cells",
        )


def _top(grid: Grid, turn: int) -> float:
    down = ((0, 1), (-1, 0), (0, -1), (1, 0))[turn]
    return float(np.dot(grid.corners, down).min())


def _table(grid: Grid, readings: Iterator[Reading]) -> Table:
    def cell(place: Place) -> Cell:
        if place.covered:
            return Cell(Reading("", "blank", "no_ink", None, corners=place.corners), covered=True)
        return Cell(next(readings), place.span)

    cells, (rows, columns) = map(cell, grid.places()), grid.shape
    return Table(grid.corners, tuple(tuple(islice(cells, columns)) for _ in range(rows)))
