"""The tanh NNet, with the lecture's back-propagation written out by hand."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int, Shaped

from model.nets.architecture import NNet
from model.nets.layers import Layer, Params, Step, dense, forward, squared_distances


def layers(net: NNet) -> list[Layer]:
    last = {"linear": jax.nn.identity, "tanh": jnp.tanh, "softmax": jax.nn.softmax}[net.output]
    squashes = [jnp.tanh] * (len(net.layers) - 2) + [last]
    return [Layer(f"L{number}", dense, squash) for number, squash in enumerate(squashes, start=1)]


def steps(net: NNet, params: Params, inputs: Shaped[Array, "n ..."]) -> list[Step]:
    """The forward pass. Pixels are scaled to 0–1; other inputs go in as they are."""
    x = inputs.reshape(len(inputs), -1)
    return forward(layers(net), params, x / 255 if x.dtype == jnp.uint8 else x)


def codes(net: NNet) -> Float[Array, "classes outputs"]:
    """Each class's target. A single output tells two classes apart by its sign."""
    if net.layers[-1] == 1:
        return jnp.array([[-1.0], [1.0]])
    one_hot = jnp.eye(net.layers[-1])
    return one_hot if net.output == "softmax" else 2 * one_hot - 1


def distances(
    net: NNet, params: Params, inputs: Shaped[Array, "n ..."]
) -> Float[Array, "n classes"]:
    return squared_distances(steps(net, params, inputs)[-1].output, codes(net))


def penalties(
    net: NNet, params: Params, inputs: Shaped[Array, "n ..."]
) -> Float[Array, "n classes"]:
    """The error if each class were the right one: squared, or cross-entropy under softmax."""
    if net.output == "softmax":
        return -jax.nn.log_softmax(steps(net, params, inputs)[-1].weighted_sum)
    return distances(net, params, inputs)


def deltas(
    net: NNet, params: Params, passed: list[Step], targets: Float[Array, "n outputs"]
) -> list[Array]:
    """δˡ = ∂error/∂sˡ for each layer, first to last.

    δᴸ = −2(y − xᴸ), times 1 − tanh²sᴸ under a tanh output; softmax gives xᴸ − y.
    δⱼˡ = (1 − tanh²sⱼˡ) Σₖ δₖˡ⁺¹ wⱼₖˡ⁺¹.
    """
    outputs = passed[-1].output
    delta = outputs - targets if net.output == "softmax" else -2 * (targets - outputs)
    if net.output == "tanh":
        delta *= 1 - outputs**2
    backwards = [delta]
    for above in reversed(passed[1:]):
        delta = (1 - above.input**2) * (delta @ params[f"{above.layer.name}.weights"])
        backwards.append(delta)
    return backwards[::-1]


def backpropagate(
    net: NNet, params: Params, inputs: Shaped[Array, "n ..."], labels: Int[Array, "n"]
) -> Params:
    """The mean error's gradient: ∂error/∂wᵢⱼˡ = xᵢˡ⁻¹ δⱼˡ, where the bias's input is 1."""
    passed = steps(net, params, inputs)
    gradient = {}
    for step, delta in zip(passed, deltas(net, params, passed, codes(net)[labels]), strict=True):
        delta *= (labels < len(codes(net)))[:, None]  # a rubbish sample has no target
        gradient[f"{step.layer.name}.weights"] = delta.T @ step.input / len(inputs)
        gradient[f"{step.layer.name}.bias"] = delta.mean(axis=0)
    return gradient
