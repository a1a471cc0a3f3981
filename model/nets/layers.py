"""What both digit networks are made of: a weighted sum, a bias, then a squashing function."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Float

Params = dict[str, Array]

AMPLITUDE, SLOPE = 1.7159, 2 / 3


class Layer(NamedTuple):
    """`weigh(weights, x)` is linear in each argument, which the curvature estimate relies on.

    A layer that has no parameters, such as max-pooling, has no `weigh`.
    """

    name: str
    weigh: Callable[[Array, Array], Array] | None
    squash: Callable[[Array], Array]

    def weighted_sum(self, params: Params, x: Array) -> Array:
        if self.weigh is None:
            return x
        total = self.weigh(params[f"{self.name}.weights"], x)
        return total + params[f"{self.name}.bias"].reshape(-1, *[1] * (total.ndim - 2))


class Step(NamedTuple):
    """One layer's part in a forward pass."""

    layer: Layer
    input: Array
    weighted_sum: Array
    output: Array


def forward(layers: Sequence[Layer], params: Params, x: Array) -> list[Step]:
    steps = []
    for layer in layers:
        total = layer.weighted_sum(params, x)
        steps.append(Step(layer, x, total, layer.squash(total)))
        x = steps[-1].output
    return steps


def scaled_tanh(a: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
    """The paper's f(a) = 1.7159·tanh(2a/3), chosen so that f(±1) = ±1."""
    return AMPLITUDE * jnp.tanh(a * SLOPE)


def dense(weights: Array, x: Array) -> Float[Array, "n outputs"]:
    return x.reshape(len(x), -1) @ weights.reshape(len(weights), -1).T


def squared_distances(
    x: Float[Array, "n width"], codes: Float[Array, "classes width"]
) -> Float[Array, "n classes"]:
    """The Euclidean RBF units: yᵢ = Σⱼ (xⱼ − wᵢⱼ)²."""
    return jnp.square(x[:, None, :] - codes).sum(axis=-1)
