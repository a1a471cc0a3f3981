"""The reader's network: a strip of any width in, RBF distances every four pixels out."""

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from model.arrays import Floats
from model.nets.alphabet import FULL
from model.nets.codes import digit_codes, parse_codes
from model.nets.layers import Params, scaled_tanh
from model.nets.reader_architecture import CODE_SIZE, Layer, ReaderNet, View

# In training, a penalty is a distance over this, which puts codes ten to twenty nats apart.
DISTANCE_PER_NAT = 8.0

# These codes are drawn bold, because the marks' true shapes would differ from the blank's code,
# and from each other, in only a few bits. They stand in the order of the full alphabet.
_FURTHER_CODES = """
....... ....... ....... ##...## ....... ....### .#####. ..###.. ###..## ##...## ....... ####### #######
....... ....... ....... ##...## ....... ....### .#####. ..###.. ###..## ###.### ....... ####### #######
....... ....... ....... .##.##. ....... ....### .#####. ..###.. ###.##. ###.### ....... ....... ###.###
....... ....... ....... .##.##. ....... ...###. .#####. ..###.. ....##. ....... .#####. ....... ###.###
....... ....... ####### ..###.. ....... ...###. ....... ####### ...##.. ....... ####### ####### #######
....... ....... ####### ..###.. ....... ..###.. ....... ####### ...##.. ..###.. ....### ####### #######
.###... ....### ####### ..###.. ....... ..###.. ....... ####### ..##... ..###.. ####### ....... ###....
#####.. ....### ....... ..###.. ....... .###... ....... ..###.. ..##... ....... ###.### ....... ###....
#####.. ....### ....... .##.##. ....... .###... .#####. ..###.. .##.... ....... ###.### ####### ###....
#####.. ....### ....... .##.##. ....... ###.... .#####. ..###.. .##.### ###.### ####### ####### ###....
.###... ..####. ....... ##...## ....... ###.... .#####. ..###.. ##..### ###.### ####### ....... ###....
....... #####.. ....... ##...## ....... ###.... .#####. ....... ##..### ##...## .###.## ....... ###....
"""  # noqa: E501


def codes(alphabet: str) -> Floats:
    """The alphabet's RBF codes, [classes, 84]."""
    every = np.concatenate([digit_codes(), parse_codes(_FURTHER_CODES), _hadamard_codes()])
    return every[[FULL.index(symbol) for symbol in alphabet]]


def _hadamard_codes() -> Floats:
    """Codes for the symbols that have no picture: rows of Paley's Hadamard matrix of order 84.

    Any two differ in half their bits. A picture of ( would lie close to that of 1.
    """
    prime = CODE_SIZE - 1
    squares = np.isin(np.arange(prime), np.arange(1, prime) ** 2 % prime)
    rows = [np.append(np.roll(squares, shift), True) for shift in range(prime)]
    return np.where(rows, 1, -1).astype(np.float32)


def initial(net: ReaderNet, rng: np.random.Generator, view: View = "strip") -> dict[str, Floats]:
    """He's initialisation, with the last layer starting close to the mean of the codes."""
    params: dict[str, Floats] = {}
    for name, shape in net.shapes_of(view).items():
        spread = np.sqrt(2 / np.prod(shape[1:])) if name.endswith("weights") else 0.0
        params[name] = rng.normal(0, spread, shape).astype(np.float32)
    *hidden, last = net.layers(view)
    for layer in hidden:
        if layer.spacing:  # nearly zero, so that it can be added to a trained network
            params[f"{layer.name}.weights"] *= 0.01
    params[f"{last.name}.weights"] *= 0.1
    params[f"{last.name}.bias"] = codes(net.alphabet).mean(axis=0)
    return params


def distances(
    net: ReaderNet,
    params: Params,
    packed_strips: Float[Array, "n height width channels"],
    owners: Int[Array, "n width//4"],
    view: View = "strip",
) -> Float[Array, "n width//4 classes"]:
    """The RBF distances of strips packed end to end. `owners` numbers each output's strip.

    Output t is centred on the columns 4t to 4t + 3. The convolutions see 24 more on either side
    of a strip, and 35 of a trace. The context layers see further, but only within their strip.
    """
    x = packed_strips[..., : net.channels_of(view)]
    first, *_, last = layers = net.layers(view)
    for layer in layers:
        weights = params[f"{layer.name}.weights"]
        sums = (
            _dilated_convolution(layer, weights, x, owners)
            if layer.spacing
            else _convolve(layer, weights, x)
        )
        total = sums + params[f"{layer.name}.bias"]
        if layer is last:
            x = scaled_tanh(total)
        else:
            # Layer normalisation and residual connections both speed up learning.
            normalised = total if layer is first else jax.nn.standardize(total, epsilon=0.01)
            x = jax.nn.relu(normalised) + (x if x.shape == total.shape else 0)
    state, wanted = x[:, 0], codes(net.alphabet)
    # |x − w|² multiplied out, so that the work is one matrix product.
    y: Array = jnp.square(state).sum(-1, keepdims=True) - 2 * state @ wanted.T + wanted.shape[1]
    return y


def _convolve(layer: Layer, weights: Array, x: Array) -> Array:
    padding = [((k - s) // 2,) * 2 for k, s in zip(layer.kernel, layer.stride, strict=True)]
    # The same sums as with a stride, which XLA works out at half this speed.
    x, weights = (
        _folded(a, *layer.stride) for a in (jnp.pad(x, [(0, 0), *padding, (0, 0)]), weights)
    )
    return jax.lax.conv_general_dilated(
        x, weights, (1, 1), "VALID", dimension_numbers=("NHWC", "OHWI", "NHWC")
    )


def _folded(maps: Array, down: int, across: int) -> Array:
    """Space to depth: each block of pixels becomes one pixel, with all their channels."""
    n, height, width, channels = maps.shape
    blocks = maps.reshape(n, height // down, down, width // across, across, channels)
    return blocks.swapaxes(2, 3).reshape(n, height // down, width // across, -1)


def _dilated_convolution(layer: Layer, weights: Array, x: Array, owners: Array) -> Array:
    """Three taps along the line, `layer.spacing` apart. None reaches into another strip."""

    def shifted(shift: int) -> Array:
        same_strip = jnp.roll(owners, shift, axis=1) == owners
        wrapped = jnp.roll(jnp.arange(x.shape[2]), shift) + shift != jnp.arange(x.shape[2])
        return jnp.roll(x, shift, axis=2) * (same_strip & ~wrapped)[:, None, :, None]

    taps = jnp.concatenate([shifted(layer.spacing), x, shifted(-layer.spacing)], axis=-1)
    return taps @ weights.reshape(len(weights), -1).T
