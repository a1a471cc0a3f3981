"""The process's own log, on standard error: JSON lines, or plain text for a terminal."""

import logging
import os
import sys
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from urllib.parse import quote

import orjson

from app.settings import Settings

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


class AccessLog:
    """A line for each request. JSON goes around `logging`, which would cost a fifth of one."""

    def __init__(self, settings: Settings) -> None:
        self._logger = logging.getLogger("app.access")
        self._enabled = settings.access_log and settings.log_level in ("debug", "info")
        self._plain = _is_plain(settings)
        self._standing = {"level": "info", "logger": self._logger.name, "pid": os.getpid()}

    def write(self, method: str, path: str, status: int, seconds: float) -> None:
        if not self._enabled:
            return
        if self._plain:
            self._logger.info("%s %s %d", method, quote(path), status)
            return
        line = {
            "time": datetime.now(UTC),
            **self._standing,
            "message": "request",
            "request_id": request_id.get(),
            "method": method,
            "path": path,
            "status": status,
            "ms": round(seconds * 1000, 2),
        }
        with suppress(OSError):  # a log that cannot be written must not fail requests
            os.write(sys.stderr.fileno(), orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))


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
