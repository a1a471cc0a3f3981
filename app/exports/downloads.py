"""Files to download, made a piece at a time, so that no transaction is long."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal

import numpy as np
import orjson
from pydantic import BaseModel, Field

from app.exports.cells import Cell
from app.exports.csv_text import BOM, csv_lines
from app.exports.headings import field_headings
from app.exports.sheets import BatchSheets, Sheet
from app.exports.summary import BatchSummary
from app.exports.workbook import Workbook
from app.store import Store
from app.store.entries import Filters
from app.store.ids import ID_PATTERN
from app.store.record import Reach
from model.reading.value import DateOrder

PAGE = 500  # entries
SHEETS_PER_PIECE = 50

MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "json": "application/json",
    "summary": "application/json",
}
ENTRY_COLUMNS = (
    *("id", "created_at", "route", "input", "model", "version", "batch", "reference", "region"),
    *("text", "verdict", "reason", "confidence", "label", "labelled_at", "latency_ms"),
)


class Style(BaseModel, frozen=True, use_attribute_docstrings=True):
    format: Literal["csv", "xlsx", "json", "summary"] = "csv"
    """`summary` is that of `json`, without the sheets."""
    values: bool = False
    """In CSV: each number's `value`, and dates as 2025-02-23, in place of the text as written."""
    decimal_comma: bool = False
    """In CSV: values with a decimal comma, and `;` between the columns."""
    date_order: DateOrder | None = None
    """How dates are written. Without it, one that could be either of two days stays text."""
    sheet: str | None = Field(None, pattern=ID_PATTERN)
    """Only the sheet that has this page."""


def entries_csv(store: Store, filters: Filters) -> Iterator[bytes]:
    """One row for each entry, newest first."""
    header, cursor = BOM + csv_lines([ENTRY_COLUMNS]), None
    while True:
        page = store.predictions.history(filters, PAGE, cursor)
        named = (vars(e) | {"model": e.model.name, "version": e.model.version} for e in page)
        yield (header + csv_lines([row[name] for name in ENTRY_COLUMNS] for row in named)).encode()
        if len(page) < PAGE:
            return
        header, cursor = "", page[-1].id


def sheets_file(store: Store, name: str, reach: Reach, style: Style) -> Iterator[bytes]:
    """A piece may be empty: it is only a pause in the work."""
    batch = BatchSheets(store, name, reach, style.sheet)
    summary = BatchSummary.before(batch)
    pieces = _pieces(batch, summary)
    match style.format:
        case "csv":
            yield from _csv(batch, pieces, style)
        case "xlsx":
            workbook = Workbook(batch.columns, style.date_order)
            for piece in pieces:
                workbook.add(piece)
                yield b""
            yield workbook.finish(summary)
        case "json":
            yield b'{"columns":%s,"sheets":[' % orjson.dumps(batch.columns)
            for index, piece in enumerate(pieces):
                yield b"," * bool(index) + ",".join(s.model_dump_json() for s in piece).encode()
            yield f'],"summary":{summary.model_dump_json()}}}'.encode()
        case "summary":
            yield from (b"" for _ in pieces)
            yield summary.model_dump_json().encode()


def _pieces(batch: BatchSheets, summary: BatchSummary) -> Iterator[list[Sheet]]:
    sheets = iter(batch)
    while piece := list(islice(sheets, SHEETS_PER_PIECE)):
        for sheet in piece:
            summary.add(sheet)
        yield piece


def _csv(batch: BatchSheets, pieces: Iterable[list[Sheet]], style: Style) -> Iterator[bytes]:
    """A row for each sheet, or for each row of its tables."""
    widest = max((grid.columns for page in batch.pages for grid in page.grids), default=0)
    places = ["table", "row"] * bool(widest) + [f"column {n + 1}" for n in range(widest)]
    columns, delimiter = batch.columns, ";" if style.decimal_comma else ","

    def rows(sheet: Sheet) -> Iterator[list[object]]:
        if not sheet.tables:
            texts = sheet.details | {n: _shown(cell, style) for n, cell in sheet.fields.items()}
            doubts = [name for name, cell in sheet.fields.items() if cell.doubt]
            cells = [*map(texts.get, columns), *[None] * len(places)]
            yield [sheet.reference, *cells, "; ".join(doubts + sheet.problems)]
        for table_number, table in enumerate(sheet.tables, start=1):
            for number, row in enumerate(table, start=1):
                doubts = [f"column {n + 1}" for n, cell in enumerate(row) if cell and cell.doubt]
                padded = row + [None] * (widest - len(row))
                cells = [_shown(cell, style) if cell else None for cell in padded]
                place = [sheet.reference, *[None] * len(columns), table_number, number]
                yield [*place, *cells, "; ".join(doubts + sheet.problems)]

    headings = field_headings(columns, ours={"reference", *places, "needs_review"})
    yield (BOM + csv_lines([["reference", *headings, *places, "needs_review"]], delimiter)).encode()
    for piece in pieces:
        yield csv_lines((row for sheet in piece for row in rows(sheet)), delimiter).encode()


def _shown(cell: Cell, style: Style) -> str:
    value = cell.typed(style.date_order) if style.values or style.decimal_comma else cell.text
    if not isinstance(value, float):
        return str(value)
    number = np.format_float_positional(value, trim="-")
    return number.replace(".", ",") if style.decimal_comma else number
