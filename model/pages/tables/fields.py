"""From a picture to its tables and their fields, upright and not yet read."""

from dataclasses import dataclass, replace

from model.errors import TooLarge
from model.files.images import Picture
from model.limits import MAX_CELLS
from model.pages.layouts import Tables
from model.pages.orientation import AS_SENT, Orientation
from model.pages.tables.finder import find_grids
from model.pages.tables.grid import CellGrid
from model.pages.tables.streaks import Streak, find_streaks, paint_out
from model.pages.tables.turn import ReadFields, find_orientation
from model.schema import Field


@dataclass(frozen=True)
class RuledPage:
    """A page's grids. Everything is in the coordinates of the upright picture."""

    picture: Picture  # upright, and without dark streaks
    grids: list[CellGrid]  # from the top of the page
    streaks: list[Streak]
    orientation: Orientation  # of the picture that was sent
    is_surely_upright: bool = True

    def cells(self, layout: Tables) -> list[Field]:
        """The cells that are not skipped, row by row."""
        return [
            replace(field, constraints=constraints)
            for number, grid in enumerate(self.grids, start=1)
            for cell, field in grid.fields(number).items()
            if not (constraints := layout.columns.get(cell.column, layout.cells)).skip
        ]


def find_ruled_page(picture: Picture, layout: Tables, read_fields: ReadFields) -> RuledPage:
    page = ruled_page(picture, Orientation.of(layout.turn))
    if layout.turn != "auto" or not page.grids:
        return page
    orientation, sure = find_orientation(read_fields, page.picture, page.grids)
    # The grid is found again, so that it does not depend on how the page lay.
    page = page if orientation == AS_SENT else ruled_page(picture, orientation)
    return replace(page, is_surely_upright=sure)


def refuse_too_many_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise TooLarge(
            f"The page is ruled into {count:,} cells, and the limit is {MAX_CELLS:,}. "
            "Send it in parts.",
            code="too_many_cells",
        )


def ruled_page(picture: Picture, orientation: Orientation) -> RuledPage:
    """The grids of a page that is known to lie in this way."""
    upright = orientation.upright(picture)
    upright = paint_out(upright, streaks := find_streaks(upright))
    grids = sorted(find_grids(upright), key=lambda grid: min(y for _, y in grid.corners))
    refuse_too_many_cells(sum(grid.owners.size for grid in grids))
    return RuledPage(upright, grids, streaks, orientation)
