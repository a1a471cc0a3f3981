"""What a template knows of a form that inkdigit printed, and the code on each of its pages."""

import re
from dataclasses import replace
from typing import Annotated, Any, NamedTuple, Self

import pydantic

from model.limits import MAX_PAGES, MAX_PAGES_PER_SHEET
from model.reading.value import value_of
from model.schema import Extent, Field, Position

_FORM = "[0-9A-F]{6}"
# Capitals, digits and these signs make the smallest QR code, whose squares are the easiest to see.
_PAGE_CODE = re.compile(f"INK({_FORM})-([0-9]{{1,2}})-(N[0-9]{{1,4}}|[0-9.,/:+%-]{{0,64}})")


class PageCode(NamedTuple):
    form: str
    page: int  # from 1
    copy_id: str  # "#7", the id that the copy is made out to, or nothing on a master

    @property
    def text(self) -> str:
        return f"INK{self.form}-{self.page}-{self.copy_id.replace('#', 'N')}"

    @classmethod
    def parse(cls, text: str) -> Self | None:
        found = _PAGE_CODE.fullmatch(text)
        return cls(found[1], int(found[2]), found[3].replace("N", "#")) if found else None


class Printing(pydantic.BaseModel, frozen=True, use_attribute_docstrings=True):
    code: str = pydantic.Field(pattern=f"^{_FORM}$")
    """It stands for what is printed, and is at the foot of each page."""
    code_boxes: tuple[tuple[Position, Position, Extent, Extent], ...] = pydantic.Field(max_length=4)
    """Where each page has its QR codes."""
    pages: tuple[Annotated[tuple[str, ...], pydantic.Field(min_length=1)], ...] = pydantic.Field(
        min_length=1, max_length=MAX_PAGES_PER_SHEET
    )
    """Each page's fields."""
    copies: int = pydantic.Field(0, ge=0, le=MAX_PAGES)
    """How many numbered copies there are."""
    make_out: str | None = None
    """The field whose roster's ids have a copy each."""
    design: dict[str, Any] = {}
    """What it was laid out from, without the rosters."""

    def with_printed_id(self, field: Field, copy_id: str | None) -> Field:
        """The field, with the id from the page's code if that id was printed in it.

        If its ink says anything else, someone may have taken another's copy and changed the id.
        """
        if field.name != self.make_out or not copy_id or copy_id.startswith("#"):
            return field
        read = replace(field.reading, value=value_of(copy_id, field.constraints), printed=False)
        if read.text == copy_id and read.reason in (None, "low_confidence"):
            reading = replace(read, verdict="accepted", reason=None, confidence=1.0)
        else:
            reading = replace(read, text=copy_id, lines=()).doubted(field.doubt or "id_differs")
        return replace(field, reading=reading)
