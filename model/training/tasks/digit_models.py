"""Digit models: choosing their data, and measuring the result for its card."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from model.data import mnist, public_sets
from model.data.digits import RUBBISH, Digits
from model.evaluation.calibration import calibrate
from model.evaluation.comparison import Outcomes, compare
from model.evaluation.report import Report
from model.nets.layers import Params
from model.nets.weights import Comparison, Weights
from model.progress import Work
from model.synthesis import digit_mixture, framing
from model.training.recipe import Recipe
from model.training.sources import Sources
from model.training.tasks.classify import Classify

SAMPLE_KEPT_BACK = 0.25  # of the bundled sample, which fine-tuning is then measured on


@dataclass(frozen=True)
class Material:
    training: Digits
    validation: Digits
    credits: list[str]
    checks: dict[str, Digits] = field(default_factory=dict)  # to compare with the parent on

    def limited(self, recipe: Recipe, rng: np.random.Generator) -> Self:
        if not recipe.training_size:
            return self
        chosen = rng.permutation(len(self.training))[: recipe.training_size]
        return replace(self, training=self.training[chosen])


class ReadDigits(Classify):
    def __init__(self, recipe: Recipe, material: Material, sources: Sources) -> None:
        super().__init__(recipe, material.training, material.validation)
        self.material, self.start = material, sources.start if recipe.starts_from else None
        has_mnist = mnist.is_present(sources.mnist_dir)
        self.test = mnist.load(sources.mnist_dir, "test") if has_mnist else None

    def initial_params(self, rng: np.random.Generator) -> Params:
        return self.start.on_device() if self.start else super().initial_params(rng)

    def describe(self, params: Params) -> dict[str, Any]:
        fields: dict[str, Any] = super().describe(params) | {"data": self.material.credits}
        if self.start:  # its validation data was harder than a fine-tuning run's
            fields["calibration"] = self.start.card.calibration
        elif len(self.validation):
            knows_rubbish = self.recipe.loss == "map" and RUBBISH in self.training.labels
            fields["calibration"] = calibrate(
                self.distances(params, self.validation),
                self.validation.labels,
                self.recipe.j if knows_rubbish else None,
            )
        name, shown = ("mnist_test", self.test) if self.test else ("validation", self.validation)
        if (shown.labels != RUBBISH).any():
            report = Report.of(name, shown, self.distances(params, shown))
            fields["errors"][name], fields["evaluation"] = report.error, report.model_dump()
        if self.start:
            fields["comparison"] = self._compare(self.start, params)
        return fields

    def _compare(self, start: Weights, params: Params) -> Comparison:
        sample = {"mnist_sample": mnist.sample().split(SAMPLE_KEPT_BACK)[1]}
        sets = self.material.checks | ({"mnist_test": self.test} if self.test else sample)

        def outcomes(params: Params, digits: Digits) -> Outcomes:
            distances = self.distances(params, digits)
            return Outcomes.of_digits(digits.labels, distances, start.card.calibration)

        old = start.on_device()
        changes = {
            name: compare(outcomes(old, each), outcomes(params, each), strict=name == "held_back")
            for name, each in sets.items()
            if len(each)
        }
        return Comparison(sets=changes)


def prepare(recipe: Recipe, sources: Sources) -> Work[ReadDigits]:
    rng, share = np.random.default_rng(recipe.seed), recipe.validation_share
    match recipe.source:
        case "sample":
            material = Material(*mnist.sample().split(share), [mnist.SAMPLE_CREDIT])
        case "mnist":
            material = Material(
                *mnist.load(sources.mnist_dir, "train").split(share), [mnist.CREDIT]
            )
        case _:
            material = yield from _handwriting(sources, share, rng)
    return ReadDigits(recipe, material.limited(recipe, rng), sources)


def _handwriting(sources: Sources, share: float, rng: np.random.Generator) -> Work[Material]:
    assert sources.train_dir is not None
    mnist_training, mnist_validation = mnist.load(sources.mnist_dir, "train").split(share)
    examples, unseen = digit_mixture.public_examples(sources.train_dir, share)
    training = yield from digit_mixture.varied(examples, mnist_training, rng)
    validation = [mnist_validation]
    if unseen:
        validation.append((yield from framing.as_written("validation", unseen)))
        validation.append((yield from framing.photographed(unseen, len(unseen) // 2, rng)))
    return Material(
        training, Digits.join(validation), [mnist.CREDIT, *public_sets.CREDITS.values()]
    )
