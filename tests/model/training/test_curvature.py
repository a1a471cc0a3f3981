from itertools import product

import jax
import numpy as np
import pytest

from model.data import mnist
from model.nets.classifier import Classifier
from model.nets.layers import Layer, dense, forward, scaled_tanh
from model.nets.lenet5.published import convolve, subsample
from model.nets.weights import Card, Weights
from model.training.catalogue import RECIPES
from model.training.curvature import curvature
from model.training.tasks.classify import Classify

pytestmark = pytest.mark.usefixtures("hasty_compiler")

# 1@12×12 → 2@8×8 → 2@4×4 → 3 → 2
SHAPES = {"C": (2, 1, 5, 5), "S": (2,), "D": (3, 32), "F": (2, 3)}
LAYERS = [
    Layer(name, weigh, scaled_tanh)
    for name, weigh in zip(SHAPES, (convolve, subsample, dense, dense), strict=True)
]


def connections():
    """Every connection, as (unit, the unit that it reads, array, index), from first to last."""
    for m, y, x in product(range(2), range(8), range(8)):
        yield ("C", m, y, x), "one", "C.bias", m
        for i, j in product(range(5), repeat=2):
            yield ("C", m, y, x), ("input", y + i, x + j), "C.weights", (m, 0, i, j)
    pooled = [("S", *place) for place in product(range(2), range(4), range(4))]
    for _, m, y, x in pooled:
        yield ("S", m, y, x), "one", "S.bias", m
        for i, j in product(range(2), repeat=2):
            yield ("S", m, y, x), ("C", m, 2 * y + i, 2 * x + j), "S.weights", m
    for name, below in (("D", pooled), ("F", [("D", k) for k in range(3)])):
        for k in range(SHAPES[name][0]):
            yield (name, k), "one", f"{name}.bias", k
            for position, source in enumerate(below):
                yield (name, k), source, f"{name}.weights", (k, position)


def slope(a):
    return 1.7159 * (2 / 3) / np.cosh(2 * a / 3) ** 2


def literal_curvature(params, images):
    """The paper's Appendix C, one connection at a time."""
    h = {name: np.zeros(array.shape) for name, array in params.items()}
    for image in images:
        x = {"one": 1.0} | {("input", *place): value for place, value in np.ndenumerate(image)}
        a = {}
        for unit, source, name, index in connections():
            a[unit] = a.get(unit, 0) + params[name][index] * x[source]
            x[unit] = 1.7159 * np.tanh(2 * a[unit] / 3)
        at_outputs = dict.fromkeys(x, 0.0) | {("F", 0): 2.0, ("F", 1): 2.0}
        for unit, source, name, index in reversed(list(connections())):
            at_sum = slope(a[unit]) ** 2 * at_outputs[unit]
            h[name][index] += at_sum * x[source] ** 2 / len(images)
            at_outputs[source] += at_sum * params[name][index] ** 2
    return h


def test_curvature_equals_a_literal_computation_on_a_tiny_net():
    rng, params = np.random.default_rng(0), {}
    for name, shape in SHAPES.items():
        params[f"{name}.weights"] = 0.4 * rng.standard_normal(shape, np.float32)
        params[f"{name}.bias"] = 0.4 * rng.standard_normal(shape[0], np.float32)
    images = rng.standard_normal((3, 1, 12, 12), np.float32)

    @jax.jit
    def estimate(params, images):
        return curvature(forward(LAYERS, params, images), params, jax.numpy.full((3, 2), 2.0))

    h = estimate(params, images)
    for name, expected in literal_curvature(params, images[:, 0]).items():
        np.testing.assert_allclose(h[name], expected, rtol=1e-3, err_msg=name)


def test_lenet5s_curvature_starts_at_two_on_f6():
    recipe, one = RECIPES["lenet5-paper"], mnist.sample()[:1]
    task, rng = Classify(recipe, one, one), np.random.default_rng(0)
    params = jax.tree.map(np.asarray, task.initial_params(rng))
    c5 = Classifier(Weights(Card(architecture=task.net), params)).explain(one.frames[0])["C5"]
    at_sums = 2 * slope(params["F6.weights"] @ c5 + params["F6.bias"]) ** 2

    h = task.curvature(params, rng)
    assert np.asarray(h["F6.bias"]) == pytest.approx(at_sums, rel=1e-3)
    np.testing.assert_allclose(h["F6.weights"], np.outer(at_sums, c5**2), rtol=1e-2, atol=1e-7)
    assert {name: array.shape for name, array in h.items()} == task.net.shapes()
