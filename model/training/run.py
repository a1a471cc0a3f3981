"""From a recipe to a weights file."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from model.data import mnist
from model.errors import BadInput, MissingData
from model.nets.architecture import InkNet
from model.nets.weights import Card, Weights
from model.progress import Work, Working
from model.training.events import Event, Finished
from model.training.loop import fit
from model.training.recipe import Recipe
from model.training.regularisers import count_removed
from model.training.sources import Sources, missing
from model.training.task import Task
from model.training.tasks import digit_models, fine_tuning, reader_data
from model.training.tasks.ink import FindInk
from model.training.tasks.marks import ReadMarks


def train(recipe: Recipe, sources: Sources, resume: bytes | None = None) -> Iterator[Event]:
    """Progress, then `Finished`. To cancel, stop iterating; to resume, pass a pass's checkpoint."""
    if advice := missing(recipe, sources):
        raise MissingData(advice)
    if recipe.starts_from and sources.start:
        recipe = _continuing(recipe, sources.start.card)
    if recipe.needs_mnist:
        yield from mnist.download(sources.mnist_dir, sources.mnist_mirrors)
    if recipe.learns == "verdict":
        yield Finished((yield from reader_data.fit_verdict(recipe, sources)))
        return
    task = yield from _prepare(recipe, sources)
    params = yield from fit(task, recipe, resume)

    yield Working("measuring", 0, 0)
    fields: dict[str, Any] = {"architecture": recipe.architecture, **task.describe(params)}
    if recipe.regulariser != "none":
        fields["weights_removed"] = count_removed(params)
    card = Card(recipe=recipe.model_dump(mode="json"), seed=recipe.seed, **fields)
    trained = {name: np.asarray(array) for name, array in params.items()}
    yield Finished(Weights(card, task.untrained() | trained))


def _prepare(recipe: Recipe, sources: Sources) -> Work[Task]:
    yield Working("loading data", 0, 0)
    net = recipe.architecture
    match net.task:
        case "digit" if recipe.needs_users_labels:
            return (yield from fine_tuning.prepare(recipe, sources))
        case "digit":
            return (yield from digit_models.prepare(recipe, sources))
        case "reader":
            return (yield from reader_data.prepare(recipe, sources))
        case "marks":
            assert sources.train_dir is not None
            return ReadMarks(recipe, sources.train_dir)
        case "ink" if isinstance(net, InkNet) and net.finds_lines:
            return (yield from reader_data.prepare_line_finder(recipe, sources))
        case "ink":
            assert sources.train_dir is not None
            return FindInk(recipe, sources.train_dir, sources.start)


def _continuing(recipe: Recipe, start: Card) -> Recipe:
    """Fine-tuning keeps the network, and the scale on which its distances were learnt."""
    if start.task != recipe.architecture.task:
        raise BadInput(
            f"{recipe.name} fine-tunes a {recipe.architecture.task} model, "
            f"and {recipe.starts_from} is a {start.task} model."
        )
    scale = ("loss", "j", "temperature", "plain_share") if start.task == "digit" else ()
    kept = {name: start.recipe[name] for name in scale if name in start.recipe}
    architecture = recipe.architecture if recipe.grows else start.architecture
    return Recipe.model_validate(dict(recipe) | kept | {"architecture": architecture})
