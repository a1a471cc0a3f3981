"""Giving up on work that may hang. A thread cannot be killed, so a stuck one is left behind."""

import math
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

from model import allowance

T = TypeVar("T")

STOP_SECONDS = 5


def run_within(seconds: float, work: Callable[[], T], clean_up: Callable[[], None]) -> T:
    """The work's result, or `TimeoutError`. After that, `clean_up` runs if the work ever ends."""
    result, granted = Future[T](), allowance.Allowance(math.inf)

    def run() -> None:
        allowance.current.set(granted)
        try:
            result.set_result(allowance.charged(work))
        except BaseException as error:
            result.set_exception(error)

    thread = Thread(target=run, daemon=True)  # an executor's thread would keep the process alive
    thread.start()
    try:
        return result.result(seconds)
    except TimeoutError:
        granted.abandoned = True  # work that is merely slow stops at its next check
        result.add_done_callback(lambda _: clean_up())
        raise
    except BaseException:
        granted.abandoned = True
        thread.join(STOP_SECONDS)  # after Ctrl-C: exiting under a running network may abort
        raise
