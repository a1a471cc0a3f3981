import asyncio

import pytest

from app.serving.batching import Batcher


class Doubler:
    def __init__(self):
        self.batches = []

    def __call__(self, items):
        self.batches.append(items)
        return [2 * item if item >= 0 else ValueError(item) for item in items]


def run_together(*calls):
    async def scenario():
        batcher = Batcher("test", largest=64, on_batch=lambda _: None)
        return await asyncio.gather(*(batcher.run(*call) for call in calls), return_exceptions=True)

    return asyncio.run(scenario())


def test_concurrent_items_share_a_call_and_get_their_own_results():
    work = Doubler()
    assert run_together(*((work, n) for n in range(70))) == [*range(0, 140, 2)]
    assert [*map(len, work.batches)] == [64, 6]


def test_items_for_different_work_are_not_mixed():
    first, second = Doubler(), Doubler()
    assert run_together((first, 1), (second, 2), (first, 3)) == [2, 4, 6]
    assert (first.batches, second.batches) == ([[1, 3]], [[2]])


def test_a_failure_reaches_only_the_callers_that_it_concerns():
    work = Doubler()
    bad, good, crashed = run_together((work, -1), (work, 1), (lambda items: 1 / 0, 1))
    assert (type(bad), good, type(crashed)) == (ValueError, 2, ZeroDivisionError)


def test_a_lone_item_waits_for_no_timer():
    async def scenario():
        asyncio.get_running_loop().call_at = lambda *_, **__: pytest.fail("A timer was set.")
        return await Batcher("test", largest=64, on_batch=lambda _: None).run(Doubler(), 1)

    assert asyncio.run(scenario()) == 2


@pytest.mark.parametrize("turns", [1, 2])
def test_a_caller_that_leaves_harms_nobody(turns):
    async def scenario():
        batcher, work = Batcher("test", largest=64, on_batch=lambda _: None), Doubler()
        gone, waiting = (asyncio.create_task(batcher.run(work, n)) for n in (1, 2))
        for _ in range(turns):  # before its batch has begun, and after
            await asyncio.sleep(0)
        gone.cancel()
        return await waiting

    assert asyncio.run(scenario()) == 4
