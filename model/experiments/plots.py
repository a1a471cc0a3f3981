"""Plots that several experiments draw."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from model.evaluation.pictures import panels
from model.evaluation.report import Report
from model.experiments.lab import Run


def error_chart(reports: Mapping[str, Report], published: Mapping[str, float] = {}) -> Figure:
    figure, [panel] = panels(size=(7.5, 1.2 + 0.4 * len(reports)))
    _draw_errors(panel, reports, published)
    return figure


def errors_and_learning(runs: Mapping[str, Run], published: Mapping[str, float] = {}) -> Figure:
    figure, (learning, errors) = panels(1, 2, size=(5.4, 3.6))
    for label, run in runs.items():
        shares = np.array([done.training_error for done in run.history])
        learning.plot([done.number for done in run.history], shares, ".-", label=label)
    learning.set(xlabel="Pass", ylabel="Error on a sample of the training set", ylim=(0, None))
    learning.xaxis.set_major_locator(MaxNLocator(integer=True))
    learning.yaxis.set_major_formatter(PercentFormatter(1))
    learning.legend(frameon=False, fontsize=9)
    _draw_errors(errors, {label: run.report for label, run in runs.items()}, published)
    return figure


def _draw_errors(
    panel: Axes, reports: Mapping[str, Report], published: Mapping[str, float]
) -> None:
    errors = np.array([report.error for report in reports.values()])
    reach = np.abs(np.array([report.interval for report in reports.values()]).T - errors)
    panel.errorbar(errors, list(reports), xerr=reach, fmt="o", label="Ours, with a 95% interval")
    if known := {label: published[label] for label in reports if label in published}:
        panel.plot(list(known.values()), list(known), "kx", label="Published")
    panel.set(xlabel="Test error", xlim=(0, None), ylim=(len(reports) - 0.5, -0.5))
    panel.xaxis.set_major_formatter(PercentFormatter(1))
    panel.grid(axis="y", alpha=0.3)
    panel.legend(frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, fontsize=9)
