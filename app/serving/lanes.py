"""Threads with bounded queues, so that blocking work holds up neither the event loop nor work
of another kind."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

from app.errors import Overloaded, Unavailable

P = ParamSpec("P")
T = TypeVar("T")


class Lane:
    def __init__(self, work: str, *, threads: int, backlog: int) -> None:
        self._work = work
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix=work.replace(" ", "-"))
        self._room = threads + backlog

    async def run(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        if not self._room:
            raise Overloaded(f"{self._work} waiting")
        self._room -= 1
        try:
            return await asyncio.wrap_future(self._pool.submit(function, *args, **kwargs))
        finally:
            self._room += 1

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)


class Allowance:
    """How many small jobs may skip the lanes and run on the event loop, in each of its turns."""

    def __init__(self, per_turn: int) -> None:
        self._per_turn = per_turn
        self._used = 0

    def take(self) -> bool:
        if not self._used:
            asyncio.get_running_loop().call_soon(setattr, self, "_used", 0)
        self._used += 1
        return self._used <= self._per_turn


class DatabaseLane:
    """Calls to the store, with a deadline.

    A call to a hung database cannot be interrupted. Its caller gives up, but its thread counts as
    taken until the call returns, so nothing piles up behind it.
    """

    def __init__(self, *, threads: int, timeout: float) -> None:
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="database")
        self._free = asyncio.Semaphore(threads)
        self._timeout = timeout

    async def run(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        try:
            async with asyncio.timeout(self._timeout):
                await self._free.acquire()
                work = partial(function, *args, **kwargs)
                call = asyncio.get_running_loop().run_in_executor(self._pool, work)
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
