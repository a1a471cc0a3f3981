"""Digit models: choosing their data, and measuring the result for its card."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from model.data import mnist, public_sets
from model.data.digits import RUBBISH, Digits
from model.data.labelled import read_labelled
from model.errors import BadInput
from model.evaluation.calibration import calibrate
from model.evaluation.report import Report
from model.nets.layers import Params
from model.nets.weights import Change, Comparison, Weights
from model.progress import Work
from model.synthesis import digit_mixture, framing
from model.training.recipe import Recipe
from model.training.sources import Sources
from model.training.tasks.classify import Classify

_REPLAY_SIZE = 20_000
_REPLAY_VALIDATION = 0.05  # the part that the shipped recipes hold out too
_SAMPLE_KEPT_BACK = 0.25
_OWN_SHARE = 0.25  # of what fine-tuning sees
_MNIST_TOLERANCE = 0.002  # runs of one recipe differ by about this much
_SAMPLE_TOLERANCE = 0.01  # five of the 500 digits


@dataclass(frozen=True)
class Material:
    training: Digits
    validation: Digits
    credits: list[str]
    held_back: Digits | None = None  # of the user's own digits; also within `validation`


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
        sets = {"held_back": (self.material.held_back, 0.0)}
        if self.test:
            sets["mnist_test"] = self.test, _MNIST_TOLERANCE
        else:
            sets["mnist_sample"] = mnist.sample().split(_SAMPLE_KEPT_BACK)[1], _SAMPLE_TOLERANCE
        changes = {}
        for name, (digits, tolerance) in sets.items():
            if digits:
                old, new = self.error(start.on_device(), digits), self.error(params, digits)
                if old is not None and new is not None:
                    worse = new > old + tolerance
                    changes[name] = Change(
                        samples=len(digits), old_error=old, new_error=new, got_worse=worse
                    )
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
        case "handwriting":
            material = yield from _handwriting(sources, share, rng)
        case _:
            material = yield from _own_digits(recipe, sources, rng)
    if recipe.training_size:
        chosen = rng.permutation(len(material.training))[: recipe.training_size]
        material = replace(material, training=material.training[chosen])
    return ReadDigits(recipe, material, sources)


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


def _own_digits(recipe: Recipe, sources: Sources, rng: np.random.Generator) -> Work[Material]:
    """A user's set or corrections, among older data so that the model does not forget the rest."""
    if recipe.needs_corrections:
        assert sources.corrections is not None
        own, held_back = Digits.join([sources.corrections]).split(recipe.validation_share)
        credit = f"{len(sources.corrections)} corrected predictions"
    else:
        assert sources.dataset is not None
        examples = read_labelled(sources.dataset)
        kept, unseen = digit_mixture.split_by_writer(examples, recipe.validation_share)
        written = yield from framing.as_written("your set", kept)
        own = Digits.join([written, (yield from framing.rewritten("your set", kept, 2, rng))])
        held_back = yield from framing.as_written("validation", unseen)
        credit = f"a labelled set of {len(examples)} examples"
    if not (own.labels != RUBBISH).any():
        raise BadInput(
            "There is no single digit, labelled 0 to 9, to learn from.", code="no_digits"
        )

    older = yield from _older_data(sources, rng)
    repeats = max(round(_OWN_SHARE / (1 - _OWN_SHARE) * len(older.training) / len(own)), 1)
    training = Digits.join([older.training, *[own] * repeats])
    validation = Digits.join([older.validation, held_back])
    return Material(training, validation, [credit, *older.credits], held_back)


def _older_data(sources: Sources, rng: np.random.Generator) -> Work[Material]:
    """As much of what the shipped models learnt from as is at hand. Nothing is downloaded."""
    if mnist.is_present(sources.mnist_dir):
        training, validation = mnist.load(sources.mnist_dir, "train").split(_REPLAY_VALIDATION)
        credits = [mnist.CREDIT]
    else:
        training, validation = mnist.sample().split(_SAMPLE_KEPT_BACK)
        credits = [mnist.SAMPLE_CREDIT]
    parts = [training[rng.permutation(len(training))[:_REPLAY_SIZE]]]
    if sources.start and sources.start.card.calibration.rubbish_distance is not None:
        parts.append((yield from framing.invented_rubbish(parts[0], len(parts[0]) // 10, rng)))
        if sources.train_dir and not public_sets.missing(sources.train_dir):
            examples, _ = digit_mixture.public_examples(sources.train_dir, _REPLAY_VALIDATION)
            some = [examples[index] for index in rng.permutation(len(examples))[:_REPLAY_SIZE]]
            parts.append((yield from framing.as_written("handwriting", some)))
            credits += public_sets.CREDITS.values()
    return Material(Digits.join(parts), validation, credits)
