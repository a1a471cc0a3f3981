"""Fine-tuning a digit model on a user's labels, without losing what it knew.

The data that made the parent is seldom at hand. So most of what the network sees is invented ink of
every kind, on which it is asked only to give the parent's own distances (Li and Hoiem's "learning
without forgetting", 2016).
"""

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array
from numpy.random import Generator

from model.data import mnist
from model.data.digits import RUBBISH, Digits
from model.data.labelled import read_labelled
from model.errors import BadInput
from model.nets.layers import Params
from model.progress import Work
from model.synthesis import digit_mixture, framing, invented
from model.training.recipe import Recipe
from model.training.sources import Sources
from model.training.task import Batch, Task
from model.training.tasks.digit_models import SAMPLE_KEPT_BACK, Material, ReadDigits

_AS_BEFORE = RUBBISH + 1  # the label of a frame that is to be read as the parent reads it
_OWN_SHARE = 0.25  # of what fine-tuning sees, at most
_MOST_REPEATS = 20  # so that a handful of labels does not outweigh everything else
_DISTILLATION_WEIGHT = 1.0  # of a squared change in the distances, beside the loss on a label


class FineTuneDigits(ReadDigits):
    def loss(self, params: Params, batch: Batch) -> Array:
        assert self.start is not None
        frames, labels = batch
        y, before = self.penalties(params, frames), self.penalties(self.start.on_device(), frames)
        drift = jnp.square((y - before) / self.recipe.temperature).mean(axis=1)
        distillation = _DISTILLATION_WEIGHT * drift
        return jnp.where(labels == _AS_BEFORE, distillation, self.loss_of(y, labels))

    def loss_and_gradient(self, params: Params, batch: Batch) -> tuple[Array, Params]:
        """Always by autodiff: the gradient by hand has no distillation term."""
        return Task.loss_and_gradient(self, params, batch)


def prepare(recipe: Recipe, sources: Sources) -> Work[ReadDigits]:
    rng = np.random.default_rng(recipe.seed)
    own, held_back, credit = yield from _own_digits(recipe, sources, rng)
    if not (own.labels != RUBBISH).any():
        raise BadInput(
            "There is no single digit, labelled 0 to 9, to learn from.", code="no_digits"
        )
    sample, kept_back = mnist.sample().split(SAMPLE_KEPT_BACK)
    count = int(np.clip((recipe.pass_size or len(own)) // 10, 50, 5000))
    kinds = yield from _invented(sample, count, rng)
    scans = yield from framing.rescanned(sample, count // 5, rng)
    older = Digits.join([sample, scans, *kinds.values()])
    if recipe.starts_from:
        older = Digits(older.frames, np.full_like(older.labels, _AS_BEFORE))
    wanted = _OWN_SHARE / (1 - _OWN_SHARE) * len(older) / len(own)
    repeats = min(max(round(wanted), 1), _MOST_REPEATS)
    training = Digits.join([*[older] * max(round(1 / wanted), 1), *[own] * repeats])

    # The same whatever the seed, so that all runs are measured alike.
    unseen = yield from _invented(kept_back, count // 2, np.random.default_rng([0, 1]))
    credits = [credit, mnist.SAMPLE_CREDIT, "invented digits and letters"]
    validation, checks = Digits.join([kept_back, held_back]), {"held_back": held_back, **unseen}
    material = Material(training, validation, credits, checks).limited(recipe, rng)
    return (FineTuneDigits if recipe.starts_from else ReadDigits)(recipe, material, sources)


def _own_digits(
    recipe: Recipe, sources: Sources, rng: Generator
) -> Work[tuple[Digits, Digits, str]]:
    """The user's digits to learn from, those held back, and their credit."""
    if recipe.needs_corrections:
        assert isinstance(sources.corrections, Digits)
        own, held_back = Digits.join([sources.corrections]).split(recipe.validation_share)
        return own, held_back, f"{len(sources.corrections)} corrected predictions"
    assert sources.dataset is not None
    examples = read_labelled(sources.dataset)
    kept, unseen = digit_mixture.split_by_writer(examples, recipe.validation_share)
    written = yield from framing.as_written("your set", kept)
    own = Digits.join([written, (yield from framing.rewritten("your set", kept, 2, rng))])
    held_back = yield from framing.as_written("validation", unseen)
    return own, held_back, f"a labelled set of {len(examples)} examples"


def _invented(digits: Digits, count: int, rng: Generator) -> Work[dict[str, Digits]]:
    return {
        "generated_drawings": (yield from invented.drawings(count, rng)),
        "generated_photos": (yield from invented.photos(count // 10, rng)),  # they cost the most
        "generated_non_digits": (yield from invented.non_digits(digits, count * 2 // 3, rng)),
    }
