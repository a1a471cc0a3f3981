"""One worker's go at one job: to its end, or until the job is taken away."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event
from typing import ParamSpec, TypeVar

from app.errors import Unavailable
from app.planning import files_at_hand
from app.settings import Settings
from app.store import Store
from app.store.jobs import Job
from app.store.leases import Lease, LeaseLost
from app.worker.heartbeat import Heartbeat
from model.errors import InkdigitError, MissingData
from model.training.events import Finished, PassDone, Working
from model.training.recipe import Recipe
from model.training.sources import Sources, missing

logger = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")
Progress = Working | PassDone


@dataclass
class Attempt:
    store: Store
    settings: Settings
    lease: Lease
    stop: Event

    def run(
        self, dataset: Path | None = None, watch: Callable[[Progress], None] = lambda _: None
    ) -> None:
        logger.info("Job %s: attempt %d begins.", self.lease.job_id, self.lease.attempt)
        try:
            with Heartbeat(self.store.leases, self.lease) as heartbeat:
                if failure := self._try(heartbeat, dataset, watch):
                    self._patiently(self.store.leases.fail, self.lease, failure)
        except LeaseLost as error:
            logger.info("%s", error)

    def _try(
        self, heartbeat: Heartbeat, dataset: Path | None, watch: Callable[[Progress], None]
    ) -> str | None:
        """Returns why the job has failed, if it has."""
        try:
            self._train(heartbeat, dataset, watch)
        except (LeaseLost, Unavailable):
            raise
        except InkdigitError as error:
            logger.info("Job %s failed. %s", self.lease.job_id, error)
            return str(error)
        except Exception as error:
            logger.exception("Job %s failed.", self.lease.job_id)
            return f"Training stopped on {type(error).__name__}: {error}. See the worker's log."
        return None

    def _train(
        self, heartbeat: Heartbeat, dataset: Path | None, watch: Callable[[Progress], None]
    ) -> None:
        from model.training.run import train  # so that an idle worker holds no JAX

        leases, lease = self.store.leases, self.lease
        job = self._patiently(self.store.jobs.get, lease.job_id)
        recipe = Recipe.model_validate(job.options)
        sources = self._patiently(self._sources, job, recipe, dataset)
        if advice := missing(recipe, sources):
            raise MissingData(advice)

        checkpoint = self._patiently(leases.checkpoint, lease)
        if checkpoint:
            logger.info("Job %s resumes after pass %d.", job.id, len(job.passes))
        for event in train(recipe, sources, checkpoint):
            if isinstance(event, Finished):
                blob = event.weights.to_bytes()
                version = self._patiently(leases.finish, lease, recipe.model, blob)
                logger.info("Job %s made %s.", job.id, version)
                return
            if isinstance(event, PassDone):
                self._patiently(leases.record_pass, lease, event)
            else:
                heartbeat.progress = event
            watch(event)
            heartbeat.check()
            if self.stop.is_set():
                leases.release(lease)
                logger.info("Job %s is handed back, to resume from its last pass.", job.id)
                return

    def _sources(self, job: Job, recipe: Recipe, dataset: Path | None) -> Sources:
        sources = replace(files_at_hand(self.settings), dataset=dataset)
        if job.dataset:
            sources = replace(sources, dataset=self.store.datasets.file(job.dataset))
        if job.start:
            sources = replace(sources, start=self.store.models.weights(job.start))
        if recipe.needs_corrections:
            # As of the job's creation, so that a resumed run holds back the same ones.
            corrections = self.store.predictions.corrections(until=job.created_at)
            sources = replace(sources, corrections=corrections)
        return sources

    def _patiently(self, call: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Wait out an outage of the database, rather than lose the work done."""
        while True:
            try:
                return call(*args, **kwargs)
            except Unavailable as error:
                logger.warning("Job %s waits. %s", self.lease.job_id, error)
                if self.stop.wait(2):
                    raise
