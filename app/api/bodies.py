"""JSON and multipart bodies."""

import math
from typing import Any, NamedTuple

import orjson
from pydantic import BaseModel
from python_multipart import multipart
from starlette.requests import Request

from app.api.request_context import context_of
from app.serving.requests import Submission
from model.errors import BadInput, TooLarge
from model.pages.files import printable_name

MAX_JSON_VALUES = 2_000_000
BYTES_PER_VALUE = 64  # roughly what a number or a list takes once parsed
UTF8_BOM = b"\xef\xbb\xbf"
# The route's limit on bytes is the only one, and no part goes to a temporary file.
FORM_CONFIG = dict.fromkeys(("MAX_FIELDS", "MAX_FIELD_SIZE", "MAX_MEMORY_FILE_SIZE"), math.inf)


class Body(BaseModel):
    """A route's body. One that need not be sent as JSON overrides these methods."""

    @classmethod
    async def as_json(cls, request: Request) -> dict[str, Any]:
        """What FastAPI is to validate."""
        return parse_json(await request.body(), request)

    @classmethod
    def query_names(cls) -> set[str]:
        """The fields that may be given in the query."""
        return set()

    @classmethod
    def openapi_extra(cls) -> dict[str, Any]:
        return {}


class Form(NamedTuple):
    files: list[Submission]  # the parts named `file`
    fields: list[tuple[str, str]]


def parse_json(text: bytes, request: Request) -> dict[str, Any]:
    if len(text) > 2**16:  # parsing can multiply its size by thirty
        values = sum(map(text.count, (b",", b"[", b"{")))
        if values > MAX_JSON_VALUES:
            raise TooLarge(f"The JSON has over {MAX_JSON_VALUES:,} values. Send less at a time.")
        context_of(request).hold(values * BYTES_PER_VALUE)
    try:
        parsed = orjson.loads(text.removeprefix(UTF8_BOM))
    except orjson.JSONDecodeError as error:
        raise BadInput(
            f"This is not valid JSON: {error}. Check the syntax there; NaN and Infinity are not "
            "JSON, so every number must be finite.",
            code="invalid_json",
        ) from None
    if not isinstance(parsed, dict):
        raise BadInput("Send a JSON object. /docs describes its fields.", code="invalid_json")
    return parsed


async def parse_form(request: Request, max_parts: int) -> Form | None:
    """None if the body is not a form. A form has at least one file."""
    content_type = request.headers.get("content-type", "")
    if not content_type.lower().startswith("multipart/") or "boundary" not in content_type.lower():
        return None
    form, ended = Form([], []), []

    def add(part: multipart.Field | multipart.File) -> None:
        if len(form.files) + len(form.fields) == max_parts:
            raise TooLarge("The form has too many parts. Send fewer files at a time.")
        if isinstance(part, multipart.File):
            part.file_object.seek(0)
            data, name = part.file_object.read(), printable_name(_text(part.file_name))
        else:
            data, name = part.value or b"", None
        if part.field_name == b"file":
            form.files.append(Submission("image", data, name))
        else:
            form.fields.append((_text(part.field_name), _text(data)))

    try:
        boundary = multipart.parse_options_header(content_type)[1].get(b"boundary")
        parser = multipart.FormParser(
            "multipart/form-data", add, add, lambda: ended.append(True), boundary, None, FORM_CONFIG
        )
        async for chunk in request.stream():
            parser.write(chunk)
        if not ended:
            raise ValueError("It is cut short.")
    except ValueError as error:
        raise BadInput(
            f"The multipart form cannot be read. {error} Let your HTTP client build it, as "
            "`curl -F file=@digit.png` does.",
            code="invalid_form",
        ) from None
    if not form.files:
        raise BadInput("The form has no field named `file`. Send the file under that name.")
    return form


async def uploaded_file(request: Request) -> Submission:
    """A file sent as the form field `file`, or as the whole body."""
    if not (form := await parse_form(request, max_parts=10)):
        return Submission("image", await request.body())
    if form.fields or len(form.files) > 1:
        raise BadInput(
            "The form takes one `file` and nothing else. Give any options in the query.",
            code="invalid_request",
        )
    return form.files[0]


def _text(data: bytes | None) -> str:
    return (data or b"").decode("utf-8-sig", "replace")
