"""The paper's two losses (section II-C), on the penalties y that a network gives each class."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int


def plain_loss(y: Float[Array, "n classes"], labels: Int[Array, "n"]) -> Float[Array, "n"]:
    """y_D, for the right class D. It is zero for a rubbish sample, which has no right class."""
    return (y * jax.nn.one_hot(labels, y.shape[1])).sum(axis=1)


def map_loss(y: Float[Array, "n classes"], labels: Int[Array, "n"], j: float) -> Float[Array, "n"]:
    """y_D + log(e^−j + Σᵢ e^−yᵢ). The label after the last class is rubbish, whose penalty is j."""
    with_rubbish = jnp.pad(y, ((0, 0), (0, 1)), constant_values=j)
    return plain_loss(with_rubbish, labels) + jax.nn.logsumexp(-with_rubbish, axis=1)
