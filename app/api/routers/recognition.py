from fastapi import Request
from pydantic import BaseModel

from app.api import schemas
from app.api.access import Role
from app.api.guards import MIB, allow, guarded_router
from app.api.openapi import takes_files
from app.api.problems import Problem, problem
from app.api.request_context import context_of
from app.api.submissions import many_submissions, one_submission
from app.serving import answering
from app.serving.replies import FormReading, Prediction, Reading, TablesReading
from app.serving.requests import PredictOptions, ReadOptions, TableOptions
from model.files.input_limits import MAX_BYTES

router = guarded_router("/api/v1", "recognition")

BODIES = (schemas.PredictRequest, schemas.BatchRequest, schemas.ReadRequest, schemas.TablesRequest)
MAX_REQUEST_BYTES = MAX_BYTES * 3 // 2  # the largest image as base64, with options
MAX_BATCH_BYTES = 128 * MIB

SEVEN = [[[10, 10], [70, 10], [35, 100]]]
ONE = [[[-30, 10], [-30, 100]]]
TWO_ITEMS = [{"strokes": ONE}, {"strokes": SEVEN, "reference": "second"}]


class ItemError(BaseModel):
    error: Problem


class BatchReply(BaseModel):
    results: list[Prediction | ItemError]


@router.post(
    "/predict",
    response_model_exclude_unset=True,
    openapi_extra=takes_files(
        PredictOptions,
        schemas.PredictRequest,
        {
            "a drawn 7": {"strokes": SEVEN},
            "a strict preview": {"strokes": SEVEN, "min_confidence": 0.99, "log": False},
        },
    ),
)
@allow(Role.PUBLIC, keyless=True, max_bytes=MAX_REQUEST_BYTES)
async def predict(request: Request) -> Prediction:
    """Read one digit from an image, strokes or prepared pixels."""
    context = context_of(request)
    submission, options = await one_submission(request, PredictOptions)
    return await answering.predict(context.service, submission, options, context.visit)


@router.post(
    "/predict/batch",
    response_model_exclude_unset=True,
    openapi_extra=takes_files(
        PredictOptions,
        schemas.BatchRequest,
        {"two drawings": {"items": TWO_ITEMS, "batch": "monday"}},
        several=True,
        raw=False,
        leave_out=("explain", "target"),
    ),
)
@allow(Role.CLIENT, keyless=True, max_bytes=MAX_BATCH_BYTES)
async def predict_batch(request: Request) -> BatchReply:
    """Read up to 1,000 digits. A bad item gets an error in its place and fails no other."""
    context = context_of(request)
    items, options = await many_submissions(request, PredictOptions)
    engine = await context.service.digit_engine(options.model)
    outcomes = await answering.predict_many(context.service, engine, items, options, context.visit)
    return BatchReply(
        results=[o if isinstance(o, Prediction) else ItemError(error=problem(o)) for o in outcomes]
    )


@router.post(
    "/read",
    response_model_exclude_unset=True,
    openapi_extra=takes_files(
        ReadOptions,
        schemas.ReadRequest,
        {
            "a drawn 17": {"strokes": ONE + SEVEN},
            "one of a roster": {"strokes": ONE + SEVEN, "choices": ["11", "17", "71"]},
        },
    ),
)
@allow(Role.PUBLIC, keyless=True, max_bytes=MAX_REQUEST_BYTES)
async def read(request: Request) -> Reading | FormReading:
    """Read whole numbers, or the fields of a form: by its `template`, or by bare `regions`."""
    context = context_of(request)
    submission, options = await one_submission(request, ReadOptions)
    return await answering.read(context.service, submission, options, context.visit)


@router.post(
    "/tables",
    response_model_exclude_unset=True,
    openapi_extra=takes_files(TableOptions, schemas.TablesRequest),
)
@allow(Role.CLIENT, keyless=True, max_bytes=MAX_REQUEST_BYTES)
async def read_tables(request: Request) -> TablesReading:
    """Find the ruled tables on a page, and read every cell."""
    context = context_of(request)
    submission, options = await one_submission(request, TableOptions)
    return await answering.read_tables(context.service, submission, options, context.visit)
