"""Handwriting and its options may come as a form, as JSON or as a bare file. All become JSON."""

from collections import defaultdict
from contextlib import suppress
from typing import Any, ClassVar, get_args

import orjson
from pydantic import BaseModel, Field, SkipValidation
from pydantic.json_schema import SkipJsonSchema
from starlette.requests import Request

from app.api.access import HOW_TO_SEND_A_KEY, KEYLESS
from app.api.bodies import UTF8_BOM, Body, parse_form, parse_json
from app.api.openapi import BINARY, Json, file_body
from app.api.request_context import context_of
from app.errors import Unauthorised
from app.serving.requests import Submission
from model.errors import BadInput
from model.files.images import decode_base64
from model.schema import InputKind

Pairs = list[tuple[str, Any]]

MAX_OPTION_PARTS = 99
JSON_OPTIONS = ("regions", "tables", "sums", "rosters", "columns")  # JSON, even in a query or form
INPUT_KINDS = get_args(InputKind)
YES = ("true", "t", "yes", "y", "on", "1")
OPTIONS_FIELD = {"type": "string", "description": "Options, as a JSON object.", "default": "{}"}
IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "The same request under the same key is logged once.",
    "schema": {"type": "string"},
}


def _drop_defaults(schema: Json) -> None:
    """A generated client would send them in the body, and so override the query."""
    for field in schema["properties"].values():
        field.pop("default", None)


class Ink(BaseModel, extra="forbid", frozen=True, use_attribute_docstrings=True):
    """Handwriting in JSON. Subclasses add its other kinds, which the intake validates."""

    image: SkipValidation[str | None] = Field(None, exclude=True)
    """A file as base64, or as a data URL."""

    def inks(self) -> list[Submission]:
        if not isinstance(self.image, str | None):
            raise BadInput("`image` must be text: base64, or a data URL.")
        return [
            Submission(kind, decode_base64(ink) if kind == "image" else ink)
            for kind in INPUT_KINDS
            if (ink := vars(self).get(kind)) is not None
        ]


class OptionsBody(Body, json_schema_extra=_drop_defaults):
    """A subclass adds a route's options, which come in the query, as JSON or both."""

    unlisted: ClassVar[tuple[str, ...]] = ()  # inherited options that this route refuses

    @classmethod
    async def as_json(cls, request: Request) -> Json:
        body = await request.body()
        given = parse_json(body, request) if body else {}
        return dict(cls._from_text(request.query_params.multi_items())) | given

    @classmethod
    def query_names(cls) -> set[str]:
        return {name for name, field in cls.model_fields.items() if not field.exclude}

    @classmethod
    def openapi_extra(cls) -> Json:
        parameters = [
            {
                "name": name,
                "in": "query",
                "description": schema.get("description", ""),
                "schema": schema.get("anyOf", [schema])[0],
            }
            for name, schema in cls.model_json_schema()["properties"].items()
            if name in cls.query_names().difference(cls.unlisted)
            and (name not in JSON_OPTIONS or schema.get("type") == "boolean")
        ]
        return {"parameters": parameters}

    @classmethod
    def _from_text(cls, texts: list[tuple[str, str]]) -> Pairs:
        """The options in a query or a form. An empty one counts as not given."""
        pairs: Pairs = []
        lists = defaultdict[str, list[str]](list)
        for name, text in texts:
            if text and name in getattr(cls, "lists", ()):  # a comma may be part of a number
                lists[name].append(text)
            elif text:
                pairs.append((name, _json_or_text(text) if name in JSON_OPTIONS else text))
        return [*pairs, *lists.items()]


class FileBody(OptionsBody):
    """Options with files, which may also come as a form. Other fields have `exclude=True`."""

    max_files: ClassVar[int] = 1
    # Submissions, from a form or a bare body. No JSON can supply a strict tuple.
    files: SkipJsonSchema[tuple[Any, ...]] = Field((), strict=True, exclude=True)

    @classmethod
    async def as_json(cls, request: Request) -> Json:
        has_query = request.scope["query_string"]
        pairs = cls._from_text(request.query_params.multi_items()) if has_query else []
        if form := await parse_form(request, cls.max_files + MAX_OPTION_PARTS):
            pairs += cls._from_text([pair for pair in form.fields if pair[0] != "options"])
            for name, text in form.fields:
                if name == "options" and text:
                    pairs += parse_json(text.encode(), request).items()
            pairs.append(("files", tuple(form.files)))
        elif _is_json(body := await request.body(), request):
            pairs += parse_json(body, request).items()
        elif body:
            pairs.append(("files", (Submission("image", body),)))
        else:
            raise BadInput(
                "The request is empty. Send an image as the body or as the form field `file`, or "
                "JSON with `image`, `strokes` or `pixels`.",
                code="empty",
            )
        return merge_options(pairs, request)

    @classmethod
    def openapi_extra(cls) -> Json:
        parameters = super().openapi_extra()["parameters"]
        if any(parameter["name"] == "log" for parameter in parameters):
            parameters.append(IDEMPOTENCY_KEY)
        file = {"type": "array", "items": BINARY} if cls.max_files > 1 else BINARY
        return {"parameters": parameters} | file_body(file=file, options=OPTIONS_FIELD)


class InkBody(FileBody, Ink):
    def submissions(self) -> list[Submission]:
        inks = self.inks()
        if len(inks) + bool(self.files) != 1:
            raise BadInput("Send exactly one of `file`, `image`, `strokes` and `pixels`.")
        if len(self.files) > self.max_files == 1:
            raise BadInput(
                "Send one file. For several, use POST /api/v1/predict/batch or /api/v1/documents."
            )
        reference = getattr(self, "reference", None)
        return [Submission(s.kind, s.content, reference or s.reference) for s in inks or self.files]

    def submission(self) -> Submission:
        return self.submissions()[0]


def merge_options(pairs: Pairs, request: Request) -> Json:
    """The last of each name wins, but nothing overrules a `log` that is not plainly true."""
    against = [pair for pair in pairs if pair[0] == "log" and str(pair[1]).lower() not in YES]
    options, caller = dict(pairs + against), context_of(request).caller
    if caller is KEYLESS and options.get("template"):
        raise Unauthorised(f"A stored template needs a key. {HOW_TO_SEND_A_KEY}")
    if options.get("batch") and isinstance(options["batch"], str):
        options["batch"] = caller.batch_prefix + options["batch"]
    return options


def _json_or_text(text: str) -> Any:
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(text)
    return text  # validation will say what was expected


def _is_json(body: bytes, request: Request) -> bool:
    """Told by the bytes, since no image format opens like JSON; failing that, by the header."""
    start = body[:64].removeprefix(UTF8_BOM).lstrip()
    is_called_json = "json" in request.headers.get("content-type", "")
    return start.startswith((b"{", b"[")) or (bool(start) and is_called_json and body.isascii())
