"""An answer between the net and the caller: logged first, and then replied."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import orjson

from app.errors import Unavailable
from app.serving.engines import Engine
from app.serving.requests import Options, Visit
from app.serving.service import Service
from app.store.entries import NewEntry
from app.store.ids import new_ids
from model.arrays import Pixels
from model.intake.original import InputKind, Original
from model.verdict import Verdict


@dataclass(slots=True)
class Answer:
    input: InputKind
    text: str
    verdict: Verdict
    reason: str | None
    confidence: float | None
    details: dict[str, Any]  # the route's own fields, in both the log and the reply
    frame: Pixels | None
    ink: Original | None
    reference: str | None
    region: str | None = None

    def reply(self, id: str | None, engine: Engine, options: Options) -> dict[str, Any]:
        reply = {
            "id": id,
            **self.details,
            "verdict": self.verdict,
            "reason": self.reason,
            "confidence": self.confidence,
            "model": engine.identity,
        }
        if options.frame:
            reply["frame"] = None if self.frame is None else self.frame.tolist()
        return reply


async def log_answers(
    service: Service, answers: Sequence[Answer], engine: Engine, options: Options, visit: Visit
) -> Sequence[str | Unavailable | None]:
    """For each answer, its id once committed; None if unlogged; or why it must be withheld."""
    ids: Sequence[str | Unavailable | None] = [None] * len(answers)
    if options.log and answers:
        ids = await _commit(service, _entries(answers, engine, options, visit), visit)
    for answer, id in zip(answers, ids, strict=True):
        if not isinstance(id, Unavailable):
            service.metrics.count_answer(engine.version.name, answer.verdict)
    return ids


async def _commit(
    service: Service, entries: list[NewEntry], visit: Visit
) -> list[str | Unavailable | None]:
    answer_anyway = service.settings.on_log_failure == "answer"
    try:
        refused = await service.log.record(entries, alone=visit.alone)
    except Unavailable:
        if not answer_anyway:
            raise
        refused = {entry.id for entry in entries}
    ids: list[str | Unavailable | None] = []
    for entry in entries:
        if entry.id not in refused:
            ids.append(entry.id)
        elif answer_anyway:
            service.metrics.unlogged.inc()
            ids.append(None)
        else:
            why = "The database refused to log this answer. The service's own log says why."
            ids.append(Unavailable(why, code="not_logged"))
    return ids


def _entries(
    answers: Sequence[Answer], engine: Engine, options: Options, visit: Visit
) -> list[NewEntry]:
    now = datetime.now(UTC)
    latency_ms = (time.perf_counter() - visit.arrived) * 1000
    ids = new_ids(len(answers))
    return [
        NewEntry(
            id=id,
            created_at=now,
            version_id=engine.version.id,
            input=answer.input,
            text=answer.text,
            verdict=answer.verdict,
            reason=answer.reason,
            confidence=answer.confidence,
            batch=options.batch,
            reference=answer.reference,
            sheet=None if answer.region is None else ids[0],
            region=answer.region,
            owner=visit.owner,
            request_id=visit.request_id,
            latency_ms=latency_ms,
            details=orjson.dumps(answer.details, option=orjson.OPT_SERIALIZE_NUMPY).decode(),
            frame_width=None if answer.frame is None else answer.frame.shape[1],
            frame=None if answer.frame is None else answer.frame.tobytes(),
            ink=answer.ink,
        )
        for id, answer in zip(ids, answers, strict=True)
    ]
