"""The parts of one API process, and its life from warming up to shutting down."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta

from app.errors import Unavailable
from app.serving.batching import LARGEST_BATCH
from app.serving.engines import DigitEngine, Engine, ReaderEngine, start_engine
from app.serving.lanes import Allowance, DatabaseLane, Lane
from app.serving.live import LiveModels
from app.serving.log import PredictionLog
from app.serving.metrics import Metrics
from app.serving.requests import Options
from app.settings import Settings
from app.store import Store
from app.store.models import Version
from model.errors import BadInput, InkdigitError
from model.intake import sample
from model.nets.weights import Weights

logger = logging.getLogger(__name__)

DEFAULT_READER = "reader"
POLL_SECONDS = 0.5
PURGE_SECONDS = 60.0
PURGED_PER_COMMIT = 500


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store(settings.database)
        self.metrics = Metrics()

        self.on_the_loop = Allowance(per_turn=LARGEST_BATCH)
        self.small_inputs = Lane("small inputs", threads=2, backlog=256)
        self.long_work = Lane("batches and reads", threads=2, backlog=128)
        self.large_images = Lane("large images", threads=1, backlog=32)
        self._compiler = Lane("models", threads=1, backlog=4 * settings.max_models)
        self.database = DatabaseLane(threads=4, timeout=settings.database_timeout)
        # Moving a data set or searching a long log may rightly take a while.
        self.bulk_database = DatabaseLane(threads=2, timeout=settings.database_timeout * 12)

        self.log = PredictionLog(
            self.store.predictions.add,
            self.store.express.add,
            settings.database_timeout,
            self.metrics,
        )
        self.models = LiveModels(
            self.store.models,
            self.database,
            self._start_engine,
            self.metrics,
            capacity=settings.max_models,
            always_held=(settings.default_model, DEFAULT_READER),
        )
        self._cold: str | None = "The models are warming up. Try again in a few seconds."
        self._outage: str | None = None

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        chores = [self._warm_up(), _every(POLL_SECONDS, self._poll)]
        if self.store.database.is_sqlite:
            # In the patient lane, or behind a held lock each try would leave a thread waiting.
            chores.append(_every(POLL_SECONDS, lambda: self._file_inbox(self.bulk_database)))
        if self.settings.retention_days:
            chores.append(_every(PURGE_SECONDS, self._purge))
        tasks = [asyncio.create_task(chore) for chore in chores]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            await self._file_inbox(self.database)
            lanes = (self.small_inputs, self.long_work, self.large_images, self._compiler)
            for part in (*lanes, self.database, self.bulk_database, self.log, self.store):
                part.close()

    def check_ready(self) -> None:
        if self._cold:
            raise Unavailable(self._cold, code="warming_up")
        if self._outage and self.settings.on_log_failure == "refuse":
            raise Unavailable(self._outage)

    async def digit_engine(self, reference: str | None) -> DigitEngine:
        engine = await self.models.get(reference or self.settings.default_model)
        if not isinstance(engine, DigitEngine):
            raise _wrong_task(engine, "reads whole numbers", "read")
        return engine

    async def reader_engine(self, reference: str | None) -> ReaderEngine:
        engine = await self.models.get(reference or DEFAULT_READER)
        if not isinstance(engine, ReaderEngine):
            raise _wrong_task(engine, "reads single digits", "predict")
        return engine

    async def promote(self, name: str, number: int, *, force: bool) -> Version:
        """This process switches before it replies; the others, at their next poll."""
        await self.models.get(f"{name}:{number}")
        version = await self.database.run(self.store.models.promote, name, number, force=force)
        await self.models.poll()
        return version

    def keeps_ink(self, options: Options) -> bool:
        return options.log and self.settings.store_ink != "none"

    async def _start_engine(self, version: Version, weights: Weights) -> Engine:
        return await self._compiler.run(start_engine, version, weights, self.metrics)

    async def _warm_up(self) -> None:
        while self._cold:
            try:
                await asyncio.gather(self.digit_engine(None), self.long_work.run(sample.warm))
                self._cold = None
            except Exception as error:
                self._cold = f"The default model cannot be served. {error}"
                logger.error(self._cold, exc_info=not isinstance(error, InkdigitError))
                await asyncio.sleep(5)
        logger.info("Ready")
        # The rest are loaded now, while the database is there to supply them.
        for name in sorted(self.models.live, key=lambda name: name != DEFAULT_READER):
            if self.models.has_room:
                with suppress(InkdigitError):
                    await self.models.get(name)

    async def _poll(self) -> None:
        try:
            await self.models.poll()
        except Unavailable as error:
            if not self._outage:
                logger.error("%s %s", error, getattr(error.__cause__, "orig", ""))
            self._outage = str(error)
        else:
            if self._outage:
                logger.info("The database is back.")
            self._outage = None

    async def _file_inbox(self, lane: DatabaseLane) -> None:
        with suppress(Unavailable):
            await lane.run(self.store.inbox.file)

    async def _purge(self) -> None:
        assert self.settings.retention_days
        before = datetime.now(UTC) - timedelta(days=self.settings.retention_days)
        purge = self.store.predictions.purge
        with suppress(Unavailable):
            while await self.bulk_database.run(purge, before, PURGED_PER_COMMIT):
                await asyncio.sleep(0.05)  # SQLite has one writer, and answers come first


async def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await chore()
        except Exception:
            logger.exception("A background chore failed, and will be tried again.")
        await asyncio.sleep(seconds)


def _wrong_task(engine: Engine, does: str, route: str) -> BadInput:
    return BadInput(
        f"{engine.version} {does}. Use POST /api/v1/{route}, or name another model.",
        code="wrong_task",
    )
