import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy.spatial.distance import pdist

from model.data import mnist
from model.data.digits import RUBBISH, Digits
from model.nets.codes import digit_codes
from model.progress import finish
from model.training.catalogue import resolve
from model.training.loop import fit
from model.training.losses import map_loss, plain_loss
from model.training.regularisers import count_removed, penalty
from model.training.tasks.classify import Classify

Y = [1.0, 2.5, 4.0]


def test_the_plain_loss_is_the_right_classs_distance():
    assert plain_loss(jnp.array([Y] * 3), jnp.array([0, 2, 3])).tolist() == [1, 4, 0]


def test_the_map_loss_is_the_papers_formula():
    j = 3.0
    competition = math.log(math.exp(-j) + sum(math.exp(-y) for y in Y))
    losses = map_loss(jnp.array([Y] * 3), jnp.array([0, 2, 3]), j)
    assert losses.tolist() == pytest.approx([y + competition for y in (1, 4, j)], rel=1e-5)


def test_the_map_loss_holds_where_exponentials_underflow():
    y = jnp.array([[900.0, 902.0]])
    assert map_loss(y, jnp.array([0]), 1e4)[0] == pytest.approx(math.log1p(math.exp(-2)), abs=1e-4)


def test_temperature_scales_the_contrast_but_not_the_plain_share():
    options = {"architecture": {"layers": [784, 10]}, "temperature": 4, "j": 12, "plain_share": 0.5}
    blank = Digits(np.zeros((1, 28, 28), np.uint8), np.array([0]))
    task = Classify(resolve("nnet", options), blank, blank)
    params = {"L1.weights": jnp.zeros((10, 784)), "L1.bias": jnp.zeros(10)}  # each distance is 10
    [loss] = jax.jit(task.loss)(params, (blank.frames, blank.labels))
    expected = 10 / 4 + math.log(math.exp(-12 / 4) + 10 * math.exp(-10 / 4)) + 0.5 * 10
    assert loss == pytest.approx(expected, rel=1e-5)


def test_the_gradient_by_hand_also_ignores_what_is_no_digit():
    digits = Digits(mnist.sample().frames[:2], np.array([5, RUBBISH]))
    gradients = []
    for gradient in ("by_hand", "autodiff"):
        task = Classify(resolve("nnet-lecture", {"gradient": gradient}), digits, digits)
        params = task.initial_params(np.random.default_rng(0))
        _, result = jax.jit(task.loss_and_gradient)(params, (digits.frames, digits.labels))
        gradients.append(result["L1.bias"])
    np.testing.assert_allclose(*gradients, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "value", "pull"),
    [
        ("l2", lambda w: w**2, lambda w: 2 * w),
        ("l1", abs, np.sign),
        ("weight_elimination", lambda w: w**2 / (1 + w**2), lambda w: 2 * w / (1 + w**2) ** 2),
    ],
)
def test_regularisers_pull_on_weights_as_the_lecture_says_and_leave_biases(name, value, pull):
    w = np.array([-3, -0.5, 0.1, 2], np.float32)
    measure = jax.jit(jax.value_and_grad(lambda params: penalty(name, params)))
    total, gradient = measure({"L1.weights": w, "L1.bias": w})
    assert total == pytest.approx(value(w).sum(), rel=1e-5)
    np.testing.assert_allclose(gradient["L1.weights"], pull(w), rtol=1e-5)
    assert not np.any(gradient["L1.bias"])


def test_weights_near_zero_count_as_removed():
    assert (
        count_removed({"L1.weights": np.array([0, -9e-4, 2e-3, -1]), "L1.bias": np.zeros(3)}) == 2
    )


@pytest.mark.parametrize(("loss", "least", "most"), [("plain", 0, 0.05), ("map", 0.5, 2)])
def test_trainable_codes_collapse_under_the_plain_loss_but_not_under_map(loss, least, most):
    options = {"architecture": {"output": "trainable_codes"}, "loss": loss, "plain_share": 0}
    descent = {"optimiser": "sgd", "rate": 0.02, "schedule": "constant", "batch_size": 4}
    recipe = resolve("quick", options | descent | {"passes": 1, "pass_size": 4000})
    task = Classify(recipe, mnist.sample(), mnist.sample()[:0])
    task.training_error = lambda params: None  # saves a compilation
    codes = np.asarray(finish(fit(task, recipe))["output.codes"])
    spread = pdist(codes, "sqeuclidean").mean() / pdist(digit_codes(), "sqeuclidean").mean()
    assert least <= spread < most
