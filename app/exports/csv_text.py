"""CSV that a spreadsheet opens as meant: formulas inert, numbers numeric, accents intact."""

import csv
import io
import re
from collections.abc import Iterable
from datetime import datetime

BOM = "\ufeff"  # without it, Excel reads UTF-8 in the local code page

_NEGATIVE = r"-(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)"
_FORMULA = r"[\s\"]*[=+\-@＝＋－＠]"
_OPENING_FORMULA = re.compile(rf"(?!{_NEGATIVE}\Z)(?:{_FORMULA}|[\t\r])")
# Where the list separator is the semicolon, Excel starts a cell after each one and after each
# line break, whatever our commas and quotes say.
_INNER_FORMULA = re.compile(rf"(?<=[;\t\r\n])(?!{_NEGATIVE}(?:\n|\Z))(?={_FORMULA})")


def cell(value: object) -> str:
    """The text of one cell, with an apostrophe before anything that could run as a formula."""
    if value is None:
        return ""
    if isinstance(value, datetime):
        return value.isoformat()
    if not isinstance(value, str):
        return str(value)
    return ("'" if _OPENING_FORMULA.match(value) else "") + _INNER_FORMULA.sub("'", value)


def csv_lines(rows: Iterable[Iterable[object]], delimiter: str = ",") -> str:
    """Rows as CSV text. Put `BOM` before the first of a file."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(cell, row) for row in rows)
    return text.getvalue()
