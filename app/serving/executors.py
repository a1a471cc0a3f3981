"""Threads with bounded queues, so that blocking work holds up neither the event loop nor work
of another kind."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import ParamSpec, TypeVar

from app.errors import Overloaded, Unavailable
from app.store.database import deadline
from model.allowance import charged

P = ParamSpec("P")
T = TypeVar("T")


class Executor:
    """Work is charged to its request's allowance, and is not begun if the caller has left."""

    def __init__(self, work: str, *, threads: int, backlog: int) -> None:
        self._work = work
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix=work.replace(" ", "-"))
        self._room = threads + backlog

    async def run(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        if not self._room:
            raise Overloaded(f"{self._work} waiting")
        self._room -= 1
        try:
            work = partial(copy_context().run, charged, partial(function, *args, **kwargs))
            return await asyncio.wrap_future(self._pool.submit(work))
        finally:
            self._room += 1

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)


class DatabaseExecutor:
    """Calls to the store, with a deadline.

    A call to a hung database cannot be interrupted. Its caller gives up, and its writes will be
    rolled back, but its thread counts as taken until it returns, so nothing piles up behind it.
    """

    def __init__(self, *, threads: int, timeout: float) -> None:
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="database")
        self._free = asyncio.Semaphore(threads)
        self._timeout = timeout

    async def run(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        context = copy_context()
        context.run(deadline.set, time.monotonic() + self._timeout)
        try:
            async with asyncio.timeout(self._timeout):
                await self._free.acquire()
                work = partial(function, *args, **kwargs)
                call = asyncio.get_running_loop().run_in_executor(self._pool, context.run, work)
                call.add_done_callback(self._returned)
                return await asyncio.shield(call)
        except TimeoutError:
            raise no_answer(self._timeout) from None

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _returned(self, call: asyncio.Future[T]) -> None:
        self._free.release()
        if not call.cancelled():
            call.exception()  # its caller may have left; asyncio would report it as overlooked


def no_answer(seconds: float) -> Unavailable:
    return Unavailable(f"The database did not answer within {seconds:g} s. Try again shortly.")
