"""The back-propagation exercise of Hsuan-Tien Lin's Machine Learning Techniques."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array

from model.arrays import Floats
from model.data.digits import Digits
from model.evaluation.pictures import panels
from model.experiments.lab import Lab
from model.experiments.outcome import Outcome, ResultTable, Row
from model.experiments.plane import course_points, lecture_recipe
from model.nets import nnet
from model.nets.architecture import NNet
from model.nets.layers import Params
from model.progress import Work, Working
from model.training.loop import descend
from model.training.tasks.classify import Classify

STEPS, RUNS, QUICK_RUNS = 50_000, 50, 10


class Setting(NamedTuple):
    hidden: tuple[int, ...]
    initial_range: float
    rate: float


# Mean test errors over 50 runs of an independent implementation, by what is varied.
_REFERENCE: dict[str, dict[float, tuple[Setting, float]]] = {
    "2-M-1, by M": {
        m: (Setting((m,), 0.1, 0.1), error)
        for m, error in {1: 0.292, 6: 0.040, 11: 0.062, 16: 0.091, 21: 0.118}.items()
    },
    "2-3-1, by r": {
        r: (Setting((3,), r, 0.1), error)
        for r, error in {0: 0.489, 0.001: 0.037, 0.1: 0.039, 10: 0.312, 1000: 0.503}.items()
    },
    "2-3-1, by η": {
        rate: (Setting((3,), 0.1, rate), error)
        for rate, error in {0.001: 0.132, 0.01: 0.036, 0.1: 0.039, 1: 0.485, 10: 0.496}.items()
    },
    "2-8-3-1, by η": {0.01: (Setting((8, 3), 0.1, 0.01), 0.037)},
}


def course(lab: Lab) -> Work[Outcome]:
    training, test = course_points(lab.course_dir)
    runs = QUICK_RUNS if lab.quick else RUNS
    settings = sorted({setting for group in _REFERENCE.values() for setting, _ in group.values()})
    errors: dict[Setting, Floats] = {}
    for _, group in groupby(settings, lambda setting: setting.hidden):
        yield Working("training", len(errors), len(settings))
        alike = list(group)
        errors.update(zip(alike, errors_of_runs(alike, training, test, runs), strict=True))

    figure, axes = panels(1, len(_REFERENCE), size=(2.9, 3))
    rows: list[Row] = []
    for panel, (title, entries) in zip(axes, _REFERENCE.items(), strict=True):
        ours = np.array([errors[setting] for setting, _ in entries.values()])
        means, doubts = ours.mean(axis=1), ours.std(axis=1, ddof=1) / np.sqrt(runs)
        ticks, theirs = [f"{value:g}" for value in entries], [e for _, e in entries.values()]
        panel.errorbar(ticks, means, doubts, fmt="o-", label="Ours")
        panel.plot(ticks, theirs, "kx", label="Reference")
        panel.set(title=title, ylim=(0, 0.6))
        for (setting, reference), mean, doubt in zip(entries.values(), means, doubts, strict=True):
            rows.append(
                {
                    "Network": "-".join(map(str, (2, *setting.hidden, 1))),
                    "r": f"{setting.initial_range:g}",
                    "η": f"{setting.rate:g}",
                    "Reference": reference,
                    "Ours": float(mean),
                    "Standard error": float(doubt),
                }
            )
            if lab.course_dir:
                rows[-1]["Difference"] = float(mean - reference)
    axes[0].set_ylabel("Mean test error")
    axes[0].legend(frameon=False)
    points = "the course's points" if lab.course_dir else "generated points, unlike the reference"
    formats = dict.fromkeys(("Reference", "Ours", "Standard error"), ".3f") | {"Difference": "+.3f"}
    return Outcome(
        f"Mean test error over {runs} runs of {STEPS:,} single-sample steps, on {points}.",
        [ResultTable(rows=rows, formats=formats)],
        figure,
    )


def errors_of_runs(
    settings: Sequence[Setting], training: Digits, test: Digits, runs: int, steps: int = STEPS
) -> Floats:
    """[settings, runs], for settings of one network. Its runs take the loop's step side by side."""
    starts, rates = [], []
    for hidden, initial_range, rate in settings:
        task = Classify(lecture_recipe(*hidden, initial_range=initial_range), training, test)
        starts += [task.initial_params(np.random.default_rng(seed)) for seed in range(runs)]
        rates += [rate] * runs
    stacked = jax.tree.map(lambda *arrays: np.stack(arrays), *starts)
    keys = jnp.tile(jax.random.split(jax.random.key(0), runs), len(settings))
    errors = jax.jit(jax.vmap(partial(_error_of_run, task, steps)))(stacked, np.array(rates), keys)
    return np.asarray(errors).reshape(len(settings), runs)


def _error_of_run(task: Classify, steps: int, params: Params, rate: Array, key: Array) -> Array:
    assert isinstance(task.net, NNet)
    training, test, optimiser = task.training, task.validation, optax.sgd(rate)
    chosen = jax.random.randint(key, (steps, 1), 0, len(training))
    stack = jnp.asarray(training.frames)[chosen], jnp.asarray(training.labels)[chosen]
    (params, _), _ = descend(task, task.recipe, optimiser, (params, optimiser.init(params)), stack)
    distances = nnet.distances(task.net, params, jnp.asarray(test.frames))
    return (distances.argmin(axis=1) != test.labels).mean()
