"""Sheets as one flat table: a row for each sheet, or for each row of its tables."""

from collections.abc import Callable, Iterator

from app.exports.cells import SheetField
from app.exports.headings import field_headings
from app.exports.sheets import BatchSheets, Sheet


class FlatRows:
    def __init__(self, batch: BatchSheets, shown: Callable[[SheetField], object]) -> None:
        self._columns, self._shown = batch.columns, shown
        widest = max((table.columns for page in batch.pages for table in page.tables), default=0)
        self._cells = [f"column {number + 1}" for number in range(widest)]
        self._places = ["table", "row", *self._cells] if widest else []
        fields = field_headings(self._columns, ours={"reference", *self._places, "needs_review"})
        self.headings = ["reference", *fields, *self._places, "needs_review"]

    def of(self, sheet: Sheet) -> Iterator[list[object]]:
        if not sheet.tables:
            shown = sheet.details | {name: self._shown(f) for name, f in sheet.fields.items()}
            doubts = [name for name, field in sheet.fields.items() if field.doubt]
            values = [*map(shown.get, self._columns), *[None] * len(self._places)]
            yield [sheet.reference, *values, "; ".join(doubts + sheet.problems)]
        for table_number, table in enumerate(sheet.tables, start=1):
            for number, row in enumerate(table, start=1):
                cells = dict(zip(self._cells, row, strict=False))
                doubts = [name for name, cell in cells.items() if cell and cell.doubt]
                values = [cell and self._shown(cell) for cell in map(cells.get, self._cells)]
                place = [sheet.reference, *[None] * len(self._columns), table_number, number]
                yield [*place, *values, "; ".join(doubts + sheet.problems)]
