"""One forward pass for all the requests that are waiting."""

import asyncio
from collections.abc import Callable

import numpy as np

from model.arrays import Floats, Frame, Frames

LARGEST_BATCH = 64


class Batcher:
    """Gathers the frames that arrive in one turn of the event loop, and runs them in the next.

    There is no timer: a lone frame goes at once, and batches grow only because requests arrive
    while the loop is busy. The pass runs on the loop itself; it takes a few milliseconds at most,
    and a thread would cost a lone request more than the pass does.
    """

    def __init__(self, forward: Callable[[Frames], Floats], on_pass: Callable[[], None]) -> None:
        self._forward, self._on_pass = forward, on_pass
        self._waiting: list[tuple[Frame, asyncio.Future[Floats]]] = []

    def distances(self, frame: Frame) -> asyncio.Future[Floats]:
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._run)
        answer: asyncio.Future[Floats] = loop.create_future()
        self._waiting.append((frame, answer))
        return answer

    def _run(self) -> None:
        batch, self._waiting = self._waiting[:LARGEST_BATCH], self._waiting[LARGEST_BATCH:]
        if self._waiting:
            asyncio.get_running_loop().call_soon(self._run)
        batch = [(frame, answer) for frame, answer in batch if not answer.cancelled()]
        if not batch:
            return
        self._on_pass()
        try:
            rows = self._forward(np.array([frame for frame, _ in batch]))
        except Exception as error:
            for _, answer in batch:
                answer.set_exception(error)
        else:
            for (_, answer), row in zip(batch, rows, strict=True):
                answer.set_result(row)
