"""When a page of tables is in doubt as a whole, so that even its clear cells may be wrong."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from model.pages.tables.fields import RuledPage
from model.schema import Field

DOUBTFUL_PAGE = "doubtful_page"

_FEWEST_NUMBERS = 8  # fewer say nothing about a page or a column
_ILLEGIBLE, _CLEAR = 0.25, 0.9  # median confidences


def page_doubt(page: RuledPage, cells: Sequence[Field]) -> str | None:
    """Why nothing on the page is to be accepted, in words for its sender."""
    if not page.is_surely_upright:
        return "it is not clear which way up the page is, so give its turn"
    # The outer cells are left out: a crop cuts them off, and the others are none the worse.
    inner = [grid.doubtful[1:-1, 1:-1] for grid in page.grids]
    if 2 * sum(each.sum() for each in inner) > sum(each.size for each in inner):
        return "most of the table's rules are in doubt"
    return "most of the page is illegible" if _is_illegible(cells) else None


def doubt_all(cells: Sequence[Field]) -> list[Field]:
    return [
        replace(cell, doubt=DOUBTFUL_PAGE, reading=cell.reading.doubted(DOUBTFUL_PAGE))
        for cell in cells
    ]


def _is_illegible(cells: Sequence[Field]) -> bool:
    """One clear column speaks for its page, whose others may hold ticks or signatures."""
    columns: dict[tuple[int, int], list[float]] = defaultdict(list)
    for each in cells:
        if each.cell and each.reading.lines and not each.reading.printed:
            columns[each.cell.table, each.cell.column].append(each.reading.confidence or 0)
    confidences = [confidence for column in columns.values() for confidence in column]
    if len(confidences) < _FEWEST_NUMBERS or median(confidences) >= _ILLEGIBLE:
        return False
    return all(len(each) < _FEWEST_NUMBERS or median(each) < _CLEAR for each in columns.values())
