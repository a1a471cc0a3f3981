"""What a caller is told, in the API and on the command line. Docstrings become the OpenAPI text.

A field with a default is sent only where it was set, so dump these with `exclude_unset`.
"""

from typing import Annotated, Any, Generic, NamedTuple, TypeVar

from pydantic import BaseModel, Field

from app.names import ModelId
from model.arrays import Box, Corners, Pixels
from model.detection.original import Original
from model.pages.sums import SumCheck
from model.schema import Constraints, Format, InputKind, Line
from model.verdict import Verdict

Ten = Annotated[list[float], Field(min_length=10, max_length=10)]


class Reply(BaseModel, use_attribute_docstrings=True):
    id: str | None
    """The entry in the log; null if the answer was not logged."""
    verdict: Verdict
    reason: str | None
    """A short code for any verdict but `accepted`."""
    confidence: float | None
    model: ModelId
    frame: list[list[int]] | None = None
    """With `frame=true`: rows of what the net saw, 0 for background to 255 for ink."""


class Prediction(Reply):
    digit: int | None
    """Null for `blank` and `not_a_digit`."""
    distances: Ten | None
    """To the codes of 0 to 9. The smallest wins."""
    probabilities: Ten | None
    """They sum to 1 over the digits; `confidence` also allows for it being none."""
    box: Box | None
    """Where the ink was found: [x, y, width, height]."""
    hint: str | None = None
    """What to do instead, where there is something."""
    activations: dict[str, list[Any]] | None = None
    """With `explain=true`: each layer's values, as nested lists."""

    @property
    def text(self) -> str:
        return "" if self.digit is None else str(self.digit)


class FieldReply(Reply):
    text: str
    """The lines as written, joined by a newline."""
    value: int | float | None
    """The number; null where the text is no single number, or could be either of two."""
    lines: list[Line]
    corners: Corners | None
    """Of the field, in your picture: clockwise from the top left of the writing."""
    printed: bool
    """It holds print, not handwriting."""
    detector: str
    """The SHA-256 of the networks that found the writing. `model` then read it."""
    format: Format | None = None
    """Where the field holds no number: `tick`, `bubbles`, `text` or `barcode`."""
    span: tuple[int, int] | None = None
    """For a merged cell: how many rows and columns it takes up."""
    covered: bool = False
    """This place of a table lies under a merged cell, and is not logged."""


R = TypeVar("R", bound=Prediction | FieldReply, covariant=True)


class Answer(NamedTuple, Generic[R]):
    """A reply, with what the log keeps beside it."""

    reply: R
    input: InputKind
    frame: Pixels | None
    ink: Original | None
    reference: str | None
    region: str | None = None
    constraints: Constraints | None = None  # to check its label by, where no page keeps them


class FormReply(BaseModel, use_attribute_docstrings=True):
    regions: dict[str, FieldReply]
    sums: list[SumCheck] = []
    """With a template. `holds` is null where a field is no number, or all are empty."""
    missing: str | None = None
    """What could not be read, and why: a second sheet in the picture."""


class TableReply(BaseModel, use_attribute_docstrings=True):
    corners: Corners
    rows: list[list[FieldReply | None]]
    """All of one length, from the top left, with headings and empty cells. Null is skipped."""


class TablesReply(BaseModel, use_attribute_docstrings=True):
    tables: list[TableReply]
    sums: list[SumCheck]
    """The sums and means that were found. `t1r2c3` is row 2, column 3 of the first table."""
    missing: str | None
    """What could not be read, and why."""
