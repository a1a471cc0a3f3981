"""One call for all the items that are waiting."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Work = Callable[[list[Item]], Sequence[Result | Exception]]


class Batcher(Generic[Item, Result]):
    """Runs one batch at a time in a thread, while the next gathers behind it.

    There is no timer: a lone item goes at once, and batches grow only because the thread is busy.
    """

    def __init__(self, name: str, *, largest: int, on_batch: Callable[[float], None]) -> None:
        """`on_batch` is told the seconds that each took."""
        self._largest, self._on_batch = largest, on_batch
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=name)
        self._waiting: dict[asyncio.Future[Result], tuple[Work[Item, Result], Item]] = {}
        self._draining: asyncio.Task[None] | None = None
        self._started = 0.0

    @property
    def busy_seconds(self) -> float:
        """How long the batch in hand has taken so far."""
        return time.monotonic() - self._started if self._draining else 0.0

    async def run(self, work: Work[Item, Result], item: Item) -> Result:
        """The item goes with others for the same `work`. If its caller leaves, it is dropped."""
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting[future] = work, item
        if not self._draining:
            self._started, self._draining = time.monotonic(), asyncio.create_task(self._drain())
        try:
            return await future
        finally:
            self._waiting.pop(future, None)

    def close(self) -> None:
        self._thread.shutdown(wait=False)

    async def _drain(self) -> None:
        while self._waiting:
            work, _ = next(iter(self._waiting.values()))
            futures = [f for f, (w, _) in self._waiting.items() if w == work][: self._largest]
            outcomes = await self._call(work, [self._waiting.pop(f)[1] for f in futures])
            for future, outcome in zip(futures, outcomes, strict=True):
                if future.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    future.set_exception(outcome)
                else:
                    future.set_result(outcome)
        self._draining = None

    async def _call(
        self, work: Work[Item, Result], items: list[Item]
    ) -> Sequence[Result | Exception]:
        self._started = time.monotonic()
        try:
            return await asyncio.wrap_future(self._thread.submit(work, items))
        except Exception as error:
            return [error] * len(items)
        finally:
            self._on_batch(self.busy_seconds)
