"""What a caller knows about a field beforehand, and where on a form it lies."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from model.reading.limits import MAX_CHARACTERS, MAX_CHOICE_LENGTH, MAX_CHOICES

Method = Literal["combined", "sdnn", "segmentation"]
DEFAULT_METHOD: Method = "sdnn"

Length = Annotated[int, Field(ge=1, le=MAX_CHARACTERS)]
Choice = Annotated[str, Field(pattern=r"^[0-9.,-]+$", max_length=MAX_CHOICE_LENGTH)]
Position = Annotated[float, Field(ge=0, le=1e9, allow_inf_nan=False)]
Extent = Annotated[float, Field(gt=0, le=1e9, allow_inf_nan=False)]


class Constraints(BaseModel):
    """Every line of the field has to meet all the constraints that are given."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal["digits", "integer", "decimal"] | None = Field(
        None,
        description="`digits`: nothing else. `integer`: also a leading minus. "
        "`decimal`: also one point or comma, with a digit after it.",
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

    @field_validator("length", mode="before")
    @classmethod
    def _split_range(cls, length: Any) -> Any:
        return length.split("-") if isinstance(length, str) and "-" in length else length

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if isinstance(self.length, tuple) and self.length[0] > self.length[1]:
            raise ValueError("the range of lengths runs backwards; give the shortest first")
        return self


class Region(Constraints):
    """One field of a form."""

    box: tuple[Position, Position, Extent, Extent] = Field(
        description="[x, y, width, height] in the page's pixels, after EXIF rotation."
    )


UNCONSTRAINED = Constraints()
