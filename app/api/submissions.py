"""The ways that handwriting and its options may be sent, reduced to one."""

from functools import cache
from typing import Any, TypeVar, get_args

from pydantic import TypeAdapter, ValidationError
from starlette.requests import Request

from app.api.bodies import UTF8_BOM, Form, parse_form, parse_json
from app.api.problems import invalid
from app.serving.requests import MAX_BATCH_ITEMS, Options, Submission
from app.store.entries import Name
from model.errors import BadInput, TooLarge
from model.files.images import decode_base64
from model.intake.original import InputKind

AnyOptions = TypeVar("AnyOptions", bound=Options)

KINDS: tuple[InputKind, ...] = get_args(InputKind)
MAX_OPTION_PARTS = 100


async def one_submission(request: Request, kind: type[AnyOptions]) -> tuple[Submission, AnyOptions]:
    given: dict[str, Any] | None
    if form := await parse_form(request, MAX_OPTION_PARTS):
        if len(form.files) > 1:
            raise BadInput("Send one file, or use POST /api/v1/predict/batch for several.")
        [submission], given = _images(form), form_options(form, request)
    elif (given := await _json_body(request)) is not None:
        submission = _take_ink(given)
    elif body := await request.body():
        submission, given = Submission("image", body), {}
    else:
        raise BadInput(
            "The request is empty. Send an image as the body or as the form field `file`, or "
            "JSON with `image`, `strokes` or `pixels`.",
            code="empty",
        )
    options = parse_options(kind, request, given)
    submission.reference = options.reference or submission.reference
    return submission, options


async def many_submissions(
    request: Request, kind: type[AnyOptions]
) -> tuple[list[Submission | BadInput], AnyOptions]:
    """An item that is at fault takes its place in the list as an error."""
    if form := await parse_form(request, MAX_BATCH_ITEMS + MAX_OPTION_PARTS):
        _check_count(form.files)
        return list(_images(form)), parse_options(kind, request, form_options(form, request))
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
    try:
        return kind.model_validate(_fields(request.query_params.multi_items()) | nested | given)
    except ValidationError as error:
        raise invalid(error.errors()) from None


def form_options(form: Form, request: Request) -> dict[str, Any]:
    fields = _fields(form.fields)
    as_json = fields.pop("options", "{}")
    return fields | parse_json(as_json.encode(), request)


def _fields(pairs: list[tuple[str, str]]) -> dict[str, Any]:
    pairs = [(name, value) for name, value in pairs if value]
    fields: dict[str, Any] = dict(pairs)
    if "choices" in fields:  # repeated, since a comma may be part of a number
        fields["choices"] = [value for name, value in pairs if name == "choices"]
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
