"""The shapes that every stage shares: a `Page` has `Field`s, and a field has a `Reading`.

Boxes and corners are in the caller's coordinates. Docstrings of attributes become OpenAPI text.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple, Self, get_args

import numpy as np
import pydantic
from pydantic import BaseModel, ConfigDict, SkipValidation, field_validator, model_validator

from model.arrays import Box, Corners, Floats, Pixels
from model.errors import BadInput
from model.limits import MAX_BUBBLES, MAX_CHARACTERS, MAX_CHOICE_LENGTH, MAX_CHOICES
from model.verdict import Verdict

InputKind = Literal["image", "strokes", "pixels"]
Strokes = Sequence[Floats]
PageState = Literal["waiting", "reading", "read", "blank", "unmatched", "failed", "expected"]
UNREAD: tuple[PageState, ...] = ("waiting", "reading")
DOUBTFUL: tuple[Verdict, ...] = ("unsure", "not_a_digit")
POORLY_ALIGNED = "poorly_aligned"
COLUMN_OF_TEXT = "column_of_text"  # no number, in a column that has none: nobody need look

Method = Literal["combined", "sdnn", "segmentation"]
DEFAULT_METHOD: Method = "sdnn"

TICK = "✓"
DIGITS = "0123456789"

NumberFormat = Literal["digits", "integer", "decimal", "date", "time", "fraction"]
Format = Literal[NumberFormat, "tick", "bubbles", "text", "barcode"]
Bound = Annotated[float, pydantic.Field(allow_inf_nan=False)]
Length = Annotated[int, pydantic.Field(ge=1, le=MAX_CHARACTERS)]
Year = Annotated[int, pydantic.Field(ge=1000, le=2999)]
Choice = Annotated[
    str, pydantic.Field(pattern=r"^[^\x00-\x1f\x7f]+$", max_length=MAX_CHOICE_LENGTH)
]
Position = Annotated[float, pydantic.Field(ge=0, le=1e9, allow_inf_nan=False)]
Extent = Annotated[float, pydantic.Field(gt=0, le=1e9, allow_inf_nan=False)]

_WRITTEN_CHOICE = re.compile(r"[0-9.,/:+%½¼¾()<>-]+")
# The constraints that each format takes, where its field holds no handwritten number.
_TAKEN_BY = {
    "tick": (),
    "text": (),
    "barcode": ("choices",),
    "bubbles": ("choices", "direction"),
}
_TAKEN_BY_GRID = (
    "boxes",
    "choices",
    "direction",
    "digit_order",
    "length",
    "checksum",
    "min",
    "max",
)


class Constraints(BaseModel):
    """Every line of the field has to meet all the constraints that are given."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Format | None = pydantic.Field(
        None,
        description="`digits`: nothing else. `integer`: also a leading minus, or brackets for one. "
        "`decimal`: also one point or comma, with a digit after it, or a closing ½, ¼ or ¾. "
        "`date`: 25/2/23, 2023-02-25 or 25.2. `time`: 9:35 or 21.05. `fraction`: 19/20. "
        "`tick`: a check box, which is ✓ or blank. `bubbles`: a line of evenly spaced bubbles, one "
        "for each of `choices`; or with `boxes`, a line of ten for each digit of a number. "
        "`text`: words for a person to type. `barcode`: a QR code or a bar code.",
    )
    length: Length | tuple[Length, Length] | None = pydantic.Field(
        None,
        description="How many digits, not counting signs and separators: "
        'a number, or a range as [4, 6] or "4-6".',
    )
    choices: tuple[Choice, ...] | None = pydantic.Field(
        None,
        min_length=1,
        max_length=MAX_CHOICES,
        description="The only possible answers, as text, so that leading zeros count. "
        "Of a line of `bubbles`: what each stands for, in order, which may be a word.",
    )
    checksum: Literal["luhn"] | None = pydantic.Field(
        None, description="The check that the digits pass."
    )
    min: Bound | None = pydantic.Field(None, description="A lower value is `out_of_range`.")
    max: Bound | None = pydantic.Field(None, description="A higher value is `out_of_range`.")
    decimals: int | None = pydantic.Field(
        None, ge=0, le=MAX_CHARACTERS, description="At most so many digits after the point."
    )
    fixed_decimals: Length | None = pydantic.Field(
        None,
        description="Exactly so many digits after the point. A point that cannot be seen is "
        "supplied: with 1, `376` is read as `37.6`.",
    )
    dash: Literal["0", "empty"] | None = pydantic.Field(
        None,
        description="A clear lone dash is accepted as `-`, with the value 0 or, for `empty`, none.",
    )
    boxes: Length | None = pydantic.Field(
        None,
        description="The field is a comb of so many cells, where an X or a dash is padding. "
        "Of `bubbles`: a grid for a number of so many digits.",
    )
    direction: Literal["across", "down"] | None = pydantic.Field(
        None,
        description="Of `bubbles`: the way that a line of them runs. By default it is along the "
        "box's longer side, and down in a grid of ten digits or more.",
    )
    digit_order: str | None = pydantic.Field(
        None,
        pattern=r"^[0-9]{2,10}$",
        description='Of a grid of `bubbles`: the digits of each line, if not "0123456789".',
    )
    years: Year | tuple[Year, Year] | None = pydantic.Field(
        None,
        description='Of a `date`: a year, or a range as [1930, 1975] or "1930-1975". '
        "It gives a two-digit year its century, and any other year is `out_of_range`.",
    )
    skip: bool | None = pydantic.Field(
        None, description="Of a region or a table's column: it is not read, and not exported."
    )

    @property
    def is_number(self) -> bool:
        """Whether the field holds a handwritten number, and not marks, words or a code."""
        return self.format is None or self.format in get_args(NumberFormat)

    @property
    def bubble_labels(self) -> Sequence[str]:
        """What each bubble of a line stands for."""
        return (self.digit_order or DIGITS) if self.boxes else (self.choices or ())

    @property
    def digit_counts(self) -> tuple[int, int]:
        """The fewest and the most that `length` allows."""
        length = self.length or (0, MAX_CHARACTERS)
        return length if isinstance(length, tuple) else (length, length)

    @property
    def year_range(self) -> range | None:
        if isinstance(self.years, tuple):
            return range(self.years[0], self.years[1] + 1)
        return range(self.years, self.years + 1) if self.years else None

    def in_range(self, value: float) -> bool:
        return (self.min is None or value >= self.min) and (self.max is None or value <= self.max)

    @field_validator("length", "years", mode="before")
    @classmethod
    def _split_range(cls, given: Any) -> Any:
        return given.split("-") if isinstance(given, str) and "-" in given else given

    @field_validator("dash", mode="before")
    @classmethod
    def _parse_nought(cls, given: Any) -> Any:
        return "0" if type(given) is int and given == 0 else given

    @model_validator(mode="after")
    def _refuse_what_the_format_lacks(self) -> Self:
        given = [name for name in Constraints.model_fields if getattr(self, name) is not None]
        is_grid = self.format == "bubbles" and self.boxes
        if self.is_number and (self.direction or self.digit_order):
            raise ValueError("direction and digit_order are for the format `bubbles`")
        if not self.is_number:
            taken = _TAKEN_BY_GRID if is_grid else _TAKEN_BY[str(self.format)]
            if unused := [name for name in given if name not in ("format", "skip", *taken)]:
                raise ValueError(f"the format `{self.format}` takes no {unused[0]}; leave it out")
        if self.is_number or is_grid:
            for choice in self.choices or ():
                if not _WRITTEN_CHOICE.fullmatch(choice):
                    raise ValueError(
                        f"the choice {choice!r} must be made of digits and . , - / : + % as in "
                        '"007". Words are for a line of `bubbles`'
                    )
        if self.format == "bubbles":
            labels = self.bubble_labels
            if len(labels) < 2 or len(set(labels)) < len(labels):
                raise ValueError(
                    'bubbles need two or more different choices, as in ["A", "B", "C"], '
                    "or `boxes` for a grid of digits"
                )
            if len(labels) * (self.boxes or 1) > MAX_BUBBLES:
                raise ValueError(f"a field may have {MAX_BUBBLES} bubbles")
        return self

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if self.digit_counts[0] > self.digit_counts[1]:
            raise ValueError("the range of lengths runs backwards; give the shortest first")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max; swap them")
        if self.format in ("date", "time") and {self.min, self.max, self.decimals} != {None}:
            raise ValueError(f"min, max and decimals are for numbers, not for a {self.format}")
        if self.fixed_decimals and self.format not in (None, "decimal"):
            raise ValueError(f"fixed_decimals is for the format `decimal`, not `{self.format}`")
        if self.decimals is not None and self.decimals < (self.fixed_decimals or 0):
            raise ValueError("fixed_decimals is more than decimals allows; leave decimals out")
        if self.years and not self.year_range:
            raise ValueError("the range of years runs backwards; give the earliest first")
        if self.years and self.format != "date":
            raise ValueError("years are for dates; add the format `date`")
        if self.boxes and self.digit_counts[0] > self.boxes:
            raise ValueError("the length does not fit in the boxes; give more boxes")
        return self


