"""A report's pictures. Made without pyplot, figures need no screen and share no state."""

import base64
import io
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from PIL import Image

from model.evaluation.report import RejectionPoint, Report

_MISTAKES_PER_ROW = 10


def panels(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (6.4, 3.8)
) -> tuple[Figure, list[Axes]]:
    """A figure and its panels, in reading order. `size` is one panel's, in inches."""
    figure = Figure((size[0] * columns, size[1] * rows), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False).flat)
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def confusion_matrix(report: Report) -> Figure:
    figure, [panel] = panels(size=(5.6, 5.4))
    counts = np.array(report.confusion)
    # Shading by the mistakes alone keeps the diagonal from drowning them.
    mistakes = counts * (1 - np.eye(10))
    panel.imshow(mistakes, cmap="Reds", vmin=0, vmax=1.6 * max(mistakes.max(), 1))
    for (label, answer), count in np.ndenumerate(counts):
        colour = "tab:blue" if label == answer else "black"
        if count:
            panel.text(answer, label, str(count), ha="center", va="center", size=9, color=colour)
    panel.set(xticks=range(10), yticks=range(10), xlabel="Answer", ylabel="Label")
    panel.set_title(f"{report.error:.2%} error on {report.samples:,} digits")
    return figure


def rejection_plot(curves: dict[str, Sequence[RejectionPoint]]) -> Figure:
    figure, [panel] = panels()
    for name, curve in curves.items():
        panel.plot([p.rejected for p in curve], [p.error for p in curve], label=name)
    panel.set(xlabel="Rejected, closest calls first", ylabel="Error among the rest")
    panel.set(xlim=(0, None), ylim=(0, None))
    panel.xaxis.set_major_formatter(PercentFormatter(1))
    panel.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def mistake_sheet(report: Report) -> Figure:
    rows = max(-(-len(report.mistakes) // _MISTAKES_PER_ROW), 1)
    figure, [panel] = panels(size=(0.7 * _MISTAKES_PER_ROW, 0.85 * rows + 0.4))
    for index, mistake in enumerate(report.mistakes):
        top, left = divmod(index, _MISTAKES_PER_ROW)
        frame = Image.open(io.BytesIO(base64.b64decode(mistake.frame.partition(",")[2])))
        place = (left + 0.05, left + 0.95, top + 0.75, top)
        panel.imshow(frame, "gray_r", vmin=0, vmax=255, extent=place, aspect="auto")
        panel.text(left + 0.5, top + 0.9, f"{mistake.label} → {mistake.answer}", ha="center")
    panel.set(xlim=(0, _MISTAKES_PER_ROW), ylim=(rows, 0))
    panel.set_axis_off()
    wrong = np.sum(report.confusion) - np.trace(report.confusion)
    title = f"{len(report.mistakes)} of {wrong} misread digits, surest first: label → answer"
    figure.suptitle(title if wrong else "No digit was misread")
    return figure
