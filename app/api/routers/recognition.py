from contextlib import suppress
from typing import Annotated

from fastapi import Body, Request
from pydantic import BaseModel

from app.api.access import Role, require
from app.api.guards import CLIENT_OR_KEYLESS, MIB, PUBLIC_OR_KEYLESS, Routes
from app.api.openapi import AS_SET
from app.api.problems import Problem, problem
from app.api.request_context import RequestContext, context_of
from app.api.schemas import BatchRequest, PredictRequest, ReadRequest, TablesRequest
from app.errors import NotFound, Stale
from app.serving import answering
from app.serving.replies import FieldReply, FormReply, Prediction, TablesReply
from app.store.entries import Labeller
from model.errors import BadInput
from model.limits import MAX_BYTES

routes = Routes("/api/v1", "recognition")

MAX_REQUEST_BYTES = MAX_BYTES * 3 // 2  # the largest image as base64, with options
MAX_BATCH_BYTES = 128 * MIB

SEVEN = [[[10, 10], [70, 10], [35, 100]]]
ONE = [[[-30, 10], [-30, 100]]]
TWO_ITEMS = [{"strokes": ONE}, {"strokes": SEVEN, "reference": "second"}]
DIGIT_EXAMPLES = Body(openapi_examples={"a drawn 7": {"value": {"strokes": SEVEN}}})
BATCH_EXAMPLES = Body(openapi_examples={"two drawings": {"value": {"items": TWO_ITEMS}}})
NUMBER_EXAMPLES = Body(
    openapi_examples={
        "a drawn 17": {"value": {"strokes": ONE + SEVEN}},
        "one of a roster": {"value": {"strokes": ONE + SEVEN, "choices": ["11", "17", "71"]}},
    }
)


class ItemError(BaseModel):
    error: Problem


class BatchReply(BaseModel):
    results: list[Prediction | ItemError]


@routes.post("/predict", PUBLIC_OR_KEYLESS.up_to(MAX_REQUEST_BYTES), **AS_SET)
async def predict(request: Request, body: Annotated[PredictRequest, DIGIT_EXAMPLES]) -> Prediction:
    """Read one digit from an image, strokes or prepared pixels."""
    context = context_of(request)
    _check_entry_options(context, body)
    reply = await answering.predict(context.service, body.submission(), body, context.requester)
    await _apply_entry_options(context, body, reply.id)
    return reply


@routes.post("/predict/batch", CLIENT_OR_KEYLESS.up_to(MAX_BATCH_BYTES), **AS_SET)
async def predict_batch(
    request: Request, body: Annotated[BatchRequest, BATCH_EXAMPLES]
) -> BatchReply:
    """Read up to 1,000 digits. A bad item gets an error in its place and fails no other."""
    context, items = context_of(request), body.submissions()
    engine = await context.service.digit_engine(body.model)
    outcomes = await answering.predict_many(context.service, engine, items, body, context.requester)
    return BatchReply(
        results=[o if isinstance(o, Prediction) else ItemError(error=problem(o)) for o in outcomes]
    )


@routes.post("/read", PUBLIC_OR_KEYLESS.up_to(MAX_REQUEST_BYTES), **AS_SET)
async def read(
    request: Request, body: Annotated[ReadRequest, NUMBER_EXAMPLES]
) -> FieldReply | FormReply:
    """Read whole numbers, or the fields of a form: by its `template`, or by bare `regions`."""
    context = context_of(request)
    _check_entry_options(context, body)
    reply = await answering.read(context.service, body.submission(), body, context.requester)
    if isinstance(reply, FieldReply):
        await _apply_entry_options(context, body, reply.id)
    return reply


@routes.post("/tables", CLIENT_OR_KEYLESS.up_to(MAX_REQUEST_BYTES), **AS_SET)
async def read_tables(request: Request, body: TablesRequest) -> TablesReply:
    """Find the ruled tables on a page, and read every cell."""
    context = context_of(request)
    return await answering.read_tables(context.service, body.submission(), body, context.requester)


def _check_entry_options(context: RequestContext, body: PredictRequest | ReadRequest) -> None:
    if body.label is None and not body.replaces:
        return
    require(Role.CLIENT if body.replaces else Role.PUBLIC, context.caller)
    if not body.log or (isinstance(body, ReadRequest) and (body.regions or body.template)):
        raise BadInput("`label` and `replaces` are for one digit or number that is logged.")


async def _apply_entry_options(
    context: RequestContext, body: PredictRequest | ReadRequest, id: str | None
) -> None:
    """After the new entry is stored, so that a failure loses nothing. A repeat changes nothing."""
    run, log = context.service.database.run, context.service.store.predictions
    owner = context.caller.owner
    if id and body.label is not None:
        with suppress(Stale):
            await run(log.set_label, id, body.label.strip(), Labeller(owner, last_seen=0))
    if id and body.replaces:
        with suppress(NotFound):
            earlier = await run(log.get, body.replaces)
            if earlier.key == owner and earlier.label is None and not earlier.sheet:
                await run(log.delete, earlier.id)
