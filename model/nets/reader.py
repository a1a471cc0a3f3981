"""The reader's network: a strip of any width in, RBF distances every four pixels out."""

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, UInt8

from model.arrays import Floats
from model.nets.codes import digit_codes, parse_codes
from model.nets.layers import Params, scaled_tanh
from model.nets.reader_architecture import ReaderNet, View

# In training, a penalty is a distance over this, which puts codes ten to twenty nats apart.
DISTANCE_PER_NAT = 8.0

# Point, comma, minus, other and blank. They are drawn bold because the true shapes of the marks
# would differ from the blank's code, and from each other, in only a few bits.
_FURTHER_CODES = """
....... ....... ....... ##...## .......
....... ....... ....... ##...## .......
....... ....... ....... .##.##. .......
....... ....... ....... .##.##. .......
....... ....... ####### ..###.. .......
....... ....... ####### ..###.. .......
.###... ....### ####### ..###.. .......
#####.. ....### ....... ..###.. .......
#####.. ....### ....... .##.##. .......
#####.. ....### ....... .##.##. .......
.###... ..####. ....... ##...## .......
....... #####.. ....... ##...## .......
"""


def codes() -> Floats:
    """[classes, 84], in the order of CLASSES."""
    return np.concatenate([digit_codes(), parse_codes(_FURTHER_CODES)])


def initial(net: ReaderNet, rng: np.random.Generator, view: View = "strip") -> dict[str, Floats]:
    """He's initialisation, with the last layer starting close to the mean of the codes."""
    params: dict[str, Floats] = {}
    for name, shape in net.shapes_of(view).items():
        spread = np.sqrt(2 / np.prod(shape[1:])) if name.endswith("weights") else 0.0
        params[name] = rng.normal(0, spread, shape).astype(np.float32)
    last = net.layers(view)[-1].name
    params[f"{last}.weights"] *= 0.1
    params[f"{last}.bias"] = codes().mean(axis=0)
    return params


def distances(
    net: ReaderNet, params: Params, strips: UInt8[Array, "n height width"], view: View = "strip"
) -> Float[Array, "n width//4 classes"]:
    """Output t is centred on the columns 4t to 4t + 3.

    It sees 24 more on either side of a strip, and 35 of a trace.
    """
    x = strips[..., None] * (2 / 255)
    first, *_, last = layers = net.layers(view)
    for layer in layers:
        padding = [((k - s) // 2,) * 2 for k, s in zip(layer.kernel, layer.stride, strict=True)]
        total = params[f"{layer.name}.bias"] + jax.lax.conv_general_dilated(
            x,
            params[f"{layer.name}.weights"],
            layer.stride,
            padding,
            dimension_numbers=("NHWC", "OHWI", "NHWC"),
        )
        if layer is last:
            x = scaled_tanh(total)
        else:
            # Evening out the maps and adding a layer's input back both speed up learning.
            even = total if layer is first else jax.nn.standardize(total, epsilon=0.01)
            x = jax.nn.relu(even) + (x if x.shape == total.shape else 0)
    state, wanted = x[:, 0], codes()
    # |x − w|² multiplied out, so that the work is one matrix product.
    y: Array = jnp.square(state).sum(-1, keepdims=True) - 2 * state @ wanted.T + wanted.shape[1]
    return y
