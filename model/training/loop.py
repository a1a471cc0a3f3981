"""The one training loop."""

import json
import math
import time
from collections.abc import Generator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import jax
import numpy as np
import optax
from jaxtyping import Array

from model.errors import TrainingFailed
from model.nets.layers import Params
from model.nets.weights import pack, unpack
from model.progress import Working
from model.training.events import PassDone
from model.training.optimisers import make_optimiser, result_of, with_curvature
from model.training.recipe import Recipe
from model.training.regularisers import penalty
from model.training.task import Batch, Task


@dataclass(frozen=True)
class State:
    """All that a run needs to carry on after a pass, exactly as if it had never stopped."""

    params: Params
    optimiser: Any
    best_params: Params  # kept only for early stopping
    passes_done: int = 0
    best_pass: int = 0
    best_error: float = math.inf

    def to_bytes(self) -> bytes:
        leaves = jax.tree.leaves((self.params, self.optimiser, self.best_params))
        counters = json.dumps([self.passes_done, self.best_pass, self.best_error])
        return pack({str(index): leaf for index, leaf in enumerate(leaves)}, counters)

    def restored(self, checkpoint: bytes) -> Self:
        arrays, counters = unpack(checkpoint)
        leaves, structure = jax.tree.flatten((self.params, self.optimiser, self.best_params))
        saved = [arrays[str(index)] for index in range(len(arrays))]
        if list(map(np.shape, leaves)) != list(map(np.shape, saved)):
            raise TrainingFailed("The checkpoint is from another recipe; start the job afresh.")
        trees = jax.tree.unflatten(structure, saved)
        return type(self)(*jax.device_put(trees), *json.loads(counters))


def fit(
    task: Task, recipe: Recipe, resume: bytes | None = None
) -> Generator[Working | PassDone, None, Params]:
    """Train, reporting progress, and return the final weights."""
    optimiser = make_optimiser(recipe, task)
    run_stack = jax.jit(partial(descend, task, recipe, optimiser))
    params = parent = task.initial_params(np.random.default_rng([recipe.seed, 0]))
    state = State(params, optimiser.init(params), params if recipe.patience else {})
    if resume is not None:
        state = state.restored(resume)

    while not _should_stop(recipe, state):
        started, number = time.perf_counter(), state.passes_done + 1
        # Each pass has a generator of its own, so a resumed run sees the same samples.
        rng = np.random.default_rng([recipe.seed, number])
        params, optimiser_state = state.params, state.optimiser
        if recipe.optimiser == "sdlm":
            optimiser_state = with_curvature(optimiser_state, task.curvature(params, rng))

        losses: list[Array] = []
        for stack in task.batches(number, rng):
            (params, optimiser_state), stack_losses = run_stack((params, optimiser_state), stack)
            # One stack runs while the next is prepared; waiting here stops more from piling up.
            if losses:
                losses[-1].block_until_ready()
            yield Working(f"pass {number}", len(losses) * len(stack_losses), task.steps_per_pass)
            losses.append(stack_losses)

        loss = float(np.concatenate(losses).mean())
        if not math.isfinite(loss) or not all(np.isfinite(p).all() for p in params.values()):
            raise TrainingFailed(
                f"Training diverged in pass {number}. Try a rate below {recipe.rate:g}.",
                code="diverged",
            )
        result = result_of(recipe, params, optimiser_state)
        error = task.validation_error(result)
        state = replace(state, params=params, optimiser=optimiser_state, passes_done=number)
        if recipe.patience and error is not None and error < state.best_error:
            state = replace(state, best_params=result, best_pass=number, best_error=error)
        training_error, checkpoint = task.training_error(result), state.to_bytes()
        seconds = time.perf_counter() - started
        yield PassDone(number, recipe.passes, loss, training_error, error, seconds, checkpoint)

    last = result_of(recipe, state.params, state.optimiser)
    result = state.best_params if state.best_pass else last
    return dict(optax.incremental_update(parent, result, recipe.parent_share))


def _should_stop(recipe: Recipe, state: State) -> bool:
    stale = state.passes_done - state.best_pass
    return state.passes_done >= recipe.passes or stale >= (recipe.patience or math.inf)


def descend(
    task: Task,
    recipe: Recipe,
    optimiser: optax.GradientTransformation,
    start: tuple[Params, Any],
    stack: Batch,
) -> tuple[tuple[Params, Any], Array]:
    def step(carry: tuple[Params, Any], batch: Batch) -> tuple[tuple[Params, Any], Array]:
        params, state = carry
        loss, gradient = task.loss_and_gradient(params, batch)
        if recipe.regulariser != "none":
            pull = jax.grad(partial(penalty, recipe.regulariser))(params)
            gradient = {name: gradient[name] + recipe.strength * pull[name] for name in params}
        updates, state = optimiser.update(gradient, state, params)
        return (optax.apply_updates(params, updates), state), loss

    if len(jax.tree.leaves(stack)[0]) > 1:
        return jax.lax.scan(step, start, stack)
    # Inside a loop, even of one step, XLA's CPU convolution gradients are 15 times slower.
    end, loss = step(start, jax.tree.map(lambda array: array[0], stack))
    return end, loss[None]
