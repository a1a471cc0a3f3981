"""An answer, and the entry that it becomes in the log."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import orjson

from app.serving.replies import Answer, FieldReply, Prediction, Reply
from app.settings import Settings
from app.store.entries import Entry, NewEntry
from app.store.ids import new_ids, place_of
from app.store.record import EVERYONES, Scope
from model.schema import Page

NOT_DETAILS = set(Reply.model_fields)
DIGIT_DETAILS = "digit", "distances", "probabilities", "box"
MOST_CHOICES_KEPT = 100  # with each entry; a roster belongs in a template


Answers = Sequence[Answer[Prediction | FieldReply]]


@dataclass(slots=True)
class Requester:
    """Who is asking, as far as the log is concerned."""

    request_id: str
    arrived: float  # on `time.perf_counter`
    scope: Scope = EVERYONES
    idempotency_key: str | None = None


def new_entries(
    answers: Answers, batch: str | None, requester: Requester, settings: Settings
) -> list[NewEntry]:
    now, latency_ms = datetime.now(UTC), (time.perf_counter() - requester.arrived) * 1000
    return [
        NewEntry(
            id=id,
            created_at=now,
            version_id=answer.reply.model.id,
            input=answer.input,
            text=answer.reply.text,
            verdict=answer.reply.verdict,
            reason=answer.reply.reason,
            confidence=answer.reply.confidence,
            batch=batch,
            reference=answer.reference,
            sheet=None,
            region=answer.region,
            owner=requester.scope.owner,
            request_id=requester.request_id,
            latency_ms=latency_ms,
            details=_details(answer),
            frame=answer.frame,
            ink=None if settings.store_ink == "none" else answer.ink,
        )
        for id, answer in zip(new_ids(len(answers)), answers, strict=True)
    ]


def kept_of(page: Page, settings: Settings) -> Page:
    return page.replace(picture=None) if settings.store_ink == "none" else page


def _details(answer: Answer[Prediction | FieldReply]) -> str:
    if isinstance(reply := answer.reply, Prediction):
        return orjson.dumps({name: getattr(reply, name) for name in DIGIT_DETAILS}).decode()
    details = reply.model_dump_json(exclude=NOT_DETAILS, exclude_unset=True)
    if (rules := answer.constraints) is None:
        return details
    is_roster = (
        len(rules.choices or ()) > MOST_CHOICES_KEPT and rules.choices != rules.bubble_labels
    )
    long_list = {"choices"} if is_roster else set()
    kept = rules.model_dump(exclude_none=True, exclude=long_list)
    return orjson.dumps(orjson.loads(details) | {"constraints": kept}).decode()


def repeat(answers: Answers, earlier: Sequence[Entry]) -> None:
    """Make the replies say what was logged when the same was asked before."""
    logged = {entry.region or place_of(entry.id): entry for entry in earlier}
    for place, answer in enumerate(answers):
        if entry := logged.get(answer.region or place):
            names = answer.reply.model_fields_set & set(Entry.model_fields)
            then = answer.reply.model_validate(vars(answer.reply) | entry.model_dump(include=names))
            for name in names:
                setattr(answer.reply, name, getattr(then, name))
