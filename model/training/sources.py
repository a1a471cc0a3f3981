"""Where a run finds its data, and what to tell someone who lacks it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from model.data import mnist, public_sets
from model.data.digits import Digits
from model.data.labelled import Example
from model.nets.weights import Weights
from model.training.recipe import Recipe

MIN_CORRECTIONS = 20


@dataclass(frozen=True)
class Sources:
    mnist_dir: Path
    mnist_mirrors: Sequence[str] = ()  # none: never download
    train_dir: Path | None = None  # the public handwriting sets
    dataset: Path | bytes | None = None  # a user's labelled set
    corrections: Digits | Sequence[Example] | None = None  # frames, or a reader's fields
    start: Weights | None = None


def missing(recipe: Recipe, sources: Sources) -> str | None:
    """Why the recipe cannot run, and how to mend that; None if it can."""
    if recipe.source in ("handwriting", "paper", "strings", "real", "marks") and (
        advice := public_sets.missing(
            sources.train_dir,
            with_real=recipe.source == "real",
            with_marks=recipe.source == "marks",
        )
    ):
        return advice
    if recipe.needs_mnist and not sources.mnist_mirrors and not mnist.is_present(sources.mnist_dir):
        return f"MNIST is not there, and downloading is off. {mnist.ADVICE}"
    if recipe.needs_dataset and sources.dataset is None:
        return (
            "This recipe needs a labelled set: pass --dataset, or upload one to /api/v1/datasets."
        )
    if recipe.needs_corrections and len(sources.corrections or ()) < MIN_CORRECTIONS:
        return too_few_corrections(recipe)
    if recipe.starts_from and sources.start is None:
        return f"This recipe fine-tunes {recipe.starts_from}, which has no live version."
    return None


def too_few_corrections(recipe: Recipe) -> str:
    kind = "single digits" if recipe.architecture.task == "digit" else "fields whose ink was kept"
    where = "" if recipe.from_batch is None else f" in the batch {recipe.from_batch!r}"
    return (
        f"This recipe needs {MIN_CORRECTIONS} labelled predictions of {kind}{where}. "
        "Review some on the page, or with PUT /api/v1/predictions/{id}/label."
    )
