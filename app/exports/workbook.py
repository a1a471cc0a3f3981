"""Sheets as an Excel file: real numbers and dates, ids as text, and doubts in colour."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, time
from functools import cache
from typing import Any

import numpy as np
import xlsxwriter

from app.exports.cells import SheetField
from app.exports.headings import field_headings
from app.exports.sheets import Rows, Sheet
from app.exports.summary import BatchSummary
from model.errors import TooLarge
from model.reading.value import DateOrder

MAX_CELLS = 1_000_000  # the workbook is built in memory
MAX_COLUMNS = 16_384  # Excel's own
GENERAL_WIDTH = 11  # characters: the format General rounds a longer number
MAX_TEXT = 32_767  # characters in a cell, also Excel's own
IDS_PER_ROW = 400  # fewer than fill a cell, however long they are
DOUBT_COLOUR = "#FFE699"
EXCEL_EPOCH = date(1900, 3, 1)
WIDEST_COLUMN = 420  # pixels


class Workbook:
    """Text is always written as text, so none of it can become a formula or a link."""

    def __init__(self, columns: Sequence[str], date_order: DateOrder | None) -> None:
        if len(columns) + 2 > MAX_COLUMNS:
            raise _too_large()
        self._columns, self._date_order = columns, date_order
        self._file = io.BytesIO()
        self._book = xlsxwriter.Workbook(self._file, {"in_memory": True})
        self._style = cache(lambda **properties: self._book.add_format(properties))
        self._list = self._book.add_worksheet("Sheets")
        self._summary = self._book.add_worksheet("Summary")
        headings = field_headings(columns, ours=("reference", "needs_review"))
        self._write_row(self._list, 0, ["reference", *headings, "needs_review"], bold=True)
        self._rows = self._tables = self._cells = 0

    def add(self, sheets: Iterable[Sheet]) -> None:
        for sheet in sheets:
            self._rows += 1
            self._write_row(
                self._list, self._rows, [sheet.reference, *map(sheet.details.get, self._columns)]
            )
            for column, name in enumerate(self._columns, start=1):
                if cell := sheet.fields.get(name):
                    self._write_cell(self._list, self._rows, column, cell)
            left = [f"{name} ({_words(c.doubt)})" for name, c in sheet.fields.items() if c.doubt]
            for table in sheet.tables:
                left += self._add_table(table, sheet.reference)
            if left := left + sheet.problems:
                place = self._rows, len(self._columns) + 1
                self._write_text(self._list, *place, "; ".join(left), bg_color=DOUBT_COLOUR)

    def finish(self, summary: BatchSummary) -> bytes:
        self._list.freeze_panes(1, 1)
        self._list.autofilter(0, 0, self._rows, len(self._columns) + 1)
        facts = [("Batch", summary.batch), *_fact_rows(summary)]
        for row, fact in enumerate(facts):
            self._write_row(self._summary, row, fact, align="left")
        if summary.problems:
            self._write_row(self._summary, len(facts) + 1, ["Sheet", "Problem"], bold=True)
        for row, each in enumerate(summary.problems, start=len(facts) + 2):
            self._write_row(self._summary, row, [each.sheet, each.problem])
        if self._tables and not self._columns:
            self._book.worksheets()[2].activate()
        for worksheet in self._book.worksheets():
            worksheet.autofit(WIDEST_COLUMN)
        self._book.close()
        return self._file.getvalue()

    def _add_table(self, table: Rows, source: str | None) -> list[str]:
        """On a worksheet of its own, from A1, with its source below. Returns what is left to do."""
        self._tables += 1
        worksheet = self._book.add_worksheet(name := f"Table {self._tables}")
        doubts = 0
        for row, cells in enumerate(table):
            for column, cell in enumerate(cells):
                if cell is None:
                    continue
                down, across = cell.span or (1, 1)
                if down * across > 1:
                    worksheet.merge_range(row, column, row + down - 1, column + across - 1, "")
                self._write_cell(worksheet, row, column, cell)
                doubts += cell.doubt is not None
        self._write_text(worksheet, len(table) + 1, len(table[0]), source or "", italic=True)
        return [f"{name} ({doubts} to review)"] if doubts else []

    def _write_cell(self, worksheet: Any, row: int, column: int, cell: SheetField) -> None:
        self._cells += 1
        if self._cells > MAX_CELLS:
            raise _too_large()
        look = {"bg_color": DOUBT_COLOUR} if cell.doubt else {}
        value = cell.typed(self._date_order)
        if isinstance(value, time):
            shown = "h:mm:ss" if value.second else "h:mm"
            worksheet.write_datetime(row, column, value, self._style(num_format=shown, **look))
        elif isinstance(value, date) and value >= EXCEL_EPOCH:
            worksheet.write_datetime(
                row, column, value, self._style(num_format="yyyy-mm-dd", **look)
            )
        elif isinstance(value, int | float):
            style = self._style(num_format=_number_format(cell.text, value), **look)
            worksheet.write_number(row, column, value, style)
        elif value:
            self._write_text(worksheet, row, column, cell.text, num_format="@", **look)
        else:
            worksheet.write_blank(row, column, None, self._style(**look))
        if cell.doubt:
            worksheet.write_comment(row, column, _words(cell.doubt))

    def _write_row(
        self, worksheet: Any, row: int, values: Iterable[str | int | None], **look: object
    ) -> None:
        for column, value in enumerate(values):
            if isinstance(value, int):
                worksheet.write_number(row, column, value, self._style(**look))
            elif value:
                self._write_text(worksheet, row, column, value, **look)

    def _write_text(self, worksheet: Any, row: int, column: int, text: str, **look: object) -> None:
        if len(text) > MAX_TEXT:
            note = f"… (cut short: CSV and JSON hold all {len(text):,} characters)"
            text = text[: MAX_TEXT - len(note)] + note
        worksheet.write_string(row, column, text, self._style(**look))


def _fact_rows(summary: BatchSummary) -> Iterator[tuple[str, int | str]]:
    """A long list of ids runs on over several rows."""
    for fact, value in summary.facts():
        if isinstance(value, int):
            yield fact, value
            continue
        for start in range(0, len(value), IDS_PER_ROW):
            ids = ", ".join(value[start : start + IDS_PER_ROW])
            yield f"{fact}, continued" if start else fact, ids


def _number_format(text: str, value: float) -> str:
    """19/20 and 45% look as written, and hold 0.95 and 45. No format may round what was written.

    Excel's fractions have whole numerators, so 7.5/10 shows as 0.75.
    """
    if fraction := re.fullmatch(r"[0-9]+/([0-9]{1,4})", text):
        return f"0/{int(fraction[1])}"
    digits, number = np.format_float_positional(abs(value), trim="-"), "General"
    if len(digits) > GENERAL_WIDTH and "/" not in text:
        number = re.sub("[0-9]", "0", re.sub("^[0-9]+", "0", digits))
    return f'{number}"%"' if text.endswith("%") else number


def _words(reason: str) -> str:
    return reason.replace("_", " ")


def _too_large() -> TooLarge:
    return TooLarge(f"A workbook holds up to {MAX_CELLS:,} fields. Download this batch as CSV.")
