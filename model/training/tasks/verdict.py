"""Fit a reader's verdict: logistic regressions from a reading's evidence to its being right."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from random import Random
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit, log_expit

from model.arrays import Floats
from model.detection.detector import shipped_detector
from model.evaluation.reliability import reliability
from model.nets.alphabet import OTHER, STRUCK, WORD
from model.nets.weights import Weights
from model.progress import Work, Working
from model.reading.evidence import DEFAULT_MODEL, Evidence
from model.reading.recogniser import Recogniser
from model.reading.verdicts import Draft, judge
from model.synthesis.fields.trials import Trial
from model.synthesis.strings.writers import Writers
from model.training.recipe import Recipe
from model.training.sources import Sources
from model.training.tasks import real_ink, verdict_fields
from model.verdict import Logistic, VerdictModel

REAL, DEGRADED = "real fields", "degraded real fields"
GENERATED, DRAWN = "generated fields", "generated drawings"
_SHARES = {DEGRADED: 0.45, GENERATED: 0.45, DRAWN: 0.1}
_MOST_SILENT = 0.012  # of the real fields and the degraded ones together
_THRESHOLDS = np.arange(50, 100) / 100
# The weight of the squared distance from the model that a fit starts from, in nats.
_PULL_TO_DEFAULT, PULL_TO_PARENT = 0.5, 15.0


class Case(NamedTuple):
    """A field's draft reading, with the truth about it."""

    draft: Draft
    is_right: bool  # if a number was read
    is_empty: bool
    is_dash: bool

    @classmethod
    def of(cls, trial: Trial, recogniser: Recogniser) -> "Case":
        [draft] = recogniser.draft(shipped_detector(), trial.source, [trial.field])
        draft = draft._replace(reading=replace(draft.reading, frame=None, original=None))
        reading = judge(draft, recogniser.verdict_model, min_confidence=0)
        # A right number is still a mistake if a word or a striking out beside it went unnoticed.
        overlooked = reading.verdict == "accepted" and set(trial.symbols) & {OTHER, STRUCK, WORD}
        is_right = trial.is_right(reading) and not overlooked
        return cls(draft, is_right, not trial.written_on, trial.symbols == "-")


def with_fitted_verdict(recipe: Recipe, sources: Sources, writers: Writers) -> Work[Weights]:
    """The starting reader, with a verdict and a `min_confidence` fitted on held-out writers."""
    assert sources.start is not None
    card, recogniser, rng = sources.start.card, Recogniser(sources.start), Random(recipe.seed)
    supplies: dict[str, Iterable[Trial]] = {
        GENERATED: verdict_fields.generated(writers, rng),
        DRAWN: verdict_fields.drawn(writers, rng),
    }
    counts = {name: round(share * (recipe.pass_size or 0)) for name, share in _SHARES.items()}
    if recipe.source == "real":
        assert sources.train_dir is not None
        _, examples = real_ink.split(sources.train_dir)
        pool = yield from real_ink.aligned(examples)
        supplies[DEGRADED] = verdict_fields.degraded(pool, rng)
        supplies[REAL], counts[REAL] = verdict_fields.real(examples), len(examples)

    cases: dict[str, list[Case]] = {name: [] for name in supplies}
    for name, supply in supplies.items():
        for done, trial in enumerate(islice(supply, counts[name])):
            if done % 20 == 0:
                yield Working(f"reading {name}", done, counts[name])
            cases[name].append(Case.of(verdict_fields.perhaps_constrained(trial, rng), recogniser))

    model = fit_verdict(cases, DEFAULT_MODEL, _PULL_TO_DEFAULT)
    real = [*cases.get(REAL, ()), *cases.get(DEGRADED, ())]
    threshold = {"min_confidence": choose_min_confidence(real or cases[GENERATED], model)}
    calibration = card.calibration.model_copy(update=threshold)
    changes = {"verdict": model, "calibration": calibration, "comparison": None}
    return Weights(card.model_copy(update=changes), sources.start.params)


