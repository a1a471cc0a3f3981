"""The shapes of the log: an entry on its way in, one read back, and a search for some."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter

from app.names import MODEL_REFERENCE, ModelId, Name
from app.store.ids import ID_PATTERN
from app.store.record import Record
from model import schema
from model.arrays import Corners, Pixels
from model.detection.original import Original
from model.schema import UNCONSTRAINED, Constraints, InputKind, Label, Line, Reading, is_doubt
from model.verdict import Verdict

Route = Literal["predict", "read"]
Insist = bool | Literal["constraints"]

FIRST_SURE_RANK = 2.0
_LINES = TypeAdapter(tuple[Line, ...])

Text = Annotated[str, Field(max_length=1024, pattern=r"^[^\x00-\x09\x0b-\x1f\x7f]*$")]
Time = Annotated[datetime, AfterValidator(lambda at: at if at.tzinfo else at.replace(tzinfo=UTC))]


def review_rank(verdict: str, reason: str | None, confidence: float | None) -> float:
    """Doubts by confidence, then blanks, then accepted answers by confidence."""
    return (confidence or 0.0) + (0.0 if is_doubt(verdict, reason) else FIRST_SURE_RANK)


@dataclass
class NewEntry:
    """Not validated: one of these is made for every answer."""

    id: str
    created_at: datetime
    version_id: int
    input: InputKind
    text: str
    verdict: Verdict
    reason: str | None
    confidence: float | None
    batch: str | None
    reference: str | None
    sheet: str | None
    region: str | None
    owner: str | None
    request_id: str
    latency_ms: float
    details: str
    frame: Pixels | None
    ink: Original | None

    def row(self) -> dict[str, Any]:
        """For the table `predictions`, which says only whether there is ink."""
        row = vars(self).copy()
        row["review_rank"] = review_rank(self.verdict, self.reason, self.confidence)
        row["has_ink"] = row.pop("ink") is not None
        if self.frame is None:
            return row | {"frame_width": None}
        return row | {"frame_width": self.frame.shape[1], "frame": self.frame.tobytes()}


class Entry(Record):
    id: str
    created_at: datetime
    route: Route
    input: InputKind
    model: ModelId
    text: str
    """What was read; empty if nothing was."""
    digit: int | None = None
    verdict: Verdict
    reason: str | None
    confidence: float | None
    label: str | None
    """What a person says was written; null until one does."""
    labelled_at: datetime | None
    revision: int
    """How often the label has changed. Send it in `If-Match`, to undo nobody's change."""
    insisted: bool
    """The reviewer says that the paper has this, though it breaks a constraint or a sum."""
    insisted_on: Literal["constraints"] | None
    """Set where that was said of its constraints alone, so that a failing sum is still flagged."""
    batch: str | None
    reference: str | None
    sheet: str | None
    """The id of its page, which the fields of a form or the cells of a table share."""
    page: int | None = None
    """That page's number in its file, if the file has several."""
    region: str | None
    key: str | None
    """The id of the key that logged it, or the fingerprint of one from the environment.

    It is null for `admin.key`, and all zeros where there was no key.
    """
    key_name: str | None
    request_id: str
    latency_ms: float
    """From the request's arrival to its answer, before the commit."""
    has_frame: bool
    has_ink: bool
    distances: list[float] | None = None
    probabilities: list[float] | None = None
    box: list[float] | None = None
    lines: list[dict[str, Any]] | None = None
    """As `read` answered them."""
    value: int | float | None = None
    """Of the text as it was read."""
    corners: Corners | None = None
    printed: bool = False
    format: schema.Format | None = None
    """Where the field holds no number: `tick`, `bubbles`, `text` or `barcode`."""
    span: tuple[int, int] | None = None
    detector: str | None = None
    """As `read` answered it."""
    thumbnail: str | None = None
    """The frame as a PNG data URL, if the request asked for thumbnails."""
    review_rank: float | None = Field(exclude=True)
    constraints: Constraints = Field(UNCONSTRAINED, exclude=True)  # of a field that has no page

    def as_field(self, place: schema.Field | None = None) -> schema.Field:
        """`place` is the field as its page's form describes it, if it has a page."""
        reading = Reading(
            self.text,
            self.verdict,
            self.reason,
            self.confidence,
            _LINES.validate_python(self.lines or ()),
            corners=self.corners,
            value=self.value,
            printed=self.printed,
        )
        label = None
        if self.label is not None:
            waives_sums = self.insisted and self.insisted_on is None
            label = Label(self.label, self.insisted, self.labelled_at, waives_sums)
        return replace(
            place or schema.Field(self.region or "", constraints=self.constraints),
            corners=self.corners,
            span=self.span,
            reading=reading,
            label=label,
            id=self.id,
            revision=self.revision,
        )


class Labelling(NamedTuple):
    """An entry's label and what its reviewer insists on, as the log's columns have them."""

    label: str | None = None
    insisted: bool = False
    insisted_on: Literal["constraints"] | None = None

    @classmethod
    def of(cls, label: str | None, insist: Insist) -> Self:
        return cls(label, bool(insist), "constraints" if insist == "constraints" else None)


class Labeller(NamedTuple):
    key: str | None = None  # its id or fingerprint
    reviewer: str | None = None
    last_seen: int | None = None  # the revision that the change must follow


class Filters(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    model: str | None = Field(None, pattern=MODEL_REFERENCE)
    """NAME, for all its versions, or NAME:VERSION."""
    route: Route | None = None
    input: InputKind | None = None
    verdict: Verdict | None = None
    text: Text | None = None
    """What was read."""
    digit: int | None = Field(None, ge=0, le=9)
    batch: Name | None = None
    reference: Name | None = None
    search: Name | None = None
    """Any part of the reference."""
    sheet: str | None = Field(None, pattern=ID_PATTERN)
    key: str | None = Field(None, pattern="^[0-9a-f]{24,32}$")
    """An entry's `key`."""
    reviewed: bool | None = None
    wrong: bool | None = None
    """Reviewed, and the label differs from the answer (true) or agrees with it (false)."""
    since: Time | None = None
    """At or after this time; UTC unless it says otherwise."""
    until: Time | None = None
    """Before this time."""
