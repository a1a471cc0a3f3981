"""Teaching LeNet-5 or an NNet to classify: digits, or any labelled points."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from model.arrays import Floats, Frames, Ints
from model.data.digits import RUBBISH, Digits
from model.nets import classifier, nnet
from model.nets.architecture import DigitNet, LeNet5, NNet
from model.nets.layers import Params, forward
from model.nets.lenet5 import matrices, published
from model.synthesis.distortions import distort, elastic_warps, paper_warps
from model.training.curvature import curvature
from model.training.initialisation import initial_params
from model.training.losses import map_loss, plain_loss
from model.training.recipe import Recipe
from model.training.task import Batch, Task

_SAMPLES_PER_STACK = 4096
_CURVATURE_SAMPLES = 500
_TRAINING_ERROR_SAMPLES = 3000
_PAPER_COPIES = 10  # each image, and nine distorted copies


class Classify(Task):
    """Training a classifier. For an NNet, `Digits.frames` may also hold float vectors."""

    def __init__(self, recipe: Recipe, training: Digits, validation: Digits) -> None:
        assert isinstance(recipe.architecture, DigitNet)
        self.recipe, self.net = recipe, recipe.architecture
        self.training, self.validation = training, validation
        pass_size = recipe.pass_size or len(training)
        self.batch_size = min(recipe.batch_size, pass_size)
        # Stacks are all one length, so that the step compiles once: the one that leaves least over.
        steps = pass_size // self.batch_size
        longest = min(_SAMPLES_PER_STACK // self.batch_size, steps)
        length = min(range(longest, longest // 2, -1), key=lambda length: steps % length)
        self.stacks, self.steps_per_pass = steps // length, steps - steps % length

    def initial_params(self, rng: np.random.Generator) -> Params:
        return initial_params(self.net, self.recipe, rng)

    def batches(self, number: int, rng: np.random.Generator) -> Iterator[Batch]:
        wanted, have = self.steps_per_pass * self.batch_size, len(self.training)
        order = np.concatenate([rng.permutation(have) for _ in range(-(-wanted // have))])
        for chosen in order[:wanted].reshape(self.stacks, -1, self.batch_size):
            inputs = self._distorted(chosen.ravel(), number, rng)
            yield inputs.reshape(*chosen.shape, *inputs.shape[1:]), self.training.labels[chosen]

    def loss(self, params: Params, batch: Batch) -> Array:
        inputs, labels = batch
        return self.loss_of(self.penalties(params, inputs), labels)

    def penalties(self, params: Params, inputs: Array) -> Array:
        if isinstance(self.net, LeNet5):
            return matrices.distances(self.net, params, inputs)
        return nnet.penalties(self.net, params, inputs)

    def loss_and_gradient(self, params: Params, batch: Batch) -> tuple[Array, Params]:
        if isinstance(self.net, NNet) and self.recipe.gradient == "by_hand":
            return self.loss(params, batch).mean(), nnet.backpropagate(self.net, params, *batch)
        return super().loss_and_gradient(params, batch)

    def curvature(self, params: Params, rng: np.random.Generator) -> Params:
        chosen = rng.choice(len(self.training), _CURVATURE_SAMPLES)
        h: Params = _curvature(self.net, params, self.training.frames[chosen])
        return h

    def training_error(self, params: Params) -> float | None:
        stride = -(-len(self.training) // _TRAINING_ERROR_SAMPLES)
        return self.error(params, self.training[::stride])

    def validation_error(self, params: Params) -> float | None:
        return self.error(params, self.validation)

    def describe(self, params: Params) -> dict[str, Any]:
        errors = {"training": self.error(params, self.training)}
        errors["validation"] = self.validation_error(params)
        return {"errors": {name: error for name, error in errors.items() if error is not None}}

    def distances(self, params: Params, digits: Digits) -> Floats:
        return classifier.distances(self.net, params, digits.frames, sizes=(64,))

    def error(self, params: Params, digits: Digits) -> float | None:
        digits = digits[digits.labels < RUBBISH]
        if not len(digits):
            return None
        return float(np.mean(self.distances(params, digits).argmin(axis=1) != digits.labels))

    def loss_of(self, y: Array, labels: Array) -> Array:
        recipe = self.recipe
        if recipe.loss == "plain":
            return plain_loss(y, labels)
        contrast = map_loss(y / recipe.temperature, labels, recipe.j / recipe.temperature)
        return contrast + recipe.plain_share * plain_loss(y, labels)

    def _distorted(self, chosen: Ints, number: int, rng: np.random.Generator) -> Frames:
        frames, size = self.training.frames[chosen], self.recipe.distortion_size
        match self.recipe.distortion:
            case "none":
                return frames
            case "paper":
                return distort(frames, self._copies[(chosen + number) % _PAPER_COPIES, chosen])
            case "elastic":
                return distort(frames, elastic_warps(len(frames), size, rng))

    @cached_property
    def _copies(self) -> Floats:
        rng, count = np.random.default_rng(self.recipe.seed), len(self.training)
        sizes = [0.0] + [self.recipe.distortion_size] * (_PAPER_COPIES - 1)
        return np.stack([paper_warps(count, size, rng) for size in sizes])


@partial(jax.jit, static_argnums=0)
def _curvature(net: DigitNet, params: Params, inputs: Array) -> Params:
    """The squared error's curvature. ∂²y/∂x² is 2 for each output unit, and for each code bit.

    The MAP loss is given the plain loss's curvature.
    """
    if isinstance(net, LeNet5):
        steps = forward(published.layers(net), params, published.retina(inputs)[:, None])
    else:
        steps = nnet.steps(net, params, inputs)
    h = curvature(steps, params, jnp.full_like(steps[-1].output, 2.0))
    return {name: h.get(name, jnp.full_like(array, 2.0)) for name, array in params.items()}
