"""What a field's text stands for: its number, and whether it is a date or a time."""

import re
from calendar import monthrange
from datetime import date
from typing import Literal

from model.nets.alphabet import FRACTIONS
from model.schema import TICK, Constraints

DateOrder = Literal["dmy", "mdy", "ymd"]

_YEARS_BACK = 20  # how old a two-digit year is taken to be at most, where `years` is not given
_EXACT_DIGITS = 15  # what a double holds, and so a spreadsheet or JSON; longer is an id
_LEAP_YEAR = "2000"
_GUARDED = re.compile(r"(?P<opening>-*)(?P<core>.*?)[.,]?(?P<closing>-*)")
_DECIMAL = re.compile(r"(?P<whole>[0-9]*)(?:[.,](?P<fraction>[0-9]+))?")
_GROUPED = re.compile(
    r"(?P<whole>[1-9][0-9]{0,2}(?P<mark>[.,])[0-9]{3}(?:(?P=mark)[0-9]{3})*)"
    r"(?:(?!(?P=mark))[.,](?P<fraction>[0-9]+))?"
)
_WITH_FRACTION = re.compile(f"([-+]?[0-9]*)([{FRACTIONS}])")
_AS_DECIMALS = {"½": "5", "¼": "25", "¾": "75"}
_BRACKETED = re.compile(r"\(([^-+].*)\)")
_DATE = re.compile(r"([0-9]{1,4})([./-])([0-9]{1,4})(?:\2([0-9]{1,4}))?")
_TIME = re.compile(r"(?:[01]?[0-9]|2[0-3])([:.])[0-5][0-9](?:\1[0-5][0-9])?|24[:.]00")


def value_of(text: str, constraints: Constraints) -> float | None:
    """The text's number. None where it is no single number, or could be either of two."""
    values = values_of(text, constraints)
    if len(values) > 1:
        values = [value for value in values if constraints.in_range(value)]
    return values[0] if len(values) == 1 else None


def values_of(text: str, constraints: Constraints) -> list[float]:
    """Every number that the text could mean under the field's format and decimals."""
    if is_dash(text):
        return [0] if constraints.dash == "0" else []
    if constraints.format == "tick":
        return [1] if text == TICK else []
    if constraints.format in ("date", "time", "text", "barcode"):
        return []
    text = without_guards(text, constraints).removesuffix("%")
    if constraints.format in ("integer", "decimal") and (inside := _BRACKETED.fullmatch(text)):
        text = f"-{inside[1]}"
    if constraints.format == "fraction" and text.count("/") == 1:
        above, below = text.split("/")
        divisors = [value for value, _ in _numbers(below, grouped=False) if value]
        return [a / b for a in _fitting_numbers(above, constraints) for b in divisors]
    return _fitting_numbers(text, constraints)


def is_dash(text: str) -> bool:
    return set(text) == {"-"}


def with_fixed_point(text: str, constraints: Constraints) -> str:
    """The text with the point that `fixed_decimals` implies, if it lacks one and is long enough."""
    if not (count := constraints.fixed_decimals):
        return text
    return re.sub(rf"^([-+(<>]?[0-9]*)([0-9]{{{count}}}[%)]?)$", r"\1.\2", text)


def has_at_most_decimals(text: str, most: int) -> bool:
    """Whether the number, or a fraction's numerator, has at most so many decimals."""
    number = re.sub(r"(%|/[0-9]+)$", "", text.strip("()<>"))
    return any(decimals <= most for _, decimals in _numbers(number, grouped=True))


def without_guards(text: str, constraints: Constraints) -> str:
    """The text without the marks that keep a number from being added to: 9. or 120.- or -12-.

    A lone dash in front is a minus, except in a comb, where it fills an unused box.
    """
    parts = _GUARDED.fullmatch(text)
    if not parts or not parts["core"] or text in (constraints.choices or ()):
        return text
    is_minus = parts["opening"] == "-" and not parts["closing"] and not constraints.boxes
    return "-" * is_minus + parts["core"]


