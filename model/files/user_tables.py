"""Users' tables, however a spreadsheet saved them: CSV with any usual separator, or xlsx."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from model.errors import BadInput, TooLarge, UnsupportedFormat

MAX_LINES = 500_000
MAX_COLUMNS = 200
MAX_CELLS = 3_000_000  # empty cells included
_MAX_WORKBOOK_BYTES = 50_000_000  # unpacked
_SEPARATORS = "\t;|,"  # of two that split as many rows, the earlier is meant
_SAMPLE = 100  # lines that the separator is chosen by


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_rows(data: bytes, name: str) -> list[Row]:
    """The rows that hold anything, with their cells trimmed. Errors call the file `name`."""
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UnsupportedFormat(f"{name} is an old or encrypted workbook. Save it as xlsx or CSV.")
    rows = _workbook_rows(data, name) if data.startswith(b"PK\3\4") else _csv_rows(data, name)
    return [
        Row(line, list(map(_unguarded, cells)))
        for line, cells in rows
        if any(map(str.strip, cells))
    ]


def _csv_rows(data: bytes, name: str) -> Iterator[Row]:
    import chardet  # slow to import, and most commands read no CSV

    breaks = max(data.count(b"\n"), data.count(b"\r"))
    _check_size(name, breaks, cells=max(map(data.count, _SEPARATORS.encode())))
    # A list of names is little evidence: among all encodings, Zoë is taken for Baltic or DOS text.
    encoding = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["cp1257"],
        max_bytes=len(data) + 1,
        prefer_superset=True,
    )["encoding"]
    if encoding is None or "\0" in (text := data.decode(encoding, errors="replace")):
        raise UnsupportedFormat(f"{name} is not text in a known encoding. Save it as CSV UTF-8.")
    lines, line = list(io.StringIO(text, newline="")), 0
    try:
        separator = _separator(lines[:_SAMPLE])
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        for cells in reader:
            yield Row(line := reader.line_num, cells)
    except csv.Error as error:
        raise BadInput(
            f"{name}, line {line + 1}, is not valid CSV: {error}. Check its quotation marks."
        ) from error


def _separator(lines: list[str]) -> str:
    """The separator that splits the most rows. A line that is just 7,5 is a number: no evidence.

    So is 1,250, unless the lines go on 2,… and 3,…, as row numbers do.
    """
    is_numbered = [line.partition(",")[0] for line in lines[:3]] == ["1", "2", "3"]
    number = rf"\s*[-−]?\d+,\d{{1,{2 if is_numbered else 3}}}\s*"
    lines = [line for line in lines if not re.fullmatch(number, line)]

    def share_split_by(separator: str) -> float:
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        return sum(len(cells) > 1 for cells in rows) / max(len(rows), 1)

    return max(_SEPARATORS, key=share_split_by)


def _workbook_rows(data: bytes, name: str) -> Iterator[Row]:
    """The worksheet that was open when it was saved."""
    import openpyxl  # it takes a fifth of a second, and few runs need it

    def worksheet(*, data_only: bool) -> Any:
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=data_only)
        sheet: Any = book.active
        sheet.reset_dimensions()  # some programs understate them
        return sheet.iter_rows()

    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if sum(member.file_size for member in members) > _MAX_WORKBOOK_BYTES:
            raise TooLarge(f"{name} unpacks to over {_MAX_WORKBOOK_BYTES // 10**6} MB. Trim it.")
        count = 0
        rows = zip(worksheet(data_only=True), worksheet(data_only=False), strict=True)
        for line, (cells, typed) in enumerate(rows, start=1):
            _check_size(name, line, count := count + len(cells))
            for cell, source in zip(cells, typed, strict=True):
                # A formula whose result is empty text has the type "str".
                if source.data_type == "f" and cell.value is None and cell.data_type != "str":
                    raise BadInput(
                        f"{name}, cell {cell.coordinate}: the formula has no stored value. "
                        "Open the workbook in a spreadsheet program, and save it again."
                    )
            yield Row(line, [_as_shown(cell) for cell in cells[:MAX_COLUMNS]])
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
        *(SyntaxError, LookupError, ValueError, TypeError, AttributeError),  # from its XML
    ) as error:
        raise BadInput(f"{name} is not a sound xlsx workbook. Save it as xlsx or CSV.") from error


def _as_shown(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case datetime() as moment:
            return moment.isoformat(" ").removesuffix(" 00:00:00")
        case int() | float() as number if number % 1 == 0:
            return _formatted(int(number), cell.number_format or "")
        case str() as text:
            # Excel writes a control character as _x000D_, and an underscore before such as _x005F_.
            return re.sub("_x(00[0-9A-Fa-f]{2})_", lambda code: chr(int(code[1], 16)), text)
    return str(cell.value)


def _formatted(number: int, number_format: str) -> str:
    """The number in a format such as 000000, 00-000 or "S"0000, which keeps an id's zeros."""
    pieces: list[str | None] = []  # what is shown, with None for each digit
    for token in re.findall(r'"[^"]*"|\[[^]]*]|[\\_*].|.', number_format):
        if token in ".;":  # decimals follow, or the formats of negative numbers and text
            break
        if token == "0":
            pieces.append(None)
        elif token[0] not in "[_*#?,":  # colours, locales, padding and optional digits
            pieces.append(token.strip('"\\'))
    if (width := pieces.count(None)) < 2 or number < 0:
        return str(number)
    digits = str(number).zfill(width)
    places = iter([digits[: 1 - width], *digits[1 - width :]])
    return "".join(next(places) if piece is None else piece for piece in pieces)


def _unguarded(cell: str) -> str:
    """Undo the two ways in which people stop a spreadsheet from dropping leading zeros."""
    guarded = re.fullmatch(r"""="(.+)"|'([-\d].*)""", cell := cell.strip())
    return (guarded[1] or guarded[2]) if guarded else cell


def _check_size(name: str, lines: int, cells: int) -> None:
    if lines > MAX_LINES:
        raise TooLarge(f"{name} has over {MAX_LINES:,} lines. Split it, or remove its empty rows.")
    if cells > MAX_CELLS:
        raise TooLarge(f"{name} has over {MAX_CELLS:,} cells. Remove the columns it does not need.")
