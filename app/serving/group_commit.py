"""No answer leaves before its entry is stored, and entries that are waiting go together."""

import asyncio
import math
import time
from collections.abc import Callable, Sequence
from itertools import chain

from app.errors import Unavailable
from app.serving.batching import Batcher
from app.serving.executors import no_answer
from app.store.entries import NewEntry

Entries = Sequence[NewEntry]
Refused = set[str]

LARGEST_GROUP = 256  # requests


class GroupCommit(Batcher[Entries, Refused]):
    def __init__(
        self,
        write: Callable[[Entries], Refused],
        timeout: float,
        on_commit: Callable[[float], None],
    ) -> None:
        self.stored_at = self.failed_at = -math.inf  # on `time.monotonic`
        self._write, self._timeout = write, timeout
        super().__init__("log", largest=LARGEST_GROUP, on_batch=on_commit)

    async def commit(self, entries: Entries) -> Refused:
        """Returns the ids that the database would not take, or raises `Unavailable`."""
        if self.busy_seconds > self._timeout:
            raise no_answer(self._timeout)  # waiting would use up the room that previews need
        try:
            async with asyncio.timeout(self._timeout):
                return await self.run(self._write_all, entries)
        except TimeoutError:
            raise no_answer(self._timeout) from None

    def _write_all(self, group: list[Entries]) -> list[Refused]:
        try:
            refused = self._write(list(chain.from_iterable(group)))
        except Unavailable:
            self.failed_at = time.monotonic()
            raise
        if not refused:
            self.stored_at = time.monotonic()
        return [refused] * len(group)