def without_points(text: str) -> str:
    return text.replace(".", "").replace(",", "")


def is_date(text: str) -> bool:
    """Whether the text is a day and month in either order, with any year, or a month and year."""
    return bool(_written_years(text))


def is_within_years(text: str, years: range) -> bool:
    """Whether the date can lie in those years, as one with no year always can."""
    return any(not year or _full_years(year, years) for year in _written_years(text))


def date_of(text: str, order: DateOrder | None, years: range | None) -> date | None:
    """The date, if only one can be meant: 3/4/25 needs an order, and 25/3/65 a century."""
    parts = re.split(r"[./-]", text.rstrip("."))
    if len(parts) != 3 or not all(map(str.isdecimal, parts)):
        return None
    this_year = date.today().year
    years = years or range(this_year - _YEARS_BACK, this_year + 2)
    found = set()
    for each in ["ymd"] if len(parts[0]) == 4 else [order] if order else ["dmy", "mdy"]:
        day, month, year = (parts[each.index(letter)] for letter in "dmy")
        for full in _full_years(year, years) if len(year) == 2 else [year]:
            if len(full) == 4 and _is_day(day, month, full):
                found.add(date(int(full), int(month), int(day)))
    return found.pop() if len(found) == 1 else None


def is_time(text: str) -> bool:
    return bool(_TIME.fullmatch(text))


def _written_years(text: str) -> list[str]:
    """The year, or "" if there is none, under each order that makes the text a date."""
    if not (parts := _DATE.fullmatch(text)):
        return []
    first, _, second, third = parts.groups("")
    orders = [(first, second, third), (second, first, third)]
    if third:
        orders.append((third, second, first))
    elif 4 in (len(first), len(second)):
        month, year = sorted((first, second), key=len)
        orders = [("1", month, year)]
    return [year for day, month, year in orders if _is_day(day, month, year or _LEAP_YEAR)]


def _full_years(written: str, years: range) -> list[str]:
    return [year for year in map(str, years) if year.endswith(written)]


def _is_day(day: str, month: str, year: str) -> bool:
    if max(len(day), len(month)) > 2 or not re.fullmatch(r"[0-9]{2}|[12][0-9]{3}", year):
        return False
    return 1 <= int(month) <= 12 and 1 <= int(day) <= monthrange(int(year), int(month))[1]


def _fitting_numbers(text: str, constraints: Constraints) -> list[float]:
    """The values that fit. In a decimal or a fraction, a mark is the point if it can be."""
    found = _numbers(text, grouped=True)
    most = constraints.fixed_decimals or constraints.decimals
    most = 0 if constraints.format in ("digits", "integer") else most
    fitting = [value for value, decimals in found if most is None or decimals <= most]
    values = fitting or [value for value, _ in found]
    is_decimal = constraints.format in ("decimal", "fraction") or constraints.fixed_decimals
    return values[:1] if is_decimal else values


def _numbers(text: str, *, grouped: bool) -> list[tuple[float, int]]:
    """Each value with its count of decimals. 1,250 is 1.25, and then 1250 too if `grouped`."""
    if parts := _WITH_FRACTION.fullmatch(text):
        text = f"{parts[1]}.{_AS_DECIMALS[parts[2]]}"
    sign, unsigned = (text[0], text[1:]) if text.startswith(("-", "+")) else ("", text)
    found: list[tuple[float, int]] = []
    for pattern in (_DECIMAL, _GROUPED) if grouped else (_DECIMAL,):
        if unsigned and (number := pattern.fullmatch(unsigned)):
            whole, fraction = re.sub("[.,]", "", number["whole"]), number["fraction"] or ""
            if len((whole + fraction).lstrip("0")) <= _EXACT_DIGITS:
                value = float(f"{sign}0{whole}.{fraction}")
                found.append((value if fraction else int(value), len(fraction)))
    return found
