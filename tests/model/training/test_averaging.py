from types import SimpleNamespace

import jax.numpy as jnp
import optax
import pytest

from model.training.catalogue import resolve
from model.training.optimisers import make_optimiser, result_of


def test_the_result_is_a_moving_average_of_weights_that_step_as_before():
    changes = {"optimiser": "sgd", "schedule": "constant", "rate": 1, "averaging": 0.05}
    recipe = resolve("reader", changes)
    optimiser = make_optimiser(recipe, SimpleNamespace(steps_per_pass=2))
    params = {"w": jnp.zeros(())}
    state = optimiser.init(params)
    for _ in range(2):
        steps, state = optimiser.update({"w": -jnp.ones(())}, state, params)
        params = optax.apply_updates(params, steps)
    assert params["w"] == 2
    assert float(result_of(recipe, params, state)["w"]) == pytest.approx(0.05 * 1 + 0.95 * 2)
