"""JSON and multipart bodies, parsed from memory, and JSON replies."""

from dataclasses import dataclass, field
from typing import Any

import orjson
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header
from starlette.responses import Response

from app.api.exchange import Exchange
from model.errors import BadInput, TooLarge

MAX_JSON_VALUES = 2_000_000
BYTES_PER_VALUE = 64  # roughly what a number or a list takes once parsed
UTF8_BOM = b"\xef\xbb\xbf"


class JsonReply(Response):
    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)


def parse_json(text: bytes, exchange: Exchange) -> dict[str, Any]:
    if len(text) > 2**16:  # parsing can multiply its size by thirty
        values = sum(map(text.count, (b",", b"[", b"{")))
        if values > MAX_JSON_VALUES:
            raise TooLarge(f"The JSON has over {MAX_JSON_VALUES:,} values. Send less at a time.")
        exchange.hold(values * BYTES_PER_VALUE)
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


@dataclass
class Part:
    name: str = ""
    filename: str | None = None
    chunks: list[bytes] = field(default_factory=list)

    @property
    def data(self) -> bytes:
        return b"".join(self.chunks)


def parse_multipart(exchange: Exchange, max_parts: int) -> list[Part] | None:
    """The parts of a form, or None if the body is not one."""
    content_type = exchange.headers.get(b"content-type", b"")
    if content_type[:10].lower() != b"multipart/":
        return None
    boundary = _parameters(content_type).get(b"boundary", b"")
    if b"--" + boundary not in exchange.body[:1024] or not boundary:
        if not exchange.body.lstrip().startswith(b"--"):
            return None  # an image under the wrong Content-Type
        raise _broken_form("its boundary is not the one in Content-Type")
    return _FormReader(max_parts).read(exchange.body, boundary)


def uploaded_file(exchange: Exchange) -> tuple[str | None, bytes]:
    """The name and bytes of a file sent as the form field `file`, or as the whole body."""
    parts = parse_multipart(exchange, max_parts=10)
    if parts is None:
        return None, exchange.body
    for part in parts:
        if part.name == "file":
            return part.filename, part.data
    raise BadInput("The form has no field named `file`. Send the file under that name.")


class _FormReader:
    """Starlette's own reader spools to disk through a thread, though the body is in memory."""

    def __init__(self, max_parts: int) -> None:
        self._max_parts = max_parts
        self._parts: list[Part] = []
        self._header = self._value = b""
        self._ended = False

    def read(self, body: bytes, boundary: bytes) -> list[Part]:
        try:
            parser = MultipartParser(
                boundary,
                {
                    "on_part_begin": self._begin_part,
                    "on_header_field": self._add_to_header,
                    "on_header_value": self._add_to_value,
                    "on_header_end": self._end_header,
                    "on_part_data": self._add_to_part,
                    "on_end": self._end,
                },
            )
            parser.write(body)
        except FormParserError as error:
            raise _broken_form(str(error)) from None
        if not self._ended:
            raise _broken_form("it is cut short")
        return self._parts

    def _begin_part(self) -> None:
        if len(self._parts) == self._max_parts:
            raise TooLarge("The form has too many parts. Send fewer files at a time.")
        self._parts.append(Part())

    def _add_to_header(self, data: bytes, start: int, end: int) -> None:
        self._header += data[start:end]

    def _add_to_value(self, data: bytes, start: int, end: int) -> None:
        self._value += data[start:end]

    def _end_header(self) -> None:
        if self._header.lower() == b"content-disposition":
            given, part = _parameters(self._value), self._parts[-1]
            part.name = given.get(b"name", b"").decode(errors="replace")
            if b"filename" in given:
                name = given[b"filename"].decode(errors="replace")
                part.filename = "".join(c for c in name if c >= " " and c != "\x7f")[-255:]
        self._header = self._value = b""

    def _add_to_part(self, data: bytes, start: int, end: int) -> None:
        self._parts[-1].chunks.append(data[start:end])

    def _end(self) -> None:
        self._ended = True


def _parameters(header: bytes) -> dict[bytes, bytes]:
    try:
        return parse_options_header(header)[1]
    except (ValueError, TypeError):
        raise _broken_form("a header cannot be parsed") from None


def _broken_form(why: str) -> BadInput:
    return BadInput(
        f"The multipart form cannot be read: {why}. Let your HTTP client build it, as "
        "`curl -F file=@digit.png` does.",
        code="invalid_form",
    )
