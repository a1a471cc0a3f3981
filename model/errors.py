"""One family of errors. A message names the cause and the remedy, and is fit to show a user."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any


class InkdigitError(Exception):
    code = "error"

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        if code is not None:
            self.code = code


class BadInput(InkdigitError):
    code = "bad_input"


class UnsupportedFormat(BadInput):
    code = "unsupported_format"


class TooLarge(BadInput):
    code = "too_large"


class PageDoesNotMatch(BadInput):
    code = "page_does_not_match"


class Abandoned(InkdigitError):
    code = "abandoned"


class MissingData(InkdigitError):
    code = "missing_data"


class BadWeights(InkdigitError):
    code = "bad_weights"


class TrainingFailed(InkdigitError):
    code = "training_failed"


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Put the file or line that was being read in front of the message of any bad input."""
    try:
        yield
    except BadInput as error:
        raise type(error)(f"{place}: {error}", code=error.code) from error


def finding(fault: Mapping[str, Any], *place: object) -> str:
    """One of pydantic's faults as `place: message`. By default, the place is the fault's own."""
    where = ".".join(str(part)[:60] for part in place or fault["loc"] if part not in ("", "body"))
    message = str(fault["msg"]).removeprefix("Value error, ")
    if fault["type"] == "extra_forbidden":
        message = "there is no such option"
    elif "\\x00" in message:
        message = "control characters are not allowed"
    return f"{where}: {message}" if where else message
