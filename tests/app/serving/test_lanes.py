import asyncio
from threading import Event

import pytest

from app.errors import Overloaded, Unavailable
from app.serving.lanes import Allowance, DatabaseLane, Lane


def test_a_full_lane_refuses_until_it_has_room_again():
    async def scenario():
        lane, go = Lane("photos", threads=1, backlog=2), Event()
        taken = [asyncio.create_task(lane.run(go.wait, 60)) for _ in range(3)]
        await asyncio.sleep(0)
        with pytest.raises(Overloaded, match="photos"):
            await lane.run(int)
        go.set()
        await asyncio.gather(*taken)
        return await lane.run(int, "7")

    assert asyncio.run(scenario()) == 7


def test_the_loops_allowance_is_renewed_each_turn():
    async def scenario():
        allowance = Allowance(per_turn=2)
        first = [allowance.take() for _ in range(3)]
        await asyncio.sleep(0)
        return first, allowance.take()

    assert asyncio.run(scenario()) == ([True, True, False], True)


def test_calls_given_up_behind_a_hung_one_never_run():
    ran = []

    async def scenario():
        lane, go = DatabaseLane(threads=1, timeout=0.1), Event()
        for call, argument in ((go.wait, 60), (ran.append, "too late")):
            with pytest.raises(Unavailable):
                await lane.run(call, argument)
        go.set()
        await asyncio.sleep(0.2)

    asyncio.run(scenario())
    assert ran == []
