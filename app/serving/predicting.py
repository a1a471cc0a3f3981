"""Single digits: intake, the net, the verdict, the log."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from app.serving.answers import Answer, log_answers
from app.serving.engines import DigitEngine
from app.serving.requests import HINTS, PredictOptions, Submission, Visit
from app.serving.service import Service
from model.arrays import Floats
from model.errors import BadInput, InkdigitError
from model.intake.original import Original
from model.intake.sample import Sample, from_clean_image, from_image, from_pixels, from_strokes
from model.verdict import judge

Reply = dict[str, Any]

INTAKES = {"image": from_image, "strokes": from_strokes, "pixels": from_pixels}
ITEMS_PER_TURN = 16  # a long batch gives up its thread this often


class Prepared(NamedTuple):
    sample: Sample
    ink: Original | None
    reference: str | None


async def predict(
    service: Service, submission: Submission, options: PredictOptions, visit: Visit
) -> Reply:
    engine = await service.digit_engine(options.model)
    keep_ink, size = service.keeps_ink(options), submission.size()
    prepared = None
    holds_up_nothing = visit.alone or submission.kind == "pixels"
    if size == "tiny" and (holds_up_nothing or service.on_the_loop.take()):
        prepared = _prepare_if_quick(submission, keep_ink)
    if prepared is None:
        lane = service.large_images if size == "large" else service.small_inputs
        prepared = await lane.run(_prepare, submission, keep_ink)

    distances = None
    if (frame := prepared.sample.frame) is not None:
        distances = engine.at_once(frame) if visit.alone else await engine.batcher.distances(frame)
    answer = _judge(prepared, distances, engine, options)
    extras = {}
    if options.explain:
        extras["activations"] = await service.long_work.run(_explain, engine, prepared, options)
    [id] = await log_answers(service, [answer], engine, options, visit)
    if isinstance(id, InkdigitError):
        raise id
    return _reply(answer, id, engine, options) | extras


async def predict_many(
    service: Service,
    items: Sequence[Submission | BadInput],
    options: PredictOptions,
    visit: Visit,
) -> tuple[DigitEngine, list[Reply | InkdigitError]]:
    """A reply or an error for each item, in order, and the one model that answered them all."""
    if options.explain:
        raise BadInput("`explain` is for one digit at a time. Use POST /api/v1/predict.")
    engine = await service.digit_engine(options.model)
    outcomes = await _prepare_all(service, items, service.keeps_ink(options))
    good = [outcome for outcome in outcomes if isinstance(outcome, Prepared)]
    answers = await service.long_work.run(_classify, good, engine, options)
    ids = await log_answers(service, answers, engine, options, visit)
    replies = (
        id if isinstance(id, InkdigitError) else _reply(answer, id, engine, options)
        for answer, id in zip(answers, ids, strict=True)
    )
    return engine, [item if isinstance(item, BadInput) else next(replies) for item in outcomes]


def _prepare(submission: Submission, keep_ink: bool) -> Prepared:
    return _prepared(INTAKES[submission.kind](submission.content), submission, keep_ink)


def _prepared(sample: Sample, submission: Submission, keep_ink: bool) -> Prepared:
    # `original` holds on to the decoded picture, and a batch may have a thousand of them.
    ink = sample.original() if keep_ink else None
    return Prepared(sample.without_picture(), ink, submission.reference)


def _prepare_if_quick(submission: Submission, keep_ink: bool) -> Prepared | None:
    """None for an image that needs the ink finder, which is too slow for the event loop."""
    if submission.kind != "image":
        return _prepare(submission, keep_ink)
    if (sample := from_clean_image(submission.content)) is None:
        return None
    return _prepared(sample, submission, keep_ink)


async def _prepare_all(
    service: Service, items: Sequence[Submission | BadInput], keep_ink: bool
) -> list[Prepared | BadInput]:
    def attempt(item: Submission | BadInput) -> Prepared | BadInput:
        try:
            return item if isinstance(item, BadInput) else _prepare(item, keep_ink)
        except BadInput as error:
            return error.with_traceback(None)  # which would keep the decoded image alive

    outcomes: list[Prepared | BadInput] = []
    while turn := items[len(outcomes) : len(outcomes) + ITEMS_PER_TURN]:
        large = any(isinstance(item, Submission) and item.size() == "large" for item in turn)
        lane, turn = (service.large_images, turn[:1]) if large else (service.long_work, turn)
        outcomes += await lane.run(lambda turn: [attempt(item) for item in turn], turn)
    return outcomes


def _classify(items: list[Prepared], engine: DigitEngine, options: PredictOptions) -> list[Answer]:
    frames = [item.sample.frame for item in items if item.sample.frame is not None]
    rows = iter(engine.classifier.distances(np.array(frames)) if frames else ())
    return [
        _judge(item, None if item.sample.frame is None else next(rows), engine, options)
        for item in items
    ]


def _judge(
    prepared: Prepared, distances: Floats | None, engine: DigitEngine, options: PredictOptions
) -> Answer:
    sample = prepared.sample
    judgement = judge(
        distances,
        engine.calibration,
        doubt=sample.doubt,
        prepared=sample.kind == "pixels",
        min_confidence=options.min_confidence,
    )
    return Answer(
        input=sample.kind,
        text="" if judgement.digit is None else str(judgement.digit),
        verdict=judgement.verdict,
        reason=judgement.reason,
        confidence=judgement.confidence,
        details={
            "digit": judgement.digit,
            "distances": judgement.distances,
            "probabilities": judgement.probabilities,
            "box": sample.box,
        },
        frame=sample.frame,
        ink=prepared.ink,
        reference=prepared.reference or options.reference,
    )


def _explain(engine: DigitEngine, prepared: Prepared, options: PredictOptions) -> Reply | None:
    if prepared.sample.frame is None:
        return None
    layers = engine.classifier.explain(prepared.sample.frame, options.target)
    return {name: np.ascontiguousarray(values) for name, values in layers.items()}


def _reply(answer: Answer, id: str | None, engine: DigitEngine, options: PredictOptions) -> Reply:
    reply = answer.reply(id, engine, options)
    if answer.reason in HINTS:
        reply["hint"] = HINTS[answer.reason]
    return reply
