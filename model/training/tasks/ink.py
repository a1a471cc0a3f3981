"""Train the ink finder, on real strokes rendered onto generated paper."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array

from model.arrays import Floats
from model.data import public_sets
from model.data.digits import digit_label
from model.data.labelled import Example, read_labelled
from model.detection.features import paper_features
from model.detection.segmenter import SMALL_TILE
from model.nets import ink_net
from model.nets.architecture import InkNet
from model.nets.layers import Params
from model.nets.weights import Weights
from model.synthesis import variants
from model.synthesis.digit_mixture import split_by_writer
from model.synthesis.photos import photograph
from model.synthesis.stationery import spread
from model.training.initialisation import grown
from model.training.recipe import Recipe
from model.training.task import Batch, Task

_SETS = ("pendigits.jsonl.gz", "unipen-digits.jsonl.gz", "unipen-non-digits.jsonl.gz")
_VALIDATION_STACKS = 16
# A photo costs as much to make as to learn from, so each is also shown mirrored both ways.
_MIRRORS = (np.s_[:], np.s_[:, :, :, ::-1], np.s_[:, :, ::-1])
_STACKS_PER_ROUND = 32
_BARE_ONES = 0.08  # a straight stroke is the hardest to tell from ruling


class FindInk(Task):
    outputs_axis = -1

    def __init__(self, recipe: Recipe, train_dir: Path, start: Weights | None) -> None:
        assert isinstance(recipe.architecture, InkNet)
        self.net, self.batch_size, self.start = recipe.architecture, recipe.batch_size, start
        examples = [example for name in _SETS for example in read_labelled(train_dir / name)]
        self.glyphs, unseen = (
            [example for example in part if example.strokes]
            for part in split_by_writer(examples, recipe.validation_share)
        )
        rng = np.random.default_rng(0)
        self.validation = [self._stack(unseen, rng) for _ in range(_VALIDATION_STACKS) if unseen]

        steps_per_round = _STACKS_PER_ROUND * len(_MIRRORS)
        self.rounds = math.ceil((recipe.pass_size or 1) / (steps_per_round * self.batch_size))
        self.steps_per_pass = self.rounds * steps_per_round

    def initial_params(self, rng: np.random.Generator) -> Params:
        return grown(self.start.params if self.start else {}, random_ink_net(self.net, rng))

    def batches(self, number: int, rng: np.random.Generator) -> Iterator[Batch]:
        for _ in range(self.rounds):
            stacks = [self._stack(self.glyphs, rng) for _ in range(_STACKS_PER_ROUND)]
            for mirror in _MIRRORS:
                yield from ((features[mirror], truth[mirror]) for features, truth in stacks)

    def loss(self, params: Params, batch: Batch) -> Array:
        features, truth = batch
        return ink_loss(ink_net.outputs(self.net, params, features)[0], truth)

    def validation_error(self, params: Params) -> float | None:
        """One minus the intersection over union of the ink found and the true ink."""
        both = either = 0
        for stack in self.validation:
            for features, truth in zip(*stack, strict=True):
                found, inked = np.asarray(_outputs(self.net, params, features)[0]) > 0, truth > 0.5
                both, either = both + (found & inked).sum(), either + (found | inked).sum()
        return float(1 - both / either) if either else None

    def describe(self, params: Params) -> dict[str, Any]:
        error = self.validation_error(params)
        return {
            "framing": "paper-features",
            "data": [f"{public_sets.CREDITS[name]}, on generated paper" for name in _SETS],
            "errors": {} if error is None else {"validation": error},
        }

    def _stack(self, glyphs: Sequence[Example], rng: np.random.Generator) -> Batch:
        examples = [_example(glyphs, rng) for _ in range(self.batch_size)]
        return tuple(np.stack(part)[None] for part in zip(*examples, strict=True))


def random_ink_net(net: InkNet, rng: np.random.Generator) -> dict[str, Floats]:
    def draw(name: str, shape: tuple[int, ...]) -> Floats:
        if name.endswith(".bias"):
            return np.full(shape, -2.0 if name == "output.bias" else 0.0)
        return rng.normal(0, math.prod(shape[:-1]) ** -0.5, shape)

    return {name: draw(name, shape) for name, shape in net.shapes().items()}


def ink_loss(logits: Array, truth: Array) -> Array:
    """Cross-entropy per pixel, plus the Dice loss, under which a small digit counts fully."""
    entropy: Array = optax.sigmoid_binary_cross_entropy(logits, truth).mean(axis=(1, 2))
    found = jax.nn.sigmoid(logits)
    mismatch = jnp.square(found - truth).sum(axis=(1, 2))
    dice_loss: Array = mismatch / ((found**2 + truth**2).sum(axis=(1, 2)) + 30)
    return 5 * entropy + dice_loss


def _example(glyphs: Sequence[Example], rng: np.random.Generator) -> tuple[Floats, Floats]:
    count = rng.choice([0, 1, 2, 3, 5], p=[0.14, 0.56, 0.12, 0.11, 0.07])
    height = rng.uniform(42, 66) if rng.random() < 0.5 else spread(rng, 9, 130)
    chosen = [glyphs[index] for index in rng.integers(len(glyphs), size=count)]
    row = [
        _bare_one(rng)
        if rng.random() < _BARE_ONES
        else variants.rewritten(example.strokes or [], digit_label(example.label), rng)
        for example in chosen
    ]
    photo, truth = photograph(row, height, SMALL_TILE, rng)
    # In service a picture seldom fills its tile, and its lines stop at its own edge.
    rows, columns = rng.integers(64, SMALL_TILE + 24, 2).clip(max=SMALL_TILE)
    top, left = (SMALL_TILE - rows) // 2, (SMALL_TILE - columns) // 2
    window = np.s_[top : top + rows, left : left + columns]
    features = paper_features(photo[window], widest_stroke=int(rng.choice([25, 41])))
    padding = (0, SMALL_TILE - rows), (0, SMALL_TILE - columns)
    return np.pad(features, (*padding, (0, 0))), np.pad(truth[window], padding)


def _bare_one(rng: np.random.Generator) -> list[Floats]:
    return [np.column_stack([rng.normal(0, 0.012, 4), np.linspace(0, 1, 4)])]


_outputs = jax.jit(ink_net.outputs, static_argnums=0)
