"""Plots that several experiments draw."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from model.evaluation.pictures import panels
from model.evaluation.report import Report
from model.experiments.lab import Pass, Run


def error_chart(reports: Mapping[str, Report], published: Mapping[str, float] = {}) -> Figure:
    figure, [panel] = panels(size=(7.5, 1.2 + 0.4 * len(reports)))
    draw_errors(panel, reports, published)
    return figure


def errors_and_learning(runs: Mapping[str, Run], published: Mapping[str, float] = {}) -> Figure:
    figure, (learning, errors) = panels(1, 2, size=(5.4, 3.6))
    draw_learning(learning, {label: run.history for label, run in runs.items()})
    draw_errors(errors, {label: run.report for label, run in runs.items()}, published)
    return figure


def draw_errors(panel: Axes, reports: Mapping[str, Report], published: Mapping[str, float]) -> None:
    errors = np.array([report.error for report in reports.values()])
    reach = np.abs(np.array([report.interval for report in reports.values()]).T - errors)
    panel.errorbar(errors, list(reports), xerr=reach, fmt="o", label="Ours, with a 95% interval")
    if known := {label: published[label] for label in reports if label in published}:
        panel.plot(list(known.values()), list(known), "kx", label="Published")
    panel.set(xlabel="Test error", xlim=(0, None), ylim=(len(reports) - 0.5, -0.5))
    panel.xaxis.set_major_formatter(PercentFormatter(1))
    panel.grid(axis="y", alpha=0.3)
    panel.legend(frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, fontsize=9)


def draw_learning(panel: Axes, histories: Mapping[str, Sequence[Pass]]) -> None:
    for label, history in histories.items():
        errors = np.array([done.training_error for done in history])
        panel.plot([done.number for done in history], errors, ".-", label=label)
    panel.set(xlabel="Pass", ylabel="Error on a sample of the training set", ylim=(0, None))
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    panel.yaxis.set_major_formatter(PercentFormatter(1))
    panel.legend(frameon=False, fontsize=9)
