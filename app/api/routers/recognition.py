from fastapi import Request, Response

from app.api import schemas
from app.api.access import Role
from app.api.bodies import JsonReply
from app.api.exchange import exchange_of
from app.api.guards import MIB, allow, guarded_router
from app.api.openapi import BINARY, query_parameters, request_body
from app.api.problems import problem
from app.api.submissions import many_submissions, one_submission
from app.serving import predicting, reading
from app.serving.requests import PredictOptions, ReadOptions
from model.errors import InkdigitError
from model.files.input_limits import MAX_BYTES

router = guarded_router("/api/v1", "recognition")

BODIES = (schemas.PredictRequest, schemas.BatchRequest, schemas.ReadRequest)
MAX_REQUEST_BYTES = MAX_BYTES * 3 // 2  # the largest image as base64, with options
MAX_BATCH_BYTES = 128 * MIB

OPTIONS_FIELD = {"type": "string", "description": "Options, as a JSON object.", "default": "{}"}
SEVEN = [[[10, 10], [70, 10], [35, 100]]]
ONE = [[[-30, 10], [-30, 100]]]


@router.post(
    "/predict",
    response_model=schemas.Prediction,
    openapi_extra={
        "parameters": query_parameters(PredictOptions),
        "requestBody": request_body(
            json=schemas.PredictRequest,
            examples={
                "a drawn 7": {"strokes": SEVEN},
                "a strict preview": {"strokes": SEVEN, "min_confidence": 0.99, "log": False},
            },
            form={"file": BINARY, "options": OPTIONS_FIELD},
            raw=True,
        ),
    },
)
@allow(Role.CLIENT, max_bytes=MAX_REQUEST_BYTES)
async def predict(request: Request) -> Response:
    """Read one digit from an image, strokes or prepared pixels."""
    exchange = exchange_of(request)
    submission, options = one_submission(exchange, request.scope["query_string"], PredictOptions)
    reply = await predicting.predict(exchange.service, submission, options, exchange.visit)
    return JsonReply(reply)


@router.post(
    "/predict/batch",
    response_model=schemas.BatchReply,
    openapi_extra={
        "parameters": query_parameters(PredictOptions, leave_out=("explain", "target")),
        "requestBody": request_body(
            json=schemas.BatchRequest,
            examples={
                "two drawings": {
                    "items": [{"strokes": ONE}, {"strokes": SEVEN, "reference": "second"}],
                    "batch": "monday",
                }
            },
            form={"file": {"type": "array", "items": BINARY}, "options": OPTIONS_FIELD},
        ),
    },
)
@allow(Role.CLIENT, max_bytes=MAX_BATCH_BYTES)
async def predict_batch(request: Request) -> Response:
    """Read up to 1,000 digits. A bad item gets an error in its place and fails no other."""
    exchange = exchange_of(request)
    items, options = many_submissions(exchange, request.scope["query_string"], PredictOptions)
    _, outcomes = await predicting.predict_many(exchange.service, items, options, exchange.visit)
    results = [{"error": problem(o)} if isinstance(o, InkdigitError) else o for o in outcomes]
    return JsonReply({"results": results})


@router.post(
    "/read",
    response_model=schemas.Reading | schemas.FormReading,
    openapi_extra={
        "parameters": query_parameters(ReadOptions, leave_out=("regions",)),
        "requestBody": request_body(
            json=schemas.ReadRequest,
            examples={
                "a drawn 17": {"strokes": ONE + SEVEN},
                "one of a roster": {"strokes": ONE + SEVEN, "choices": ["11", "17", "71"]},
            },
            form={"file": BINARY, "options": OPTIONS_FIELD},
            raw=True,
        ),
    },
)
@allow(Role.CLIENT, max_bytes=MAX_REQUEST_BYTES)
async def read(request: Request) -> Response:
    """Read whole numbers, or the named `regions` of a form."""
    exchange = exchange_of(request)
    submission, options = one_submission(exchange, request.scope["query_string"], ReadOptions)
    return JsonReply(await reading.read(exchange.service, submission, options, exchange.visit))
