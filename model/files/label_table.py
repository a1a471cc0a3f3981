"""labels.csv, however a spreadsheet saved it."""

import codecs
import csv
import io
import re
from typing import NamedTuple

from model.errors import BadInput

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 20  # lines: a title or a note may come first


class Row(NamedTuple):
    line: int
    file: str
    label: str
    writer: str


def read_label_table(data: bytes) -> list[Row]:
    lines = io.StringIO(_text(data), newline="").readlines()
    try:
        start, delimiter, columns = _find_header(lines)
        reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
        rows = []
        for cells in reader:
            record = dict(zip(columns, map(str.strip, cells), strict=False))
            if not any(record.values()) or _column_names(cells) == columns:
                continue
            line = start + reader.line_num
            if any(cell.strip() for cell in cells[len(columns) :]):
                raise _bad(line, f"there are more cells than columns; quote any {delimiter!r}")
            for column in ("file", "label"):
                if not record.get(column):
                    raise _bad(line, f"the {column} is missing; fill it in or delete the row")
            rows.append(
                Row(line, record["file"], _label(record["label"]), record.get("writer", ""))
            )
    except csv.Error as error:
        raise BadInput(f"labels.csv is not valid CSV: {error}.", code="bad_labels") from error
    return rows


def _text(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")  # Excel's plain "CSV" on Western Windows


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    for index, line in enumerate(lines[:_HEADER_WITHIN]):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            columns = _column_names(cells)
            if {"file", "label"} <= set(columns):
                if columns.count("file") + columns.count("label") > 2:
                    raise _bad(index + 1, "file or label is named twice; keep one of each")
                return index, delimiter, columns
    raise BadInput(
        "labels.csv needs a header row with the columns file and label (and optionally writer).",
        code="bad_labels",
    )


def _column_names(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _label(cell: str) -> str:
    """Undo the two ways in which people stop a spreadsheet from dropping leading zeros."""
    guarded = re.fullmatch(r"""="(.+)"|'([-\d].*)""", cell)
    return (guarded[1] or guarded[2]) if guarded else cell


def _bad(line: int, problem: str) -> BadInput:
    return BadInput(f"labels.csv, line {line}: {problem}.", code="bad_labels")
