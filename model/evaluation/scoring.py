"""Whether a reading agrees with a label, and the figures of many such readings."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from model.schema import Reading

Comparison = Literal["text", "digits", "cell", "line", "tenths"]
Position = tuple[int, int]  # row and column
Cells = Mapping[Position, Reading]

EMPTY, DASH, NO_NUMBER, UNSCORED = "", "-", "?", "*"  # the labels that are not a field's text
_OVERHANG = 2  # rows or columns by which a labelled block may begin before the table found
_LEAST_FIT = 5  # a table is the labelled one if it agrees with one number in so many


@dataclass(frozen=True)
class Label:
    place: str
    text: str
    kind: str = ""
    compare: Comparison = "cell"
    region: str = ""  # the name of its field on a form
    position: Position = (0, 0)  # in a table's block


class Scored(BaseModel):
    place: str
    kind: str
    label: str
    text: str = ""
    verdict: str = "missing"  # or `failed`, or one of the reader's
    reason: str | None = None
    confidence: float | None = None
    right: bool = False
    ink: Any = Field(None, exclude=True, repr=False)  # of a miss

    @property
    def silent(self) -> bool:
        """Wrong, under a verdict that sends nobody to look."""
        return not self.right and self.verdict in ("accepted", "blank")


class Figures(BaseModel):
    """Shares run from 0 to 1, and are None where the set has no such field."""

    fields: int
    numbers: int
    right: float | None  # of the numbers, whatever the verdict
    accepted: float | None  # of the numbers: both right and accepted
    silent: float | None  # of the written fields, and of empty ones with an accepted number
    empty_blank: float | None  # of the empty fields: called blank

    @classmethod
    def of(cls, fields: Sequence[Scored]) -> Self:
        numbers = [each for each in fields if _is_number(each.label)]
        return cls(
            fields=len(fields),
            numbers=len(numbers),
            right=_share([each.right for each in numbers]),
            accepted=_share([each.right and each.verdict == "accepted" for each in numbers]),
            silent=_share([each.silent for each in fields if each.label != EMPTY or each.silent]),
            empty_blank=_share([each.right for each in fields if each.label == EMPTY]),
        )


def score(label: Label, reading: Reading | None, **overrides: Any) -> Scored:
    """A label with no reading is `missing`. `overrides` replace what the reading would give."""
    found = {}
    if reading:
        found = {key: getattr(reading, key) for key in ("text", "verdict", "reason", "confidence")}
        found["right"] = overrides.get("right", _is_right(label, reading))
        found["ink"] = None if found["right"] else reading.original
    return Scored(place=label.place, kind=label.kind, label=label.text, **found | overrides)


def score_block(labels: Sequence[Label], tables: Sequence[Cells]) -> list[Scored]:
    """Score a labelled block of one table, which is taken to lie where most numbers agree."""
    numbers = defaultdict(list)
    for label in labels:
        if _is_number(label.text):
            numbers[_bare(label.text)].append(label.position)
    votes = Counter(
        (index, row - top, column - left)
        for index, table in enumerate(tables)
        for (row, column), reading in table.items()
        for top, left in numbers.get(_bare(reading.text), ())
        if min(row - top, column - left) >= -_OVERHANG
    )
    if not numbers:
        return [score(label, None) for label in labels]
    if votes and _LEAST_FIT * max(votes.values()) >= sum(map(len, numbers.values())):
        index, down, across = max(sorted(votes), key=votes.__getitem__)
        moved = {(r - down, c - across): reading for (r, c), reading in tables[index].items()}
        return [score(label, moved.get(label.position)) for label in labels]
    # The grid is turned or made up, so each handwritten cell that it accepts is a silent error.
    cells = (reading for table in tables for reading in table.values())
    accepted = (each for each in cells if each.verdict == "accepted" and not each.printed)
    written = (label for label in labels if label.text != EMPTY)
    return [score(e, next(accepted, None), right=False, reason="no_table_fits") for e in written]


def _is_right(label: Label, reading: Reading) -> bool:
    expected, text = label.text.replace(" ", ""), reading.text.replace(" ", "")
    if expected == EMPTY:
        return reading.verdict == "blank"
    if expected == DASH:
        return text == DASH or reading.verdict in ("blank", "not_a_digit")
    if expected == NO_NUMBER:
        return reading.verdict in ("unsure", "not_a_digit")
    match label.compare:
        case "text":
            return text == expected
        case "digits":  # the label leaves out separators and dashes
            return re.sub(r"\D", "", text) == expected
        case "cell":
            return _bare(text) == _bare(expected)
        case "line":  # the picture may hold other writing, above or below
            return expected in (re.sub(r"\D", "", line) for line in text.splitlines())
        case "tenths":  # the label is a value, and the writer may have left the point out
            value = _value(text)
            if value is None:
                return False
            return _value(expected) in (value, value / 10 if text.rstrip(".,").isdigit() else value)


def _bare(text: str) -> str:
    """The text without marks that guard or close a number, as in -12- and 9., and 0,5 as .5."""
    text = text.replace(" ", "").replace(",", ".")
    if re.fullmatch(r"-.*\d-+", text):
        text = text.lstrip("-")
    text = text.rstrip("-.")
    return text[1:] if text.startswith("0.") else text


def _value(text: str) -> float | None:
    text = text.replace(",", ".").rstrip(".")
    return float(text) if re.fullmatch(r"-?\d*\.?\d+", text) else None


def _is_number(label: str) -> bool:
    return label not in (EMPTY, DASH, NO_NUMBER)


def _share(flags: Sequence[bool]) -> float | None:
    return sum(flags) / len(flags) if flags else None
