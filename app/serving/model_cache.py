"""The models that this process holds, following the promotions in the database."""

import asyncio
import itertools
import logging
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Collection
from contextvars import Context

from app.errors import NotFound, Overloaded
from app.names import parse_reference
from app.serving.engines import Engine
from app.serving.executors import DatabaseExecutor
from app.serving.metrics import Metrics
from app.store.models import Models, Version
from model.errors import BadWeights
from model.nets.weights import Weights

logger = logging.getLogger(__name__)

RETRY_REFUSED_AFTER = 60.0  # seconds; the row may have been restored meanwhile

Key = tuple[str, int]


class ModelCache:
    """Holds at most `capacity` versions, and drops the one that has gone unused the longest.

    A name's new version is loaded beside the old one, which serves until the new one is warm, and
    serves on if the new one turns out to be corrupt.
    """

    def __init__(
        self,
        models: Models,
        database: DatabaseExecutor,
        start: Callable[[Version, Weights], Awaitable[Engine]],
        metrics: Metrics,
        *,
        capacity: int,
        always_held: Collection[str],
    ) -> None:
        self.live: dict[str, int] = {}
        self.default: str | None = None  # as an admin chose it
        self._models, self._database, self._start = models, database, start
        self._metrics, self._capacity, self._always_held = metrics, capacity, always_held
        self._held: OrderedDict[Key, Engine] = OrderedDict()
        self._serving: dict[str, Key] = {}
        self._loading: dict[Key, asyncio.Task[Engine]] = {}
        self._refused: dict[Key, tuple[float, str]] = {}
        self._polls = itertools.count(1)
        self._latest_poll = 0

    @property
    def has_room(self) -> bool:
        return len(self._held) < self._capacity

    async def get(self, reference: str) -> Engine:
        """The engine for `NAME` or `NAME:VERSION`, loaded first if need be."""
        if key := self._serving.get(reference):
            return self._use(key)
        name, number = parse_reference(reference)
        if number is not None:
            return await self._hold((name, number))
        if name not in self.live:
            await self.poll()
        if name not in self.live:
            raise NotFound(
                f"There is no live model {name}. GET /api/v1/models lists them.",
                code="unknown_model",
            )
        try:
            engine = await self._hold((name, self.live[name]))
        except BadWeights:
            previous = (await self._database.run(self._models.get, name)).previous_version
            if previous is None:
                raise
            engine = await self._hold((name, previous))
        if (key := (name, engine.version.version)) in self._held:
            self._serving.setdefault(name, key)
        return engine

    async def poll(self) -> None:
        """Ask the database what is live, and switch or start loading where that has changed."""
        poll = next(self._polls)
        live, default = await self._database.run(
            lambda: (self._models.live(), self._models.default())
        )
        if poll > self._latest_poll:  # a slow, older answer must not undo a promotion
            self._latest_poll, self.live, self.default = poll, live, default
            self._follow_promotions()

    def _follow_promotions(self) -> None:
        for name, serving in self._serving.items():
            wanted = (name, self.live.get(name, serving[1]))
            if wanted in self._held:
                self._serving[name] = wanted
            elif not self._refusal(wanted):
                self._loader(wanted)

    def _use(self, key: Key) -> Engine:
        self._held.move_to_end(key)
        return self._held[key]

    async def _hold(self, key: Key) -> Engine:
        if key in self._held:
            return self._use(key)
        if refusal := self._refusal(key):
            raise BadWeights(refusal)
        if key not in self._loading and len(self._loading) >= self._capacity:
            raise Overloaded("models loading")
        return await asyncio.shield(self._loader(key))

    def _refusal(self, key: Key) -> str | None:
        until, message = self._refused.get(key, (0.0, ""))
        return message if time.monotonic() < until else None

    def _loader(self, key: Key) -> asyncio.Task[Engine]:
        if key not in self._loading:
            # Others may come to wait for it, so it is no part of the request that began it.
            self._loading[key] = task = asyncio.create_task(self._load(key), context=Context())
            # Nobody waits for a load that a poll began; the next poll tries again.
            task.add_done_callback(lambda task: task.cancelled() or task.exception())
        return self._loading[key]

    async def _load(self, key: Key) -> Engine:
        try:
            version = await self._database.run(self._models.find, *key)
            weights = await self._database.run(self._models.weights, version)
            engine = await self._start(version, weights)
        except BadWeights as error:
            logger.error("Refused %s:%d. %s", *key, error)
            self._metrics.refused_models.inc()
            self._refused[key] = (time.monotonic() + RETRY_REFUSED_AFTER, str(error))
            raise
        finally:
            del self._loading[key]
        logger.info("Loaded %s", version)
        self._held[key] = engine
        self._follow_promotions()
        self._make_room()
        return engine

    def _make_room(self) -> None:
        references = map(parse_reference, filter(None, (self.default, *self._always_held)))
        kept = {(name, n) if n else self._serving.get(name) for name, n in references}
        while len(self._held) > self._capacity:
            oldest = next(key for key in self._held if key not in kept)
            del self._held[oldest]
            if self._serving.get(oldest[0]) == oldest:
                del self._serving[oldest[0]]
