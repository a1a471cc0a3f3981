"""The NNet on MNIST."""

from typing import Any

from model.evaluation.pictures import panels
from model.experiments.lab import Lab, measured
from model.experiments.outcome import Outcome, ResultTable, Row
from model.experiments.plots import error_chart, errors_and_learning
from model.progress import Work
from model.training.catalogue import RECIPES

# The paper's test errors, without and with distortions.
_FULLY_CONNECTED = {
    (784, 10): (0.12, None),
    (784, 300, 10): (0.047, 0.036),
    (784, 300, 100, 10): (0.0305, 0.025),
    (784, 500, 150, 10): (0.0295, 0.0245),
}
_PASSES = 6
_SCIKIT_LEARN: Row = {"Training error": 0.051, "Test error": 0.062}


def fully_connected(lab: Lab) -> Work[Outcome]:
    variants, published = {}, {}
    for layers, errors in _FULLY_CONNECTED.items():
        for distortion, error in zip(("none", "paper"), errors, strict=True):
            if error is not None:
                label = "-".join(map(str, layers)) + (", distortions" * (distortion == "paper"))
                published[label] = error
                variants[label] = {
                    "architecture": {"layers": layers},
                    "distortion": distortion,
                    "distortion_size": RECIPES["lenet5-paper-distorted"].distortion_size,
                    "passes": _PASSES,
                }
    runs = yield from lab.compare("nnet", variants)
    reports = {label: run.report for label, run in runs.items()}
    rows: list[Row] = [
        {"Network": label, "Published": published[label], **measured(report)}
        for label, report in reports.items()
    ]
    return Outcome(
        f"The recipe `nnet` cut to {_PASSES} passes, with the paper's distortions or none, "
        f"on {lab.test_set}.",
        [ResultTable(rows=rows)],
        error_chart(reports, published),
    )


def notes_example(lab: Lab) -> Work[Outcome]:
    run = yield from lab.run("784-16-5-10", "nnet-16-5")
    rows: list[Row] = [
        {"784-16-5-10": "Ours", "Training error": run.training_error, **measured(run.report)},
        {"784-16-5-10": "scikit-learn's MLPClassifier", **_SCIKIT_LEARN},
    ]
    weights = run.weights.params["L1.weights"]
    figure, axes = panels(4, 4, size=(1.3, 1.3))
    for panel, unit in zip(axes, weights, strict=True):
        # The notes clip at half of the weights' range.
        panel.imshow(unit.reshape(28, 28), "gray", vmin=weights.min() / 2, vmax=weights.max() / 2)
        panel.set_axis_off()
    return Outcome(
        f"The recipe `nnet-16-5` ({run.recipe.passes} passes), on {lab.test_set}. "
        "The picture is the 16 first-layer units' weights.",
        [ResultTable(rows=rows)],
        figure,
    )


def descent(lab: Lab) -> Work[Outcome]:
    rate = RECIPES["nnet-lecture"].rate
    variants: dict[str, dict[str, Any]] = {
        "One sample, δ by hand": {},
        "One sample, jax.grad": {"gradient": "autodiff"},
        "One sample, tanh output": {"architecture": {"output": "tanh"}},
        "Batches of 16": {"batch_size": 16},
        "Batches of 16, 16 times η": {"batch_size": 16, "rate": 16 * rate},
    }
    runs = yield from lab.compare("nnet-lecture", variants)
    rows: list[Row] = [
        {
            "Descent": label,
            "η": run.recipe.rate,
            "Last pass's loss": run.history[-1].loss,
            **measured(run.report),
        }
        for label, run in runs.items()
    ]
    return Outcome(
        f"`nnet-lecture`, which learns from the bundled sample alone, on {lab.test_set}.",
        [ResultTable(rows=rows, formats={"η": "g", "Last pass's loss": ".4f"})],
        errors_and_learning(runs),
    )
