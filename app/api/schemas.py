"""The bodies of the recognition routes, for OpenAPI alone.

Those routes parse and answer by hand, because validating 784 pixels costs more than classifying
them. The tests hold their replies to these schemas.
"""

from typing import Annotated

from pydantic import Field

from app.api.problems import Problem
from app.serving.requests import MAX_BATCH_ITEMS, PredictOptions, ReadOptions
from app.store.entries import Name
from app.store.models import ModelId
from app.store.record import Record
from model.arrays import Box
from model.reading.result import Line
from model.verdict import Verdict

Row = Annotated[list[Annotated[int, Field(ge=0, le=255)]], Field(min_length=28, max_length=28)]
Ten = Annotated[list[float], Field(min_length=10, max_length=10)]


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


class Reply(Record):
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
    activations: dict[str, list[object]] | None = None
    """With `explain=true`: each layer's values, as nested lists."""


class ItemError(Record):
    error: Problem


class BatchReply(Record):
    results: list[Prediction | ItemError]


class Reading(Reply):
    text: str
    """The lines as written, joined by a newline."""
    lines: list[Line]


class FormReading(Record):
    regions: dict[str, Reading]
