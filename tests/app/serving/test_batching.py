import asyncio

import numpy as np
import pytest

from app.serving.batching import LARGEST_BATCH, Batcher


def frame(value):
    return np.full((28, 28), value, np.uint8)


def echoing_batcher(sizes):
    def forward(frames):
        sizes.append(len(frames))
        return frames[:, 0, :10]

    return Batcher(forward, on_pass=lambda: None)


def test_concurrent_frames_share_a_pass_and_get_their_own_rows():
    sizes = []

    async def scenario():
        batcher = echoing_batcher(sizes)
        return await asyncio.gather(*(batcher.distances(frame(n)) for n in range(70)))

    assert [row[0] for row in asyncio.run(scenario())] == [*range(70)]
    assert sizes == [LARGEST_BATCH, 70 - LARGEST_BATCH]


def test_a_lone_frame_is_answered_in_the_next_turn_of_the_loop():
    async def scenario():
        answer = echoing_batcher([]).distances(frame(1))
        await asyncio.sleep(0)
        return answer.done()

    assert asyncio.run(scenario())


def test_a_caller_that_leaves_harms_nobody():
    async def scenario():
        batcher = echoing_batcher([])
        gone, waiting = batcher.distances(frame(1)), batcher.distances(frame(2))
        gone.cancel()
        return await waiting

    assert asyncio.run(scenario())[0] == 2


def test_a_failed_pass_reaches_its_callers():
    async def scenario():
        await Batcher(lambda frames: 1 / 0, on_pass=lambda: None).distances(frame(1))

    with pytest.raises(ZeroDivisionError):
        asyncio.run(scenario())
