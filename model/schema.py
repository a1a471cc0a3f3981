"""What a caller knows about a field beforehand, and where on a form it lies."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from model.limits import MAX_CHARACTERS, MAX_CHOICE_LENGTH, MAX_CHOICES

Method = Literal["combined", "sdnn", "segmentation"]
DEFAULT_METHOD: Method = "sdnn"

Format = Literal["digits", "integer", "decimal", "date", "time", "fraction"]
Bound = Annotated[float, Field(allow_inf_nan=False)]
Length = Annotated[int, Field(ge=1, le=MAX_CHARACTERS)]
Year = Annotated[int, Field(ge=1000, le=2999)]
Choice = Annotated[str, Field(pattern=r"^[0-9.,/:+%-]+$", max_length=MAX_CHOICE_LENGTH)]
Position = Annotated[float, Field(ge=0, le=1e9, allow_inf_nan=False)]
Extent = Annotated[float, Field(gt=0, le=1e9, allow_inf_nan=False)]


class Constraints(BaseModel):
    """Every line of the field has to meet all the constraints that are given."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Format | None = Field(
        None,
        description="`digits`: nothing else. `integer`: also a leading minus. "
        "`decimal`: also one point or comma, with a digit after it. "
        "`date`: 25/2/23, 2023-02-25 or 25.2. `time`: 9:35 or 21.05. `fraction`: 19/20.",
    )
    length: Length | tuple[Length, Length] | None = Field(
        None,
        description="How many digits, not counting signs and separators: "
        'a number, or a range as [4, 6] or "4-6".',
    )
    choices: tuple[Choice, ...] | None = Field(
        None,
        min_length=1,
        max_length=MAX_CHOICES,
        description="The only possible answers, as text, so that leading zeros count.",
    )
    checksum: Literal["luhn"] | None = Field(None, description="The check that the digits pass.")
    min: Bound | None = Field(None, description="A lower value is `out_of_range`.")
    max: Bound | None = Field(None, description="A higher value is `out_of_range`.")
    decimals: int | None = Field(
        None, ge=0, le=MAX_CHARACTERS, description="At most so many digits after the point."
    )
    boxes: Length | None = Field(
        None, description="The field is a comb of so many cells, where an X or a dash is padding."
    )
    years: Year | tuple[Year, Year] | None = Field(
        None,
        description='Of a `date`: a year, or a range as [1930, 1975] or "1930-1975". '
        "It gives a two-digit year its century, and any other year is `out_of_range`.",
    )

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

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if self.digit_counts[0] > self.digit_counts[1]:
            raise ValueError("the range of lengths runs backwards; give the shortest first")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max; swap them")
        if self.format in ("date", "time") and {self.min, self.max, self.decimals} != {None}:
            raise ValueError(f"min, max and decimals are for numbers, not for a {self.format}")
        if self.years and not self.year_range:
            raise ValueError("the range of years runs backwards; give the earliest first")
        if self.years and self.format != "date":
            raise ValueError("years are for dates; add the format `date`")
        if self.boxes and self.digit_counts[0] > self.boxes:
            raise ValueError("the length does not fit in the boxes; give more boxes")
        return self


class Region(Constraints):
    """One field of a form."""

    box: tuple[Position, Position, Extent, Extent] = Field(
        description="[x, y, width, height] in the page's pixels, after EXIF rotation."
    )


UNCONSTRAINED = Constraints()
