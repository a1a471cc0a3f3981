"""Where training happens: in `inkdigit worker`, or in the foreground for `inkdigit train`."""

import logging
import os
import socket
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from threading import Event
from typing import Any

from app.bootstrap import open_store
from app.errors import Unavailable
from app.logs import configure_logging
from app.planning import plan_job
from app.settings import Settings
from app.signals import stop_on_signals
from app.store.jobs import Job
from app.worker.attempt import Attempt, Progress
from model.errors import TrainingFailed

logger = logging.getLogger(__name__)

NICENESS = 10
IDLE_SECONDS = 0.5


def run_worker(settings: Settings) -> None:
    """Run jobs one at a time until SIGTERM or Ctrl-C, which hands the job in hand back."""
    configure_logging(settings)
    stop = stop_on_signals()
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    with closing(open_store(settings)) as store:
        logger.info("Worker %s is waiting for jobs.", _worker_name())
        while not stop.is_set():
            try:
                lease = store.leases.claim(_worker_name(), settings.job_lease_seconds)
                if lease:
                    Attempt(store, settings, lease, stop).run()
                else:
                    stop.wait(IDLE_SECONDS)
            except Unavailable as error:
                logger.warning("%s", error)
                stop.wait(10 * IDLE_SECONDS)


def train_here(
    settings: Settings,
    recipe: str,
    overrides: Mapping[str, Any] | None = None,
    *,
    dataset: Path | None = None,
    watch: Callable[[Progress], None] = lambda progress: None,
) -> Job:
    """Run one job in this process, with or without a service, and return it once it has succeeded.

    Its `model` is the version that it made. Ctrl-C cancels it.
    """
    with closing(open_store(settings)) as store:
        plan = plan_job(store, recipe, overrides or {}, local_dataset=dataset is not None)
        lease = store.leases.add_and_claim(plan, _worker_name(), settings.job_lease_seconds)
        try:
            Attempt(store, settings, lease, Event()).run(dataset, watch)
        except KeyboardInterrupt:
            store.jobs.cancel(lease.job_id)
            raise
        job = store.jobs.get(lease.job_id)
    if job.state != "succeeded":
        fate = "was cancelled" if job.state == "cancelled" else "was taken over by a worker"
        raise TrainingFailed(job.error or f"Job {job.id} {fate}.")
    return job


def _worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"
