"""The diagonal of the Gauss–Newton Hessian, by the back-propagation of the paper's Appendix C."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
from jaxtyping import Array

from model.nets.layers import Params, Step


def curvature(steps: Sequence[Step], params: Params, at_outputs: Array) -> Params:
    """h for each weight, averaged over a forward pass's samples, given ∂²E/∂x² at its outputs.

    H(aᵢ) = f′(aᵢ)² Σₖ wₖᵢ² H(aₖ), and a weight gets Σ H(aᵢ)·xⱼ² over its connections. Both sums are
    the layer's ordinary backward pass, taken at squared weights and squared inputs.
    """
    h = {}
    flowing = at_outputs / len(at_outputs)
    for layer, x, a, _ in reversed(steps):
        assert layer.weigh is not None, "recipes refuse this optimiser with max-pooling"
        _, slope = jax.jvp(layer.squash, (a,), (jnp.ones_like(a),))
        at_sums = slope**2 * flowing
        _, backward = jax.vjp(layer.weigh, params[f"{layer.name}.weights"] ** 2, x**2)
        h[f"{layer.name}.weights"], flowing = backward(at_sums)
        h[f"{layer.name}.bias"] = at_sums.sum(axis=(0, *range(2, a.ndim)))
    return h
