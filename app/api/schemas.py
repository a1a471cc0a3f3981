"""The bodies of the routes that read handwriting: their options, with the ink beside them."""

from typing import Annotated

from pydantic import BaseModel, Field, SkipValidation, ValidationError
from pydantic.json_schema import SkipJsonSchema

from app.api.problems import invalid
from app.api.submissions import FileBody, Ink, InkBody
from app.names import Name
from app.serving.requests import (
    MAX_BATCH_ITEMS,
    PredictOptions,
    ReadOptions,
    Submission,
    TableOptions,
    UploadOptions,
)
from app.store.entries import Text
from app.store.ids import ID_PATTERN
from model.errors import BadInput, TooLarge

Row = Annotated[list[Annotated[int, Field(ge=0, le=255)]], Field(min_length=28, max_length=28)]
Frame = Annotated[list[Row], Field(min_length=28, max_length=28)]
RefusedWithAdvice = Annotated[SkipJsonSchema[object], Field(exclude=True)]  # by the reader


class Handwriting(Ink):
    strokes: SkipValidation[list[list[tuple[float, float]]] | None] = Field(None, exclude=True)
    """Lists of [x, y] points, y downwards, at any origin and scale."""


class DigitHandwriting(Handwriting):
    pixels: SkipValidation[Frame | None] = Field(None, exclude=True)
    """28 rows of 28 values, 0 for background to 255 for ink, fed to the net unchanged."""


class EntryOptions(BaseModel, frozen=True, use_attribute_docstrings=True):
    """For a request that logs one entry."""

    label: Text | None = None
    """What its writer says that it is. Nothing is trained on a label from a public key."""
    replaces: str | None = Field(None, pattern=ID_PATTERN)
    """Your earlier entry of the same writing. It is deleted, unless it has a label or a page."""


class PredictRequest(PredictOptions, EntryOptions, DigitHandwriting, InkBody):
    """Exactly one of `image`, `strokes` and `pixels`, with any options."""


class ReadRequest(ReadOptions, EntryOptions, Handwriting, InkBody):
    """Exactly one of `image` and `strokes`, with any options."""

    pixels: RefusedWithAdvice = None


class TablesRequest(TableOptions, InkBody):
    """An `image`, with any options."""

    strokes: RefusedWithAdvice = None


class UploadRequest(UploadOptions, InkBody):
    """An `image`, with how to read it. A form may have many files."""

    max_files = MAX_BATCH_ITEMS
    unlisted = ("log", "frame")
    expected: list[Name] = Field([], max_length=MAX_BATCH_ITEMS, exclude=True)
    """In place of any file: the names of files that will follow, to the same `batch`.

    Each has a page in the state `expected` until it arrives, so that a download shows its lack.
    """

    def submissions(self) -> list[Submission]:
        if not self.expected:
            return super().submissions()
        if self.files or self.inks() or not self.batch:
            raise BadInput("Send `expected` with a `batch` and no file, before the files.")
        return []


class BatchItem(DigitHandwriting):
    """Exactly one of `image`, `strokes` and `pixels`."""

    reference: Name | None = None


class BatchRequest(PredictOptions, FileBody):
    """The `items`, with any options but `explain`."""

    max_files = MAX_BATCH_ITEMS
    unlisted = ("explain", "target")
    items: list[SkipValidation[BatchItem]] = Field([], exclude=True)

    def submissions(self) -> list[Submission | BadInput]:
        """An item that is at fault takes its place in the list as an error."""
        if not (count := len(self.files) + len(self.items)):
            raise BadInput('Send form fields named `file`, or JSON as {"items": [{"image": ...}]}.')
        if count > MAX_BATCH_ITEMS:
            raise TooLarge(
                f"A batch holds up to {MAX_BATCH_ITEMS:,} items, and this one has {count:,}. "
                "Send it in parts."
            )
        return [*self.files, *map(_submission, self.items)]


def _submission(unchecked: object) -> Submission | BadInput:
    try:
        item = BatchItem.model_validate(unchecked)
        if len(inks := item.inks()) != 1:
            return BadInput("Send exactly one of `image`, `strokes` and `pixels`.")
    except ValidationError as error:
        return invalid(error.errors())
    except BadInput as error:
        return error
    return Submission(inks[0].kind, inks[0].content, item.reference)
