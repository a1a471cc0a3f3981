"""Whether this process can answer, found by trying what a request would need."""

import logging
import time
from collections.abc import Awaitable, Callable

from app.errors import Unavailable
from app.serving.executors import DatabaseExecutor
from app.serving.group_commit import GroupCommit
from app.settings import Settings
from app.store import Store
from model.errors import InkdigitError

logger = logging.getLogger(__name__)

PROOF_SECONDS = 1.0  # a commit this recent shows that the database takes writes
DOUBT_SECONDS = 5.0  # and a failed one that it does not


class Health:
    def __init__(self, settings: Settings, log: GroupCommit, store: Store) -> None:
        self.cold: str | None = "The models are warming up. Try again in a few seconds."
        self.outage: str | None = None
        self.suspicious = False  # a request has failed by the service's own fault
        self._broken: str | None = None
        self._needs_database = settings.on_log_failure == "refuse"
        self._log, self._store = log, store
        # Its own thread, since a probe that waits for a lock must hold up no read.
        self.prober = DatabaseExecutor(threads=1, timeout=settings.database_timeout)

    def require_ready(self) -> None:
        if self.cold:
            raise Unavailable(self.cold, code="warming_up")
        if self.outage and self._needs_database:
            raise Unavailable(self.outage)
        if self._broken:
            raise Unavailable(self._broken, code="model_unavailable")

    async def examine_database(self, read: Callable[[], Awaitable[None]]) -> None:
        try:
            await read()
            await self._require_writes()
        except Unavailable as error:
            if not self.outage:
                logger.error("%s %s", error, getattr(error.__cause__, "orig", ""))
            self.outage = str(error)
        else:
            if self.outage:
                logger.info("The database is back.")
            self.outage = None

    async def examine_models(self, load: Callable[[bool], Awaitable[None]]) -> None:
        """`load` is told whether to try them too. That takes work, so it waits for a reason."""
        doubted, self.suspicious = self.suspicious or bool(self._broken), False
        try:
            await load(doubted)
        except Unavailable:
            self.suspicious = doubted  # this says nothing about the models
        except Exception as error:
            if not self._broken:
                ours = isinstance(error, InkdigitError)
                logger.error("A live model has failed. %s", error, exc_info=not ours)
            self._broken = "A live model cannot answer. The service's own log says why."
        else:
            self._broken = None

    async def _require_writes(self) -> None:
        await self.prober.run(self._store.database.check_room)
        now = time.monotonic()
        if self._log.failed_at > max(self._log.stored_at, now - DOUBT_SECONDS):
            raise Unavailable("The database takes no writes. Check that it has free space.")
        if now - self._log.stored_at > PROOF_SECONDS:
            await self.prober.run(self._store.predictions.check_writable)
