"""Where jobs are run: in `inkdigit worker`, or in the foreground for `inkdigit train`."""

import logging
import os
import socket
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any, get_args

from app.bootstrap import open_store
from app.compilation_cache import keep_compiled_networks
from app.cores import lower_priority
from app.errors import Unavailable
from app.jobs.attempt import Attempt, Task
from app.jobs.page_reading import PageTask
from app.jobs.planning import plan_job
from app.jobs.training import Watcher, train_model
from app.logs import configure_logging
from app.settings import Settings
from app.signals import stop_on_signals
from app.store import Store
from app.store.jobs import RETRIES, Kind
from app.store.trainings import Job
from model.errors import TrainingFailed

logger = logging.getLogger(__name__)

IDLE_SECONDS = 0.5


def run_worker(settings: Settings, kinds: Collection[Kind] = get_args(Kind)) -> None:
    """Run jobs until SIGTERM or Ctrl-C, which hands back those in hand."""
    configure_logging(settings)
    keep_compiled_networks(settings)
    lower_priority()
    work(settings, stop_on_signals(), kinds)


def work(settings: Settings, stop: Event, kinds: Collection[Kind] = get_args(Kind)) -> None:
    """One job of each kind at a time, so that no kind waits behind another."""
    with (
        closing(open_store(settings)) as store,
        PageTask(store) as read_page,
        ThreadPoolExecutor() as threads,
    ):
        logger.info("Worker %s is waiting for jobs.", _worker_name())
        take = partial(_take_jobs, store, settings, stop)
        loops = {
            "training": partial(take, "training", train_model),
            "page": partial(take, "page", read_page, read_page.forget_unused),
        }
        for loop in [threads.submit(loops[kind]) for kind in kinds]:
            loop.result()


def train_here(
    settings: Settings,
    recipe: str,
    overrides: Mapping[str, Any] | None = None,
    *,
    dataset: Path | None = None,
    watch: Watcher = lambda _: None,
) -> Job:
    """Run one job in this process, with or without a service, and return it once it has succeeded.

    Its `model` is the version that it made. Ctrl-C cancels it.
    """
    with closing(open_store(settings)) as store:
        plan = plan_job(store, recipe, overrides or {}, local_dataset=dataset is not None)
        retries = 0 if dataset else RETRIES  # no other worker could find the file
        lease = store.trainings.add_and_claim(
            plan, _worker_name(), settings.job_lease_seconds, retries
        )
        task = partial(train_model, dataset=dataset, watch=watch)
        try:
            Attempt(store, settings, lease, Event()).run(task)
        except KeyboardInterrupt:
            store.trainings.cancel(lease.job_id)
            raise
        job = store.trainings.get(lease.job_id)
    if job.state != "succeeded":
        fate = "was cancelled" if job.state == "cancelled" else "was taken over by a worker"
        raise TrainingFailed(job.error or f"Job {job.id} {fate}.")
    return job


def _take_jobs(
    store: Store,
    settings: Settings,
    stop: Event,
    kind: Kind,
    task: Task,
    when_idle: Callable[[], None] = lambda: None,
) -> None:
    try:
        while not stop.is_set():
            try:
                if lease := store.jobs.claim(kind, _worker_name(), settings.job_lease_seconds):
                    Attempt(store, settings, lease, stop).run(task)
                else:
                    when_idle()
                    stop.wait(IDLE_SECONDS)
            except Unavailable as error:
                logger.warning("%s", error)
                stop.wait(10 * IDLE_SECONDS)
    finally:
        stop.set()  # better a worker that is replaced than one that has dropped a kind


def _worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"
