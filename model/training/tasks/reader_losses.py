"""The reader's two losses. Each takes penalties [rows, outputs, classes] and gives one a row."""

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Bool, Float, Int

from model.nets.alphabet import BASIC, BLANK, MARKS, RUNS

Penalties = Float[Array, "n outputs classes"]
_BLANK = BASIC.index(BLANK)
_MISPLACED_PENALTY = 4.0  # the penalty for naming a symbol where it is known not to be


def character_loss(
    penalties: Penalties, allowed: Bool[Array, "n outputs classes"]
) -> Float[Array, " n"]:
    """The MAP loss at every output, which needs to know where each character lies."""
    everything = jax.nn.logsumexp(-penalties, axis=-1)
    return (everything - jax.nn.logsumexp(-penalties, axis=-1, where=allowed)).sum(axis=-1)


def discriminative_forward_loss(
    penalties: Penalties, labels: Int[Array, "n characters"]
) -> Float[Array, " n"]:
    """forward(Gc) − forward(G): the paths that spell the label against all paths (section VI-D).

    G is the SDNN's graph composed with the transducer that merges repeats. Its forward penalty
    is a sum over the outputs, which makes the loss the one later named CTC. Labels end in −1s.
    """
    unpadded = jnp.zeros(penalties.shape[:2])
    padding = (labels < 0).astype(jnp.float32)
    loss: Array = optax.ctc_loss(
        -penalties, unpadded, jnp.maximum(labels, 0), padding, blank_id=_BLANK
    )
    return loss


def guided_forward_loss(
    penalties: Penalties,
    labels: Int[Array, "n characters"],
    allowed: Bool[Array, "n outputs classes"],
    alphabet: str,
) -> Float[Array, " n"]:
    """The forward loss, in which Gc's paths pay for straying from where the symbols lie.

    Which output names a character is left to the network; a run must be named throughout.
    """
    runs = jnp.array([symbol in RUNS for symbol in alphabet])
    in_run = (allowed & runs).any(axis=-1)
    allowed = allowed.at[..., _BLANK].set(allowed[..., _BLANK] | ~in_run)
    guided = penalties + _MISPLACED_PENALTY * ~allowed
    lost = jax.nn.logsumexp(-penalties, axis=-1) - jax.nn.logsumexp(-guided, axis=-1)
    return discriminative_forward_loss(guided, labels) + lost.sum(axis=-1)


def overlooking_marks(penalties: Penalties) -> Penalties:
    """Count a separator or a dash as a blank, for labels that hold the digits alone."""
    marks = jnp.array([BASIC.index(mark) for mark in MARKS])
    either = -jax.nn.logsumexp(-penalties[..., jnp.append(marks, _BLANK)], axis=-1)
    return penalties.at[..., _BLANK].set(either).at[..., marks].set(1e4)
