"""Whole numbers, alone or as the regions of a form."""

from typing import Any

from app.serving.answers import Answer, log_answers
from app.serving.engines import ReaderEngine
from app.serving.requests import ReadOptions, Submission, Visit
from app.serving.service import Service
from model.errors import BadInput, InkdigitError
from model.reading.result import Reading


async def read(
    service: Service, submission: Submission, options: ReadOptions, visit: Visit
) -> dict[str, Any]:
    if submission.kind == "pixels":
        raise BadInput("`pixels` is one prepared digit, for `predict`. Send `image` or `strokes`.")
    if options.regions and submission.kind != "image":
        raise BadInput("`regions` are boxes on an image. Send one, or leave them out.")
    engine = await service.reader_engine(options.model)
    lane = service.large_images if submission.size() == "large" else service.long_work
    readings = await lane.run(_read, engine, submission, options)

    answers = [
        Answer(
            input=submission.kind,
            text=reading.text,
            verdict=reading.verdict,
            reason=reading.reason,
            confidence=reading.confidence,
            details={"text": reading.text, "lines": reading.lines},
            frame=reading.frame,
            ink=reading.original if service.keeps_ink(options) else None,
            reference=submission.reference,
            region=region,
        )
        for region, reading in readings
    ]
    ids = await log_answers(service, answers, engine, options, visit)
    replies = {}
    for answer, id in zip(answers, ids, strict=True):
        if isinstance(id, InkdigitError):
            raise id
        replies[answer.region] = answer.reply(id, engine, options)
    return {"regions": replies} if options.regions else replies[None]


def _read(
    engine: ReaderEngine, submission: Submission, options: ReadOptions
) -> list[tuple[str | None, Reading]]:
    reader, how = engine.reader, (options.method, options.min_confidence)
    if options.regions:
        return list(reader.read_regions(submission.content, options.regions, *how).items())
    read = reader.read_image if submission.kind == "image" else reader.read_strokes
    return [(None, read(submission.content, options.constraints, *how))]
