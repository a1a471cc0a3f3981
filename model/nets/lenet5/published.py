"""LeNet-5 as the paper describes it. `matrices` computes the same function, rearranged."""

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Shaped

from model.nets.architecture import LeNet5
from model.nets.codes import digit_codes
from model.nets.layers import Layer, Params, dense, forward, scaled_tanh, squared_distances

BACKGROUND, FULL_INK = -0.1, 1.175
INK_PER_LEVEL = (FULL_INK - BACKGROUND) / 255


def layers(net: LeNet5) -> list[Layer]:
    def convolve_through_table(weights: Array, maps: Array) -> Array:
        return convolve(c3_kernels(net, weights), maps)

    def pooling(name: str) -> Layer:
        if net.pooling == "max":
            return Layer(name, None, lambda maps: _blocks(maps).max(axis=(3, 5)))
        return Layer(name, subsample, scaled_tanh)

    return [
        Layer("C1", convolve, scaled_tanh),  # 6@28×28
        pooling("S2"),  # 6@14×14
        Layer("C3", convolve_through_table, scaled_tanh),  # 16@10×10
        pooling("S4"),  # 16@5×5
        Layer("C5", dense, scaled_tanh),  # 120: a 5×5 kernel covers the whole of a 5×5 map
        Layer("F6", dense, scaled_tanh),  # 84
    ]


def distances(
    net: LeNet5, params: Params, frames: Shaped[Array, "n 28 28"]
) -> Float[Array, "n 10"]:
    f6 = forward(layers(net), params, retina(frames)[:, None])[-1].output
    return output(net, params, f6)


def retina(frames: Shaped[Array, "n 28 28"]) -> Float[Array, "n 32 32"]:
    padded = jnp.pad(frames, ((0, 0), (2, 2), (2, 2)))
    return BACKGROUND + padded * INK_PER_LEVEL


def convolve(
    kernels: Float[Array, "outputs inputs 5 5"], maps: Float[Array, "n inputs size size"]
) -> Float[Array, "n outputs size-4 size-4"]:
    return jax.lax.conv(maps, kernels, window_strides=(1, 1), padding="VALID")


def subsample(
    coefficients: Float[Array, "maps"], maps: Float[Array, "n maps size size"]
) -> Float[Array, "n maps size//2 size//2"]:
    return coefficients[:, None, None] * _blocks(maps).sum(axis=(3, 5))


def c3_kernels(net: LeNet5, weights: Float[Array, "links 5 5"]) -> Float[Array, "16 6 5 5"]:
    """Lay C3's kernels out as a full convolution's, with zeros where the table has no link."""
    links = [(c3, s2) for c3, sources in enumerate(net.c3_table()) for s2 in sources]
    positions = np.full((16, 6), len(links))
    positions[tuple(np.transpose(links))] = np.arange(len(links))
    return jnp.pad(weights, ((0, 1), (0, 0), (0, 0)))[positions]


def codes(net: LeNet5, params: Params) -> Float[Array, "10 84"]:
    return params["output.codes"] if net.output == "trainable_codes" else jnp.asarray(digit_codes())


def output(net: LeNet5, params: Params, f6: Float[Array, "n 84"]) -> Float[Array, "n 10"]:
    """A penalty for each class: its RBF distance or, under softmax, −log of its probability."""
    if net.output == "softmax":
        return -jax.nn.log_softmax(dense(params["output.weights"], f6) + params["output.bias"])
    return squared_distances(f6, codes(net, params))


def _blocks(maps: Array) -> Array:
    n, count, size, _ = maps.shape
    return maps.reshape(n, count, size // 2, 2, size // 2, 2)
