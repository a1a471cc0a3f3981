"""The MNIST figures of LeCun et al. (1998), under the paper's own training."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import PercentFormatter

from model.errors import TrainingFailed
from model.evaluation.pictures import panels, rejection_plot
from model.evaluation.report import RejectionPoint
from model.experiments.lab import Lab, measured
from model.experiments.outcome import Outcome, ResultTable, Row
from model.experiments.plots import errors_and_learning
from model.experiments.shipped import shipped_reports
from model.progress import Work
from model.training.catalogue import RECIPES

PRINTED_RATE = RECIPES["lenet5-paper"].rate
_PRINTED_RATE_PASSES = 3
_UNDISTORTED, _DISTORTED = "LeNet-5", "LeNet-5, distortions"
_RECIPES = {_UNDISTORTED: "lenet5-paper", _DISTORTED: "lenet5-paper-distorted"}
_PLAIN_LOSS: dict[str, Any] = {"loss": "plain", "j": 100.0}
_PUBLISHED = {_UNDISTORTED: 0.0095, _DISTORTED: 0.008}
# Read off Figure 6, by the share of MNIST that was learnt from: test error, then training error.
_FIGURE_6 = {0.25: (0.0169, 0.0006), 0.5: (0.0115, 0.0031), 1.0: (0.0094, 0.0035)}
_MNIST_SIZE = 60_000
_REJECTED = {"LeNet-4": 0.018, "Boosted LeNet-4": 0.005}
_ERROR_LEFT = 0.005


def headline(lab: Lab) -> Work[Outcome]:
    runs, published = {}, {}
    for suffix, options in (("", {}), (", plain loss", _PLAIN_LOSS)):
        for name, recipe in _RECIPES.items():
            runs[name + suffix] = yield from lab.run(name + suffix, recipe, **options)
            published[name + suffix] = _PUBLISHED[name]
    rows: list[Row] = [
        {
            "Run": label,
            "η, pass 1": run.recipe.first_rate or run.recipe.rate,
            "η, pass 2": run.recipe.rate_limit or run.recipe.rate,
            "Passes": run.recipe.passes,
            "Published": published[label],
            **measured(run.report),
            "Training error": run.training_error,
        }
        for label, run in runs.items()
    ]
    rows.append((yield from _at_the_printed_rate(lab)))
    return Outcome(
        f"The recipes `lenet5-paper` and `lenet5-paper-distorted`, on {lab.test_set}.",
        [ResultTable(rows=rows, formats={"η, pass 1": "g", "η, pass 2": "g"})],
        errors_and_learning(runs, published),
    )


def _at_the_printed_rate(lab: Lab) -> Work[Row]:
    label = "LeNet-5 at the printed η"
    row: Row = {"Run": label, "η, pass 1": PRINTED_RATE, "η, pass 2": PRINTED_RATE}
    row["Passes"] = _PRINTED_RATE_PASSES
    try:
        run = yield from lab.run(
            label, "lenet5-paper", rate_limit=None, first_rate=None, passes=_PRINTED_RATE_PASSES
        )
    except TrainingFailed:
        return row | {"Test error": "diverged"}
    return row | measured(run.report) | {"Training error": run.training_error}


def training_size(lab: Lab) -> Work[Outcome]:
    everything = len((yield from lab.digits())[0])
    sizes = [round(share * everything) for share in _FIGURE_6]
    errors = []
    for size in sizes:
        fewer = size if size < everything else None
        run = yield from lab.run(f"{size:,} images", "lenet5-paper", training_size=fewer)
        errors.append((run.report.error, run.training_error))

    published_sizes = [round(share * _MNIST_SIZE) for share in _FIGURE_6]
    curves = {"Ours": (sizes, errors), "Published": (published_sizes, list(_FIGURE_6.values()))}
    figure, (error_panel, gap_panel) = panels(1, 2, size=(5.2, 3.6))
    fits: list[Row] = []
    for (whose, (counts, pairs)), colour in zip(curves.items(), ("tab:blue", "grey"), strict=True):
        test, training = np.transpose(pairs)
        error_panel.plot(counts, test, "o-", color=colour, label=f"{whose}, test")
        error_panel.plot(counts, training, "s--", color=colour, label=f"{whose}, training")
        gap_panel.plot(counts, test - training, "o", color=colour)
        if fit := fit_power_law(counts, (test - training).tolist()):
            line = np.geomspace(counts[0], counts[-1])
            label = f"{whose}: α = {fit[1]:.2f}"
            gap_panel.plot(line, fit[0] * line ** -fit[1], color=colour, label=label)
            fits.append({"Gap = c·P^−α": whose, "α": fit[1], "c": fit[0]})
    rows: list[Row] = [
        {
            "Images": size,
            "Test error": ours[0],
            "Published test": theirs[0],
            "Training error": ours[1],
            "Published training": theirs[1],
        }
        for size, ours, theirs in zip(sizes, errors, _FIGURE_6.values(), strict=True)
    ]
    for panel, name in ((error_panel, "Error"), (gap_panel, "Test error − training error")):
        panel.set(xlabel="Training images, P", ylabel=name, ylim=(0, None))
        panel.yaxis.set_major_formatter(PercentFormatter(1))
        panel.legend(frameon=False, fontsize=9)
    return Outcome(
        f"`lenet5-paper` on random subsets, for the same number of passes, on {lab.test_set}. "
        "Both fits are by least squares on logarithms.",
        [ResultTable(rows=rows), ResultTable(rows=fits, formats={"α": ".2f", "c": ".3g"})],
        figure,
    )


def fit_power_law(sizes: Sequence[int], gaps: Sequence[float]) -> tuple[float, float] | None:
    """c and α of gap = c·P^−α. In the paper's k(h/P)^α, only the product k·h^α can be fitted."""
    if min(gaps) <= 0:
        return None
    slope, intercept = np.polyfit(np.log(sizes), np.log(gaps), 1)
    return float(np.exp(intercept)), float(-slope)


def rejection(lab: Lab) -> Work[Outcome]:
    curves = {}
    for name, recipe in _RECIPES.items():
        curves[name] = (yield from lab.run(name, recipe)).report.rejection
    if not lab.quick:  # the shipped models have learnt the bundled sample
        for name, report in (yield from shipped_reports(lab, ["lenet5-mnist"])).items():
            curves[f"Shipped {name}"] = report.rejection

    column = f"Rejected to leave {_ERROR_LEFT:.1%} error"
    rows: list[Row] = [{"Classifier": name, column: _cost(curve)} for name, curve in curves.items()]
    rows += [{"Classifier": f"{name}, published", column: cost} for name, cost in _REJECTED.items()]
    figure = rejection_plot(dict(curves))
    [panel] = figure.axes
    panel.axhline(_ERROR_LEFT, color="grey", linewidth=0.5)
    for (name, cost), marker in zip(_REJECTED.items(), "x+", strict=True):
        panel.plot(cost, _ERROR_LEFT, f"k{marker}", label=f"{name}, published")
    panel.set_xlim(0, None if lab.quick else 0.05)
    panel.legend(frameon=False)
    return Outcome(
        f"The paper's runs, on {lab.test_set}, rejecting in steps of 0.1% of the set.",
        [ResultTable(rows=rows, formats={column: ".1%"})],
        figure,
    )


def _cost(curve: Sequence[RejectionPoint]) -> float | str:
    enough = (point.rejected for point in curve if point.error <= _ERROR_LEFT)
    return next(enough, f"over {curve[-1].rejected:.0%}")
