"""Propose the tables of a sheet: their grids, their rows of headings, and their columns' names."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

import cv2
import numpy as np
from pydantic import ValidationError

from model.arrays import Corners, as_corners
from model.files.images import Picture
from model.pages.orientation import AS_SENT
from model.pages.printed import PrintUnread, read_print
from model.pages.reader import PageReader
from model.pages.tables.fields import ruled_page
from model.pages.tables.grid import CellGrid
from model.pages.templates.table import LONGEST_TITLE, Band, TemplateTable
from model.schema import Field

_MOST_HEADINGS = 6  # rows


def propose_tables(reader: PageReader, picture: Picture) -> list[TemplateTable]:
    """An upright sheet's tables, from the top. Rows of headings are skipped, and name columns."""
    tables = []
    for grid in ruled_page(picture, AS_SENT).grids:
        count, headings = _headings(reader, picture, grid)
        with suppress(ValidationError):  # some of the grid lies outside the picture
            tables.append(
                TemplateTable(
                    grid=grid.junctions.clip(0, picture.size).round(1).tolist(),
                    rows={f"1-{count}" if count > 1 else "1": Band(skip=True)} if count else {},
                    columns=_named_columns(picture, headings),
                )
            )
    return tables


def outside(tables: Sequence[TemplateTable], fields: Sequence[Field]) -> list[Field]:
    """The fields whose middles lie in none of the tables."""
    hulls = [cv2.convexHull(np.array(table.grid, np.float32).reshape(-1, 2)) for table in tables]
    return [
        field
        for field in fields
        for middle in [field.quad.mean(axis=0).tolist()]
        if all(cv2.pointPolygonTest(hull, middle, measureDist=False) < 0 for hull in hulls)
    ]


def numbered_cells(table: TemplateTable) -> Iterator[tuple[str, Corners]]:
    """Every place of the grid. The first row and column have the numbers that options go by."""
    points = np.array(table.grid)
    for row, column in np.ndindex(len(points) - 1, points.shape[1] - 1):
        corners = points[[row, row, row + 1, row + 1], [column, column + 1, column + 1, column]]
        yield "" if row and column else str(row + column + 1), as_corners(corners)


def _headings(reader: PageReader, picture: Picture, grid: CellGrid) -> tuple[int, list[Field]]:
    """How many rows of headings there are, and their printed cells.

    Such a row has print in most of the columns that have none halfway down the table.
    """
    middle = grid.shape[0] // 2 + 1
    wanted = {*range(1, min(_MOST_HEADINGS + 1, middle)), middle}
    cells = [
        field
        for cell, field in grid.fields().items()
        if cell.row in wanted and grid.inked[cell.row - 1, cell.column - 1]
    ]
    printed = [each for each in reader.read_fields(picture, cells) if each.reading.printed]
    has_print = np.zeros(grid.shape, bool)
    for row, column in (place for each in printed for place in _places(each)):
        has_print[row - 1, column - 1] = True
    written = has_print[: middle - 1, ~has_print[middle - 1]]
    count = int(np.flatnonzero(2 * written.sum(axis=1) > written.shape[1]).max(initial=-1)) + 1
    return count, [each for each in printed if each.cell and each.cell.row <= count]


def _named_columns(picture: Picture, headings: Sequence[Field]) -> dict[str, Band]:
    """A name joins the column's headings. It is left to a person if one is unclear."""
    try:
        read = read_print(picture, headings)
    except PrintUnread:
        return {}
    above: dict[int, list[Field]] = {}
    for heading in read:
        for column in {column for _, column in _places(heading)}:
            above.setdefault(column, []).append(heading)
    names = {
        column: " ".join(word for each in cells for word in each.text.split())
        for column, cells in sorted(above.items())
        if all(each.reading.verdict == "accepted" for each in cells)
    }
    uses = Counter(names.values())
    return {
        str(column): Band(name=name)
        for column, name in names.items()
        if uses[name] == 1 and len(name) <= LONGEST_TITLE
    }


def _places(field: Field) -> Iterator[tuple[int, int]]:
    """The rows and columns that a cell takes up."""
    if cell := field.cell:
        for down, across in np.ndindex(field.span or (1, 1)):
            yield cell.row + down, cell.column + across
