"""The kind of job that trains a model, resuming from its last pass."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from app.jobs.attempt import Attempt
from app.jobs.planning import corrections_for, files_at_hand
from app.serving.engines import try_weights
from app.store.trainings import Job
from model.errors import MissingData
from model.progress import Working
from model.training.events import Finished, PassDone
from model.training.recipe import Recipe
from model.training.run import train
from model.training.sources import Sources, missing

logger = logging.getLogger(__name__)

Watcher = Callable[[Working | PassDone], None]


def train_model(
    attempt: Attempt, dataset: Path | None = None, watch: Watcher = lambda _: None
) -> Iterator[Working]:
    trainings, lease = attempt.store.trainings, attempt.lease
    retry_during_outage = attempt.retry_during_outage
    job = retry_during_outage(trainings.get, lease.job_id)
    recipe = Recipe.model_validate(job.options)
    sources = retry_during_outage(_sources, attempt, job, recipe, dataset)
    if advice := missing(recipe, sources):
        raise MissingData(advice)

    if checkpoint := retry_during_outage(trainings.checkpoint, lease):
        logger.info("Job %s resumes after pass %d.", job.id, len(job.passes))
    for event in train(recipe, sources, checkpoint):
        if isinstance(event, Finished):
            try_weights(event.weights)  # a name's first version goes live by itself
            file = event.weights.to_bytes()
            version = retry_during_outage(trainings.finish, lease, recipe.model, file)
            logger.info("Job %s made %s.", job.id, version)
            return
        if isinstance(event, PassDone):
            retry_during_outage(trainings.record_pass, lease, event)
        watch(event)
        if isinstance(event, Working):
            yield event


def _sources(attempt: Attempt, job: Job, recipe: Recipe, dataset: Path | None) -> Sources:
    store = attempt.store
    return replace(
        files_at_hand(attempt.settings),
        dataset=store.datasets.file(job.dataset) if job.dataset else dataset,
        start=store.models.weights(job.start) if job.start else None,
        # As of the job's creation, so that a resumed run holds back the same ones.
        corrections=corrections_for(store, recipe, job.created_at)
        if recipe.needs_corrections
        else None,
    )
