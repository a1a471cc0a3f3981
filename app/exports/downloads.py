"""Files to download, made a piece at a time, so that no transaction is long."""

from collections.abc import Generator, Iterable, Iterator
from typing import Literal

import numpy as np
import orjson
from pydantic import BaseModel, Field

from app.exports.cells import SheetField
from app.exports.csv_text import BOM, csv_lines
from app.exports.rows import flat_rows
from app.exports.sheets import BatchSheets, Sheet
from app.exports.summary import BatchSummary
from app.exports.workbook import Workbook
from model.pages.batch import Batch
from model.reading.value import DateOrder

SHEETS_PER_PIECE, FIELDS_PER_PIECE = 50, 5_000

MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "json": "application/json",
    "summary": "application/json",
}


class Style(BaseModel, frozen=True, use_attribute_docstrings=True):
    format: Literal["csv", "xlsx", "json", "summary"] = "csv"
    """`summary` is that of `json`, without the sheets."""
    values: bool = False
    """In CSV: each number's `value`, and dates as 2025-02-23, in place of the text as written."""
    decimal_comma: bool = False
    """In CSV: values with a decimal comma, and `;` between the columns."""
    date_order: DateOrder | None = None
    """How dates are written. Without it, one that could be either of two days stays text."""
    long: bool = False
    """In CSV and xlsx: a row for each value, with its `status`."""
    sheet: str | None = Field(None, pattern="^[0-9a-f]{32}$")
    """Only the sheet that has this page."""


class Sheets(BaseModel):
    """A batch as JSON. `sheets_file` writes it a piece at a time."""

    columns: list[str]
    sheets: list[Sheet]
    summary: BatchSummary


def sheets_file(source: Batch, style: Style) -> Generator[bytes, None, BatchSummary]:
    """A piece may be empty: it is only a pause in the work."""
    batch = BatchSheets(source, style.sheet)
    summary = BatchSummary.before(batch)
    pieces = _pieces(batch, summary)
    match style.format:
        case "csv":
            yield from _csv(batch, pieces, style)
        case "xlsx":
            with Workbook(batch, style.date_order, style.long) as workbook:
                for piece in pieces:
                    workbook.add(piece)
                    yield b""
                yield from workbook.finish(summary)
        case "json":
            yield b'{"columns":%s,"sheets":[' % orjson.dumps(batch.columns)
            for index, piece in enumerate(pieces):
                yield b"," * bool(index) + ",".join(s.model_dump_json() for s in piece).encode()
            yield f'],"summary":{summary.model_dump_json()}}}'.encode()
        case "summary":
            yield from (b"" for _ in pieces)
            yield summary.model_dump_json().encode()
    return summary


def _pieces(batch: BatchSheets, summary: BatchSummary) -> Iterator[list[Sheet]]:
    piece, fields_before = list[Sheet](), 0
    for sheet in batch:
        summary.add(sheet)
        piece.append(sheet)
        if len(piece) == SHEETS_PER_PIECE or summary.fields - fields_before >= FIELDS_PER_PIECE:
            yield piece
            piece, fields_before = [], summary.fields
    if piece:
        yield piece


def _csv(batch: BatchSheets, pieces: Iterable[list[Sheet]], style: Style) -> Iterator[bytes]:
    rows = flat_rows(batch, style.long)
    delimiter = ";" if style.decimal_comma else ","
    yield (BOM + csv_lines([rows.headings], delimiter)).encode()
    for piece in pieces:
        shown = ([_shown(each, style) for each in row] for s in piece for row in rows.of(s))
        yield csv_lines(shown, delimiter).encode()


def _shown(value: object, style: Style) -> object:
    if isinstance(value, SheetField):
        value = value.typed(style.date_order) if style.values or style.decimal_comma else value.text
    if not isinstance(value, float):
        return value
    number = np.format_float_positional(value, trim="-")
    return number.replace(".", ",") if style.decimal_comma else number
