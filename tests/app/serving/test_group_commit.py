import asyncio
from threading import Event

import pytest

from app.errors import Unavailable
from app.serving.group_commit import GroupCommit
from tests.support.samples import new_entry


class StalledDatabase:
    def __init__(self):
        self.commits, self.entered, self.resume = [], Event(), Event()

    def write(self, entries):
        self.entered.set()
        assert self.resume.wait(60)
        self.commits.append([entry.text for entry in entries])
        return set()


def commit(log, text):
    return asyncio.create_task(log.commit([new_entry(text=text)]))


def test_answers_wait_for_their_commit_and_those_behind_it_share_the_next():
    database = StalledDatabase()

    async def scenario():
        log = GroupCommit(database.write, 60, lambda _: None)
        first = commit(log, "a")
        await asyncio.to_thread(database.entered.wait)
        rest = [commit(log, text) for text in "bcd"]
        for _ in range(10):  # turns of the loop: enough to queue these, and to end the first
            await asyncio.sleep(0)
        assert not first.done()
        database.resume.set()
        await asyncio.gather(first, *rest)

    asyncio.run(scenario())
    assert database.commits == [["a"], ["b", "c", "d"]]


def test_a_hung_database_refuses_callers_keeps_no_backlog_and_recovers():
    database = StalledDatabase()

    async def scenario():
        log = GroupCommit(database.write, 0.5, lambda _: None)
        stuck = commit(log, "stuck")
        await asyncio.to_thread(database.entered.wait)
        for waiter in (stuck, commit(log, "behind")):
            with pytest.raises(Unavailable):
                await waiter
        await asyncio.sleep(0.01)
        at_once = commit(log, "refused")
        await asyncio.sleep(0)
        assert isinstance(at_once.exception(), Unavailable)

        database.resume.set()
        while True:
            try:
                return await commit(log, "after")
            except Unavailable:
                await asyncio.sleep(0.05)

    asyncio.run(scenario())
    assert {text for group in database.commits for text in group} == {"stuck", "after"}