class Region(Constraints):
    """One field of a form."""

    box: tuple[Position, Position, Extent, Extent] = pydantic.Field(
        description="[x, y, width, height] in the page's pixels, after EXIF rotation."
    )


UNCONSTRAINED = Constraints()


@dataclass(frozen=True)
class Character:
    text: str
    box: Box
    confidence: float
    distances: tuple[float, ...]  # to the codes of 0 to 9, then of the point, comma and minus
    sign_distances: dict[str, float] = field(default_factory=dict)  # to those of the other symbols


@dataclass(frozen=True)
class Alternative:
    text: str
    confidence: float


@dataclass(frozen=True)
class Line:
    text: str
    box: Box
    confidence: float
    alternatives: tuple[Alternative, ...]  # the runners-up, the likeliest first
    characters: tuple[Character, ...]
    digits_confidence: float | None = None  # that the digits are right, wherever any point belongs


@pydantic.with_config(arbitrary_types_allowed=True)
@dataclass(frozen=True)
class Reading:
    """What the networks made of one field."""

    text: str  # the lines, joined by a newline; empty for `blank` and `not_a_digit`
    verdict: Verdict
    reason: str | None
    confidence: float | None  # None for `blank`
    lines: tuple[Line, ...] = ()
    # For the log: the first line as the network saw it (32 rows, ink is bright), and the field
    # as it was written (a grey crop, or the strokes).
    frame: Pixels | None = field(default=None, repr=False, compare=False)
    original: Pixels | Strokes | None = field(default=None, repr=False, compare=False)
    corners: Corners | None = None  # of the field
    value: int | float | None = None  # None where the text is no single number
    printed: bool = False  # the field holds print, and no handwriting

    def doubted(self, reason: str) -> Self:
        """The same text, for a person to look at."""
        return replace(self, verdict="unsure", reason=reason, confidence=self.confidence or 0.0)


