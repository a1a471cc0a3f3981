"""Every failure as an RFC 9457 problem document."""

from collections.abc import Iterable, Mapping
from http import HTTPStatus
from typing import Any

import orjson
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.responses import Response

from app.errors import Conflict, Forbidden, NotFound, RateLimited, Stale, Unauthorised, Unavailable
from model import errors
from model.errors import BadInput, InkdigitError, finding

MEDIA_TYPE = "application/problem+json"
PROBLEM_RESPONSE = {"content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}}

STATUSES: dict[type, int] = {
    Unauthorised: 401,
    Forbidden: 403,
    NotFound: 404,
    errors.Abandoned: 408,
    Conflict: 409,
    errors.MissingData: 409,
    Stale: 412,
    errors.TooLarge: 413,
    errors.UnsupportedFormat: 415,
    errors.BadInput: 422,
    errors.BadWeights: 422,
    RateLimited: 429,
    Unavailable: 503,
}
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}
ROUTING_ADVICE = {
    404: "Nothing is at this path. /docs lists the routes.",
    405: "This path does not take that method. /docs lists the ones that it takes.",
}


class Problem(BaseModel, use_attribute_docstrings=True):
    type: str
    title: str
    status: int
    detail: str
    """The cause and the remedy, fit to show a user."""
    code: str
    """A short, stable name for the cause."""


def problem(error: Exception) -> Problem:
    status, code = 500, "internal_error"
    detail = "The service failed. Its log has the details, under this reply's X-Request-ID."
    if isinstance(error, RequestValidationError):
        error = invalid(error.errors())
    if isinstance(error, HTTPException):
        status, code = error.status_code, HTTPStatus(error.status_code).name.lower()
        detail = ROUTING_ADVICE.get(status, error.detail)
    elif isinstance(error, InkdigitError):
        status = next((STATUSES[kind] for kind in type(error).__mro__ if kind in STATUSES), 500)
        code, detail = error.code, str(error)
    detail = detail.encode(errors="replace").decode()
    title = HTTPStatus(status).phrase
    return Problem(type="about:blank", title=title, status=status, detail=detail, code=code)


def problem_response(error: Exception, path: str) -> Response:
    document = problem(error)
    headers = getattr(error, "headers", None) or HEADERS.get(document.status)
    if path == "/v2" or path.startswith("/v2/"):  # the Open Inference Protocol has its own shape
        body = orjson.dumps({"error": document.detail})
        return Response(body, document.status, headers, "application/json")
    return Response(document.model_dump_json(), document.status, headers, MEDIA_TYPE)


def invalid(faults: Iterable[Mapping[str, Any]]) -> BadInput:
    """Pydantic's findings in one sentence."""
    findings = [finding(fault) for fault in list(faults)[:5]]
    return BadInput(f"{'; '.join(findings)}. /docs describes every field.", code="invalid_request")
