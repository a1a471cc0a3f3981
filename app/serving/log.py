"""Group commit: no answer leaves before its entry is stored, and waiting entries go together."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from app.serving.lanes import no_answer
from app.serving.metrics import Metrics
from app.store.entries import NewEntry

Refused = set[str]


@dataclass
class _Group:
    entries: list[NewEntry] = field(default_factory=list)
    waiters: list[asyncio.Future[Refused]] = field(default_factory=list)
    deadline: asyncio.TimerHandle | None = None

    def settle(self, outcome: Refused | BaseException) -> None:
        if self.deadline:
            self.deadline.cancel()
        for waiter in self.waiters:
            if waiter.done():
                continue
            if isinstance(outcome, BaseException):
                waiter.set_exception(outcome)
            else:
                waiter.set_result(outcome)


class PredictionLog:
    """One group is written at a time, while the next gathers behind it.

    `write_now` is tried first, on the event loop; what it declines goes to `write`, in a thread.
    """

    def __init__(
        self,
        write: Callable[[Sequence[NewEntry]], Refused],
        write_now: Callable[[Sequence[NewEntry]], bool],
        timeout: float,
        metrics: Metrics,
    ) -> None:
        self._write, self._write_now = write, write_now
        self._timeout = timeout
        self._metrics = metrics
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="log")
        self._gathering: _Group | None = None
        self._writing: _Group | None = None
        self._hung = False

    def record(
        self, entries: Sequence[NewEntry], *, alone: bool = False
    ) -> asyncio.Future[Refused]:
        """Resolves, once committed, to the ids that the database refused; or to `Unavailable`.

        A caller that is `alone` does not wait a turn of the loop for others to join it.
        """
        if self._hung:  # waiting would only use up the room that unlogged requests need
            raise no_answer(self._timeout)
        loop = asyncio.get_running_loop()
        group = self._gathering
        if group is None:
            group = self._gathering = _Group()
            if self._writing:
                self._start_waiting(group)
            elif not alone:
                loop.call_soon(self._write_next)
        waiter: asyncio.Future[Refused] = loop.create_future()
        group.entries += entries
        group.waiters.append(waiter)
        if alone and not self._writing:
            self._write_next()
        return waiter

    def close(self) -> None:
        self._thread.shutdown(wait=False)

    def _write_next(self) -> None:
        if self._writing or (group := self._gathering) is None:
            return
        self._gathering = None
        started = time.perf_counter()
        if self._write_now(group.entries):
            self._metrics.count_commit(time.perf_counter() - started)
            group.settle(set())
        else:
            self._writing = group
            self._start_waiting(group)
            writing = asyncio.wrap_future(self._thread.submit(self._write, group.entries))
            writing.add_done_callback(partial(self._written, group, started))

    def _written(self, group: _Group, started: float, writing: asyncio.Future[Refused]) -> None:
        self._metrics.count_commit(time.perf_counter() - started)
        self._writing, self._hung = None, False
        group.settle(writing.exception() or writing.result())
        self._write_next()

    def _start_waiting(self, group: _Group) -> None:
        if group.deadline is None:
            loop = asyncio.get_running_loop()
            group.deadline = loop.call_later(self._timeout, self._give_up, group)

    def _give_up(self, group: _Group) -> None:
        if group is self._gathering:
            self._gathering = None
        else:
            self._hung = True
        group.settle(no_answer(self._timeout))
