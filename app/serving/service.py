"""The parts of one API process, and its life from warming up to shutting down."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import partial

from app.errors import Unavailable
from app.serving.batching import Batcher
from app.serving.engines import (
    DEFAULT_READER,
    DigitEngine,
    Engine,
    Question,
    ReaderEngine,
    make_engine,
    of_kind,
)
from app.serving.executors import DatabaseExecutor, Executor
from app.serving.group_commit import GroupCommit
from app.serving.health import Health
from app.serving.keyring import Keyring
from app.serving.metrics import Metrics
from app.serving.model_cache import ModelCache
from app.serving.replies import Answer, Prediction
from app.serving.requests import Submission
from app.serving.template_cache import TemplateCache
from app.settings import Settings
from app.store import Store
from app.store.models import Version
from app.store.rosters import trim_rosters
from model.detection.segmenter import shipped_segmenter
from model.errors import InkdigitError
from model.nets.weights import Weights

logger = logging.getLogger(__name__)

LARGEST_BATCH = 64
POLL_SECONDS = 0.5
PURGE_SECONDS = 60.0
TRIM_SECONDS = 3600.0


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store(settings.database)
        self.metrics = Metrics()

        # Each size of work has threads of its own, so that the large holds up nothing small.
        self.drawings = Batcher[Question, Answer[Prediction]](
            "drawings", largest=LARGEST_BATCH, on_batch=lambda _: self.metrics.forward_passes.inc()
        )
        self.small_images = Executor("small images", threads=2, backlog=256)
        self.long_work = Executor("batches and reads", threads=2, backlog=128)
        self.pages = Executor("pages", threads=1, backlog=128)
        self.large_images = Executor("large images", threads=1, backlog=32)
        self.uploads = Executor("uploads", threads=1, backlog=32)
        self.compiler = Executor("models", threads=1, backlog=4 * settings.max_models)
        self.database = DatabaseExecutor(threads=4, timeout=settings.database_timeout)
        # Moving a data set or searching a long log may rightly take a while.
        self.bulk_database = DatabaseExecutor(threads=2, timeout=settings.database_timeout * 12)

        self.log = GroupCommit(
            self.store.predictions.add,
            settings.database_timeout,
            self.metrics.commit_seconds.observe,
        )
        self.models = ModelCache(
            self.store.models,
            self.database,
            self._start_engine,
            self.metrics,
            capacity=settings.max_models,
            always_held=(settings.default_model, DEFAULT_READER),
        )
        self.templates = TemplateCache(self.store.templates)
        self.keyring = Keyring(self.store.keys, self.database)
        self.health = Health(settings, self.log, self.store)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await self.follow_keys()
        chores = [
            self._look_after_models(),
            _every(POLL_SECONDS, partial(self.health.examine_database, self._poll)),
            _every(PURGE_SECONDS, self._purge),
            _every(TRIM_SECONDS, self._trim),
        ]
        tasks = [asyncio.create_task(chore) for chore in chores]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            for part in (*vars(self).values(), self.health.prober):
                if isinstance(part, Batcher | Executor | DatabaseExecutor):
                    part.close()
            self.store.close()

    def executor_for(self, submission: Submission, *, page: bool = False) -> Executor:
        """For any work on it but a single digit. A page has many fields, however small it is."""
        if submission.size() == "large":
            return self.large_images
        return self.pages if page else self.long_work

    @property
    def default_model(self) -> str:
        return self.models.default or self.settings.default_model

    async def digit_engine(self, reference: str | None) -> DigitEngine:
        if not self.models.live:  # no poll has said yet which is the default
            await self.models.poll()
        return of_kind(DigitEngine, await self.models.get(reference or self.default_model))

    async def reader_engine(self, reference: str | None) -> ReaderEngine:
        return of_kind(ReaderEngine, await self.models.get(reference or DEFAULT_READER))

    async def promote(self, name: str, number: int, *, force: bool) -> Version:
        """This process switches before it replies; the others, at their next poll."""
        await self.models.get(f"{name}:{number}")
        version = await self.database.run(self.store.models.promote, name, number, force=force)
        await self.models.poll()
        return version

    async def follow_keys(self) -> None:
        """Now, if the database allows; otherwise at the next poll."""
        with suppress(Unavailable):
            await self.keyring.poll()

    async def choose_default(self, name: str | None) -> None:
        """As with a promotion, it is loaded first."""
        await self.digit_engine(name or self.settings.default_model)
        await self.database.run(self.store.models.choose_default, name)
        await self.models.poll()

    async def _start_engine(self, version: Version, weights: Weights) -> Engine:
        engine = await self.compiler.run(make_engine, version, weights)
        await self.compiler.run(engine.warm)
        return engine

    async def _look_after_models(self) -> None:
        await self._warm_up()
        # The rest are loaded now, while the database is there to supply them.
        await self.health.examine_models(self._load_defaults)
        for name in list(self.models.live):
            if self.models.has_room:
                with suppress(InkdigitError):
                    await self.models.get(name)
        await _every(POLL_SECONDS, partial(self.health.examine_models, self._load_defaults))

    async def _warm_up(self) -> None:
        while self.health.cold:
            try:
                await asyncio.gather(
                    self.digit_engine(None), self.long_work.run(lambda: shipped_segmenter().warm())
                )
                self.health.cold = None
            except Exception as error:
                self.health.cold = f"The default model cannot be served. {error}"
                logger.error(self.health.cold, exc_info=not isinstance(error, InkdigitError))
                await asyncio.sleep(5)
        logger.info("Ready")

    async def _load_defaults(self, try_them: bool) -> None:
        engines: list[Engine] = [await self.digit_engine(None), await self.reader_engine(None)]
        for engine in engines if try_them else ():
            await self.compiler.run(engine.try_out)

    async def _poll(self) -> None:
        await self.keyring.poll()
        await self.models.poll()

    async def _purge(self) -> None:
        with suppress(Unavailable):
            self.store.pages.form.cache_clear()  # it may hold a roster that has been deleted
            await self.bulk_database.run(self.templates.forget_deleted)
            await self.bulk_database.run(self.store.uploads.sweep_files)
            await self.bulk_database.run(self.store.feed.forget_old_deletions)
            if days := self.settings.retention_days:
                before = datetime.now(UTC) - timedelta(days=days)
                while await self.bulk_database.run(self.store.erasure.older_than, before):
                    await asyncio.sleep(0.05)  # SQLite has one writer, and answers come first
            await self.bulk_database.run(self.store.database.scrub)

    async def _trim(self) -> None:
        """For templates that an earlier release deleted, or that were in use as they went."""
        with suppress(Unavailable):
            await self.bulk_database.run(self.store.erasure.unused)
            await self.bulk_database.run(trim_rosters, self.store.database)


async def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await chore()
        except Exception:
            logger.exception("A background chore failed, and will be tried again.")
        await asyncio.sleep(seconds)
