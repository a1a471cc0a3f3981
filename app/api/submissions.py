"""The ways that handwriting and its options may be sent, reduced to one."""

from functools import cache, lru_cache
from typing import Any, TypeVar, cast, get_args
from urllib.parse import parse_qsl

from pydantic import TypeAdapter, ValidationError

from app.api.bodies import UTF8_BOM, Part, parse_json, parse_multipart
from app.api.exchange import Exchange
from app.api.problems import invalid
from app.serving.requests import MAX_BATCH_ITEMS, Options, Submission
from app.store.entries import Name
from model.errors import BadInput, TooLarge
from model.files.images import decode_base64
from model.intake.original import InputKind

AnyOptions = TypeVar("AnyOptions", bound=Options)

KINDS: tuple[InputKind, ...] = get_args(InputKind)
FILE_FIELDS = ("file", "files")
MAX_OPTION_PARTS = 100


def one_submission(
    exchange: Exchange, query: bytes, kind: type[AnyOptions]
) -> tuple[Submission, AnyOptions]:
    if (parts := parse_multipart(exchange, MAX_OPTION_PARTS)) is not None:
        files, given = _split_form(parts, exchange)
        if len(files) > 1:
            raise BadInput("Send one file, or use POST /api/v1/predict/batch for several.")
        submission = files[0]
    elif _is_json(exchange):
        given = parse_json(exchange.body, exchange)
        submission = _take_ink(given)
    elif exchange.body:
        submission, given = Submission("image", exchange.body), {}
    else:
        raise BadInput(
            "The request is empty. Send an image as the body or as the form field `file`, or "
            "JSON with `image`, `strokes` or `pixels`.",
            code="empty",
        )
    options = parse_options(kind, query, given)
    submission.reference = options.reference or submission.reference
    return submission, options


def many_submissions(
    exchange: Exchange, query: bytes, kind: type[AnyOptions]
) -> tuple[list[Submission | BadInput], AnyOptions]:
    """An item that is at fault takes its place in the list as an error."""
    if (parts := parse_multipart(exchange, MAX_BATCH_ITEMS + MAX_OPTION_PARTS)) is not None:
        files, given = _split_form(parts, exchange)
        _check_count(files)
        return list(files), parse_options(kind, query, given)
    given = parse_json(exchange.body, exchange) if _is_json(exchange) else {}
    items = given.pop("items", None)
    if not isinstance(items, list) or not items:
        raise BadInput('Send form fields named `file`, or JSON as {"items": [{"image": ...}]}.')
    _check_count(items)
    return [_item(item) for item in items], parse_options(kind, query, given)


def parse_options(kind: type[AnyOptions], query: bytes, given: dict[str, Any]) -> AnyOptions:
    """The query's options, under those that the body gives."""
    if not given:
        return cast(AnyOptions, _query_options(kind, query))
    nested = given.pop("options", {})
    if not isinstance(nested, dict):
        raise BadInput("`options` must be a JSON object.")
    return _validate(kind, _fields(parse_qsl(query.decode(errors="replace"))) | nested | given)


@lru_cache(maxsize=64)  # callers mostly repeat one query
def _query_options(kind: type[Options], query: bytes) -> Options:
    return _validate(kind, _fields(parse_qsl(query.decode(errors="replace"))))


def _validate(kind: type[AnyOptions], fields: dict[str, Any]) -> AnyOptions:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise invalid(error.errors()) from None


def _fields(pairs: list[tuple[str, str]]) -> dict[str, Any]:
    fields: dict[str, Any] = dict(pairs)
    if "choices" in fields:  # repeated, since a comma may be part of a number
        fields["choices"] = [value for name, value in pairs if name == "choices"]
    return fields


def _is_json(exchange: Exchange) -> bool:
    """Told by the bytes, since no image format opens like JSON; failing that, by the header."""
    start = exchange.body[:64].removeprefix(UTF8_BOM).lstrip()
    if start.startswith((b"{", b"[")):
        return True
    declared = b"json" in exchange.headers.get(b"content-type", b"")
    return declared and bool(start) and exchange.body.isascii()


def _split_form(parts: list[Part], exchange: Exchange) -> tuple[list[Submission], dict[str, Any]]:
    files, pairs = [], []
    given: dict[str, Any] = {}
    for part in parts:
        if part.name in FILE_FIELDS:
            files.append(Submission("image", part.data, part.filename or None))
        elif part.name == "options":
            given |= parse_json(part.data or b"{}", exchange)
        elif part.filename is None and (value := part.data.decode(errors="replace")):
            pairs.append((part.name, value))
    if not files:
        raise BadInput("The form has no field named `file`. Send the image under that name.")
    return files, _fields(pairs) | given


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
