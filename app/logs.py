"""The process's own log, on standard error: JSON lines, or plain text for a terminal."""

import logging
import sys
from contextvars import ContextVar
from datetime import UTC, datetime

import orjson

from app.settings import Settings

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class JsonFormatter(logging.Formatter):
    """Pass `extra={"fields": {...}}` to add keys to the line."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": _encodable(record.getMessage()),
            **getattr(record, "fields", {}),
        }
        if current := request_id.get():
            line["request_id"] = current
        if record.exc_info:
            line["exception"] = _encodable(self.formatException(record.exc_info))
        return orjson.dumps(line).decode()


def configure_logging(settings: Settings) -> None:
    plain = settings.log_format == "text" or (settings.log_format == "auto" and sys.stderr.isatty())
    text = logging.Formatter("%(asctime)s %(levelname)-7s %(message)s", "%H:%M:%S")
    handler = logging.StreamHandler()
    handler.setFormatter(text if plain else JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for ours in ("app", "model"):
        logging.getLogger(ours).setLevel(settings.log_level.upper())


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
