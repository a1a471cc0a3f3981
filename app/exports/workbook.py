"""Sheets as an Excel file."""

import io
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

import xlsxwriter

from app.exports.headings import field_headings
from app.exports.rows import flat_rows
from app.exports.sheets import BatchSheets, Rows, Sheet
from app.exports.summary import BatchSummary
from app.exports.worksheets import CellWriter, Listing, in_words
from model.reading.value import DateOrder

CELLS_IN_MEMORY = 1_000_000
IDS_PER_ROW = 400  # fewer than fill a cell, however long they are
WIDEST_COLUMN = 420  # pixels
PIECE_BYTES = 1 << 20


class Workbook(ExitStack):
    """It lists the sheets, sums up, and then has a worksheet of rows or one for each table.

    A large one goes through temporary files a row at a time, so it has no notes or merged cells.
    """

    def __init__(self, batch: BatchSheets, date_order: DateOrder | None, long: bool) -> None:
        super().__init__()
        self._columns, self._flat = batch.columns, flat_rows(batch, long)
        is_large = batch.size * (len(self._flat.headings) if long else 1) > CELLS_IN_MEMORY
        self._file: IO[bytes] = io.BytesIO()
        options: dict[str, Any] = {"in_memory": True}
        if is_large:
            self._file = self.enter_context(TemporaryFile())  # noqa: SIM115
            folder = self.enter_context(TemporaryDirectory(prefix="inkdigit-"))
            options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        self._book = book = xlsxwriter.Workbook(self._file, options)
        self._writer = writer = CellWriter(book, date_order, notes=not is_large)
        own = field_headings(batch.columns, ours=("reference", "needs_review"))
        self._sheets = Listing(book, writer, "Sheets", ["reference", *own, "needs_review"])
        self._summary = book.add_worksheet("Summary")
        self._rows, self._tables = None, 0
        if long or batch.has_named_tables or (is_large and batch.table_columns):
            self._rows = Listing(book, writer, "Values" if long else "Rows", self._flat.headings)

    def add(self, sheets: Iterable[Sheet]) -> None:
        for sheet in sheets:
            left = [f"{name} ({in_words(f.doubt)})" for name, f in sheet.fields.items() if f.doubt]
            for number, table in enumerate(sheet.tables):
                if self._rows:
                    name = sheet.headings[number].name if sheet.headings else f"table {number + 1}"
                else:
                    name = self._add_table(table, sheet.reference)
                if doubts := sum(bool(cell and cell.doubt) for row in table for cell in row):
                    left.append(f"{name} ({doubts} to review)")
            own = map((sheet.details | sheet.fields).get, self._columns)
            self._sheets.add([sheet.reference, *own, "; ".join(left + sheet.problems)])
            if self._rows:
                for row in self._flat.of(sheet):
                    self._rows.add(row)

    def finish(self, summary: BatchSummary) -> Iterator[bytes]:
        self._sheets.finish()
        self._sum_up(summary)
        if self._rows:
            self._rows.finish()
            self._rows.first.activate()
        elif self._tables and not self._columns:
            self._book.worksheets()[2].activate()
        for worksheet in self._book.worksheets():
            worksheet.autofit(WIDEST_COLUMN)
        self._book.close()
        self._file.seek(0)
        while piece := self._file.read(PIECE_BYTES):
            yield piece

    def _sum_up(self, summary: BatchSummary) -> None:
        facts = [("Batch", summary.batch), *_fact_rows(summary)]
        for row, fact in enumerate(facts):
            self._writer.row(self._summary, row, fact, align="left")
        if summary.problems:
            self._writer.row(self._summary, len(facts) + 1, ["Sheet", "Problem"], bold=True)
        for row, each in enumerate(summary.problems, start=len(facts) + 2):
            self._writer.row(self._summary, row, [each.sheet, each.problem])

    def _add_table(self, table: Rows, source: str | None) -> str:
        """On a worksheet of its own, from A1, with its source below. Returns that one's name."""
        self._tables += 1
        worksheet = self._book.add_worksheet(name := f"Table {self._tables}")
        for row, cells in enumerate(table):
            for column, cell in enumerate(cells):
                if cell is None:
                    continue
                down, across = cell.span or (1, 1)
                if down * across > 1:
                    worksheet.merge_range(row, column, row + down - 1, column + across - 1, "")
                self._writer.field(worksheet, row, column, cell)
        self._writer.text(worksheet, len(table) + 1, len(table[0]), source or "", italic=True)
        return name


def _fact_rows(summary: BatchSummary) -> Iterator[tuple[str, int | str]]:
    """A long list of ids runs on over several rows."""
    for fact, value in summary.facts():
        if isinstance(value, int):
            yield fact, value
            continue
        for start in range(0, len(value), IDS_PER_ROW):
            ids = ", ".join(value[start : start + IDS_PER_ROW])
            yield f"{fact}, continued" if start else fact, ids
