"""Whether a reader's answer agrees with a label, and the figures of many such answers."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

Comparison = Literal["text", "digits", "cell", "line", "tenths"]
Position = tuple[int, int]  # row and column

EMPTY, DASH, NO_NUMBER, UNSCORED = "", "-", "?", "*"  # the labels that are not a field's text
_OVERHANG = 2  # rows or columns by which a labelled block may begin before the table found
_LEAST_FIT = 5  # a table is the labelled one if it agrees with one number in so many


@dataclass(frozen=True)
class Label:
    place: str
    text: str
    kind: str = ""
    compare: Comparison = "cell"


@dataclass(frozen=True)
class Answer:
    """A field's reading. Besides the reader's verdicts, there are `missing` and `failed`."""

    text: str = ""
    verdict: str = "missing"
    reason: str | None = None
    confidence: float | None = None
    printed: bool = False
    ink: Any = field(default=None, repr=False)  # a grey crop, or strokes


class Scored(BaseModel):
    place: str
    kind: str
    label: str
    text: str
    verdict: str
    reason: str | None
    confidence: float | None
    right: bool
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


def score(label: Label, answer: Answer, *, misplaced: bool = False) -> Scored:
    right = not misplaced and _is_right(label, answer)
    return Scored(
        place=label.place,
        kind=label.kind,
        label=label.text,
        text=answer.text,
        verdict=answer.verdict,
        reason=answer.reason,
        confidence=answer.confidence,
        right=right,
        ink=None if right else answer.ink,
    )


def score_block(
    labels: Mapping[Position, Label], tables: Sequence[Mapping[Position, Answer]]
) -> list[Scored]:
    """Labels cover a block of one table, which is taken to lie where most numbers agree."""
    numbers = defaultdict(list)
    for position, label in labels.items():
        if _is_number(label.text):
            numbers[_bare(label.text)].append(position)
    votes = Counter(
        (index, row - top, column - left)
        for index, table in enumerate(tables)
        for (row, column), answer in table.items()
        for top, left in numbers.get(_bare(answer.text), ())
        if min(row - top, column - left) >= -_OVERHANG
    )
    if not numbers:
        return [score(label, Answer()) for label in labels.values()]
    if votes and _LEAST_FIT * max(votes.values()) >= sum(map(len, numbers.values())):
        index, down, across = max(sorted(votes), key=votes.__getitem__)
        return [
            score(label, tables[index].get((row + down, column + across), Answer()))
            for (row, column), label in labels.items()
        ]
    # The grid is turned or made up, so each handwritten cell that it accepts is a silent error.
    cells = (answer for table in tables for answer in table.values())
    accepted = (each for each in cells if each.verdict == "accepted" and not each.printed)
    return [
        score(label, replace(next(accepted, Answer()), reason="no_table_fits"), misplaced=True)
        for label in labels.values()
        if label.text != EMPTY
    ]


def _is_right(label: Label, answer: Answer) -> bool:
    expected, text = label.text.replace(" ", ""), answer.text.replace(" ", "")
    if expected == EMPTY:
        return answer.verdict == "blank"
    if expected == DASH:
        return text == DASH or answer.verdict in ("blank", "not_a_digit")
    if expected == NO_NUMBER:
        return answer.verdict in ("unsure", "not_a_digit")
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
    """Without the marks that guard or close a number, as in -12- and 9., and with .5 for 0,5."""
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
