"""Group commit: no answer leaves before its entry is stored, and waiting entries go together."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from app.serving.lanes import no_answer
from app.serving.metrics import Metrics
from app.store.entries import NewEntry

Refused = set[str]


@dataclass
class _Group:
    entries: list[NewEntry] = field(default_factory=list)
    waiters: list[asyncio.Future[Refused]] = field(default_factory=list)
    deadline: asyncio.TimerHandle = field(init=False)

    def settle(self, outcome: Refused | BaseException) -> None:
        self.deadline.cancel()
        for waiter in self.waiters:
            if waiter.done():
                continue
            if isinstance(outcome, BaseException):
                waiter.set_exception(outcome)
            else:
                waiter.set_result(outcome)


class PredictionLog:
    """One thread writes one group, while the next group gathers behind it."""

    def __init__(
        self, write: Callable[[Sequence[NewEntry]], Refused], timeout: float, metrics: Metrics
    ) -> None:
        self._write = write
        self._timeout = timeout
        self._metrics = metrics
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="log")
        self._gathering: _Group | None = None
        self._writing: _Group | None = None
        self._hung = False

    def record(self, entries: Sequence[NewEntry]) -> asyncio.Future[Refused]:
        """Resolves, once committed, to the ids that the database refused; or to `Unavailable`."""
        if self._hung:  # waiting would only use up the room that unlogged requests need
            raise no_answer(self._timeout)
        loop = asyncio.get_running_loop()
        group = self._gathering
        if group is None:
            group = self._gathering = _Group()
            group.deadline = loop.call_later(self._timeout, self._give_up, group)
            loop.call_soon(self._write_next)
        waiter: asyncio.Future[Refused] = loop.create_future()
        group.entries += entries
        group.waiters.append(waiter)
        return waiter

    def close(self) -> None:
        self._thread.shutdown(wait=False)

    def _write_next(self) -> None:
        if self._gathering and not self._writing:
            self._writing, self._gathering = self._gathering, None
            self._thread.submit(self._commit, self._writing, asyncio.get_running_loop())

    def _commit(self, group: _Group, loop: asyncio.AbstractEventLoop) -> None:
        started = time.perf_counter()
        outcome: Refused | Exception
        try:
            outcome = self._write(group.entries)
        except Exception as error:
            outcome = error
        self._metrics.commit_seconds.observe(time.perf_counter() - started)
        self._metrics.commit_size.observe(len(group.entries))
        loop.call_soon_threadsafe(self._committed, group, outcome)

    def _committed(self, group: _Group, outcome: Refused | Exception) -> None:
        self._writing, self._hung = None, False
        group.settle(outcome)
        self._write_next()

    def _give_up(self, group: _Group) -> None:
        if group is self._gathering:
            self._gathering = None
        else:
            self._hung = True
        group.settle(no_answer(self._timeout))
