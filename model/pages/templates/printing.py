"""What a template knows of a form that inkdigit printed, and the code on each of its pages."""

import re
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BaseModel, Field

from model.limits import MAX_PAGES, MAX_PAGES_PER_SHEET
from model.schema import Extent, Position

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


class Printing(BaseModel, frozen=True, use_attribute_docstrings=True):
    code: str = Field(pattern=f"^{_FORM}$")
    """It stands for what is printed, and is at the foot of each page."""
    code_boxes: tuple[tuple[Position, Position, Extent, Extent], ...] = Field(max_length=4)
    """Where each page has its QR codes."""
    pages: tuple[Annotated[tuple[str, ...], Field(min_length=1)], ...] = Field(
        min_length=1, max_length=MAX_PAGES_PER_SHEET
    )
    """Each page's fields."""
    copies: int = Field(0, ge=0, le=MAX_PAGES)
    """How many numbered copies there are."""
    make_out: str | None = None
    """The field whose roster's ids have a copy each."""
    design: dict[str, Any] = {}
    """What it was laid out from, without the rosters."""