BLANK = Reading("", "blank", "no_ink", None)
# Of a field that has yet to be read, or whose entry has been deleted from the log.
NO_READING = Reading("", "unsure", "deleted", None)


class Label(NamedTuple):
    """What a person says that a field holds."""

    text: str
    insisted: bool = False  # the paper has this, though it breaks a constraint
    at: datetime | None = None
    waives_sums: bool = False  # it was insisted on in the face of a failing sum too


class Cell(NamedTuple):
    """Where a field stands in a page's tables. All three count from 1."""

    table: int
    row: int
    column: int

    @property
    def name(self) -> str:
        return f"t{self.table}r{self.row}c{self.column}"


@dataclass(frozen=True)
class Field:
    """A place on a page, with its constraints, its reading and any label."""

    name: str = ""  # empty for the whole picture
    corners: Corners | None = None  # None for the whole picture
    constraints: Constraints = UNCONSTRAINED
    doubt: str | None = None  # the layout's reason never to call it accepted or blank
    cell: Cell | None = None
    span: tuple[int, int] | None = None  # the rows and columns of a merged cell
    reading: Reading = NO_READING
    label: Label | None = None
    id: str | None = None  # of its entry in the log
    revision: int = 0  # how often its label has changed

    @property
    def text(self) -> str:
        return self.label.text if self.label else self.reading.text

    @property
    def quad(self) -> Floats:
        """The corners as an array, [4, 2]."""
        return np.array(self.corners)

    @property
    def needs_review(self) -> bool:
        return self.label is None and is_doubt(self.reading.verdict, self.reading.reason)


