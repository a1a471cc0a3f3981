import asyncio
from contextlib import closing
from types import SimpleNamespace

import pytest

from app.serving.executors import DatabaseExecutor
from app.serving.metrics import Metrics
from app.serving.model_cache import ModelCache
from app.store import Store
from app.store.migrate import upgrade
from app.store.tables import weights
from model.errors import BadWeights
from tests.support.samples import always


@pytest.fixture
def store(tmp_path):
    with closing(Store(f"sqlite:///{tmp_path}/inkdigit.db")) as store:
        upgrade(store.database)
        for digit in range(6):
            store.models.register("m", always(digit), "trained")
        yield store


class Host:
    """`ModelCache` with engines that compile nothing, and start only while `compiler` is set."""

    def __init__(self, store):
        self.loads, self.compiler = [], asyncio.Event()
        self.compiler.set()
        executor = DatabaseExecutor(threads=2, timeout=60)
        self.models = ModelCache(
            store.models, executor, self._start, Metrics(), capacity=3, always_held=["m"]
        )

    async def _start(self, version, weights):
        self.loads.append(version.version)
        await self.compiler.wait()
        return SimpleNamespace(version=version)

    async def serves(self, reference="m"):
        return (await self.models.get(reference)).version.version


def corrupt(store, number):
    digest = store.models.find("m", number).digest
    with store.database.write() as connection:
        connection.execute(weights.update().where(weights.c.digest == digest).values(data=b"rot"))


def test_the_old_version_serves_until_the_new_one_is_warm(store):
    async def scenario():
        host = Host(store)
        assert await host.serves() == 1
        host.compiler.clear()
        store.models.promote("m", 2)
        await host.models.poll()
        assert await host.serves() == 1
        host.compiler.set()
        await host.serves("m:2")
        assert await host.serves() == 2

    asyncio.run(scenario())


def test_a_corrupt_version_is_refused_while_the_old_one_serves_on(store):
    async def scenario():
        host = Host(store)
        await host.serves()
        store.models.promote("m", 2)
        corrupt(store, 2)
        await host.models.poll()
        with pytest.raises(BadWeights):
            await host.serves("m:2")
        assert await host.serves() == 1
        assert await Host(store).serves() == 1  # also after a restart

    asyncio.run(scenario())


def test_callers_share_one_load(store):
    async def scenario():
        host = Host(store)
        await asyncio.gather(*(host.serves("m:4") for _ in range(5)))
        return host.loads

    assert asyncio.run(scenario()) == [4]


def test_the_least_recently_used_version_is_dropped_but_never_the_default(store):
    async def scenario():
        host = Host(store)
        for reference in ("m", "m:2", "m:3", "m:2", "m:4", "m:2", "m", "m:3"):
            await host.serves(reference)
        return host.loads

    assert asyncio.run(scenario()) == [1, 2, 3, 4, 3]
