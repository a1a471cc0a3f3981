"""Starting weights: a trained network's, or uniform in a range set by each unit's fan-in."""

import math

import jax.numpy as jnp
import numpy as np

from model.arrays import Floats
from model.errors import BadInput
from model.nets.architecture import DigitNet, LeNet5
from model.nets.codes import digit_codes
from model.nets.layers import Params
from model.training.recipe import Recipe


def grown(known: dict[str, Floats], fresh: dict[str, Floats]) -> Params:
    """Known layers keep their weights, with zeros for any inputs that they have gained."""

    def padded(array: Floats, shape: tuple[int, ...]) -> Floats:
        if any(old > new for old, new in zip(array.shape, shape, strict=True)):
            raise BadInput("The recipe's network is narrower than the one that it starts from.")
        return np.pad(array, [(0, new - old) for old, new in zip(array.shape, shape, strict=True)])

    return {
        name: jnp.asarray(padded(known[name], new.shape) if name in known else new, jnp.float32)
        for name, new in fresh.items()
    }


def initial_params(net: DigitNet, recipe: Recipe, rng: np.random.Generator) -> Params:
    params = {}
    for name, shape in net.shapes().items():
        if name == "output.codes":
            values = digit_codes()
        elif recipe.initial_range is not None:
            values = rng.uniform(-1, 1, shape) * recipe.initial_range
        elif name.endswith(".bias"):
            values = np.zeros(shape)
        elif name.startswith("S") and recipe.initialisation != "paper":
            values = np.full(shape, 0.25)  # sub-sampling starts as an average
        else:
            values = rng.uniform(-1, 1, shape) * _range(recipe, _fan_in(net, name), shape[0])
        params[name] = jnp.asarray(values, jnp.float32)
    return params


def _range(recipe: Recipe, fan_in: Floats, outputs: int) -> Floats:
    match recipe.initialisation:
        case "paper":
            return 2.4 / fan_in
        case "fan_in":
            return np.sqrt(3 / fan_in)
        case "glorot":
            return np.sqrt(6 / (fan_in + outputs))


def _fan_in(net: DigitNet, name: str) -> Floats:
    if isinstance(net, LeNet5) and name == "C3.weights":
        of_each_kernel = [25.0 * len(sources) for sources in net.c3_table() for _ in sources]
        return np.array(of_each_kernel)[:, None, None]
    return np.array(4.0 if name.startswith("S") else float(math.prod(net.shapes()[name][1:])))
