"""The small U-Net of the ink finder and the line finder. It tells writing from all else."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from model.nets.architecture import InkNet
from model.nets.layers import Params

BLOCK = 4  # the side, in pixels, of the square that casts one line vote
USUAL_HEIGHT = 16  # pixels; votes give a digit's height as the logarithm of its ratio to this
_FEW_MAPS = 16


def outputs(
    net: InkNet, params: Params, features: Float[Array, "n height width channels"]
) -> tuple[Float[Array, "n height width"], Float[Array, "n height//4 width//4 4"] | None]:
    """Each pixel's log-odds of being ink, and the `LineVotes` of a network that finds lines.

    Both sides must be multiples of 16.
    """

    def convolve(name: str, x: Array, stride: int = 1) -> Array:
        return same_convolution(x, params[f"{name}.weights"], stride) + params[f"{name}.bias"]

    levels = range(1, len(net.maps) + 1)
    x, skips = features, {}
    for level in levels:
        x = jax.nn.relu(convolve(f"down{level}", x, stride=2))
        if level > 1:
            # Ruling runs on along rows and columns, and looks alike all over the page.
            rows, columns = x.mean(axis=2, keepdims=True), x.mean(axis=1, keepdims=True)
            context = convolve(f"rows{level}", rows) + convolve(f"columns{level}", columns)
            context += convolve(f"page{level}", rows.mean(axis=1, keepdims=True))
            x = x + jax.nn.relu(convolve(f"mix{level}", x) + context)
        skips[level] = x
    for level in reversed(levels[:-1]):
        x = skips[level] + _double(convolve(f"narrow{level}", x))
        x = skips[level] = jax.nn.relu(convolve(f"up{level}", jax.nn.relu(x)))

    n, height, width, _ = x.shape
    corners = convolve("output", x).reshape(n, height, width, 2, 2)
    ink = corners.transpose(0, 1, 3, 2, 4).reshape(n, 2 * height, 2 * width)
    if not net.finds_lines:
        return ink, None
    return ink, convolve("lines", jax.nn.relu(convolve("gather", skips[2])))


def same_convolution(x: Array, kernels: Array, stride: int) -> Array:
    """A convolution with "same" padding.

    XLA's fast CPU kernels take none with few maps. So in such a layer, two neighbouring columns
    are worked out as one, which has twice the maps.
    """
    side, _, inputs, maps = kernels.shape
    padding = jax.lax.padtype_to_pads(x.shape[1:3], (side, side), (stride, stride), "SAME")
    is_even = x.shape[2] % (2 * stride) == 0
    columns = 2 if side > 1 and max(inputs, maps) <= _FEW_MAPS and is_even else 1
    if columns == 2:
        shifts = (0, stride), (stride, 0)
        kernels = jnp.concatenate(
            [jnp.pad(kernels, ((0, 0), s, (0, 0), (0, 0))) for s in shifts], 3
        )
    strides, layout = (stride, columns * stride), ("NHWC", "HWIO", "NHWC")
    sums = jax.lax.conv_general_dilated(x, kernels, strides, padding, None, None, layout)
    return sums.reshape(*sums.shape[:2], -1, maps)


def _double(x: Array) -> Array:
    return jnp.repeat(jnp.repeat(x, 2, axis=1), 2, axis=2)
