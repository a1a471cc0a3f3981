"""Adapt a reader to one batch's handwriting, from a few dozen labels, in seconds.

Two copies each learn from half of the labels, and are tried on the other half. That decides whether
learning helps, and shows how far the new confidence can be trusted. The mean of the two copies then
learns from all the labels.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import NamedTuple, Self

import jax
import numpy as np
import optax
from jaxtyping import Array

from model.detection.detector import Detector
from model.detection.placement import window_on
from model.nets import reader
from model.nets.alphabet import BLANK, TEXT
from model.nets.layers import Params
from model.nets.reader_architecture import ReaderNet
from model.nets.weights import Weights
from model.progress import Work, Working
from model.reading.candidates import has_digits
from model.reading.interpretation import meaning_of
from model.reading.recogniser import Recogniser
from model.reading.verdicts import Draft, judge
from model.schema import Constraints
from model.synthesis.fields.samples import LabelledStrip
from model.synthesis.fields.trials import Trial
from model.training.task import Batch
from model.training.tasks import packing
from model.training.tasks.reader_dataset import strips_of
from model.training.tasks.reader_losses import discriminative_forward_loss
from model.training.tasks.real_ink import align
from model.training.tasks.verdict import fit_logistic
from model.verdict import VerdictModel

FEWEST_LABELS = 20

_FEWEST_STEPS, _WARM_UP_STEPS, _RATE = 44, 5, 4e-4
_ROWS = 3  # of packed strips in a step: about 14 numbers
_SURE_SHARE = 0.3  # of a step's strips. They keep what the reader already gets right.
_VIEWS_OF_LABELLED, _VIEWS_OF_SURE = 12, 3
_PULL_TO_CODES = 0.24  # as the reader was trained with, for a loss that is summed over a row
_PULL_TO_PARENT = 6.0  # of the verdict's weights
_CAUTIONS = (0, 0.25, 0.5, 0.75, 1)  # what may be taken off the fitted log-odds
# It is taken off as well, since the last training makes the reader surer than the copies were.
_LAST_CAUTION = 0.5
# With these, compiling a step takes half as long, and it runs as fast.
_QUICK_COMPILE = {"xla_backend_optimization_level": 1, "xla_cpu_use_fusion_emitters": False}

_ADAM = optax.scale_by_adam()


class Score(NamedTuple):
    """How a reader did on some labelled fields."""

    right: int
    accepted: int  # and right
    silent: int  # accepted and wrong

    def beats(self, other: Self) -> bool:
        no_worse = self.right >= other.right and self.silent <= other.silent
        return no_worse and self != other and self.accepted >= other.accepted


class Lesson(NamedTuple):
    labels: int  # that could be learnt from
    # On labels that were not seen; None if there were too few.
    before: Score | None = None
    after: Score | None = None
    weights: Weights | None = None  # None unless they did better


class _Tried(NamedTuple):
    draft: Draft
    is_right: bool


def learn_hand(
    parent: Weights, detector: Detector, labelled: Sequence[Trial], sure: Sequence[Trial]
) -> Work[Lesson]:
    """The texts of `sure` are accepted readings. Those of `labelled` need not be numbers."""
    recogniser, rng = Recogniser(parent), Random(0)
    strips = partial(_training_strips, parent, recogniser, detector, rng)
    own = yield from strips(labelled, _VIEWS_OF_LABELLED)
    if (count := sum(map(bool, own))) < FEWEST_LABELS:
        return Lesson(count)
    anchors = yield from strips(sure, _VIEWS_OF_SURE)
    train = partial(_train, anchors=anchors, rng=rng)
    steps = max(_FEWEST_STEPS, count // 2)

    # In this order, each half has as many numbers as the other.
    order = sorted(range(len(own)), key=lambda index: not own[index])
    copies, unseen = [], []
    for taught, tried in ((order[::2], order[1::2]), (order[1::2], order[::2])):
        copy = yield from train(parent, [own[index] for index in taught], steps // 2)
        copies.append(copy)
        unseen += _try(Recogniser(copy), detector, [labelled[index] for index in tried])

    threshold = recogniser.min_confidence
    before = _score(_try(recogniser, detector, labelled), recogniser.verdict_model, threshold)
    fitted = _refitted(recogniser.verdict_model, unseen)
    for caution in _CAUTIONS:
        verdict = _with_caution(fitted, caution)
        if (after := _score(unseen, verdict, threshold)).silent <= before.silent:
            break
    if not after.beats(before):
        return Lesson(count, before, after)
    mean = jax.tree.map(lambda one, other: (one + other) / 2, *(copy.params for copy in copies))
    learnt = yield from train(replace(parent, params=mean), own, steps)
    verdict = _with_caution(verdict, _LAST_CAUTION)
    # What was measured of the parent does not hold for these weights.
    changes = {"verdict": verdict, "errors": {}, "evaluation": None, "comparison": None}
    return Lesson(
        count, before, after, replace(learnt, card=parent.card.model_copy(update=changes))
    )


def spellings(label: str, constraints: Constraints) -> list[str]:
    """What the ink may show for this label: people type 28 for 28,0 and 0.6 for .6.

    There are none unless it is one number.
    """
    if not (has_digits(label) and set(label) <= set(TEXT)):
        return []
    found = [label]
    if re.fullmatch(r"-?[0-9]+", label) and constraints.format not in ("digits", "integer"):
        found.append(f"{label}.0")
    if re.match(r"0[.,][0-9]", label):
        found.append(label[1:])
    if constraints.fixed_decimals:  # whose point need not have been written
        found.append(re.sub("[.,]", "", label))
    swapped = str.maketrans(".,", ",.")
    return list(dict.fromkeys([*found, *(each.translate(swapped) for each in found)]))


def _training_strips(
    parent: Weights,
    recogniser: Recogniser,
    detector: Detector,
    rng: Random,
    trials: Sequence[Trial],
    views: int,
) -> Work[list[list[LabelledStrip]]]:
    """Each field's views, with the spelling that its ink suits best. Some fields have none."""
    net, network = _net_of(parent), recogniser.networks[0]
    found: list[list[LabelledStrip]] = []
    for done, (source, field, text, *_) in enumerate(trials):
        yield Working("preparing to learn the hand", done, len(trials))
        found.append([])
        if not (texts := spellings(text, field.constraints)):
            continue
        [detection] = detector.detect([window_on(source, field.corners)])
        strips = [strip.features for strip in strips_of(detection, views, rng)]
        if texts := [t for t in texts if strips and packing.fits(LabelledStrip(t, strips[0]), net)]:
            penalties = network.penalties(network.distances(strips[:1])[0])
            classes = {t: [net.alphabet.index(symbol) for symbol in t] for t in texts}
            costs = {t: align(penalties, classes[t], net.alphabet.index(BLANK)) for t in texts}
            best = min(costs, key=lambda each: costs[each].penalty)
            found[-1] = [LabelledStrip(best, strip.astype(np.float16)) for strip in strips]
    return found


