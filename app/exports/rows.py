"""Sheets as one flat table, in which each row carries its sheet's own fields."""

from collections.abc import Iterator, Mapping, Sequence

from app.exports.cells import SheetField
from app.exports.headings import field_headings
from app.exports.sheets import BatchSheets, Sheet, TableRow

Row = Sequence[SheetField | str | int | float | None]


class TidyRows:
    """A row for each sheet, or for each row of its tables."""

    def __init__(self, batch: BatchSheets) -> None:
        self._own, self._columns = batch.columns, batch.table_columns
        self._places = ["table", "row"] if self._columns else []
        ours = {"reference", *self._places, "needs_review"}
        columns = field_headings(self._columns, ours, "column")
        own = field_headings(self._own, ours={*ours, *columns})
        self.headings = ["reference", *own, *self._places, *columns, "needs_review"]

    def of(self, sheet: Sheet) -> Iterator[Row]:
        start: Row = [sheet.reference, *map((sheet.details | sheet.fields).get, self._own)]
        own_doubts = _doubts(sheet.fields)
        if not sheet.tables:
            empty = [None] * (len(self._places) + len(self._columns))
            yield [*start, *empty, "; ".join(own_doubts + sheet.problems)]
        for table, row, cells, details in sheet.table_rows():
            left = "; ".join(own_doubts + _doubts(cells) + sheet.problems)
            yield [*start, table, row, *map((details | cells).get, self._columns), left]


class LongRows:
    """A row for each cell of a sheet's tables, or for each field of a sheet that has none."""

    def __init__(self, batch: BatchSheets) -> None:
        has_tables = bool(batch.table_columns)
        # Where the fields are the values, only those that say whose sheet it is stand beside them.
        self._own = [
            name
            for name in batch.columns
            if has_tables or name not in batch.fields or name in batch.roll_calls
        ]
        self._details = [name for name in batch.table_columns if name not in batch.cell_columns]
        self._places = ["table", "row"] if has_tables else []
        last = ["column", "value", "status", "confidence", "needs_review"]
        ours = {"reference", *self._places, *last}
        details = field_headings(self._details, ours, "column")
        own = field_headings(self._own, ours={*ours, *details})
        self.headings = ["reference", *own, *self._places, *details, *last]

    def of(self, sheet: Sheet) -> Iterator[Row]:
        start: Row = [sheet.reference, *map((sheet.details | sheet.fields).get, self._own)]
        left = (_doubts(sheet.fields) if sheet.tables else []) + sheet.problems
        for each in [*sheet.table_rows()] or [TableRow(None, None, sheet.fields, {})]:
            place = [each.table, each.row] if self._places else []
            before = [*start, *place, *map(each.details.get, self._details)]
            if not each.cells:
                yield [*before, None, None, None, None, "; ".join(left)]
            for column, cell in each.cells.items():
                confidence = None if cell.reviewed else cell.confidence
                doubts = "; ".join([cell.doubt, *left] if cell.doubt else left)
                yield [*before, column, cell, _status(cell), confidence, doubts]


def flat_rows(batch: BatchSheets, long: bool) -> TidyRows | LongRows:
    return LongRows(batch) if long else TidyRows(batch)


def _doubts(fields: Mapping[str, SheetField]) -> list[str]:
    return [name for name, field in fields.items() if field.doubt]


def _status(field: SheetField) -> str | None:
    return "unsure" if field.doubt else "reviewed" if field.reviewed else field.verdict
