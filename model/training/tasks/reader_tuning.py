"""Fine-tuning a reader on a user's fields, without losing what it knew.

As for digits, the generated half of each batch asks only for the parent's own answers, and the
result is then compared with the parent on whole fields, verdicts included.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from model.evaluation.comparison import Outcomes, compare
from model.nets import reader
from model.nets.layers import Params
from model.nets.weights import Comparison, Weights
from model.progress import Work, Working
from model.reading.reader import Reader
from model.reading.recogniser import Recogniser
from model.synthesis.fields import trials
from model.synthesis.fields.trials import Trial
from model.synthesis.strings.writers import Writers
from model.training.recipe import Recipe
from model.training.task import Batch
from model.training.tasks.reader import ReadStrings, Strings
from model.training.tasks.verdict import PULL_TO_PARENT, Case, fit_verdict

OWN = "your set"
_DISTILLATION_WEIGHT = (
    0.3  # the weight of a row's divergence from the parent, beside the loss on a label
)


class FineTuneReader(ReadStrings):
    def __init__(
        self,
        recipe: Recipe,
        own: Strings,
        generated: Strings,
        checks: Mapping[str, Sequence[Trial]],
        credits: list[str],
        start: Weights,
    ) -> None:
        super().__init__(recipe, [own, generated], credits, start)
        self._checks, self._parent = checks, start

    def loss(self, params: Params, batch: Batch) -> Array:
        half = len(batch.packed_strips) // 2
        own = jax.tree.map(lambda array: array[:half], batch)

        def penalties(params: Params) -> Array:
            found = reader.distances(
                self.net, params, batch.packed_strips[half:], batch.owners[half:]
            )
            return found / reader.DISTANCE_PER_NAT

        now, before = penalties(params), penalties(self.initial_params(np.random.default_rng(0)))
        p, q = jax.nn.log_softmax(-before), jax.nn.log_softmax(-now)
        divergence = (jnp.exp(p) * (p - q)).sum(axis=(1, 2))
        # The divergence sees only differences, and a winner's distance also means something.
        drift = jnp.square(now.min(axis=-1) - before.min(axis=-1)).mean(axis=-1)
        return jnp.concatenate(
            [super().loss(params, own), _DISTILLATION_WEIGHT * (divergence + drift)]
        )

    def describe(self, params: Params) -> dict[str, Any]:
        """The verdict is refitted near the parent's, whose temperature and threshold are kept."""
        parent = self._parent
        card = parent.card.model_copy(update={"architecture": self.net})
        tuned = Weights(card, self.untrained() | {k: np.asarray(v) for k, v in params.items()})
        recogniser = Recogniser(tuned)
        cases = {
            name: [Case.of(trial, recogniser) for trial in fields]
            for name, fields in self._checks.items()
        }
        verdict = fit_verdict(cases, recogniser.verdict_model, PULL_TO_PARENT)
        tuned = replace(tuned, card=card.model_copy(update={"verdict": verdict}))
        readers = Reader(parent), Reader(tuned)
        changes = {
            name: compare(*(self._outcomes(each, name) for each in readers), strict=name == OWN)
            for name, fields in self._checks.items()
            if fields
        }
        return {
            "architecture": self.net,
            "framing": card.framing,
            "calibration": card.calibration,
            "verdict": verdict,
            "data": list(dict.fromkeys(card.data + self.credits)),
            "errors": {name: change.new_error for name, change in changes.items()},
            "comparison": Comparison(sets=changes),
        }

    def _outcomes(self, model: Reader, name: str) -> Outcomes:
        """Where there is no number, `unsure` is no mistake."""
        wrong, accepted = [], []
        for trial in self._checks[name]:
            reading = trial.read_by(model)
            accepted.append(reading.verdict in ("accepted", "blank"))
            wrong.append(not trial.is_right(reading) and (bool(trial.text) or accepted[-1]))
        return Outcomes(np.array(wrong), np.array(accepted))


def generated_checks(writers: Writers, count: int) -> Work[dict[str, list[Trial]]]:
    rng, fields = Random(0), []  # the same whatever the seed, so that runs are measured alike
    for done in range(count):
        if done % 20 == 0:
            yield Working("preparing fields to compare on", done, count)
        fields.append(trials.at_random(writers, rng)[1])
    return {
        "generated numbers": [each for each in fields if each.text],
        "generated non-numbers": [each for each in fields if not each.text],
    }
