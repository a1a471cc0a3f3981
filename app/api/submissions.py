"""The ways that handwriting and its options may be sent, reduced to one."""

from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, get_args

import orjson
from pydantic import BaseModel, TypeAdapter, ValidationError
from starlette.requests import Request

from app.api.access import HOW_TO_SEND_A_KEY, KEYLESS
from app.api.bodies import JSON_OPTIONS, UTF8_BOM, Form, parse_form, parse_json
from app.api.problems import invalid
from app.api.request_context import context_of
from app.errors import Unauthorised
from app.serving.requests import MAX_BATCH_ITEMS, Options, Submission
from app.store.entries import Name
from model.errors import BadInput, TooLarge
from model.files.images import decode_base64
from model.intake.original import InputKind

AnyOptions = TypeVar("AnyOptions", bound=BaseModel)

KINDS: tuple[InputKind, ...] = get_args(InputKind)
MAX_OPTION_PARTS = 100
YES = ("true", "t", "yes", "y", "on", "1")


async def one_submission(request: Request, kind: type[AnyOptions]) -> tuple[Submission, AnyOptions]:
    [submission, *more], options = await some_submissions(request, kind, MAX_OPTION_PARTS)
    if more:
        raise BadInput(
            "Send one file. For several, use POST /api/v1/predict/batch or /api/v1/documents."
        )
    return submission, options


async def some_submissions(
    request: Request, kind: type[AnyOptions], max_parts: int
) -> tuple[list[Submission], AnyOptions]:
    """Only a form can hold more than one."""
    given: dict[str, Any] | None
    if form := await parse_form(request, max_parts):
        submissions, given = _images(form), _form_options(kind, form, request)
    elif (given := await _json_body(request)) is not None:
        submissions = [_take_ink(given)]
    elif body := await request.body():
        submissions, given = [Submission("image", body)], {}
    else:
        raise BadInput(
            "The request is empty. Send an image as the body or as the form field `file`, or "
            "JSON with `image`, `strokes` or `pixels`.",
            code="empty",
        )
    options = parse_options(kind, request, given)
    if isinstance(options, Options) and options.reference:
        for submission in submissions:
            submission.reference = options.reference
    return submissions, options


async def one_file(request: Request, kind: type[AnyOptions]) -> tuple[bytes, AnyOptions]:
    submission, options = await one_submission(request, kind)
    return files_only([submission])[0].content, options


def files_only(submissions: list[Submission]) -> list[Submission]:
    if any(submission.kind != "image" for submission in submissions):
        raise BadInput("This takes a file: a form's `file`, the body, or `image` in JSON.")
    return submissions


async def many_submissions(
    request: Request, kind: type[AnyOptions]
) -> tuple[list[Submission | BadInput], AnyOptions]:
    """An item that is at fault takes its place in the list as an error."""
    if form := await parse_form(request, MAX_BATCH_ITEMS + MAX_OPTION_PARTS):
        _check_count(form.files)
        return list(_images(form)), parse_options(kind, request, _form_options(kind, form, request))
    given = await _json_body(request) or {}
    items = given.pop("items", None)
    if not isinstance(items, list) or not items:
        raise BadInput('Send form fields named `file`, or JSON as {"items": [{"image": ...}]}.')
    _check_count(items)
    return [_item(item) for item in items], parse_options(kind, request, given)


def parse_options(kind: type[AnyOptions], request: Request, given: dict[str, Any]) -> AnyOptions:
    """The query's options, under those that the body gives."""
    nested = given.pop("options", {})
    if not isinstance(nested, dict):
        raise BadInput("`options` must be a JSON object.")
    query = _fields(kind, request.query_params.multi_items())
    options = _merged([*query.items(), *nested.items(), *given.items()])
    caller = context_of(request).caller
    if caller is KEYLESS and options.get("template"):
        raise Unauthorised(f"A stored template needs a key. {HOW_TO_SEND_A_KEY}")
    if options.get("batch") and isinstance(options["batch"], str):
        options["batch"] = caller.batch_prefix + options["batch"]
    try:
        return kind.model_validate(options)
    except ValidationError as error:
        raise invalid(error.errors()) from None


def _merged(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The last of each name wins, but nothing overrules a `log` that is not plainly true."""
    against = [pair for pair in pairs if pair[0] == "log" and str(pair[1]).lower() not in YES]
    return dict(pairs + against)


def _form_options(kind: type[BaseModel], form: Form, request: Request) -> dict[str, Any]:
    pairs = list(_fields(kind, [pair for pair in form.fields if pair[0] != "options"]).items())
    for name, as_json in form.fields:
        if name == "options" and as_json:
            pairs += parse_json(as_json.encode(), request).items()
    return _merged(pairs)


def _fields(kind: type[BaseModel], pairs: list[tuple[str, str]]) -> dict[str, Any]:
    pairs = [(name, value) for name, value in pairs if value]
    fields = _merged(pairs)
    for name in fields.keys() & getattr(kind, "lists", ()):  # a comma may be part of a number
        fields[name] = [value for key, value in pairs if key == name]
    for name in fields.keys() & JSON_OPTIONS:
        with suppress(orjson.JSONDecodeError):  # validation will say what was expected
            fields[name] = orjson.loads(fields[name])
    return fields


def _images(form: Form) -> list[Submission]:
    return [Submission("image", file.data, file.name) for file in form.files]


async def _json_body(request: Request) -> dict[str, Any] | None:
    """Told by the bytes, since no image format opens like JSON; failing that, by the header."""
    body = await request.body()
    start = body[:64].removeprefix(UTF8_BOM).lstrip()
    if start.startswith((b"{", b"[")) or (
        start and "json" in request.headers.get("content-type", "") and body.isascii()
    ):
        return parse_json(body, request)
    return None


def _take_ink(body: dict[str, Any]) -> Submission:
    """Take the handwriting out of a JSON object, leaving its other keys."""
    sent = [(kind, ink) for kind in KINDS if (ink := body.pop(kind, None)) is not None]
    if len(sent) != 1:
        raise BadInput("Send exactly one of `image`, `strokes` and `pixels`.")
    [(kind, ink)] = sent
    if kind != "image":
        return Submission(kind, ink)
    if not isinstance(ink, str):
        raise BadInput("`image` must be text: base64, or a data URL.")
    return Submission(kind, decode_base64(ink))


def _item(item: object) -> Submission | BadInput:
    if not isinstance(item, dict):
        return BadInput("An item must be an object with `image`, `strokes` or `pixels`.")
    try:
        submission = _take_ink(item)
        submission.reference = _references().validate_python(item.pop("reference", None))
    except BadInput as error:
        return error
    except ValidationError as error:
        return invalid({**fault, "loc": ("reference",)} for fault in error.errors())
    if item:
        return BadInput(f"An item has no option {next(iter(item))[:60]!r}. Give it beside `items`.")
    return submission


@cache
def _references() -> TypeAdapter[str | None]:
    return TypeAdapter(Name | None)


def _check_count(items: list[Any]) -> None:
    if len(items) > MAX_BATCH_ITEMS:
        raise TooLarge(
            f"A batch holds up to {MAX_BATCH_ITEMS:,} items, and this one has {len(items):,}. "
            "Send it in parts."
        )
