"""From the grids on a page to its tables and their fields, upright and not yet read."""

from dataclasses import replace

import numpy as np

from model.errors import TooLarge
from model.files.images import Picture
from model.limits import MAX_CELLS
from model.pages.layouts import Tables
from model.pages.tables.finder import find_grids
from model.pages.tables.grid import CellGrid
from model.pages.tables.orientation import ReadFields, find_turn
from model.schema import POORLY_ALIGNED, Field, Table


def find_cells(
    picture: Picture, layout: Tables, read_fields: ReadFields
) -> tuple[list[Table], list[Field]]:
    """The tables from the top of the page, and their cells row by row."""
    grids = find_grids(picture)
    refuse_too_many_cells(sum(grid.owners.size for grid in grids))
    turn, sure = find_turn(read_fields, picture, grids)
    grids = sorted((grid.turned(turn) for grid in grids), key=lambda grid: _top(grid, turn))
    fields = [
        replace(
            field,
            constraints=layout.columns.get(cell.column, layout.cells),
            doubt=field.doubt if sure else POORLY_ALIGNED,
        )
        for number, grid in enumerate(grids, start=1)
        for cell, field in grid.fields(number).items()
    ]
    return [grid.table for grid in grids], fields


def refuse_too_many_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise TooLarge(
            f"The page is ruled into {count:,} cells, and the limit is {MAX_CELLS:,}. "
            "Send it in parts.",
            code="too_many_cells",
        )


def _top(grid: CellGrid, turn: int) -> float:
    down = ((0, 1), (-1, 0), (0, -1), (1, 0))[turn]
    return float(np.dot(grid.corners, down).min())
