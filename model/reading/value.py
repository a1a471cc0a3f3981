"""What a field's text stands for: its number, and whether it is a date or a time."""

import re
from calendar import monthrange

from model.reading.constraints import Constraints

_EXACT_DIGITS = 15  # what a double holds, and so a spreadsheet or JSON; longer is an id
_GUARDED = re.compile(r"(?P<opening>-*)(?P<core>.*?)[.,]?(?P<closing>-*)")
_DECIMAL = re.compile(r"(?P<whole>[0-9]*)(?:[.,](?P<fraction>[0-9]+))?")
_GROUPED = re.compile(
    r"(?P<whole>[1-9][0-9]{0,2}(?P<mark>[.,])[0-9]{3}(?:(?P=mark)[0-9]{3})*)"
    r"(?:(?!(?P=mark))[.,](?P<fraction>[0-9]+))?"
)
_DATE = re.compile(r"([0-9]{1,4})([./-])([0-9]{1,4})(?:\2([0-9]{1,4}))?")
_TIME = re.compile(r"(?:[01]?[0-9]|2[0-3])([:.])[0-5][0-9](?:\1[0-5][0-9])?|24[:.]00")


def value_of(text: str, constraints: Constraints) -> float | None:
    """None where the text is no single number, or could be either of two."""
    values = values_of(text, constraints)
    if len(values) > 1:
        values = [value for value in values if constraints.in_range(value)]
    return values[0] if len(values) == 1 else None


def values_of(text: str, constraints: Constraints) -> list[float]:
    """Every number that the text could mean under the field's format and decimals."""
    if constraints.format in ("date", "time"):
        return []
    text = without_guards(text, constraints).removesuffix("%")
    if constraints.format == "fraction" and text.count("/") == 1:
        above, below = (_numbers(part, grouped=False) for part in text.split("/"))
        return [a / b for a, _ in above for b, _ in below if b]
    found = _numbers(text, grouped=constraints.format != "decimal")
    most = 0 if constraints.format in ("digits", "integer") else constraints.decimals
    fitting = [value for value, decimals in found if most is None or decimals <= most]
    return fitting or [value for value, _ in found]


def has_at_most_decimals(text: str, most: int) -> bool:
    """Of a fraction, the numerator counts."""
    number = re.sub(r"(%|/[0-9]+)$", "", text)
    return any(decimals <= most for _, decimals in _numbers(number, grouped=True))


def without_guards(text: str, constraints: Constraints) -> str:
    """People close a number so that nothing can be added to it: 9. or 120.- or -12-.

    A lone dash in front is a minus, except in a comb, where it fills an unused box.
    """
    parts = _GUARDED.fullmatch(text)
    if not parts or not parts["core"] or text in (constraints.choices or ()):
        return text
    is_minus = parts["opening"] == "-" and not parts["closing"] and not constraints.boxes
    return "-" * is_minus + parts["core"]


def is_date(text: str) -> bool:
    """A day and a month in either order, with or without a year; or a month and a full year."""
    if not (date := _DATE.fullmatch(text)):
        return False
    first, _, second, third = date.groups()
    if third is None and 4 in (len(first), len(second)):
        month, year = sorted((first, second), key=len)
        return _is_day("1", month, year)
    year = third or "2000"  # a leap year
    orders = [(first, second, year), (second, first, year)]
    if third:
        orders.append((third, second, first))
    return any(_is_day(*order) for order in orders)


def is_time(text: str) -> bool:
    return bool(_TIME.fullmatch(text))


def _is_day(day: str, month: str, year: str) -> bool:
    if max(len(day), len(month)) > 2 or not re.fullmatch(r"[0-9]{2}|[12][0-9]{3}", year):
        return False
    return 1 <= int(month) <= 12 and 1 <= int(day) <= monthrange(int(year), int(month))[1]


def _numbers(text: str, *, grouped: bool) -> list[tuple[float, int]]:
    """Each with its count of decimals. 1,250 has two readings, if `grouped` allows thousands."""
    sign, unsigned = (text[0], text[1:]) if text.startswith(("-", "+")) else ("", text)
    found: list[tuple[float, int]] = []
    for pattern in (_DECIMAL, _GROUPED) if grouped else (_DECIMAL,):
        if unsigned and (number := pattern.fullmatch(unsigned)):
            whole, fraction = re.sub("[.,]", "", number["whole"]), number["fraction"] or ""
            if len((whole + fraction).lstrip("0")) <= _EXACT_DIGITS:
                value = float(f"{sign}0{whole}.{fraction}")
                found.append((value if fraction else int(value), len(fraction)))
    return found
