"""From a recipe's name to a job that a worker can run. Nothing here trains."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from app.errors import NotFound
from app.settings import Settings
from app.store import Store
from app.store.trainings import Plan
from model.data.digits import Digits
from model.data.labelled import Example
from model.errors import BadInput, BadWeights, MissingData
from model.training.catalogue import resolve
from model.training.recipe import Recipe
from model.training.sources import MIN_CORRECTIONS, Sources, missing, too_few_corrections


def plan_job(
    store: Store,
    name: str,
    overrides: Mapping[str, Any],
    dataset: str | None = None,
    *,
    local_dataset: bool = False,
) -> Plan:
    """Check what the database can tell. Files on disk are the worker's to find: it may be on
    another host."""
    recipe = resolve(name, overrides)
    store.models.check_task(recipe.model, recipe.architecture.task)
    if dataset:
        store.datasets.get(dataset)
    if recipe.needs_dataset and not (dataset or local_dataset):
        raise MissingData(
            "This recipe trains on a labelled set of your own. Upload one to /api/v1/datasets "
            "and give its id as `dataset`, or pass --dataset to `inkdigit train`."
        )
    if not recipe.needs_dataset and (dataset or local_dataset):
        raise BadInput(f"The recipe {name} takes no data set. Choose one that `needs_dataset`.")
    if recipe.needs_corrections and len(_some_corrections(store, recipe)) < MIN_CORRECTIONS:
        raise MissingData(too_few_corrections(recipe))
    start = store.models.find(recipe.starts_from) if recipe.starts_from else None
    options = recipe.model_dump(mode="json")
    return Plan(name, dict(overrides), options, dataset, start.id if start else None)


def files_at_hand(settings: Settings) -> Sources:
    return Sources(
        mnist_dir=settings.mnist_folder,
        mnist_mirrors=() if settings.offline else settings.mnist_mirrors,
        train_dir=settings.train_dir,
    )


def what_is_missing(store: Store, settings: Settings, recipe: Recipe) -> str | None:
    """What stands between this host and a run of the recipe, and how to get it."""
    sources = files_at_hand(settings)
    if recipe.needs_dataset and store.datasets.all():
        sources = replace(sources, dataset=b"whichever the job names")
    if recipe.needs_corrections:
        sources = replace(sources, corrections=_some_corrections(store, recipe))
    if recipe.starts_from:
        with suppress(NotFound, BadWeights):
            start = store.models.weights(store.models.find(recipe.starts_from))
            sources = replace(sources, start=start)
    return missing(recipe, sources)


def corrections_for(
    store: Store, recipe: Recipe, until: datetime, **limit: int
) -> Digits | list[Example]:
    of_digits = recipe.architecture.task == "digit"
    find = store.corrections.digits if of_digits else store.corrections.fields
    return find(until, recipe.from_batch, **limit)


def _some_corrections(store: Store, recipe: Recipe) -> Digits | list[Example]:
    return corrections_for(store, recipe, datetime.now(UTC), limit=MIN_CORRECTIONS)
