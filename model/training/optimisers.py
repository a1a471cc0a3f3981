"""How a gradient becomes a step."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax

from model.nets.layers import Params
from model.training.recipe import Recipe
from model.training.task import Task

MU = 0.02  # the paper's μ, which bounds the step where curvature vanishes

# The paper's η, as the factor by which it falls after each of these passes: 5e-4 down to 1e-5.
_PAPER_SCHEDULE = {2: 2 / 5, 5: 1 / 2, 8: 1 / 2, 12: 1 / 5}


def make_optimiser(recipe: Recipe, task: Task) -> optax.GradientTransformation:
    stepping = _stepping(recipe, task)
    return optax.chain(stepping, _averaging(recipe.averaging)) if recipe.averaging else stepping


def result_of(recipe: Recipe, params: Params, state: Any) -> Params:
    """The weights to measure and to keep: their moving average, if the recipe has one."""
    return state[-1].params if recipe.averaging else params


class _Average(NamedTuple):
    steps: Any
    params: Params


def _averaging(decay: float) -> optax.GradientTransformation:
    """Track a moving average of the weights. It decays faster early on, to forget the start."""

    def init(params: Params) -> _Average:
        return _Average(jnp.zeros((), jnp.int32), params)

    def update(steps: Params, state: _Average, params: Any = None) -> tuple[Params, _Average]:
        kept = jnp.minimum(decay, state.steps / (state.steps + 9))
        now = optax.apply_updates(params, steps)
        return steps, _Average(
            state.steps + 1, optax.incremental_update(now, state.params, 1 - kept)
        )

    return optax.GradientTransformation(init, update)


def _stepping(recipe: Recipe, task: Task) -> optax.GradientTransformation:
    rate = schedule(recipe, task.steps_per_pass)
    match recipe.optimiser:
        case "sgd":
            return optax.sgd(rate, momentum=recipe.momentum or None, nesterov=True)
        case "adamw":
            return optax.adamw(rate, weight_decay=recipe.weight_decay)
        case "muon":
            return _muon(rate, recipe.weight_decay, task.outputs_axis)
        case "sdlm":
            return optax.chain(_divide_by_curvature(), optax.scale_by_learning_rate(rate))


def schedule(recipe: Recipe, steps_per_pass: int) -> optax.Schedule:
    usual = _usual_schedule(recipe, steps_per_pass)

    def rate(step: Any) -> Any:
        now = usual(step)
        if recipe.rate_limit:
            now = jnp.minimum(now, recipe.rate_limit)
        if recipe.first_rate:
            now = jnp.where(step < steps_per_pass, recipe.first_rate, now)
        return now

    return rate


def _usual_schedule(recipe: Recipe, steps_per_pass: int) -> optax.Schedule:
    steps = recipe.passes * steps_per_pass
    match recipe.schedule:
        case "constant":
            return optax.constant_schedule(recipe.rate)
        case "cosine":
            return optax.warmup_cosine_decay_schedule(0, recipe.rate, min(steps // 20, 200), steps)
        case "paper":
            falls = {done * steps_per_pass: fall for done, fall in _PAPER_SCHEDULE.items()}
            return optax.piecewise_constant_schedule(recipe.rate, falls)


class _Curvature(NamedTuple):
    h: Params


def _divide_by_curvature() -> optax.GradientTransformation:
    """Stochastic diagonal Levenberg–Marquardt: each weight's rate is η/(μ + h)."""

    def init(params: Params) -> _Curvature:
        return _Curvature(jax.tree.map(jnp.zeros_like, params))

    def update(gradient: Params, state: _Curvature, _: Any = None) -> tuple[Params, _Curvature]:
        return {name: gradient[name] / (MU + h) for name, h in state.h.items()}, state

    return optax.GradientTransformation(init, update)


def with_curvature(state: Any, h: Params) -> Any:
    return (_Curvature(h), *state[1:])


def _muon(
    rate: optax.Schedule, weight_decay: float, outputs_axis: int
) -> optax.GradientTransformation:
    """Orthogonalised momentum (Jordan et al., 2024) for weight matrices, and Adam for the rest.

    Steps are scaled to AdamW's size, so rates carry over.
    """

    def as_matrix(array: Any) -> Any:
        inputs = list(range(array.ndim))
        outputs = inputs.pop(outputs_axis)
        return optax.contrib.MuonDimensionNumbers(tuple(inputs), outputs) if inputs else None

    return optax.contrib.muon(
        rate,
        ns_steps=4,
        weight_decay=weight_decay,
        consistent_rms=0.2,
        muon_weight_dimension_numbers=lambda params: jax.tree.map(as_matrix, params),
    )
