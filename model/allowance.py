"""Long work asks now and then whether it may go on, since a thread cannot be interrupted."""

import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from model.errors import Abandoned, TooLarge

T = TypeVar("T")


@dataclass(slots=True)
class Allowance:
    """Processor time for all of one request's work, on however many threads in turn."""

    seconds: float
    abandoned: bool = False
    spent: float = 0.0


current: ContextVar[Allowance | None] = ContextVar("allowance", default=None)
_began: ContextVar[float | None] = ContextVar("began", default=None)


def charged(work: Callable[[], T]) -> T:
    """Do work on this thread at the cost of the current allowance, if there is one."""
    token = _began.set(began := time.thread_time())
    try:
        check()
        return work()
    finally:
        _began.reset(token)
        if allowance := current.get():
            allowance.spent += time.thread_time() - began


def check() -> None:
    allowance, began = current.get(), _began.get()
    if allowance is None or began is None:
        return
    if allowance.abandoned:
        raise Abandoned("The caller hung up, so its work was dropped.")
    if allowance.spent + time.thread_time() - began > allowance.seconds:
        raise TooLarge(
            f"This takes more than the {allowance.seconds:g} s of work that a request may have. "
            "Send less at a time, or send pages as a document, which has no such limit.",
            code="too_much_work",
        )
