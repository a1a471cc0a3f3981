"""The way of a request: to a thread that suits its size, through an engine, into the log."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from app.serving.committing import Commit
from app.serving.engines import DigitEngine, ReaderEngine
from app.serving.recording import Requester, kept_of
from app.serving.replies import Answer, FieldReply, FormReply, Prediction, TableReply, TablesReply
from app.serving.requests import (
    PredictOptions,
    ReaderOptions,
    ReadOptions,
    Submission,
    TableOptions,
)
from app.serving.service import Service
from app.store.ids import new_id
from app.store.pages import NewPages
from app.store.uploads import Instructions
from model.errors import BadInput, InkdigitError
from model.files.documents import Document
from model.pages.context.totals import sums_of
from model.pages.files import first_page
from model.pages.form import Form
from model.pages.layouts import Layout, Regions
from model.pages.sums import check_sums
from model.pages.templates.template import Template
from model.schema import BLANK, Cell, Field, Page, Region

# A long batch gives up its thread this often. Prepared frames are far less work than the rest.
ITEMS_PER_TURN, FRAMES_PER_TURN = 16, 256


async def predict(
    service: Service, submission: Submission, options: PredictOptions, requester: Requester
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
    await Commit(service, [submission], options, requester).all([answer])
    return answer.reply


async def predict_many(
    service: Service,
    engine: DigitEngine,
    items: Sequence[Submission | BadInput],
    options: PredictOptions,
    requester: Requester,
) -> list[Prediction | InkdigitError]:
    """A reply or an error for each item, in order."""
    if options.explain:
        raise BadInput("`explain` is for one digit at a time. Use POST /api/v1/predict.")
    sound = [item for item in items if isinstance(item, Submission)]
    found: list[Answer[Prediction] | BadInput] = []
    most = FRAMES_PER_TURN if all(each.kind == "pixels" for each in sound) else ITEMS_PER_TURN
    while turn := sound[len(found) : len(found) + most]:
        large = any(submission.size() == "large" for submission in turn)
        executor, turn = (service.large_images, turn[:1]) if large else (service.long_work, turn)
        for outcome in await executor.run(engine.predict, [(each, options) for each in turn]):
            if not isinstance(outcome, (Answer, BadInput)):
                raise outcome
            found.append(outcome)

    answers = [outcome for outcome in found if isinstance(outcome, Answer)]
    answered = [sent for sent, o in zip(sound, found, strict=True) if isinstance(o, Answer)]
    withheld = iter(await Commit(service, answered, options, requester).each(answers))
    replies = (o if isinstance(o, BadInput) else next(withheld) or o.reply for o in found)
    return [item if isinstance(item, BadInput) else next(replies) for item in items]


async def read(
    service: Service, sent: Submission, options: ReadOptions, requester: Requester
) -> FieldReply | FormReply:
    commit = Commit(service, [sent], options, requester)
    engine = await service.reader_engine(options.model)
    if options.template:
        find = service.store.templates.find
        version = await service.database.run(find, options.template, requester.scope)
        layout: Layout = await service.long_work.run(service.templates.get, version.id)
    elif options.regions:
        layout = Regions(options.regions, options.turn)
    else:
        answer = await service.executor_for(sent).run(engine.read_field, sent, options)
        await commit.all([answer])
        return answer.reply
    return form_reply(*await _read_page(commit, engine, options, layout), layout)


async def read_tables(
    service: Service, sent: Submission, options: TableOptions, requester: Requester
) -> TablesReply:
    engine = await service.reader_engine(options.model)
    commit = Commit(service, [sent], options, requester)
    page, answers = await _read_page(commit, engine, options, options.layout)
    replies = {field.cell: answer.reply for field, answer in zip(page.fields, answers, strict=True)}
    tables = []
    for number, table in enumerate(page.tables, start=1):
        for place, corners in table.covered.items():
            covered = Field(reading=replace(BLANK, corners=corners))
            replies[Cell(number, *place)] = reply = engine.reply(covered, options.frame)
            reply.covered = True
        rows = [
            [replies.get(Cell(number, row, column)) for column in range(1, table.columns + 1)]
            for row in range(1, table.rows + 1)
        ]
        tables.append(TableReply(corners=table.corners, rows=rows))
    sums = list(check_sums(sums_of([page]), page.fields))
    return TablesReply(tables=tables, sums=sums, missing=page.error if tables else None)


def form_reply(page: Page, answers: Sequence[Answer[FieldReply]], layout: Layout) -> FormReply:
    reply = FormReply(regions={str(answer.region): answer.reply for answer in answers})
    if isinstance(layout, Template):
        reply.sums = list(check_sums(sums_of([page], layout.all_sums), page.fields))
    if page.error:
        reply.missing = page.error
    return reply


async def _read_page(
    commit: Commit, engine: ReaderEngine, options: ReaderOptions, layout: Layout
) -> tuple[Page, list[Answer[FieldReply]]]:
    """In a batch, even a file that cannot be read is logged, so that it has a row to say why."""
    service, [sent] = commit.service, commit.sent
    if sent.kind != "image":
        raise BadInput("Regions, templates and tables are found on an image. Send one.")

    def read() -> tuple[Page, list[Answer[FieldReply]]]:
        page = first_page(sent.reference, sent.content)
        page = page.replace(id=new_id(), number=options.page, owner=commit.requester.scope.owner)
        try:
            with Document(sent.content) as document:
                page = engine.reader_for(options).read_page(document, page, [layout])
        except BadInput as error:
            page = page.failed(error)
        return page, engine.answers(page, options.frame)

    page, answers = await service.executor_for(sent, page=True).run(read)
    if isinstance(layout, Regions) and not options.batch:  # only a batch is ever read again
        page = page.replace(picture=None)
    if options.batch or answers:  # outside a batch, only its entries lead to a page
        kept, how = kept_of(page, service.settings), _instructions(engine, options, layout)
        await commit.all(answers, NewPages(options.batch, Form.of([layout]), [kept], options=how))
    if page.failure:
        raise page.failure
    return page, answers


def _instructions(engine: ReaderEngine, options: ReaderOptions, layout: Layout) -> dict[str, Any]:
    """What reading the page again will take, besides its form, which has the constraints."""
    how = Instructions(
        model=str(engine.version),
        method=options.method,
        min_confidence=options.min_confidence,
        turn=options.turn,
    )
    if isinstance(layout, Regions):
        boxes = {name: Region(box=region.box) for name, region in layout.regions.items()}
        how = how.model_copy(update={"regions": boxes})
    return how.model_dump(exclude_unset=True)
