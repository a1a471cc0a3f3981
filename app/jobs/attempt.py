"""One worker's go at one job of any kind: to its end, or until the job is taken away."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from threading import Event, Thread
from typing import ParamSpec, TypeVar

from app.errors import Unavailable
from app.settings import Settings
from app.store import Store
from app.store.jobs import Lease, LeaseLost
from model.errors import InkdigitError
from model.progress import Working

logger = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")

LONGEST_BEAT = 1.0  # seconds; also how soon progress shows and a cancellation is noticed

Task = Callable[["Attempt"], Iterator[Working]]
"""Does a job and stores its result. Wherever it yields, it may be dropped and later resumed."""


@dataclass
class Attempt:
    store: Store
    settings: Settings
    lease: Lease
    stop: Event
    deadline: float = math.inf  # on `time.monotonic`; after it the lease is left to lapse
    _progress: Working | None = None
    _lost: LeaseLost | None = None

    def run(self, task: Task) -> None:
        logger.info("Job %s: attempt %d begins.", self.lease.job_id, self.lease.attempt)
        Thread(target=self._keep_lease, args=[over := Event()], daemon=True).start()
        try:
            if failure := self._try(task):
                self.retry_during_outage(self.store.jobs.fail, self.lease, failure)
        except LeaseLost as error:
            logger.info("%s", error)
        finally:
            over.set()

    def retry_during_outage(self, call: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Wait out an outage of the database, rather than lose the work done."""
        while True:
            try:
                return call(*args, **kwargs)
            except Unavailable as error:
                logger.warning("Job %s waits. %s", self.lease.job_id, error)
                if self.stop.wait(2):
                    raise

    def _keep_lease(self, over: Event) -> None:
        """Renew it, with the latest progress, while the job's own thread is busy."""
        pause = min(self.lease.seconds / 4, LONGEST_BEAT)
        while not (over.wait(pause) or self._lost or time.monotonic() > self.deadline):
            try:
                self.store.jobs.renew(self.lease, self._progress)
            except Unavailable:
                continue  # if the lease is still ours when the database is back, nothing is lost
            except LeaseLost as error:
                self._lost = error

    def _try(self, task: Task) -> str | None:
        """Returns why the job has failed, if it has."""
        try:
            for progress in task(self):
                self._progress = progress
                if self._lost:
                    raise self._lost
                if self.stop.is_set():
                    self.store.jobs.release(self.lease)
                    logger.info("Job %s is handed back.", self.lease.job_id)
                    break
        except (LeaseLost, Unavailable):
            raise
        except InkdigitError as error:
            logger.info("Job %s failed. %s", self.lease.job_id, error)
            return str(error)
        except Exception as error:
            logger.exception("Job %s failed.", self.lease.job_id)
            return f"The job stopped on {type(error).__name__}: {error}. See the worker's log."
        return None
