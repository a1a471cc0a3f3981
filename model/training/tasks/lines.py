"""Train the line finder to mark a field's own ink, and to say where its lines run."""

from collections.abc import Callable, Iterator
from itertools import islice
from random import Random
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array

from model.arrays import Floats
from model.detection.overview import tile_for
from model.nets import ink_net
from model.nets.architecture import InkNet, LineVotes
from model.nets.ink_net import BLOCK, USUAL_HEIGHT
from model.nets.layers import Params
from model.nets.weights import Weights
from model.synthesis.fields.overviews import LabelledOverview
from model.training.initialisation import grown
from model.training.recipe import Recipe
from model.training.task import Batch, Task
from model.training.tasks.ink import ink_loss, random_ink_net

Supply = Callable[[Random], Iterator[LabelledOverview]]

_VALIDATION_BATCHES = 40


class FindLines(Task):
    outputs_axis = -1

    def __init__(
        self, recipe: Recipe, supply: Supply, held_out: Supply, credits: list[str], start: Weights
    ) -> None:
        assert isinstance(recipe.architecture, InkNet)
        self.net, self.batch_size = recipe.architecture, recipe.batch_size
        self.supply, self.credits, self.start = supply, credits, start
        self.steps_per_pass = max((recipe.pass_size or 1) // self.batch_size, 1)
        unseen = self._stacks(held_out(Random(0)), Random(0))
        self.validation = list(islice(unseen, min(_VALIDATION_BATCHES, self.steps_per_pass)))

    def initial_params(self, rng: np.random.Generator) -> Params:
        return grown(self.start.params, random_ink_net(self.net, rng))

    def batches(self, number: int, rng: np.random.Generator) -> Iterator[Batch]:
        sampling_rng = Random(int(rng.integers(2**63)))
        # No mirroring: it would hide the difference between writing and its show-through.
        return islice(self._stacks(self.supply(sampling_rng), sampling_rng), self.steps_per_pass)

    def loss(self, params: Params, batch: Batch) -> Array:
        ink, votes = ink_net.outputs(self.net, params, batch.features)
        assert votes is not None
        found, true = (LineVotes(*jnp.moveaxis(each, -1, 0)) for each in (votes, batch.votes))
        entropy = optax.sigmoid_binary_cross_entropy
        on_line, decided, near = true.on_line > 0, true.on_line >= 0, true.on_line != 0
        height = USUAL_HEIGHT * jnp.exp(true.size)
        placing = (
            4 * jnp.abs(found.drop - true.drop) * BLOCK / jnp.maximum(height, 8)
            + 2.5 * jnp.abs(found.size - true.size)
            + entropy(found.printed, true.printed)
        )
        each_line = (placing * near).sum(axis=(1, 2)) / (near.sum(axis=(1, 2)) + 2)
        missed = (entropy(found.on_line, on_line) * decided).sum(axis=(1, 2))
        finding: Array = missed / (0.5 * on_line.sum(axis=(1, 2)) + 12)
        return jnp.asarray(
            0.6 * ink_loss(ink, batch.ink)
            + finding
            + each_line
            + _worst_blocks(found.on_line, true.on_line)
        )

    def validation_error(self, params: Params) -> float | None:
        """One minus the intersection over union of the blocks found on a line and the true."""
        both = either = 0
        for features, _, votes in self.validation:
            true = votes[0, ..., 0]
            found = (np.asarray(_outputs(self.net, params, features[0])[1])[..., 0] > 0) & (
                true >= 0
            )
            both, either = both + (found & (true > 0)).sum(), either + (found | (true > 0)).sum()
        return float(1 - both / either) if either else None

    def describe(self, params: Params) -> dict[str, Any]:
        error = self.validation_error(params)
        errors = {} if error is None else {"validation": error}
        return {"framing": "paper-features", "data": self.credits, "errors": errors}

    def _stacks(
        self, samples: Iterator[LabelledOverview], rng: Random
    ) -> Iterator[LabelledOverview]:
        """Stacks of one batch each, whose tiles are all of one shape."""
        waiting: dict[tuple[int, int], list[LabelledOverview]] = {}
        for whole in samples:
            tile = tile_for(whole.ink.shape)
            batch = waiting.setdefault(tile, [])
            batch.append(_one_tile(whole, tile, rng))
            if len(batch) == self.batch_size:
                yield LabelledOverview(
                    *(np.stack(part)[None] for part in zip(*waiting.pop(tile), strict=True))
                )


def _worst_blocks(found: Array, true: Array) -> Array:
    """The loss of each tile's most overlooked writing, and of its most convincing false line.

    One block decides whether a line is found. Summed over blocks, a lone 1 would count for little.
    """
    on_line = jnp.where(true > 0, found, -30)
    nearby = jax.lax.reduce_window(on_line, -jnp.inf, jax.lax.max, (1, 5, 9), (1, 1, 1), "SAME")
    overlooked = jnp.where(true > 0, nearby, 30).min(axis=(1, 2))
    near_line = jax.lax.reduce_window(true, -jnp.inf, jax.lax.max, (1, 3, 5), (1, 1, 1), "SAME") > 0
    false = jnp.where(near_line | (true < 0), -30, found).max(axis=(1, 2))
    return 0.2 * jax.nn.softplus(-overlooked) + 0.1 * jax.nn.softplus(false)


def _one_tile(whole: LabelledOverview, tile: tuple[int, int], rng: Random) -> LabelledOverview:
    top, left = (
        BLOCK * rng.randint(0, max(side - room, 0) // BLOCK)
        for side, room in zip(whole.ink.shape, tile, strict=True)
    )

    def part(array: Floats, step: int) -> Floats:
        filled = np.zeros((tile[0] // step, tile[1] // step, *array.shape[2:]), np.float32)
        window = array[top // step :, left // step :][: len(filled), : filled.shape[1]]
        filled[: len(window), : window.shape[1]] = window
        return filled

    return LabelledOverview(part(whole.features, 1), part(whole.ink, 1), part(whole.votes, BLOCK))


_outputs = jax.jit(ink_net.outputs, static_argnums=0)
