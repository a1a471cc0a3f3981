"""Train the reader: from where each character lies, or globally, from a string's label alone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from random import Random
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from model.arrays import Floats
from model.nets import reader
from model.nets.alphabet import BLANK, MARKS, RUNS
from model.nets.layers import Params
from model.nets.reader_architecture import ReaderNet
from model.nets.weights import Change, Comparison, Weights
from model.reading.network import Network
from model.synthesis.fields.samples import LabelledStrip
from model.training.initialisation import grown
from model.training.recipe import Recipe
from model.training.task import Batch, Task
from model.training.tasks import packing
from model.training.tasks.packing import Rows
from model.training.tasks.reader_losses import (
    character_loss,
    guided_forward_loss,
    overlooking_marks,
)
from model.verdict import Calibration

_CHARACTERS_PER_ROW = 12  # roughly; it makes the reported loss one per character
_DEFAULT_PASS = 8_000  # rows
_MIN_CONFIDENCE = 0.8  # of a new reader, until its verdict is fitted
_CALIBRATION_ROWS = 128
_TEMPERATURES = reader.DISTANCE_PER_NAT * np.geomspace(0.7, 2.4, 14)


@dataclass(frozen=True)
class Strings:
    """One source of training strips, and those held out from it."""

    name: str
    supply: Callable[[Random], Iterator[LabelledStrip]]
    held_out: Sequence[LabelledStrip]


class ReadStrings(Task):
    """The task of reading strips. A batch takes its rows evenly from the sources.

    The first source gives the validation error. Those in `further` are only measured, and help
    to fit the temperature.
    """

    def __init__(
        self,
        recipe: Recipe,
        sources: Sequence[Strings],
        credits: list[str],
        start: Weights | None,
        further: Sequence[Strings] = (),
    ) -> None:
        net = recipe.architecture
        assert isinstance(net, ReaderNet)
        follows_pen = recipe.view == "trace" or bool(start and "P1.bias" in start.params)
        self.net = net.model_copy(update={"follows_pen": follows_pen})
        self.recipe, self.view, self.start = recipe, recipe.view, start
        own, known = self.net.shapes_of(self.view), start.params if start else {}
        self._before = {name: array for name, array in known.items() if name in own}
        self._other = {name: array for name, array in known.items() if name not in own}
        self.sources, self.credits = sources, credits
        self._measured = [source for source in (*sources, *further) if source.held_out]
        self.steps_per_pass = max(1, (recipe.pass_size or _DEFAULT_PASS) // recipe.batch_size)

    def initial_params(self, rng: np.random.Generator) -> Params:
        return grown(self._before, reader.initial(self.net, rng, self.view))

    def untrained(self) -> dict[str, Floats]:
        return self._other

    def batches(self, number: int, rng: np.random.Generator) -> Iterator[Batch]:
        sampling_rng = Random(int(rng.integers(2**63)))
        supplies = [source.supply(sampling_rng) for source in self.sources]
        each = max(1, self.recipe.batch_size // len(supplies))
        for _ in range(self.steps_per_pass):
            parts = [packing.pack(s, each, self.net, self.view, sampling_rng) for s in supplies]
            yield Rows(*(np.concatenate(arrays)[None] for arrays in zip(*parts, strict=True)))

    def loss(self, params: Params, batch: Batch) -> Array:
        distances = reader.distances(self.net, params, batch.packed_strips, batch.owners, self.view)
        penalties = distances / reader.DISTANCE_PER_NAT
        if self.recipe.loss == "forward":
            contrast = self._forward_loss(penalties, batch)
        else:
            contrast = character_loss(penalties, batch.allowed)
        # Both losses see only differences. This keeps the winner near its code, so that a
        # distance also means something by itself.
        pull = self.recipe.plain_share * penalties.min(axis=-1).mean(axis=-1)
        return contrast / _CHARACTERS_PER_ROW + pull

    def validation_error(self, params: Params) -> float | None:
        source = self.sources[0]
        return self.error(params, source) if source.held_out else None

    def describe(self, params: Params) -> dict[str, Any]:
        errors = {source.name: self.error(params, source) for source in self._measured}
        card: dict[str, Any] = {
            "architecture": self.net,
            "framing": "strip",
            "data": self.credits,
            "errors": errors,
        }
        if self.start and self.view == "trace":  # what was measured on strips still holds
            card["errors"] = self.start.card.errors | errors
            card["calibration"] = self.start.card.calibration
        else:
            least = self.start.card.calibration.min_confidence if self.start else _MIN_CONFIDENCE
            temperature = self._temperature(params)
            card["calibration"] = Calibration(temperature=temperature, min_confidence=least)
        if self.start:
            # The parent's reliability was measured with the parent's networks.
            verdict = self.start.card.verdict
            card["verdict"] = verdict and verdict.model_copy(update={"reliability": {}})
            card["data"] = list(dict.fromkeys(self.start.card.data + self.credits))
        if self._before:
            before = self.initial_params(np.random.default_rng(0))
            changes = {
                s.name: _change(len(s.held_out), self.error(before, s), errors[s.name])
                for s in self._measured
            }
            card["comparison"] = Comparison(sets=changes)
        return card

    def error(self, params: dict[str, Any], source: Strings) -> float:
        """The share of held-out strings that the SDNN's cheapest path gets wrong."""
        network = Network(self.net, params, reader.DISTANCE_PER_NAT, self.view)
        found = network.distances([written.strip for written in source.held_out])
        winners = (
            [self.net.alphabet[i] for i, _ in groupby(each.argmin(axis=1))] for each in found
        )
        ignored = (BLANK + MARKS * w.unmarked for w in source.held_out)
        spelt = (
            [c for c in symbols if c not in left_out]
            for symbols, left_out in zip(winners, ignored, strict=True)
        )
        texts = ["".join(c if c in RUNS else "".join(run) for c, run in groupby(s)) for s in spelt]
        return float(np.mean([t != w.text for t, w in zip(texts, source.held_out, strict=True)]))

    def _temperature(self, params: Params) -> float:
        """The temperature under which the held-out labels are likeliest."""
        return float(_TEMPERATURES[np.argmin(sum(self._losses(params, s) for s in self._measured))])

    def _losses(self, params: Params, source: Strings) -> Floats:
        """The loss on a sample of the held-out strings, at each temperature."""
        rng = Random(0)
        supply = iter(lambda: rng.choice(source.held_out), None)
        rows = min(_CALIBRATION_ROWS, len(source.held_out) // 4 + 1)
        batch = packing.pack(supply, rows, self.net, self.view, rng)
        batch = batch._replace(allowed=np.ones_like(batch.allowed))
        forward = jax.jit(reader.distances, static_argnums=0)
        distances = forward(self.net, params, batch.packed_strips, batch.owners)
        loss = jax.jit(self._forward_loss)
        return np.array([float(loss(distances / t, batch).sum()) for t in _TEMPERATURES])

    def _forward_loss(self, penalties: Array, batch: Rows) -> Array:
        lenient = jnp.where(batch.unmarked[..., None], overlooking_marks(penalties), penalties)
        labels, allowed = jnp.asarray(batch.labels), jnp.asarray(batch.allowed)
        return guided_forward_loss(lenient, labels, allowed, self.net.alphabet)


def _change(samples: int, old: float, new: float) -> Change:
    """The change in error. It is worse only by more than the old figure's sampling error."""
    margin = np.sqrt(old * (1 - old) / samples)
    return Change(samples=samples, old_error=old, new_error=new, got_worse=bool(new > old + margin))
