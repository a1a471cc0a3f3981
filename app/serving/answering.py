"""The way of a request: to a thread that suits its size, through an engine, into the log."""

from collections.abc import Sequence

from app.errors import Unavailable
from app.serving.engines import DigitEngine
from app.serving.recording import Answer, Answers, Visit, new_entries
from app.serving.replies import FormReading, Prediction, Reading
from app.serving.requests import Options, PredictOptions, ReadOptions, Submission
from app.serving.service import Service
from model.errors import BadInput, InkdigitError

ITEMS_PER_TURN = 16  # a long batch gives up its thread this often


async def predict(
    service: Service, submission: Submission, options: PredictOptions, visit: Visit
) -> Prediction:
    engine = await service.digit_engine(options.model)
    question, size = (submission, options), submission.size()
    answer: Answer[Prediction] | Exception
    if size == "tiny" and not options.explain:
        answer = await service.drawings.run(engine.predict, question)
    else:
        executor = service.large_images if size == "large" else service.small_images
        [answer] = await executor.run(engine.predict, [question])
    if isinstance(answer, Exception):
        raise answer
    await record_all(service, [answer], options, visit)
    return answer.reply


async def predict_many(
    service: Service,
    engine: DigitEngine,
    items: Sequence[Submission | BadInput],
    options: PredictOptions,
    visit: Visit,
) -> list[Prediction | InkdigitError]:
    """A reply or an error for each item, in order."""
    if options.explain:
        raise BadInput("`explain` is for one digit at a time. Use POST /api/v1/predict.")
    sound = [item for item in items if isinstance(item, Submission)]
    found: list[Answer[Prediction] | BadInput] = []
    while turn := sound[len(found) : len(found) + ITEMS_PER_TURN]:
        large = any(submission.size() == "large" for submission in turn)
        executor, turn = (service.large_images, turn[:1]) if large else (service.long_work, turn)
        for outcome in await executor.run(engine.predict, [(each, options) for each in turn]):
            if not isinstance(outcome, Answer | BadInput):
                raise outcome
            found.append(outcome)

    answers = [outcome for outcome in found if isinstance(outcome, Answer)]
    withheld = iter(await record(service, answers, options, visit))
    replies = (o if isinstance(o, BadInput) else next(withheld) or o.reply for o in found)
    return [item if isinstance(item, BadInput) else next(replies) for item in items]


async def read(
    service: Service, submission: Submission, options: ReadOptions, visit: Visit
) -> Reading | FormReading:
    engine = await service.reader_engine(options.model)
    executor = service.large_images if submission.size() == "large" else service.long_work
    reply, answers = await executor.run(engine.read, submission, options)
    await record_all(service, answers, options, visit)
    return reply


async def record(
    service: Service, answers: Answers, options: Options, visit: Visit
) -> list[Unavailable | None]:
    """Log the answers, and give each reply its id. Returns, for each, any reason to withhold it."""
    failures: list[Unavailable | None] = [None] * len(answers)
    if options.log and answers:
        failures = await _commit(service, answers, options.batch, visit)
    for answer, failure in zip(answers, failures, strict=True):
        if not failure:
            service.metrics.answers.labels(answer.reply.model.name, answer.reply.verdict).inc()
    return failures


async def record_all(service: Service, answers: Answers, options: Options, visit: Visit) -> None:
    for failure in filter(None, await record(service, answers, options, visit)):
        raise failure


async def _commit(
    service: Service, answers: Answers, batch: str | None, visit: Visit
) -> list[Unavailable | None]:
    answer_anyway = service.settings.on_log_failure == "answer"
    entries = new_entries(answers, batch, visit, service.settings)
    try:
        refused = await service.log.commit(entries)
    except Unavailable:
        if not answer_anyway:
            raise
        refused = {entry.id for entry in entries}
    for answer, entry in zip(answers, entries, strict=True):
        if entry.id not in refused:
            answer.reply.id = entry.id
        elif answer_anyway:
            service.metrics.unlogged.inc()
    why = "The database refused to log this answer. The service's own log says why."
    return [
        None if answer.reply.id or answer_anyway else Unavailable(why, code="not_logged")
        for answer in answers
    ]
