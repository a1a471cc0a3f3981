"""The JSON bodies of the routes that take images, for OpenAPI alone.

`submissions` parses them, since the same routes also take forms and bare images.
"""

from typing import Annotated

from pydantic import Field

from app.serving.requests import (
    MAX_BATCH_ITEMS,
    DocumentOptions,
    PredictOptions,
    ReadOptions,
    TableOptions,
)
from app.store.entries import Name
from app.store.record import Record

Row = Annotated[list[Annotated[int, Field(ge=0, le=255)]], Field(min_length=28, max_length=28)]


class Image(Record):
    image: str
    """A file as base64, or as a data URL."""


class Handwriting(Record):
    image: str | None = None
    """An image file as base64, or as a data URL."""
    strokes: list[list[tuple[float, float]]] | None = None
    """Lists of [x, y] points, y downwards, at any origin and scale."""


class DigitHandwriting(Handwriting):
    pixels: Annotated[list[Row], Field(min_length=28, max_length=28)] | None = None
    """28 rows of 28 values, 0 for background to 255 for ink, fed to the net unchanged."""


class PredictRequest(PredictOptions, DigitHandwriting):
    """Exactly one of `image`, `strokes` and `pixels`, with any options."""


class BatchItem(DigitHandwriting):
    reference: Name | None = None


class BatchRequest(PredictOptions):
    items: list[BatchItem] = Field(min_length=1, max_length=MAX_BATCH_ITEMS)


class ReadRequest(ReadOptions, Handwriting):
    """Exactly one of `image` and `strokes`, with any options."""


class TablesRequest(TableOptions, Image):
    pass


class DocumentRequest(DocumentOptions, Image):
    pass
