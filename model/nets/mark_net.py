"""The network that says what each check box or bubble holds, by its look and its fellows'."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from model.nets.architecture import MARK_STRIDES, Mark
from model.nets.layers import Params


def outputs(
    params: Params,
    views: Float[Array, "pages boxes side side 3"],
    fellows: Bool[Array, "pages boxes boxes"],
    same_print: Bool[Array, "pages boxes boxes"],
) -> tuple[Float[Array, "pages boxes marks"], Float[Array, "pages boxes marks"]]:
    """Each box's logits by itself, and after it is compared with its `fellows`.

    It is compared with three means: of the empty ones, which show the page's print and light; of
    the marked ones, which show the writer's pen and habit; and of those with the same print.
    """

    def dense(name: str, x: Array) -> Array:
        return x @ params[f"{name}.weights"] + params[f"{name}.bias"]

    x = views.reshape(-1, *views.shape[2:])
    for number, stride in enumerate(MARK_STRIDES, start=1):
        kernels, layout = params[f"conv{number}.weights"], ("NHWC", "HWIO", "NHWC")
        sums = jax.lax.conv_general_dilated(x, kernels, (stride,) * 2, "SAME", None, None, layout)
        x = jax.nn.relu(sums + params[f"conv{number}.bias"])
    embeddings = jax.nn.relu(dense("embed", x.reshape(*views.shape[:2], -1)))
    alone = dense("alone", embeddings)

    chances = jax.lax.stop_gradient(jax.nn.softmax(alone))[:, None]
    empty, doubtful = chances[..., Mark.EMPTY], chances[..., Mark.DOUBTFUL]
    others = fellows & ~jnp.eye(views.shape[1], dtype=bool)
    compared = [embeddings]
    for weights in (others * empty, others * (1 - empty - doubtful), others * same_print * 1.0):
        # The 1 in the divisor makes the difference from a few fellows count for less.
        shares = weights / (weights.sum(axis=-1, keepdims=True) + 1)
        weight = shares.sum(axis=-1, keepdims=True)
        compared += [shares @ embeddings - weight * embeddings, weight]
    hidden = jax.nn.relu(dense("compare", jnp.concatenate(compared, axis=-1)))
    return alone, alone + dense("output", hidden)
