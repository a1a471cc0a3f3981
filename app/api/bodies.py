"""JSON and multipart bodies."""

import sys
from typing import Any, NamedTuple

import orjson
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from app.api.parameters import refusal
from app.api.request_context import context_of
from app.store.entries import printable_name
from model.errors import BadInput, TooLarge

MAX_JSON_VALUES = 2_000_000
BYTES_PER_VALUE = 64  # roughly what a number or a list takes once parsed
UTF8_BOM = b"\xef\xbb\xbf"
FILE_FIELDS = ("file", "files")
JSON_OPTIONS = ("regions", "sums", "rosters", "columns")  # where all is text, they come as JSON


class File(NamedTuple):
    name: str | None
    data: bytes


class Form(NamedTuple):
    files: list[File]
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
        raise BadInput('Send a JSON object, such as {"strokes": [...]}.', code="invalid_json")
    return parsed


async def parse_form(request: Request, max_parts: int) -> Form | None:
    """None if the body is not a form. A form has at least one file."""
    content_type = request.headers.get("content-type", "").lower()
    if not content_type.startswith("multipart/") or "boundary" not in content_type:
        return None
    parser = _WholeFormParser(request, max_parts)
    try:
        parts = await parser.parse()
    except (MultiPartException, ValueError, TypeError) as error:
        raise _broken_form(str(error)) from None
    form, strays = Form([], []), []
    try:
        for name, part in parts.multi_items():
            if name in FILE_FIELDS and isinstance(part, str):
                form.files.append(File(None, _as_sent(part)))
            elif isinstance(part, str):
                form.fields.append((name, part))
            elif name in FILE_FIELDS:
                form.files.append(File(printable_name(part.filename), await part.read()))
            elif name in ("options", *JSON_OPTIONS):
                form.fields.append((name, (await part.read()).decode("utf-8-sig", "replace")))
            elif part.size:
                strays.append(name)
    finally:
        await parts.close()
    if not parser.ended:
        raise _broken_form("It is cut short.")
    if not form.files:
        raise BadInput("The form has no field named `file`. Send the file under that name.")
    if strays:
        raise refusal(f"The form has a file under {strays[0][:60]!r}. Name each one `file`.")
    return form


async def uploaded_file(request: Request) -> File:
    """A file sent as the form field `file`, or as the whole body."""
    if not (form := await parse_form(request, max_parts=10)):
        return File(None, await request.body())
    if form.fields:
        raise refusal(f"The form takes only `file`. Give {form.fields[0][0][:60]!r} in the query.")
    if len(form.files) > 1:
        raise refusal("The form has several files. Send one.")
    return form.files[0]


class _WholeFormParser(MultiPartParser):
    """Starlette's own drops the last part of a form that is cut short, and says nothing."""

    def __init__(self, request: Request, max_parts: int) -> None:
        super().__init__(  # the route's limit on bytes is the only one
            request.headers,
            request.stream(),
            max_files=max_parts,
            max_fields=max_parts,
            max_part_size=sys.maxsize,
        )
        self.parts_left, self.ended = max_parts, False

    def on_part_begin(self) -> None:
        if not self.parts_left:
            raise TooLarge("The form has too many parts. Send fewer files at a time.")
        self.parts_left -= 1
        super().on_part_begin()

    def on_end(self) -> None:
        self.ended = True


def _as_sent(text: str) -> bytes:
    """Starlette takes a file with no name for text: UTF-8 if it can be, or else Latin-1."""
    is_text = text.startswith(("{", "\ufeff")) or max(text, default="") > "\xff"
    return text.encode("utf-8" if is_text else "latin-1")


def _broken_form(why: str) -> BadInput:
    return BadInput(
        f"The multipart form cannot be read. {why} Let your HTTP client build it, as "
        "`curl -F file=@digit.png` does.",
        code="invalid_form",
    )
