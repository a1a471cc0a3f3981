"""Short runs of LeNet-5 that each change one thing about the recipe `lenet5-fast`."""

from typing import Any

import numpy as np

from model.data import mnist
from model.evaluation.pictures import panels
from model.experiments.lab import Lab, Run, measured
from model.experiments.outcome import Outcome, Row, Table
from model.experiments.plots import error_chart, errors_and_learning
from model.progress import Work
from model.synthesis.distortions import distort, elastic_warps, paper_warps
from model.training.catalogue import RECIPES

_BASE = "lenet5-fast"


def later_changes(lab: Lab) -> Work[Outcome]:
    def softmax(**others: str) -> dict[str, Any]:
        return {"architecture": {"output": "softmax", **others}, "loss": "plain"}

    variants: dict[str, dict[str, Any]] = {
        "The paper's network": {},
        "The same, seed 1": {"seed": 1},
        "The same, seed 2": {"seed": 2},
        "Softmax for RBF codes": softmax(),
        "Max-pooling for sub-sampling": {"architecture": {"pooling": "max"}},
        "Full C3 for sparse": {"architecture": {"c3": "full"}},
        "All three": softmax(pooling="max", c3="full"),
    }
    runs = yield from lab.compare(_BASE, variants)
    rows: list[Row] = [
        {
            "Network": label,
            "Parameters": sum(array.size for array in run.weights.params.values()),
            **measured(run.report),
        }
        for label, run in runs.items()
    ]
    chart = error_chart({label: run.report for label, run in runs.items()})
    return Outcome(_method(lab, runs), [Table(rows=rows)], chart)


def optimisers(lab: Lab) -> Work[Outcome]:
    variants: dict[str, dict[str, Any]] = {
        "Plain SGD": {"optimiser": "sgd", "rate": 0.1, "weight_decay": 0},
        "AdamW": {"optimiser": "adamw", "rate": 4e-3},
        "Muon": {"optimiser": "muon"},
    }
    runs = yield from lab.compare(_BASE, variants)
    runs["Levenberg–Marquardt"] = yield from lab.run("Levenberg–Marquardt", "lenet5-paper")
    rows: list[Row] = [
        {
            "Optimiser": label,
            "Highest η": run.recipe.rate_limit or run.recipe.rate,
            "Batch": run.recipe.batch_size,
            "Passes": run.recipe.passes,
            **measured(run.report),
        }
        for label, run in runs.items()
    ]
    return Outcome(
        f"{_method(lab, runs)} The last row is `lenet5-paper`, which also differs in its loss's "
        "scale, its start and having no distortions.",
        [Table(rows=rows, formats={"Highest η": "g"})],
        errors_and_learning(runs),
    )


def distortions(lab: Lab) -> Work[Outcome]:
    paper_size = RECIPES["lenet5-paper-distorted"].distortion_size
    variants: dict[str, dict[str, Any]] = {
        "None": {"distortion": "none"},
        "The paper's": {"distortion": "paper", "distortion_size": paper_size},
        "Elastic": {"distortion": "elastic"},
    }
    runs = yield from lab.compare(_BASE, variants)
    rows: list[Row] = [
        {"Distortions": label, **measured(run.report), "Training error": run.training_error}
        for label, run in runs.items()
    ]
    originals, rng = mnist.sample().frames[:16], np.random.default_rng(0)
    shown = [originals]
    for label, warps in (("The paper's", paper_warps), ("Elastic", elastic_warps)):
        size = runs[label].recipe.distortion_size
        shown.append(distort(originals, warps(len(originals), size, rng)))
    figure, axes = panels(len(shown), size=(8, 0.9))
    for panel, label, frames in zip(axes, runs, shown, strict=True):
        panel.imshow(np.hstack(list(frames)), cmap="gray_r")
        panel.set_title(label, loc="left", fontsize=10)
        panel.set_axis_off()
    return Outcome(_method(lab, runs), [Table(rows=rows)], figure)


def _method(lab: Lab, runs: dict[str, Run]) -> str:
    passes = next(iter(runs.values())).recipe.passes
    return f"`{_BASE}` ({passes} passes), one run for each row, on {lab.test_set}."
