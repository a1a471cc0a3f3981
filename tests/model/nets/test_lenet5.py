from functools import partial

import jax
import numpy as np
import pytest
from scipy.signal import correlate2d

from model.data import mnist
from model.nets.architecture import LeNet5
from model.nets.codes import digit_codes
from model.nets.layers import forward, scaled_tanh
from model.nets.lenet5 import matrices, published

pytestmark = pytest.mark.usefixtures("hasty_compiler")

TABLE_1 = "012 123 234 345 045 015 0123 1234 2345 0345 0145 0125 0134 1245 0235 012345".split()  # noqa: SIM905
# Figure 3: each row of seven bits as a hexadecimal number.
FIGURE_3 = [
    "3e 00 1c 36 63 63 63 63 36 1c 00 00",
    "0c 1c 3c 0c 0c 0c 0c 0c 0c 3f 00 00",
    "3e 00 3e 63 43 06 1c 30 60 7f 00 00",
    "7f 03 06 0c 1e 03 03 03 63 3e 00 00",
    "3e 00 00 33 33 73 63 63 67 3f 03 03",
    "3e 00 7f 60 60 3c 1e 03 63 3e 00 00",
    "1e 30 60 60 7e 73 63 63 73 3e 00 00",
    "7f 03 03 06 0c 0c 18 18 18 18 00 00",
    "3e 63 63 63 3e 63 63 63 63 3e 00 00",
    "3e 67 63 63 67 3f 03 03 06 3c 00 00",
]


def random_params(net):
    rng = np.random.default_rng(0)
    return {name: 0.15 * rng.standard_normal(s, np.float32) for name, s in net.shapes().items()}


def test_each_layer_has_the_papers_parameters():
    counts = {}
    for name, array in random_params(LeNet5()).items():
        counts[name[:2]] = counts.get(name[:2], 0) + array.size
    assert counts == {"C1": 156, "S2": 12, "C3": 1516, "S4": 32, "C5": 48_120, "F6": 10_164}
    assert sum(counts.values()) == 60_000


def test_each_layer_has_the_papers_connections():
    """With every weight, bias and input at 1, a unit's sum counts its connections."""
    net = LeNet5()

    @jax.jit
    def count(ones):
        steps = forward(published.layers(net), ones, jax.numpy.ones((1, 1, 32, 32)))
        return {s.layer.name: s.layer.weighted_sum(ones, 0 * s.input + 1).sum() for s in steps}

    counts = jax.tree.map(int, count(jax.tree.map(np.ones_like, random_params(net))))
    assert counts == dict(C1=122_304, S2=5880, C3=151_600, S4=2000, C5=48_120, F6=10_164)  # noqa: C408
    assert sum(counts.values()) + digit_codes().size == 340_908


def test_c3_reads_the_maps_of_table_1():
    assert ["".join(map(str, maps)) for maps in LeNet5().c3_table()] == TABLE_1


def test_the_codes_are_figure_3():
    bits = ["".join(f"{int(row, 16):07b}" for row in code.split()) for code in FIGURE_3]
    assert digit_codes().tolist() == [[2 * int(bit) - 1 for bit in code] for code in bits]


def test_the_squashing_function_maps_one_to_one():
    squashed = scaled_tanh(jax.numpy.array([-1.0, 0, 1, 100]))
    np.testing.assert_allclose(squashed, [-1, 0, 1, 1.7159], atol=1e-4)


def test_the_forward_pass_is_the_papers_one_map_at_a_time():
    p, frame = random_params(LeNet5()), mnist.sample().frames[0]

    def squash(a):
        return 1.7159 * np.tanh(2 * a / 3)

    def subsample(name, maps):
        sums = [m[::2, ::2] + m[1::2, ::2] + m[::2, 1::2] + m[1::2, 1::2] for m in maps]
        parts = zip(sums, p[f"{name}.weights"], p[f"{name}.bias"], strict=True)
        return [squash(weight * total + bias) for total, weight, bias in parts]

    def convolve(name, maps, table):
        kernels = iter(p[f"{name}.weights"].reshape(-1, 5, 5))
        return [
            squash(bias + sum(correlate2d(maps[int(i)], next(kernels), "valid") for i in sources))
            for bias, sources in zip(p[f"{name}.bias"], table, strict=True)
        ]

    retina = np.pad(-0.1 + 1.275 * frame / 255, 2, constant_values=-0.1)
    s2 = subsample("S2", convolve("C1", [retina], ["0"] * 6))
    s4 = subsample("S4", convolve("C3", s2, TABLE_1))
    c5 = np.ravel(convolve("C5", s4, [range(16)] * 120))
    f6 = squash(p["F6.weights"] @ c5 + p["F6.bias"])
    expected = [((f6 - code) ** 2).sum() for code in digit_codes()]

    [distances] = jax.jit(partial(published.distances, LeNet5()))(p, frame[None])
    np.testing.assert_allclose(distances, expected, rtol=1e-4)


@pytest.mark.parametrize(
    "net",
    [
        LeNet5(),
        LeNet5(pooling="max", output="trainable_codes"),
        LeNet5(c3="full", output="softmax"),
    ],
    ids=lambda net: f"{net.pooling}-{net.c3}-{net.output}",
)
def test_the_fast_form_has_the_plain_forms_values_and_gradients(net):
    rng = np.random.default_rng(1)
    # Noise, because the ties of a blank background make max-pooling's gradient a matter of choice.
    frames, pull = rng.integers(256, size=(3, 28, 28), dtype=np.uint8), rng.random((3, 10), "f")

    @partial(jax.jit, static_argnums=0)
    def values_and_gradient(form, params, frames):
        values, backward = jax.vjp(lambda params: form.distances(net, params, frames), params)
        return backward(pull)[0] | {"distances": values}

    plain = values_and_gradient(published, random_params(net), frames)
    fast = values_and_gradient(matrices, random_params(net), frames)
    for name, expected in jax.tree.map(np.asarray, plain).items():
        assert abs(expected).max() > 0
        np.testing.assert_allclose(fast[name], expected, atol=2e-4 * abs(expected).max())
