"""Why the paper fixes its codes: left free under the plain loss, they all meet."""

from typing import Any

import numpy as np
from scipy.spatial.distance import pdist

from model.arrays import Floats
from model.evaluation.pictures import panels
from model.experiments.lab import Lab, Run, measured
from model.experiments.outcome import Outcome, Row, Table
from model.nets.classifier import Classifier
from model.nets.codes import digit_codes
from model.progress import Work

_OPTIONS: dict[str, Any] = {
    "passes": 4,
    "training_size": 10_000,
    "batch_size": 32,
    "distortion": "none",
    "optimiser": "adamw",
    "rate": 1e-2,
    "weight_decay": 0,
    "plain_share": 0,
}


def collapse(lab: Lab) -> Work[Outcome]:
    variants = {
        f"{codes.capitalize()} codes, {name} loss": _OPTIONS
        | {"architecture": {"output": f"{codes}_codes"}, "loss": name.lower()}
        for codes in ("fixed", "trainable")
        for name in ("plain", "MAP")
    }
    runs = yield from lab.compare("lenet5-fast", variants)
    _, test = yield from lab.digits()
    figure, axes = panels(len(runs), size=(6.4, 1.3))
    rows: list[Row] = []
    for panel, (label, run) in zip(axes, runs.items(), strict=True):
        classifier = Classifier(run.weights)
        f6 = [classifier.explain(frame)["F6"] for frame in test.frames[:200]]
        rows.append(
            {
                "Run": label,
                "Last pass's loss": run.history[-1].loss,
                "Between codes": _spread(_codes(run)),
                "Between F6 states": _spread(np.array(f6)),
                **measured(run.report),
            }
        )
        apart = np.pad(
            _codes(run).reshape(10, 12, 7), [(0, 0), (0, 0), (1, 1)], constant_values=np.nan
        )
        panel.imshow(np.hstack(list(apart)), cmap="RdBu", vmin=-1.5, vmax=1.5)
        panel.set_title(label, loc="left", fontsize=10)
        panel.set_axis_off()
    recipe = next(iter(runs.values())).recipe
    return Outcome(
        f"{recipe.passes} short passes of AdamW at η = {recipe.rate:g}, on {lab.test_set}. "
        "The two spreads are mean squared distances: between the ten codes, and between F6's "
        "states for 200 test images.",
        [Table(rows=rows, formats=dict.fromkeys(list(rows[0])[1:4], ".3g"))],
        figure,
    )


def _codes(run: Run) -> Floats:
    return run.weights.params.get("output.codes", digit_codes())


def _spread(vectors: Floats) -> float:
    return float(pdist(vectors, "sqeuclidean").mean())
