"""A report's pictures. Made without pyplot, figures need no screen and share no state."""

import base64
import io
import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from PIL import Image

from model.detection.original import Original
from model.evaluation.report import RejectionPoint, Report
from model.evaluation.scoring import Scored

_MISTAKES_PER_ROW = 10
_MISSES_PER_ROW, _MAX_MISSES = 4, 200
_MISS_WIDTH, _MISS_HEIGHT, _INK_WIDTH = 4.2, 0.8, 1.9  # inches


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


def miss_sheet(fields: Sequence[Scored]) -> Figure:
    """Each wrong field's ink beside its label and reading: silent ones first, then the surest."""
    misses = [field for field in fields if not field.right]
    misses.sort(key=lambda field: (not field.silent, -(field.confidence or 0)))
    shown = misses[:_MAX_MISSES]
    width = _MISSES_PER_ROW * _MISS_WIDTH
    height = (math.ceil(len(shown) / _MISSES_PER_ROW) + 1) * _MISS_HEIGHT
    figure = Figure((width, height))
    panel = figure.add_axes((0, 0, 1, 1))
    title = f"{len(shown)} of {len(misses)} misses. Silent ones come first, in red."
    panel.text(width / 2, 0.4, title if misses else "No field was misread", ha="center", size=13)
    for index, miss in enumerate(shown):
        row, column = divmod(index, _MISSES_PER_ROW)
        left, top = column * _MISS_WIDTH + 0.1, (row + 1) * _MISS_HEIGHT
        _draw_ink(panel, miss.ink, left, top)
        lines = (
            miss.place[-32:],
            f"label {miss.label!r:.26}",
            f"read {miss.text!r:.26}",
            f"{miss.verdict} {miss.reason or ''}",
        )
        style = {"va": "top", "size": 8, "color": "tab:red" if miss.silent else "black"}
        panel.text(left + _INK_WIDTH + 0.1, top, "\n".join(lines), style, parse_math=False)
    panel.set(xlim=(0, width), ylim=(height, 0))
    panel.set_axis_off()
    return figure


def _draw_ink(panel: Axes, ink: Original | None, left: float, top: float) -> None:
    """Draws a crop or strokes as large as fits a miss's place, in their own proportions."""
    room = np.array([_INK_WIDTH, _MISS_HEIGHT - 0.1])
    if isinstance(ink, np.ndarray) and ink.size:
        size = np.array(ink.shape[1::-1])
        width, height = size * (room / size).min()
        panel.imshow(ink, "gray", vmin=0, vmax=255, extent=(left, left + width, top + height, top))
    elif isinstance(ink, Sequence):
        points = np.concatenate(ink)
        scale = (room / np.maximum(np.ptp(points, axis=0), 1e-9)).min()
        for stroke in ink:
            x, y = ((stroke - points.min(axis=0)) * scale + (left, top)).T
            panel.plot(x, y, "k.-", linewidth=1, markersize=1.5)
