"""What a request to `predict` or `read` consists of, once it is off the wire."""

from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from app.store.entries import Name
from app.store.models import REFERENCE_PATTERN
from model.errors import BadInput
from model.files.images import pixel_count
from model.intake.original import InputKind
from model.reading.constraints import DEFAULT_METHOD, Constraints, Method, Region
from model.reading.limits import MAX_REGIONS

MAX_BATCH_ITEMS = 1000
CANVAS_PIXELS = 320 * 320
LARGE_PIXELS = 1_000_000
LARGE_BYTES = 1_000_000

Size = Literal["tiny", "small", "large"]


@dataclass(slots=True)
class Submission:
    """The handwriting as it was sent: an image's bytes, or parsed but unchecked JSON."""

    kind: InputKind
    content: Any
    reference: str | None = None

    def size(self) -> Size:
        """How much work it is, as far as a glance can tell."""
        if self.kind == "pixels":
            return "tiny"
        try:
            if self.kind == "strokes":
                few = len(self.content) <= 10 and sum(map(len, self.content)) <= 1000
                return "tiny" if few else "small"
            if len(self.content) > LARGE_BYTES:
                return "large"
            pixels = pixel_count(self.content)
        except (BadInput, TypeError):
            return "small"  # the intake will say what is wrong with it
        if pixels <= CANVAS_PIXELS and self.content.startswith(b"\x89PNG"):
            return "tiny"
        return "large" if pixels > LARGE_PIXELS else "small"


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    model: str | None = Field(None, pattern=REFERENCE_PATTERN)
    """NAME for its live version, or NAME:VERSION."""
    min_confidence: float | None = Field(None, ge=0, le=1)
    """The confidence that `accepted` takes, in place of the model's own threshold."""
    log: bool = True
    """False for previews: nothing is stored, and `id` is null."""
    batch: Name | None = None
    """Stored with the entry, to filter, review and export by."""
    reference: Name | None = None
    """Your own name for the image; by default the file's."""
    frame: bool = False
    """Add the frame that the net saw."""


class PredictOptions(Options):
    explain: bool = False
    """Add every layer's activations."""
    target: int | None = Field(None, ge=0, le=9)
    """With `explain` on an NNet: also the δ values for this digit as the right answer."""


class ReadOptions(Constraints, Options):
    method: Method = DEFAULT_METHOD
    """Which of the paper's two readers to use, or both."""
    regions: dict[Name, Region] | None = Field(None, min_length=1, max_length=MAX_REGIONS)
    """Named fields of an aligned form, each with its own constraints."""

    @property
    def constraints(self) -> Constraints:
        return Constraints(**{name: getattr(self, name) for name in Constraints.model_fields})

    @model_validator(mode="after")
    def _keep_constraints_in_regions(self) -> Self:
        if self.regions and self.constraints != Constraints():
            raise ValueError("with regions, give each region its own constraints")
        return self
