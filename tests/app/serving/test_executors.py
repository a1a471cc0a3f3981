import asyncio
from contextlib import suppress
from threading import Event

import pytest

from app.errors import Overloaded, Unavailable
from app.serving.executors import DatabaseExecutor, Executor
from app.store.tables import predictions
from tests.support.samples import always, new_entry


def test_a_full_executor_refuses_until_it_has_room_again():
    async def scenario():
        executor, go = Executor("photos", threads=1, backlog=2), Event()
        taken = [asyncio.create_task(executor.run(go.wait, 60)) for _ in range(3)]
        await asyncio.sleep(0)
        with pytest.raises(Overloaded, match="photos"):
            await executor.run(int)
        go.set()
        await asyncio.gather(*taken)
        return await executor.run(int, "7")

    assert asyncio.run(scenario()) == 7


def test_calls_given_up_behind_a_hung_one_never_run():
    ran = []

    async def scenario():
        executor, go = DatabaseExecutor(threads=1, timeout=0.1), Event()
        for call, argument in ((go.wait, 60), (ran.append, "too late")):
            with pytest.raises(Unavailable):
                await executor.run(call, argument)
        go.set()
        while not ran:
            with suppress(Unavailable):
                await executor.run(ran.append, "in time")

    asyncio.run(scenario())
    assert set(ran) == {"in time"}


def test_a_write_that_was_reported_as_failed_is_rolled_back(store):
    store.models.register("m", always(1), "trained")
    store.predictions.add([entry := new_entry()])
    returned = Event()

    def label():
        try:
            store.predictions.set_label(entry.id, "7")
        finally:
            returned.set()

    async def scenario():
        with store.database.write() as holder:
            holder.execute(predictions.update().values(reason="locked"))
            with pytest.raises(Unavailable):
                await DatabaseExecutor(threads=1, timeout=0.2).run(label)
        await asyncio.to_thread(returned.wait)

    asyncio.run(scenario())
    assert store.predictions.get(entry.id).label is None
