"""Either digit network behind one interface: frames in, ten distances out."""

import math
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from model.arrays import FRAME_SIZE, Floats, Frame, Frames
from model.errors import BadInput
from model.nets import nnet
from model.nets.architecture import DigitNet, LeNet5
from model.nets.layers import Params, forward
from model.nets.lenet5 import matrices, published
from model.nets.weights import Weights

# JAX compiles once per shape, so batches are cut up and padded to these. Each delays start-up.
BATCH_SIZES = (4, 16, 256)
_SLICE = 32  # frames whose LeNet-5 maps fit in the processor's cache together


@partial(jax.jit, static_argnums=0)
def forward_pass(net: DigitNet, params: Params, inputs: Array) -> Array:
    if not isinstance(net, LeNet5):
        return nnet.distances(net, params, inputs)
    slices = inputs.reshape(-1, math.gcd(len(inputs), _SLICE), *inputs.shape[1:])
    found: Array = jax.lax.map(partial(matrices.distances, net, params), slices)
    return found.reshape(len(inputs), -1)


def distances(
    net: DigitNet, params: Params, inputs: Frames | Floats, sizes: tuple[int, ...] = BATCH_SIZES
) -> Floats:
    """[n, classes], for any n."""
    results: list[Array] = []
    start = 0
    while start < len(inputs) or not results:
        rest = inputs[start:]
        size = max((size for size in sizes if 0.7 * size <= len(rest)), default=sizes[0])
        padded = np.zeros((size, *inputs.shape[1:]), inputs.dtype)
        padded[: len(rest)] = rest[:size]
        results.append(forward_pass(net, params, padded))
        start += size
    return np.concatenate([np.asarray(result) for result in results])[: len(inputs)]


class Classifier:
    """A digit model, ready to answer. It may be shared between threads."""

    def __init__(self, weights: Weights) -> None:
        net = weights.card.architecture
        if not isinstance(net, DigitNet):
            raise BadInput(
                f"These weights are for the {net.task} task; choose a digit model, such as lenet5.",
                code="wrong_task",
            )
        self.net = net
        self.params: Params = weights.on_device()

    def warm(self) -> None:
        for size in BATCH_SIZES:
            self.distances(np.zeros((size, FRAME_SIZE, FRAME_SIZE), np.uint8))

    def distances(self, frames: Frames) -> Floats:
        return distances(self.net, self.params, frames)

    def explain(self, frame: Frame, target: int | None = None) -> dict[str, Floats]:
        """Every layer's values by name. Given the right answer, an NNet adds its δ values."""
        values = _explain(self.net, self.params, frame[None], target)
        return {name: np.asarray(value)[0] for name, value in values.items()}


@partial(jax.jit, static_argnums=0)
def _explain(net: DigitNet, params: Params, frames: Array, target: Array | None) -> Params:
    if isinstance(net, LeNet5):
        retina = published.retina(frames)
        steps = forward(published.layers(net), params, retina[:, None])
        return {step.layer.name: step.output for step in steps} | {
            "input": retina,
            "codes": published.codes(net, params)[None],
            "distances": published.output(net, params, steps[-1].output),
        }
    steps = nnet.steps(net, params, frames)
    values = {"x0": steps[0].input, "distances": nnet.distances(net, params, frames)}
    for number, step in enumerate(steps, start=1):
        values |= {f"s{number}": step.weighted_sum, f"x{number}": step.output}
    if target is not None:
        values["target"] = nnet.codes(net)[jnp.atleast_1d(target)]
        deltas = nnet.deltas(net, params, steps, values["target"])
        values |= {f"delta{number}": delta for number, delta in enumerate(deltas, start=1)}
    return values
