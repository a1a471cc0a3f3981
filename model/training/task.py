"""What the training loop needs to know about the thing that it trains."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import jax
import numpy as np
from jaxtyping import Array

from model.arrays import Floats
from model.nets.layers import Params

Batch = Any  # a tuple or other tree of arrays


class Task(ABC):
    steps_per_pass: int
    outputs_axis = 0  # which axis of a weights array runs over its units: the first, or −1

    @abstractmethod
    def initial_params(self, rng: np.random.Generator) -> Params: ...

    @abstractmethod
    def batches(self, number: int, rng: np.random.Generator) -> Iterator[Batch]:
        """Pass `number`, counted from 1, as stacks of batches: each array is [steps, batch, ...].

        A stack runs as one compiled call, so make it a fraction of a second's work. A network
        that uses `lax.conv` needs stacks of one step.
        """

    @abstractmethod
    def loss(self, params: Params, batch: Batch) -> Array:
        """The loss of each example."""

    @abstractmethod
    def validation_error(self, params: Params) -> float | None: ...

    @abstractmethod
    def describe(self, params: Params) -> dict[str, Any]:
        """The trained network's card fields: `data`, `errors`, and whichever others it has."""

    def untrained(self) -> dict[str, Floats]:
        """Weights that belong in the result, and that the run leaves as they are."""
        return {}

    def training_error(self, params: Params) -> float | None:
        return None

    def loss_and_gradient(self, params: Params, batch: Batch) -> tuple[Array, Params]:
        result: tuple[Array, Params]
        result = jax.value_and_grad(lambda params: self.loss(params, batch).mean())(params)
        return result

    def curvature(self, params: Params, rng: np.random.Generator) -> Params:
        """The loss's second derivative by each weight, for the paper's optimiser."""
        raise NotImplementedError
