import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from model.nets import nnet
from model.nets.architecture import NNet

pytestmark = pytest.mark.usefixtures("hasty_compiler")


def test_3_5_1_has_26_weights():
    assert sum(math.prod(shape) for shape in NNet(layers=(3, 5, 1)).shapes().values()) == 26


def test_a_forward_pass_worked_by_hand():
    weights = {"L1.weights": [[1, -1]], "L1.bias": [0.5], "L2.weights": [[2]], "L2.bias": [-1]}
    params = {name: jnp.array(values, float) for name, values in weights.items()}
    output = 2 * math.tanh(0.25 - 1 + 0.5) - 1
    [distances] = nnet.distances(NNet(layers=(2, 1, 1)), params, jnp.array([[0.25, 1]]))
    assert distances.tolist() == pytest.approx([(output + 1) ** 2, (output - 1) ** 2], rel=1e-5)


def test_pixels_are_scaled_to_one():
    params = {"L1.weights": jnp.eye(2), "L1.bias": jnp.zeros(2)}
    [step] = nnet.steps(NNet(layers=(2, 2)), params, jnp.array([[255, 51]], jnp.uint8))
    assert step.output[0].tolist() == pytest.approx([1, 0.2])


# Every shape is a compilation, so there are few examples, and the edges are named.
@settings(max_examples=5, deadline=None)
@example([3, 1], "linear", 1, 0)
@example([2, 8, 3, 1], "tanh", 1, 0)
@example([4, 3, 5], "softmax", 6, 0)
@given(
    st.lists(st.integers(1, 9), min_size=2, max_size=5),
    st.sampled_from(["linear", "tanh", "softmax"]),
    st.integers(1, 6),
    st.integers(0, 2**32),
)
def test_the_delta_recursion_is_the_gradient(layers, output, count, seed):
    if output == "softmax":
        layers = [*layers[:-1], max(layers[-1], 2)]
    net, rng = NNet(layers=tuple(layers), output=output), np.random.default_rng(seed)
    params = {name: rng.standard_normal(shape, np.float32) for name, shape in net.shapes().items()}
    inputs = rng.standard_normal((count, layers[0]), np.float32)
    labels = rng.integers(max(layers[-1], 2), size=count)
    one_hot = np.eye(max(layers[-1], 2))[labels]

    def error(params):
        x = inputs
        for number in range(1, len(layers)):
            s = x @ params[f"L{number}.weights"].T + params[f"L{number}.bias"]
            x = jnp.tanh(s)
        if output == "softmax":
            return -(one_hot * jax.nn.log_softmax(s)).sum() / count
        targets = 2 * one_hot[:, -layers[-1] :] - 1
        return ((targets - (x if output == "tanh" else s)) ** 2).sum() / count

    @jax.jit
    def both(params, inputs, labels):
        return nnet.backpropagate(net, params, inputs, labels), jax.grad(error)(params)

    by_hand, automatic = both(params, inputs, labels)
    for name in params:
        np.testing.assert_allclose(by_hand[name], automatic[name], rtol=1e-3, atol=1e-4)
