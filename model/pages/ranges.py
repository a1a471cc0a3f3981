"""Options for a table's rows or columns, given by number or by range."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, Field, ValidationError

from model.errors import finding
from model.limits import MAX_CELLS, MAX_CHOICES
from model.schema import Constraints

Options = TypeVar("Options", bound=Constraints)

_MOST_COVERED = 4 * MAX_CELLS  # where ranges overlap, each number is validated again for each


def numbers_in(key: str) -> range:
    if ends := re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[-–]\s*([0-9]{1,9})\s*)?", key):
        first, last = int(ends[1]), int(ends[2] or ends[1])
        if 1 <= first <= last <= MAX_CELLS:
            return range(first, last + 1)
    raise ValueError(f"give a number from 1 to {MAX_CELLS:,}, or a range such as 2-11")


def numbers_in_list(keys: str) -> list[int]:
    """The numbers that "2-6,9" stands for, in order."""
    return sorted({number for key in keys.split(",") for number in numbers_in(key)})


Range = Annotated[
    str, Field(coerce_numbers_to_str=True), AfterValidator(lambda key: numbers_in(key) and key)
]
Ranges = Annotated[
    str,
    Field(coerce_numbers_to_str=True, max_length=255),
    AfterValidator(lambda keys: numbers_in_list(keys) and keys),
]


def by_number(given: Mapping[str, Options]) -> dict[int, Options]:
    """Where ranges overlap, a number has the options of all, and the narrower range wins."""
    refuse_large_ranges(given)
    merged: dict[int, Options] = {}
    for key in sorted(given, key=lambda key: -len(numbers_in(key))):
        options = given[key]
        for number in numbers_in(key):
            wider = merged.get(number)
            merged[number] = options if wider is None else overlaid(wider, _set_in(options))
    return merged


def refuse_large_ranges(given: Mapping[str, Constraints]) -> None:
    if sum(len(numbers_in(key)) for key in given) > _MOST_COVERED:
        raise ValueError(f"ranges may cover up to {_MOST_COVERED:,} numbers in all")
    repeated = (len(numbers_in(key)[1:]) * len(each.choices or ()) for key, each in given.items())
    if sum(repeated) > MAX_CHOICES:
        raise ValueError(f"ranges may repeat up to {MAX_CHOICES:,} choices")


def overlaid(options: Options, changes: Mapping[str, Any]) -> Options:
    try:
        return type(options)(**{**_set_in(options), **changes})
    except ValidationError as error:
        raise ValueError(f"where ranges overlap, {finding(error.errors()[0], '')}") from None


def _set_in(options: Constraints) -> dict[str, Any]:
    return options.model_dump(exclude_none=True)
