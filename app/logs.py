"""The process's own log, on standard error: JSON lines, or plain text for a terminal.

A record may carry named values, as `extra={"facts": {...}}`.
"""

import logging
import sys
from contextvars import ContextVar
from datetime import UTC, datetime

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
            **vars(record).get("facts", {}),
        }
        if current := request_id.get():
            line["request_id"] = current
        if record.exc_info:
            line["exception"] = _encodable(self.formatException(record.exc_info))
        return orjson.dumps(line).decode()


class TextFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        facts = (ascii(fact).strip("'") for fact in vars(record).get("facts", {}).values())
        return " ".join([super().formatMessage(record), *facts])


def configure_logging(settings: Settings) -> None:
    text = TextFormatter("%(asctime)s %(levelname)-7s %(message)s", "%H:%M:%S")
    plain = sys.stderr.isatty() if settings.log_format == "auto" else settings.log_format == "text"
    handler = logging.StreamHandler()
    handler.setFormatter(text if plain else JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for ours in ("app", "model"):
        logging.getLogger(ours).setLevel(settings.log_level.upper())


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
