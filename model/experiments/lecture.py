"""The lecture's pictures of trained networks, on points in the plane."""

import jax
import jax.numpy as jnp
import numpy as np
from matplotlib.ticker import PercentFormatter

from model.evaluation.pictures import panels
from model.experiments.lab import Lab
from model.experiments.outcome import Outcome, ResultTable, Row
from model.experiments.plane import draw_boundary, generated, learn, lecture_recipe
from model.nets import nnet
from model.nets.architecture import NNet
from model.nets.layers import Params
from model.progress import Work
from model.training.regularisers import REGULARISERS, REMOVED_BELOW, count_removed
from model.training.tasks.classify import Classify

_SATURATED_ABOVE = 0.99
_NOISE = 0.15
_STRENGTHS = {"none": 0, "l2": 0.01, "l1": 0.01, "weight_elimination": 0.02}
_TITLES = {"none": "None", "l2": "L2", "l1": "L1", "weight_elimination": "Weight elimination"}


def boundaries(_: Lab) -> Work[Outcome]:
    training, test = generated(200, seed=1), generated(1000, seed=2)
    networks = [(1,), (2,), (6,), (8, 3)]
    figure, axes = panels(1, len(networks), size=(2.5, 2.7))
    rows: list[Row] = []
    for panel, hidden in zip(axes, networks, strict=True):
        recipe = lecture_recipe(*hidden, rate=0.01, passes=1, pass_size=50_000)
        task, label = Classify(recipe, training, test), "-".join(map(str, (2, *hidden, 1)))
        params, _history = yield from learn(label, task)
        rows.append({"Network": label, **_errors(task, params)})
        draw_boundary(panel, label, task.net, params, training)
    return Outcome(
        f"One run each of {recipe.pass_size:,} single-sample steps at η = {recipe.rate:g}, "
        f"on {len(training)} generated points.",
        [ResultTable(rows=rows)],
        figure,
    )


def saturation(_: Lab) -> Work[Outcome]:
    training, test = generated(200, seed=1), generated(1000, seed=2)
    ranges = (0.1, 1, 10, 100)
    figure, axes = panels(1, len(ranges), size=(2.7, 2.6))
    rows: list[Row] = []
    for panel, r in zip(axes, ranges, strict=True):
        recipe = lecture_recipe(16, initial_range=r, rate=0.01, passes=1, pass_size=20_000)
        task = Classify(recipe, training, test)
        assert isinstance(task.net, NNet)
        start = task.initial_params(np.random.default_rng(0))
        hidden = np.asarray(nnet.steps(task.net, start, jnp.asarray(training.frames))[0].output)
        params, _history = yield from learn(f"r = {r}", task)
        rows.append(
            {
                "r": str(r),
                "Saturated": float(np.mean(abs(hidden) > _SATURATED_ABOVE)),
                "Median slope": float(np.median(1 - hidden**2)),
                **_errors(task, params),
            }
        )
        shares = np.full(hidden.size, 1 / hidden.size)
        panel.hist(hidden.ravel(), bins=40, range=(-1, 1), weights=shares)
        panel.set(title=f"r = {r}", xlabel="Hidden output at the start", ylim=(0, 0.6))
        panel.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return Outcome(
        f"2-16-1 on generated points. At the start, a hidden output beyond ±{_SATURATED_ABOVE} "
        f"counts as saturated, and its slope is 1 − tanh². The errors follow "
        f"{recipe.pass_size:,} steps.",
        [ResultTable(rows=rows, formats={"Median slope": ".2g"})],
        figure,
    )


def regularisers(_: Lab) -> Work[Outcome]:
    training, test = generated(100, seed=1, noise=_NOISE), generated(2000, seed=2, noise=_NOISE)
    figure, axes = panels(2, len(_STRENGTHS), size=(2.7, 2.6))
    pulls, maps = axes[: len(_STRENGTHS)], axes[len(_STRENGTHS) :]
    w = jnp.linspace(-4, 4, 400)
    rows: list[Row] = []
    for pull, panel, (name, strength) in zip(pulls, maps, _STRENGTHS.items(), strict=True):
        options = {"regulariser": name, "strength": strength, "schedule": "cosine", "rate": 0.1}
        recipe = lecture_recipe(
            20, 10, initial_range=1, batch_size=20, passes=1, pass_size=300_000, **options
        )
        task = Classify(recipe, training, test)
        params, _history = yield from learn(_TITLES[name], task)
        weights = np.concatenate([a.ravel() for n, a in params.items() if n.endswith(".weights")])
        rows.append(
            {
                "Regulariser": _TITLES[name],
                "λ": float(strength),
                **_errors(task, params),
                "Weights removed": count_removed(params),
                "Largest": float(abs(weights).max()),
            }
        )
        penalty = REGULARISERS.get(name, jnp.zeros_like)
        pull.plot(w, penalty(w), label="Penalty")
        pull.plot(w, jax.vmap(jax.grad(penalty))(w), label="Its gradient")
        pull.set(title=_TITLES[name], xlabel="w", ylim=(-3, 3))
        draw_boundary(panel, "", task.net, params, training)
    pulls[0].legend(frameon=False, fontsize=9)
    return Outcome(
        f"2-20-10-1, with {len(weights)} weights, on {len(training)} generated points. "
        f"Each label is flipped with probability {_NOISE:.0%}, a floor for the test error. "
        f"A weight under {REMOVED_BELOW:g} counts as removed.",
        [ResultTable(rows=rows, formats={"λ": "g", "Largest": ".1f"})],
        figure,
    )


def early_stopping(_: Lab) -> Work[Outcome]:
    training, validation, test = (
        generated(count, seed, _NOISE) for count, seed in ((100, 1), (300, 3), (2000, 2))
    )
    figure, (curves, *maps) = panels(1, 3, size=(3.6, 3.3))
    rows: list[Row] = []
    for panel, (label, patience) in zip(
        maps, {"Stopped early": 30, "Run to the end": None}.items(), strict=True
    ):
        options = {"passes": 300, "pass_size": 600, "batch_size": 20, "patience": patience}
        recipe = lecture_recipe(20, 10, initial_range=1, rate=0.05, **options)
        task = Classify(recipe, training, validation)
        params, history = yield from learn(label, task)
        kept = min(history, key=lambda p: p.validation_error or 0) if patience else history[-1]
        rows.append(
            {
                "Run": label,
                "Pass kept": kept.number,
                "Training error": kept.training_error,
                "Validation error": kept.validation_error,
                "Test error": task.error(params, test),
            }
        )
        draw_boundary(panel, f"{label}: pass {kept.number}", task.net, params, training)
        if patience:
            curves.axvline(kept.number, color="grey", linewidth=0.8)
    errors = np.array([(done.training_error, done.validation_error) for done in history])
    curves.plot([done.number for done in history], errors, label=["Training", "Validation"])
    curves.set(xlabel="Pass", ylabel="Error", xscale="log")
    curves.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    curves.legend(frameon=False)
    return Outcome(
        f"2-20-10-1 on {len(training)} generated points, with {len(validation)} for validation "
        f"and {len(test):,} for the test. Each label is flipped with probability {_NOISE:.0%}.",
        [ResultTable(rows=rows)],
        figure,
    )


def _errors(task: Classify, params: Params) -> Row:
    return {
        "Training error": task.error(params, task.training),
        "Test error": task.validation_error(params),
    }
