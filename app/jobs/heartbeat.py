"""Keeping a lease while the job's own thread is busy."""

import math
import time
from threading import Event, Thread
from typing import Self

from app.errors import Unavailable
from app.store.jobs import Jobs, Lease, LeaseLost
from model.progress import Working

LONGEST_BEAT = 1.0  # seconds; also how soon progress shows and a cancellation is noticed


class Heartbeat:
    """Renews the lease from a thread of its own, storing the latest `progress` as it does."""

    def __init__(self, jobs: Jobs, lease: Lease) -> None:
        self.progress: Working | None = None
        self.deadline = math.inf  # on `time.monotonic`; after it the lease is left to lapse
        self._jobs, self._lease = jobs, lease
        self._lost: LeaseLost | None = None
        self._over = Event()

    def __enter__(self) -> Self:
        Thread(target=self._beat, name="heartbeat", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()

    def check(self) -> None:
        if self._lost:
            raise self._lost

    def _beat(self) -> None:
        while not self._over.wait(min(self._lease.seconds / 4, LONGEST_BEAT)):
            if time.monotonic() > self.deadline:
                return
            try:
                self._jobs.renew(self._lease, self.progress)
            except Unavailable:
                continue  # if the lease is still ours when the database is back, nothing is lost
            except LeaseLost as error:
                self._lost = error
                return