def _train(
    start: Weights,
    own: Sequence[list[LabelledStrip]],
    steps: int,
    anchors: Sequence[list[LabelledStrip]],
    rng: Random,
) -> Work[Weights]:
    net = _net_of(start)
    params = jax.device_put({name: start.params[name] for name in net.shapes_of("strip")})
    state, supply = _ADAM.init(params), _at_random(own, anchors, rng)
    for done in range(steps):
        yield Working("learning the hand", done, steps)
        rate = _RATE * min(1, (done + 1) / _WARM_UP_STEPS, 2 * (1 - done / steps))
        rows = packing.pack(supply, _ROWS, net, "strip", rng)
        params, state = _step(net, params, state, rows, rate)
    return replace(start, params=start.params | jax.device_get(params))


@partial(jax.jit, static_argnums=0, compiler_options=_QUICK_COMPILE)
def _step(
    net: ReaderNet,
    params: Params,
    state: optax.OptState,
    rows: Batch,
    rate: float,
) -> tuple[Params, optax.OptState]:
    def loss(params: Params) -> Array:
        distances = reader.distances(net, params, rows.packed_strips, rows.owners)
        penalties = distances / reader.DISTANCE_PER_NAT
        pull = _PULL_TO_CODES * penalties.min(axis=-1).mean(axis=-1)
        return (discriminative_forward_loss(penalties, rows.labels) + pull).mean()

    directions, state = _ADAM.update(jax.grad(loss)(params), state)
    return jax.tree.map(lambda now, way: now - rate * way, params, directions), state


def _at_random(
    own: Sequence[list[LabelledStrip]], anchors: Sequence[list[LabelledStrip]], rng: Random
) -> Iterator[LabelledStrip]:
    labelled, sure = ([strip for views in each for strip in views] for each in (own, anchors))
    while True:
        yield rng.choice(sure if sure and rng.random() < _SURE_SHARE else labelled)


def _try(recogniser: Recogniser, detector: Detector, trials: Sequence[Trial]) -> list[_Tried]:
    tried = []
    for source, field, label, *_ in trials:
        [draft] = recogniser.draft(detector, source, [field])
        meant = {
            meaning_of(text, field.constraints) for text in spellings(label, field.constraints)
        }
        read = judge(draft, recogniser.verdict_model, 0).text
        tried.append(_Tried(draft, meaning_of(read, field.constraints) in meant))
    return tried


def _refitted(parent: VerdictModel, unseen: Sequence[_Tried]) -> VerdictModel:
    numbers = [(draft.evidence, is_right) for draft, is_right in unseen if draft.reading.lines]
    fitted = fit_logistic(numbers, parent.number, _PULL_TO_PARENT)
    return parent.model_copy(update={"number": fitted, "reliability": {}})


def _with_caution(verdict: VerdictModel, caution: float) -> VerdictModel:
    number = verdict.number.model_copy(update={"bias": verdict.number.bias - caution})
    return verdict.model_copy(update={"number": number})


def _score(tried: Sequence[_Tried], verdict: VerdictModel, min_confidence: float) -> Score:
    readings = [(judge(draft, verdict, min_confidence), is_right) for draft, is_right in tried]
    passed = [is_right for read, is_right in readings if read.lines and read.verdict == "accepted"]
    return Score(sum(is_right for _, is_right in tried), passed.count(True), passed.count(False))


def _net_of(weights: Weights) -> ReaderNet:
    assert isinstance(weights.card.architecture, ReaderNet)
    return weights.card.architecture
