"""The way of a request: to a thread that suits its size, through an engine, into the log."""

from collections.abc import Callable, Sequence

from app.serving.committing import Commit
from app.serving.engines import DigitEngine
from app.serving.pages import PageReader, PageReading, R
from app.serving.recording import Answer, Visit
from app.serving.replies import FormReading, Prediction, Reading, TablesReading
from app.serving.requests import (
    PredictOptions,
    ReaderOptions,
    ReadOptions,
    Submission,
    TableOptions,
)
from app.serving.service import Service
from app.store.forms import Form
from app.store.ids import new_id
from app.store.pages import NewPage, Outcome, file_digest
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
    await Commit(service, [submission], options, visit).all([answer])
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
    answered = [sent for sent, o in zip(sound, found, strict=True) if isinstance(o, Answer)]
    withheld = iter(await Commit(service, answered, options, visit).each(answers))
    replies = (o if isinstance(o, BadInput) else next(withheld) or o.reply for o in found)
    return [item if isinstance(item, BadInput) else next(replies) for item in items]


async def read(
    service: Service, submission: Submission, options: ReadOptions, visit: Visit
) -> Reading | FormReading:
    commit = Commit(service, [submission], options, visit)
    if regions := options.regions:
        form = Form.of_regions(regions)
        return await _read_page(commit, options, form, lambda page: page.regions(regions))
    if options.template:
        version = await service.database.run(
            service.store.templates.find, options.template, visit.reach
        )
        template = await service.long_work.run(service.templates.get, version.id)
        form = Form.of_templates([(version.name, version.digest, template)])
        return await _read_page(commit, options, form, lambda page: page.sheet(template, form))
    engine = await service.reader_engine(options.model)
    answer = await service.executor_for(submission).run(engine.read, submission, options)
    await commit.all([answer])
    return answer.reply


async def read_tables(
    service: Service, submission: Submission, options: TableOptions, visit: Visit
) -> TablesReading:
    commit = Commit(service, [submission], options, visit)
    form = Form(cells=options.constraints, columns=options.by_column)
    return await _read_page(commit, options, form, lambda page: page.tables(form))


async def _read_page(
    commit: Commit,
    options: ReaderOptions,
    form: Form,
    read: Callable[[PageReader], PageReading[R]],
) -> R:
    """In a batch, even a file that cannot be read is logged, so that it has a row to say why."""
    service, [sent] = commit.service, commit.sent
    if sent.kind != "image":
        raise BadInput("Regions, templates and tables are found on an image. Send one.")
    engine = await service.reader_engine(options.model)
    executor = service.executor_for(sent, page=True)
    digest = await executor.run(file_digest, sent.reference, sent.content)
    owner = commit.visit.reach.owner
    page = NewPage(new_id(), options.batch, owner, sent.reference, options.page, digest, form)
    try:
        reading = await executor.run(lambda: read(PageReader.of_file(engine, sent, options)))
    except BadInput as error:
        if options.batch:
            await commit.all([], (page, Outcome.of_error(error)))
        raise
    await commit.all(reading.answers, (page, reading.outcome_under(service.settings)))
    return reading.reply
