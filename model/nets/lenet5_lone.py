"""`matrices`'s matrices, applied to one frame by NumPy.

For a single frame, the trip into XLA and back takes about as long as the sums.
"""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from model.arrays import Floats, Frame
from model.nets.architecture import LeNet5
from model.nets.layers import AMPLITUDE, SLOPE, Params
from model.nets.lenet5 import matrices, published


def suits(net: LeNet5) -> bool:
    return net.pooling == "subsampling" and net.output != "softmax"


class LoneLeNet5:
    def __init__(self, net: LeNet5, params: Params) -> None:
        products, self._codes = jax.device_get(_arrange(net, params))
        patches = {"C1": matrices.patch_units(1, 32), "C3": matrices.patch_units(6, 14)}
        names = [layer.name for layer in published.layers(net)]
        self._layers = [(patches.get(name), products[name]) for name in names]

    def distances(self, frame: Frame) -> Floats:
        x = np.zeros((32, 32), np.float32)
        x[2:-2, 2:-2] = frame
        x = published.BACKGROUND + x * published.INK_PER_LEVEL
        for units, (matrix, bias) in self._layers:
            inputs = x if units is None else x.take(units, mode="wrap")  # the quickest mode
            x = np.tanh(matrix.dot(inputs.reshape(matrix.shape[1], -1)) + bias)
        return np.asarray(np.square(AMPLITUDE * x.T - self._codes).sum(axis=1))


# It runs once for each model, so optimising it would only delay start-up.
@partial(jax.jit, static_argnums=0, compiler_options={"xla_backend_optimization_level": 0})
def _arrange(net: LeNet5, params: Params) -> tuple[dict[str, tuple[Array, Array]], Array]:
    """A matrix and a bias for each layer, with the squashing function's constants folded in."""
    by_layer = {
        "C1": matrices.corner_kernels(params["C1.weights"]),
        "S2": matrices.block_sums(params["S2.weights"]),
        "C3": matrices.corner_kernels(published.c3_kernels(net, params["C3.weights"])),
        "S4": matrices.block_sums(params["S4.weights"]),
        "C5": params["C5.weights"].reshape(120, -1),
        "F6": params["F6.weights"],
    }
    products = {}
    for name, matrix in by_layer.items():
        gain = SLOPE if name == "C1" else SLOPE * AMPLITUDE
        bias = jnp.resize(params[f"{name}.bias"], (len(matrix), 1))  # again for each corner
        products[name] = gain * matrix, SLOPE * bias
    return products, published.codes(net, params)
