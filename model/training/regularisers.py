"""The lecture's penalties on the size of weights. Biases are exempt."""

from collections.abc import Callable, Mapping
from typing import Any

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from model.nets.layers import Params

REGULARISERS: dict[str, Callable[[Array], Array]] = {
    "l2": jnp.square,
    "l1": jnp.abs,
    "weight_elimination": lambda w: w**2 / (1 + w**2),
}

# Weight elimination drives small weights near zero, never to it, so counting needs a cut-off.
REMOVED_BELOW = 1e-3


def penalty(regulariser: str, params: Params) -> Array:
    return jnp.stack([REGULARISERS[regulariser](w).sum() for w in _weights(params)]).sum()


def count_removed(params: Mapping[str, Any]) -> int:
    return sum(int((np.abs(w) < REMOVED_BELOW).sum()) for w in _weights(params))


def _weights(params: Mapping[str, Any]) -> list[Any]:
    return [array for name, array in params.items() if name.endswith(".weights")]
