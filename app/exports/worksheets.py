"""Values in Excel's cells: real numbers and dates, ids as text, and doubts in colour."""

import re
from collections.abc import Sequence
from datetime import date, time
from functools import cache
from typing import Any

import numpy as np

from app.exports.cells import SheetField
from app.exports.rows import Row
from model.errors import TooLarge
from model.reading.value import DateOrder

MAX_ROWS, MAX_COLUMNS, MAX_TEXT = 1_048_576, 16_384, 32_767  # Excel's own
GENERAL_WIDTH = 11  # characters: the format General rounds a longer number
DOUBT_COLOUR = "#FFE699"
EXCEL_EPOCH = date(1900, 3, 1)


class CellWriter:
    """Text is always written as text, so none of it can become a formula or a link."""

    def __init__(self, book: Any, date_order: DateOrder | None, *, notes: bool) -> None:
        """With `notes`, a doubtful cell has its reason as one."""
        self._date_order, self._notes = date_order, notes
        self._style = cache(lambda **properties: book.add_format(properties))

    def row(self, worksheet: Any, row: int, values: Row, **look: object) -> None:
        for column, value in enumerate(values):
            if isinstance(value, SheetField):
                self.field(worksheet, row, column, value)
            elif isinstance(value, int | float):
                worksheet.write_number(row, column, value, self._style(**look))
            elif value:
                self.text(worksheet, row, column, value, **look)

    def field(self, worksheet: Any, row: int, column: int, cell: SheetField) -> None:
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
            self.text(worksheet, row, column, cell.text, num_format="@", **look)
        else:
            worksheet.write_blank(row, column, None, self._style(**look))
        if cell.doubt and self._notes:
            worksheet.write_comment(row, column, in_words(cell.doubt))

    def text(self, worksheet: Any, row: int, column: int, text: str, **look: object) -> None:
        if len(text) > MAX_TEXT:
            note = f"… (cut short: CSV and JSON hold all {len(text):,} characters)"
            text = text[: MAX_TEXT - len(note)] + note
        worksheet.write_string(row, column, text, self._style(**look))


class Listing:
    """Rows under headings, ending in `needs_review`. After NAME is full come NAME 2, and so on."""

    def __init__(self, book: Any, writer: CellWriter, name: str, headings: Sequence[str]) -> None:
        if len(headings) > MAX_COLUMNS:
            raise TooLarge(f"Excel takes {MAX_COLUMNS:,} columns. Download this batch as CSV.")
        self._book, self._writer, self._name, self._headings = book, writer, name, headings
        self._rows: dict[Any, int] = {}  # below the headings, by worksheet
        self.first = self._last = self._add_worksheet(name)

    def add(self, row: Row) -> None:
        if self._rows[self._last] + 1 == MAX_ROWS:
            self._last = self._add_worksheet(f"{self._name} {len(self._rows) + 1}")
        self._rows[self._last] += 1
        *values, left = row
        place = self._last, self._rows[self._last]
        self._writer.row(*place, values)
        if left:
            self._writer.text(*place, len(values), str(left), bg_color=DOUBT_COLOUR)

    def finish(self) -> None:
        for worksheet, rows in self._rows.items():
            worksheet.freeze_panes(1, 1)
            worksheet.autofilter(0, 0, rows, len(self._headings) - 1)

    def _add_worksheet(self, name: str) -> Any:
        worksheet = self._book.add_worksheet(name)
        self._writer.row(worksheet, 0, self._headings, bold=True)
        self._rows[worksheet] = 0
        return worksheet


def in_words(reason: str) -> str:
    return reason.replace("_", " ")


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
