from types import SimpleNamespace

import jax
import numpy as np
import pytest

from model.nets.architecture import LeNet5, NNet
from model.training.catalogue import resolve
from model.training.initialisation import initial_params
from model.training.optimisers import make_optimiser, schedule, with_curvature

pytestmark = pytest.mark.usefixtures("hasty_compiler")

STEPS = 100


def rates(recipe, steps):
    return np.broadcast_to(schedule(recipe, STEPS)(np.array(steps)), len(steps))


def test_the_papers_schedule_falls_after_passes_2_5_8_and_12():
    recipe = resolve("lenet5-paper", {"rate_limit": None, "first_rate": None})
    published = [5e-4] * 2 + [2e-4] * 3 + [1e-4] * 3 + [5e-5] * 4 + [1e-5] * 8
    for step_in_pass in (0, STEPS - 1):
        steps = np.arange(20) * STEPS + step_in_pass
        np.testing.assert_allclose(rates(recipe, steps), published, rtol=1e-5)


def test_the_papers_recipe_has_the_printed_rates_from_pass_6():
    used = [2e-5] + [1e-4] * 7 + [5e-5] * 4 + [1e-5] * 8
    np.testing.assert_allclose(rates(resolve("lenet5-paper"), np.arange(20) * STEPS), used, 1e-5)


def test_a_first_rate_holds_for_the_first_pass_alone():
    recipe = resolve("nnet-lecture", {"rate": 0.5, "first_rate": 0.25})
    assert rates(recipe, [0, STEPS - 1, STEPS]).tolist() == [0.25, 0.25, 0.5]


def test_the_cosine_schedule_warms_up_then_falls_to_nothing():
    recipe = resolve("quick", {"rate": 1, "passes": 20, "schedule": "cosine"})
    np.testing.assert_allclose(
        rates(recipe, [0, 50, 100, 1050, 2000]), [0, 0.5, 1, 0.5, 0], atol=1e-5
    )


def first_step(gradient, h=None, **options):
    recipe = resolve("nnet-lecture", {"rate": 0.1} | options)
    optimiser = make_optimiser(recipe, SimpleNamespace(steps_per_pass=STEPS, outputs_axis=0))
    params = {"w": np.ones_like(gradient, np.float32)}
    state = optimiser.init(params)
    if h is not None:
        state = with_curvature(state, {"w": np.float32(h)})
    return np.asarray(jax.jit(optimiser.update)({"w": np.float32(gradient)}, state, params)[0]["w"])


def test_plain_descent_steps_by_the_rate_times_the_gradient():
    assert first_step([2, -4]) == pytest.approx([-0.2, 0.4])


def test_momentum_is_nesterovs():
    assert first_step([2], momentum=0.9) == pytest.approx([-0.1 * 2 * 1.9])


def test_levenberg_marquardt_gives_each_weight_the_rate_eta_over_mu_plus_h():
    steps = first_step([1, 1, -2], h=[0, 0.98, 4.98], optimiser="sdlm")
    assert steps == pytest.approx([-0.1 / 0.02, -0.1, 0.2 / 5])


def test_adamw_steps_by_the_rate_whatever_the_gradient_and_decays():
    steps = first_step([1e-3, -50], optimiser="adamw", weight_decay=0.5)
    assert steps == pytest.approx([-0.1 - 0.05, 0.1 - 0.05], rel=1e-3)


def test_muon_evens_out_a_matrixs_singular_values():
    step = first_step(np.diag([10, 1]), optimiser="muon")
    assert step[0, 0] < 0 and 0.5 < step[0, 0] / step[1, 1] < 2


def start(net, **options):
    params = initial_params(net, resolve("quick", options), np.random.default_rng(0))
    return {name: np.asarray(array) for name, array in params.items()}


def fills(array, bound, nearly=0.9):
    return nearly * bound < min(array.max(), -array.min()) and abs(array).max() <= bound * 1.0001


def test_the_papers_start_is_uniform_in_2_4_over_the_fan_in():
    params = start(LeNet5(), initialisation="paper")
    c3 = np.split(params["C3.weights"], [6 * 3, 6 * 3 + 9 * 4])
    for weights, fan_in in zip(c3, (75, 100, 150), strict=True):
        assert fills(weights, 2.4 / fan_in)
    for name, fan_in in {"C1": 25, "C5": 400, "F6": 120}.items():
        assert fills(params[f"{name}.weights"], 2.4 / fan_in)
    assert fills(np.concatenate([params["S2.weights"], params["S4.weights"]]), 2.4 / 4, nearly=0.6)


@pytest.mark.parametrize(
    ("options", "bound"),
    [
        ({"initialisation": "fan_in"}, (3 / 784) ** 0.5),
        ({"initialisation": "glorot"}, (6 / (784 + 500)) ** 0.5),
        ({"initial_range": 10}, 10),
    ],
)
def test_the_other_starts(options, bound):
    params = start(NNet(), **options)
    assert fills(params["L1.weights"], bound, nearly=0.99)
    assert params["L1.bias"].any() == ("initial_range" in options)
