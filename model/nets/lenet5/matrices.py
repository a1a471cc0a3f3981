"""LeNet-5 rearranged into matrix products, which is what a CPU does well.

The batch goes on the last axis, so gathering patches copies whole rows. The four convolution
outputs that one sub-sampling unit adds up read the same 6×6 window, so they are computed together
from one copy of it. Tests hold the result and its gradient equal to the plain form's.
"""

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Shaped
from numpy.lib.stride_tricks import sliding_window_view

from model.arrays import Ints
from model.nets.architecture import LeNet5
from model.nets.layers import Params, scaled_tanh
from model.nets.lenet5 import published


def distances(
    net: LeNet5, params: Params, frames: Shaped[Array, "n 28 28"]
) -> Float[Array, "n 10"]:
    x = _computed_once(published.retina(frames).transpose(1, 2, 0))[None]
    x = _pool(net, params, "S2", _convolve(params["C1.weights"], params["C1.bias"], x))
    kernels = published.c3_kernels(net, params["C3.weights"])
    x = _pool(net, params, "S4", _convolve(kernels, params["C3.bias"], _computed_once(x)))
    for name in ("C5", "F6"):
        weights, bias = params[f"{name}.weights"], params[f"{name}.bias"]
        x = scaled_tanh(weights.reshape(len(bias), -1) @ x.reshape(-1, len(frames)) + bias[:, None])
    return published.output(net, params, x.T)


def patch_units(maps: int, size: int) -> Ints:
    """Which unit of the maps stands at each place of each 6×6 window."""
    units = np.arange(maps * size * size).reshape(maps, size, size)
    windows = sliding_window_view(units, (6, 6), axis=(1, 2))[:, ::2, ::2]
    return windows.transpose(0, 3, 4, 1, 2).ravel()


def corner_kernels(
    kernels: Float[Array, "outputs inputs 5 5"],
) -> Float[Array, "4*outputs 36*inputs"]:
    """Each kernel in each of a window's four corners."""
    corners = [((0, 0), (0, 0), (y, 1 - y), (x, 1 - x)) for y in (0, 1) for x in (0, 1)]
    return jnp.stack([jnp.pad(kernels, corner) for corner in corners]).reshape(4 * len(kernels), -1)


def block_sums(coefficients: Float[Array, "maps"]) -> Float[Array, "maps 4*maps"]:
    """Adds up each map's four corners, times its coefficient."""
    return jnp.tile(jnp.diag(coefficients), 4)


def _computed_once(x: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
    """But for this product with the identity, XLA would work x out again for every patch."""
    return jnp.matmul(np.eye(len(x), dtype=x.dtype), x.reshape(len(x), -1)).reshape(x.shape)


def _convolve(
    kernels: Float[Array, "outputs inputs 5 5"],
    bias: Float[Array, "outputs"],
    maps: Float[Array, "inputs size size n"],
) -> Float[Array, "4 outputs blocks blocks n"]:
    """The squashed convolution, its first axis running over the corners of each 2×2 block."""
    inputs, size, _, n = maps.shape
    blocks = (size - 4) // 2
    rows = patch_units(inputs, size)
    patches = maps.reshape(-1, n).at[rows].get(mode="promise_in_bounds").reshape(inputs * 36, -1)
    sums = (corner_kernels(kernels) @ patches).reshape(4, len(bias), -1) + bias[:, None]
    return scaled_tanh(sums).reshape(4, len(bias), blocks, blocks, n)


def _pool(
    net: LeNet5, params: Params, name: str, corners: Float[Array, "4 maps size size n"]
) -> Float[Array, "maps size size n"]:
    if net.pooling == "max":
        return corners.max(axis=0)
    coefficients = block_sums(params[f"{name}.weights"])
    sums = coefficients @ corners.reshape(coefficients.shape[1], -1)
    return scaled_tanh(sums + params[f"{name}.bias"][:, None]).reshape(corners.shape[1:])
