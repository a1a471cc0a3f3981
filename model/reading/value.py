"""The number that a field's text stands for."""

import re

from model.reading.constraints import Constraints

_EXACT_DIGITS = 15  # what a double holds, and so a spreadsheet or JSON; longer is an id


def value_of(text: str, constraints: Constraints) -> float | None:
    """None where the text is no single number, or could be either of two."""
    number = re.fullmatch(r"(-?)(\d*)(?:[.,](\d+))?[.,]?", text)
    if not number or not any(map(str.isdigit, text)):
        return None
    sign, whole, fraction = number.groups("")
    if len((whole + fraction).lstrip("0")) > _EXACT_DIGITS:
        return None
    if re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", text) and constraints.format != "decimal":
        return None
    return float(f"{sign}{whole}.{fraction}") if fraction else int(sign + whole)
