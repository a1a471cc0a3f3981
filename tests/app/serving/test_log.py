import asyncio
from threading import Event

import pytest

from app.errors import Unavailable
from app.serving.log import PredictionLog
from app.serving.metrics import Metrics
from tests.support.samples import new_entry


class StalledDatabase:
    def __init__(self):
        self.commits, self.entered, self.resume = [], Event(), Event()

    def write(self, entries):
        self.entered.set()
        assert self.resume.wait(60)
        self.commits.append([entry.text for entry in entries])
        return set()


def test_answers_wait_for_their_commit_and_those_behind_it_share_the_next():
    database = StalledDatabase()

    async def scenario():
        log = PredictionLog(database.write, lambda _: False, 60, Metrics())
        first = log.record([new_entry(text="a")])
        await asyncio.to_thread(database.entered.wait)
        rest = [log.record([new_entry(text=text)]) for text in "bcd"]
        await asyncio.sleep(0.05)
        assert not first.done()
        database.resume.set()
        await asyncio.gather(first, *rest)

    asyncio.run(scenario())
    assert database.commits == [["a"], ["b", "c", "d"]]


def test_a_caller_that_is_alone_commits_without_waiting_for_the_loop():
    commits = []

    async def scenario():
        log = PredictionLog(
            None, lambda entries: commits.append(len(entries)) or True, 60, Metrics()
        )
        assert log.record([new_entry()], alone=True).result() == set()
        await asyncio.gather(log.record([new_entry()]), log.record([new_entry()]))

    asyncio.run(scenario())
    assert commits == [1, 2]


def test_a_caller_that_is_alone_starts_no_second_commit():
    database = StalledDatabase()

    async def scenario():
        log = PredictionLog(database.write, lambda _: False, 60, Metrics())
        waiters = [log.record([new_entry(text="a")])]
        waiters += [log.record([new_entry(text=text)], alone=True) for text in "bc"]
        await asyncio.sleep(0.05)
        waiters.append(log.record([new_entry(text="d")]))
        database.resume.set()
        await asyncio.gather(*waiters)

    asyncio.run(scenario())
    assert database.commits == [["a", "b"], ["c", "d"]]


def test_a_hung_database_refuses_callers_keeps_no_backlog_and_recovers():
    database = StalledDatabase()

    async def scenario():
        log = PredictionLog(database.write, lambda _: False, 0.5, Metrics())
        stuck = log.record([new_entry(text="stuck")])
        await asyncio.sleep(0)
        for waiter in (stuck, log.record([new_entry(text="behind")])):
            with pytest.raises(Unavailable):
                await waiter
        with pytest.raises(Unavailable):
            log.record([new_entry(text="refused at once")])

        database.resume.set()
        while True:
            try:
                return await log.record([new_entry(text="after")])
            except Unavailable:
                await asyncio.sleep(0.05)

    asyncio.run(scenario())
    assert {text for commit in database.commits for text in commit} == {"stuck", "after"}
