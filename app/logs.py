"""The process's own log, on standard error: JSON lines, or plain text for a terminal."""

import logging
import os
import select
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import quote

import orjson

from app.settings import Settings

# A pipe may mix a longer write with those of other processes.
WHOLE_WRITE_BYTES = getattr(select, "PIPE_BUF", 512)

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": _encodable(record.getMessage()),
        }
        if current := request_id.get():
            line["request_id"] = current
        if record.exc_info:
            line["exception"] = _encodable(self.formatException(record.exc_info))
        return orjson.dumps(line).decode()


class Finished(NamedTuple):
    """A request that has had its reply."""

    time: float
    request_id: str
    method: str
    path: str
    route: str
    status: int
    seconds: float


class AccessLog:
    """A line for each request. JSON goes around `logging`, which would cost a fifth of one."""

    def __init__(self, settings: Settings) -> None:
        self._logger = logging.getLogger("app.access")
        self._enabled = settings.access_log and settings.log_level in ("debug", "info")
        self._plain = _is_plain(settings)
        self._standing = {"level": "info", "logger": self._logger.name, "pid": os.getpid()}

    def write(self, requests: Iterable[Finished]) -> None:
        if not self._enabled:
            return
        if self._plain:
            for request in requests:
                self._logger.info("%s %s %d", request.method, quote(request.path), request.status)
            return
        with suppress(OSError):  # a log that cannot be written must not fail the service
            for text in _joined(map(self._line, requests), WHOLE_WRITE_BYTES):
                os.write(sys.stderr.fileno(), text)

    def _line(self, request: Finished) -> bytes:
        line = {
            "time": datetime.fromtimestamp(request.time, UTC),
            **self._standing,
            "message": "request",
            "request_id": request.request_id,
            "method": request.method,
            "path": request.path,
            "status": request.status,
            "ms": round(request.seconds * 1000, 2),
        }
        return orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE)


def configure_logging(settings: Settings) -> None:
    text = logging.Formatter("%(asctime)s %(levelname)-7s %(message)s", "%H:%M:%S")
    handler = logging.StreamHandler()
    handler.setFormatter(text if _is_plain(settings) else JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for ours in ("app", "model"):
        logging.getLogger(ours).setLevel(settings.log_level.upper())


def _is_plain(settings: Settings) -> bool:
    return settings.log_format == "text" or (settings.log_format == "auto" and sys.stderr.isatty())


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _joined(lines: Iterable[bytes], limit: int) -> Iterator[bytes]:
    text = b""
    for line in lines:
        if text and len(text) + len(line) > limit:
            yield text
            text = b""
        text += line
    if text:
        yield text
