"""Sums and means among a sheet's fields, and whether they hold."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import not_

import pydantic

from model.limits import MAX_CELLS
from model.reading.value import is_dash, value_of
from model.schema import POORLY_ALIGNED, Constraints, Field

_PLACES = 6  # so that 0.1 + 0.2 is 0.3
_MOST_NAMED = 6  # parts, in a message


class Sum(pydantic.BaseModel, frozen=True, extra="forbid", use_attribute_docstrings=True):
    """The fields `parts` add up to the field `total`."""

    parts: tuple[str, ...] = pydantic.Field(min_length=1, max_length=MAX_CELLS)
    total: str
    mean: bool = pydantic.Field(False, exclude_if=not_)
    """The total is the mean of the parts that hold a number, rounded or cut off."""

    @property
    def names(self) -> tuple[str, ...]:
        return *self.parts, self.total


@dataclass(frozen=True)
class SumCheck:
    parts: tuple[str, ...]
    total: str
    holds: bool | None  # None where some field is no number, or all are empty
    mean: bool = False
    computed: float | None = None  # what the parts come to
    written: float | None = None  # the total's value

    @property
    def names(self) -> tuple[str, ...]:
        return *self.parts, self.total

    @property
    def working(self) -> str:
        """The parts in words: `q1 + q2`, or `the mean of q1, q2`."""
        parts = self.parts
        if len(parts) > _MOST_NAMED:
            parts = (*parts[:2], "…", parts[-1])
        return f"the mean of {', '.join(parts)}" if self.mean else " + ".join(parts)

    @property
    def failure(self) -> str:
        return f"{self.working} is {self.computed:.15g}, but {self.total} is {self.written:.15g}"


def check_sums(sums: Sequence[Sum], fields: Iterable[Field]) -> tuple[SumCheck, ...]:
    """Whether each sum holds, by labels or else readings. A field that is not given is unknown."""
    by_name = {field.name: field for field in fields}
    return tuple(_check(each, by_name) for each in sums)


def _check(each: Sum, by_name: Mapping[str, Field]) -> SumCheck:
    unchecked = SumCheck(each.parts, each.total, None, each.mean)
    fields = [by_name[name] for name in each.names if name in by_name]
    texts = list(map(summed_text, fields))
    values = [addend(text, field.constraints) for text, field in zip(texts, fields, strict=True)]
    known = [value for value in values if value is not None]
    if len(known) < len(each.names) or not any(texts):
        return unchecked
    *parts, written = known
    computed = round(math.fsum(parts), _PLACES)
    if not each.mean:
        holds = computed == round(written, _PLACES)
        return replace(unchecked, holds=holds, computed=computed, written=written)
    if not (count := sum(map(counts_in_mean, fields[:-1]))) or not counts_in_mean(fields[-1]):
        return unchecked
    places = decimals_in(texts[-1] or "")
    least, most = rounding_errors(written)
    holds = least <= round((computed / count - written) * 10**places, _PLACES) <= most
    computed = round(computed / count, places + 1)
    return replace(unchecked, holds=holds, computed=computed, written=written)


def rounding_errors(written: float) -> tuple[float, float]:
    """By how many of its last place a true mean may exceed one that was rounded or cut off."""
    return (-0.999, 0.5) if written < 0 else (-0.5, 0.999)


def counts_in_mean(field: Field) -> bool:
    """An empty field is left out of a mean, and so is a dash, unless `dash=0`."""
    return bool(field.text) and (not is_dash(field.text) or field.constraints.dash == "0")


def addend(text: str | None, constraints: Constraints) -> float | None:
    """The text's value in a sum, where a dash or nothing is zero."""
    if text is None:
        return None
    return value_of(text, constraints) if text.strip("-") else 0


def decimals_in(text: str) -> int:
    return len(after[1]) if (after := re.search(r"[.,]([0-9]+)\D*$", text)) else 0


def summed_text(field: Field) -> str | None:
    """The field's text for a sum: empty for zero, and None if it is not known to be a number."""
    if field.label:
        return field.label.text
    if field.reading.reason == POORLY_ALIGNED:
        return None
    # An empty total is `sum_fails` once it has been flagged.
    is_empty = field.reading.verdict == "blank" or field.reading.reason in ("dash", "sum_fails")
    return "" if is_dash(field.text) else field.text or ("" if is_empty else None)
