"""An answer, and the entry that it becomes in the log."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Generic, TypeVar

from app.serving.replies import Prediction, Reading, Reply
from app.settings import Settings
from app.store.entries import NewEntry
from app.store.ids import new_ids
from model.arrays import Pixels
from model.intake.original import InputKind, Original

R = TypeVar("R", bound=Prediction | Reading, covariant=True)

NOT_DETAILS = {*Reply.model_fields, "hint", "activations"}


@dataclass(frozen=True, slots=True)
class Answer(Generic[R]):
    """A reply, with what the log keeps beside it."""

    reply: R
    version_id: int
    input: InputKind
    frame: Pixels | None
    ink: Original | None
    reference: str | None
    region: str | None = None


Answers = Sequence[Answer[Prediction | Reading]]


@dataclass(slots=True)
class Visit:
    """Who is asking, as far as the log is concerned."""

    request_id: str
    arrived: float  # on `time.perf_counter`
    owner: str | None = None


def new_entries(
    answers: Answers, batch: str | None, visit: Visit, settings: Settings
) -> list[NewEntry]:
    """Answers that name a region are the fields of one sheet."""
    now, latency_ms = datetime.now(UTC), (time.perf_counter() - visit.arrived) * 1000
    ids = new_ids(len(answers))
    return [
        NewEntry(
            id=id,
            created_at=now,
            version_id=answer.version_id,
            input=answer.input,
            text=answer.reply.text,
            verdict=answer.reply.verdict,
            reason=answer.reply.reason,
            confidence=answer.reply.confidence,
            batch=batch,
            reference=answer.reference,
            sheet=None if answer.region is None else ids[0],
            region=answer.region,
            owner=visit.owner,
            request_id=visit.request_id,
            latency_ms=latency_ms,
            details=answer.reply.model_dump_json(exclude=NOT_DETAILS, exclude_unset=True),
            frame=answer.frame,
            ink=None if settings.store_ink == "none" else answer.ink,
        )
        for id, answer in zip(ids, answers, strict=True)
    ]