def fit_verdict(
    cases: Mapping[str, Sequence[Case]], start: VerdictModel, pull: float
) -> VerdictModel:
    """The model that fits the cases, with a reliability table for each kind of them."""
    every = [case for kind in cases.values() for case in kind]
    numbers = [(c.draft.evidence, c.is_right) for c in every if c.draft.reading.lines]
    blanks = [(c.draft.evidence, c.is_empty) for c in every if c.draft.may_be_blank]
    dashes = [(c.draft.evidence, c.is_dash) for c in every if c.draft.reading.reason == "dash"]
    # Few of the cases are empty, but about half of a form's fields are.
    written_weight = min(1, (empty := sum(c.is_empty for c in every)) / max(len(every) - empty, 1))
    model = VerdictModel(
        number=fit_logistic(numbers, start.number, pull),
        blank=fit_logistic(blanks, start.blank, pull, wrong_weight=written_weight),
        dash=fit_logistic(dashes, start.dash, pull),
    )
    tables = {
        name: reliability(
            (judge(case.draft, model, 0).confidence or 0, case.is_right)
            for case in kind
            if case.draft.reading.lines
        )
        for name, kind in cases.items()
    }
    return model.model_copy(update={"reliability": tables})


def fit_logistic(
    fields: Sequence[tuple[Sequence[Evidence], bool]],
    start: Logistic,
    pull: float,
    wrong_weight: float = 1,
) -> Logistic:
    """Maximum likelihood, where a field is right with the product of its lines' probabilities.

    The penalty is `pull` times the squared change from `start`, for evidence of unit spread.
    No weight becomes positive, so a risk never raises the confidence, whatever the cases lack.
    """
    if not fields:
        return start
    rows = [row for evidence, _ in fields for row in evidence]
    owners = np.repeat(np.arange(len(fields)), [len(evidence) for evidence, _ in fields])
    right = np.array([is_right for _, is_right in fields])
    names = list(start.weights)
    x = np.array([[row[name] for name in names] for row in rows], float)
    first = np.array([start.weights[name] for name in names])
    before = start.bias + x @ first
    # The floor keeps a few cases from changing a rare flag's weight much.
    mean, spread = x.mean(axis=0), x.std(axis=0).clip(1)
    standard = np.column_stack([np.ones(len(x)), (x - mean) / spread])

    def loss_and_gradient(change: Floats) -> tuple[float, Floats]:
        log_odds = before + standard @ change
        log_right = np.bincount(owners, log_expit(log_odds)).clip(max=-1e-12)
        wrong = -np.expm1(log_right)
        loss = (
            -np.where(right, log_right, wrong_weight * np.log(wrong)).sum() + pull * change @ change
        )
        by_field = np.where(right, -1, wrong_weight * np.exp(log_right) / wrong)
        return loss, (by_field[owners] * expit(-log_odds)) @ standard + 2 * pull * change

    bounds = Bounds(-np.inf, np.append(np.inf, -first * spread))
    change = minimize(loss_and_gradient, np.zeros(len(names) + 1), jac=True, bounds=bounds).x
    steps = change[1:] / spread
    weights = dict(zip(names, (first + steps).round(4).tolist(), strict=True))
    return Logistic(bias=round(start.bias + change[0] - steps @ mean, 4), weights=weights)


def choose_min_confidence(cases: Sequence[Case], model: VerdictModel) -> float:
    """The lowest threshold at which few enough of the cases are wrong and yet accepted."""
    wrong = (judge(case.draft, model, 0) for case in cases if not case.is_right)
    confidences = np.array([each.confidence for each in wrong if each.verdict == "accepted"])
    allowed = _MOST_SILENT * len(cases)
    safe = (each for each in _THRESHOLDS if np.count_nonzero(confidences >= each) <= allowed)
    return float(next(safe, _THRESHOLDS[-1]))
