"""What a person says of a form that is to be printed."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from model.files.roster import Roster
from model.limits import MAX_PAGES, MAX_REGIONS
from model.pages.sums import Sum
from model.schema import Constraints

FieldName = Annotated[str, Field(min_length=1, max_length=255, pattern=r"^[^\x00-\x1f\x7f]*$")]

_NAME_HEADING = re.compile(r"(?<!user)(?<!user )name", re.I)


class DesignField(Constraints):
    """A field's constraints, and what is printed with it."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    caption: str | None = Field(None, max_length=500)
    """Printed beside it. By default, its name."""
    heading: str | None = Field(None, max_length=200)
    """Printed above it, to begin a section."""
    new_page: bool = False
    """Begin a page with it."""
    lines: int = Field(1, ge=1, le=20)
    """Of `text`: how many lines there is room for."""


class Design(BaseModel, frozen=True, extra="forbid", use_attribute_docstrings=True):
    title: str = Field(min_length=1, max_length=200)
    instructions: str = Field("", max_length=2000)
    """Printed under the title of the first page."""
    paper: Literal["A4", "Letter"] = "A4"
    fields: dict[FieldName, DesignField] = Field(min_length=1, max_length=MAX_REGIONS)
    """In the order in which they are printed."""
    sums: tuple[Sum, ...] = ()
    rosters: dict[FieldName, Roster] = Field({}, max_length=MAX_REGIONS)
    """By field, as `/drafts/roster` gives them."""
    copies: int = Field(0, ge=0, le=MAX_PAGES)
    """So many numbered copies. With none at all, the PDF is one master to photocopy."""
    make_out: FieldName | None = None
    """A field with a roster: a copy is made out to each id, and `copies` are spares."""
    name_columns: tuple[str, ...] | None = None
    """The roster's columns that are printed on a copy that is made out. By default, those with
    "name" in their heading, or else the first that holds words."""

    @property
    def copy_ids(self) -> list[str]:
        """What each copy's code says, in the order of printing. A master's says nothing."""
        ids = self.rosters[self.make_out].numbers if self.make_out else []
        return [*ids, *(f"#{number + 1}" for number in range(self.copies))] or [""]

    @property
    def printed_columns(self) -> list[str]:
        """The roster's columns that say whose a copy is. Its others may be private."""
        if not self.make_out or self.name_columns is not None:
            return list(self.name_columns or ())
        roster = self.rosters[self.make_out]
        first = roster.details(roster.ids[0])
        worded = [column for column, cell in first.items() if re.fullmatch(r"[^\d@]{2,}", cell)]
        return [column for column in first if _NAME_HEADING.search(column)] or worded[:1]

    @field_validator("paper", mode="before")
    @classmethod
    def _take_either_case(cls, given: Any) -> Any:
        return given.capitalize() if isinstance(given, str) else given

    @model_validator(mode="after")
    def _check_making_out(self) -> Self:
        if not self.make_out:
            return self
        field, roster = self.fields.get(self.make_out), self.rosters.get(self.make_out)
        if not (field and roster and roster.ids):
            raise ValueError(f"copies are made out to a field with a roster, not {self.make_out!r}")
        if not field.is_number:
            raise ValueError(f"an id cannot be printed in a field of the format `{field.format}`")
        if field.boxes and len(longest := max(roster.numbers, key=len)) > field.boxes:
            raise ValueError(f"the id {longest} does not fit in {field.boxes} boxes")
        if unknown := [each for each in self.printed_columns if each not in roster.details("")]:
            raise ValueError(f"the roster has no column of names that is headed {unknown[0]!r}")
        return self
