"""Short runs of LeNet-5 that vary the recipe `lenet5-fast`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist

from model.arrays import Floats
from model.data import mnist
from model.evaluation.pictures import panels
from model.experiments.lab import Lab, Run, measured
from model.experiments.outcome import Outcome, ResultTable, Row
from model.experiments.plots import error_chart, errors_and_learning
from model.nets.classifier import Classifier
from model.nets.codes import digit_codes
from model.progress import Work
from model.synthesis.distortions import distort, elastic_warps, paper_warps
from model.training.catalogue import RECIPES

_BASE = "lenet5-fast"
_COLLAPSE_OPTIONS: dict[str, Any] = {
    "passes": 4,
    "training_size": 10_000,
    "batch_size": 32,
    "distortion": "none",
    "optimiser": "adamw",
    "rate": 1e-2,
    "weight_decay": 0,
    "plain_share": 0,
}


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
    return Outcome(_method(lab, runs), [ResultTable(rows=rows)], chart)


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
        [ResultTable(rows=rows, formats={"Highest η": "g"})],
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
    figure = _picture_rows(dict(zip(runs, shown, strict=True)), (8, 0.9), cmap="gray_r")
    return Outcome(_method(lab, runs), [ResultTable(rows=rows)], figure)


def collapse(lab: Lab) -> Work[Outcome]:
    """Why the paper fixes its codes: left free under the plain loss, they all meet."""
    variants = {
        f"{codes.capitalize()} codes, {name} loss": _COLLAPSE_OPTIONS
        | {"architecture": {"output": f"{codes}_codes"}, "loss": name.lower()}
        for codes in ("fixed", "trainable")
        for name in ("plain", "MAP")
    }
    runs = yield from lab.compare(_BASE, variants)
    _, test = yield from lab.digits()
    rows: list[Row] = []
    pictures = {}
    for label, run in runs.items():
        classifier = Classifier(run.weights)
        codes = run.weights.params.get("output.codes", digit_codes())
        f6 = [classifier.explain(frame)["F6"] for frame in test.frames[:200]]
        rows.append(
            {
                "Run": label,
                "Last pass's loss": run.history[-1].loss,
                "Between codes": _spread(codes),
                "Between F6 states": _spread(np.array(f6)),
                **measured(run.report),
            }
        )
        gaps = (0, 0), (0, 0), (1, 1)
        pictures[label] = np.pad(codes.reshape(10, 12, 7), gaps, constant_values=np.nan)
    recipe = next(iter(runs.values())).recipe
    return Outcome(
        f"{recipe.passes} short passes of AdamW at η = {recipe.rate:g}, on {lab.test_set}. "
        "The two spreads are mean squared distances: between the ten codes, and between F6's "
        "states for 200 test images.",
        [ResultTable(rows=rows, formats=dict.fromkeys(list(rows[0])[1:4], ".3g"))],
        _picture_rows(pictures, (6.4, 1.3), cmap="RdBu", vmin=-1.5, vmax=1.5),
    )


def _picture_rows(rows: Mapping[str, Any], size: tuple[float, float], **style: Any) -> Figure:
    """A titled row of pictures, side by side, for each label."""
    figure, axes = panels(len(rows), size=size)
    for panel, (label, pictures) in zip(axes, rows.items(), strict=True):
        panel.imshow(np.hstack(list(pictures)), **style)
        panel.set_title(label, loc="left", fontsize=10)
        panel.set_axis_off()
    return figure


def _spread(vectors: Floats) -> float:
    return float(pdist(vectors, "sqeuclidean").mean())


def _method(lab: Lab, runs: dict[str, Run]) -> str:
    passes = next(iter(runs.values())).recipe.passes
    return f"`{_BASE}` ({passes} passes), one run for each row, on {lab.test_set}."