def is_doubt(verdict: str, reason: str | None) -> bool:
    return verdict in DOUBTFUL and reason != COLUMN_OF_TEXT


class Total(NamedTuple):
    """A row that was found to be the sum or mean of other rows, or a column of other columns."""

    table: int  # from 0, like the rows and columns below
    is_row: bool
    line: int
    parts: tuple[int, ...]
    mean: bool
    places: tuple[int, ...]  # the columns of a row, or rows of a column, in which it applies


@dataclass(frozen=True)
class Table:
    """The grid of one table. Its cells are among its page's fields."""

    rows: int
    columns: int
    corners: Corners | None = None  # the store keeps no table's corners
    # The row and column of each place that lies under a merged cell, with that place's corners.
    covered: dict[tuple[int, int], Corners | None] = field(default_factory=dict)


def _internal(default: Any) -> Any:
    return pydantic.Field(default, exclude=True)


class Page(BaseModel):
    """One picture with its fields, whatever became of it."""

    model_config = ConfigDict(
        frozen=True,
        use_attribute_docstrings=True,
        arbitrary_types_allowed=True,
        json_schema_serialization_defaults_required=True,
    )

    id: str = ""
    """The `sheet` of its entries."""
    reference: str | None = None
    number: int | None = None
    """Its place in a file of several pages, from 1."""
    state: PageState = "waiting"
    """`unmatched`: it is no page of the form, or has no table. `expected`: its file is to come."""
    error: str | None = None
    """Why it, or some of it, could not be read."""
    part: int | None = None
    """Which of the form's templates it is, from 0."""
    size: tuple[int, int] | None = None
    """The width and height that its fields' `corners` are measured in."""
    copy_id: str | None = None
    """Which copy of a designed form its code names: `#7`, or the id that it is made out to.
    It is empty for a master."""

    fields: SkipValidation[Sequence[Field]] = _internal(())
    tables: SkipValidation[Sequence[Table]] = _internal(())
    picture: SkipValidation[Pixels | None] = _internal(None)  # as it was sent, for the reviewer
    failure: SkipValidation[BadInput | None] = _internal(None)  # for a caller who has to raise it
    digest: str = _internal("")  # of its file
    form: str = _internal("")  # the digest of what is known about its fields
    totals: tuple[Total, ...] = _internal(())  # that were found in its tables
    min_confidence: float | None = _internal(None)  # that its fields were judged by
    owner: str | None = _internal(None)  # the key that sent it
    replaced: bool = _internal(False)  # its file was sent later, to take another page's place

    def replace(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def failed(self, failure: BadInput) -> Self:
        # The traceback would keep the decoded picture alive, and a database takes no NUL.
        error = str(failure).replace("\0", "").encode(errors="replace").decode()
        return self.replace(state="failed", error=error, failure=failure.with_traceback(None))

    def grids(self) -> list[list[list[Field | None]]]:
        """Each table's fields, row by row. None stands under a merged cell."""
        by_cell = {each.cell: each for each in self.fields}
        return [
            [
                [by_cell.get(Cell(number, row, column)) for column in range(1, table.columns + 1)]
                for row in range(1, table.rows + 1)
            ]
            for number, table in enumerate(self.tables, start=1)
        ]
