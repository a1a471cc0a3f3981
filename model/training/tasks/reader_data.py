"""Gather what a reader's recipe learns from."""

from functools import partial
from itertools import islice
from random import Random

import numpy as np

from model.data import mnist, public_sets
from model.data.labelled import read_labelled
from model.errors import BadInput
from model.progress import Work
from model.synthesis.strings import rows, writers
from model.synthesis.strings.generator import generate, generate_traces
from model.synthesis.strings.paper import Paper
from model.training.recipe import Recipe
from model.training.sources import Sources
from model.training.tasks.reader import ReadStrings, Strings
from model.training.tasks.reader_dataset import labelled_strings

_HELD_OUT_STRINGS = 1500


def prepare(recipe: Recipe, sources: Sources) -> Work[ReadStrings]:
    generated, credits = yield from _generated(recipe, sources)
    if recipe.source != "dataset":
        return ReadStrings(recipe, [generated], credits, sources.start)
    if recipe.loss != "forward":
        raise BadInput("A labelled set does not say where its characters lie. Use loss=forward.")
    assert sources.dataset is not None
    own = yield from labelled_strings(read_labelled(sources.dataset), recipe.validation_share)
    # Half of each batch is generated, so that the reader keeps what the set does not show.
    return ReadStrings(recipe, [own, generated], [*credits, "a labelled set"], sources.start)


def _generated(recipe: Recipe, sources: Sources) -> Work[tuple[Strings, list[str]]]:
    """Strings from all the handwriting at hand, or for `sample`, from the bundled digits."""
    at_hand = recipe.source != "sample"
    whole = at_hand and mnist.is_present(sources.mnist_dir)
    digits = mnist.load(sources.mnist_dir, "train") if whole else mnist.sample()
    credits = ["MNIST's training split" if whole else "the bundled MNIST sample"]
    train_dir = (
        sources.train_dir if at_hand and not public_sets.missing(sources.train_dir) else None
    )
    credits += public_sets.CREDITS.values() if train_dir else []

    split = yield from writers.gather(digits, train_dir)
    # The same whatever the seed, so that all runs are measured on the same strings.
    paper = Paper(np.random.default_rng(0))
    if recipe.view == "trace":
        name, supply = "generated drawings", partial(generate_traces, split.training)
        unseen = generate_traces(split.held_out, Random(0))
    else:
        name, supply = "generated strings", partial(generate, split.training, paper)
        unseen = generate(split.held_out, paper, Random(0))
    held_out = list(islice(filter(rows.fits, unseen), min(_HELD_OUT_STRINGS, len(digits) // 10)))
    return Strings(name, supply, held_out), credits
