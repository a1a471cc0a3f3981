"""Recover a column's rows in which the line finder took a straight 1 for a cell's border."""

import cv2
import numpy as np

from model.arrays import Floats
from model.detection.baseline import Baseline
from model.detection.overview import Overview

_PRESENCE = 0.5  # low enough for the reader to dismiss


def with_lost_rows(
    lines: list[Baseline], darkness: Floats, ink: Floats, overview: Overview
) -> list[Baseline]:
    """The lines from top to bottom, with one for each free-standing mark of the digits' height."""
    if overview.window.boxed or len(lines) < 2:
        return lines
    written = darkness[ink > 0.7]
    if not written.size:
        return lines
    dark = darkness > 0.4 * np.median(written)
    _, _, stats, _ = cv2.connectedComponentsWithStats(dark.view(np.uint8))
    corner, size = np.split(stats[1:, :4].T.astype(np.float32), 2)
    (left, top), (right, bottom) = overview.to_window(corner), overview.to_window(corner + size)
    x, y = (left + right) / 2, (top + bottom) / 2

    height = float(np.median([line.height for line in lines]))
    first, last = min(line.x[0] for line in lines), max(line.x[-1] for line in lines)
    lost = (0.6 * height < bottom - top) & (bottom - top < 1.4 * height) & (right - left < height)
    lost &= (first - height / 2 < x) & (x < last + height / 2)
    for line in lines:
        lost &= np.abs(y - line.middle_at(x)) > 0.9 * line.height
    if not lost.any():
        return lines

    pieces = np.flatnonzero(lost)[np.argsort(y[lost])]
    rows = np.split(pieces, np.flatnonzero(np.diff(y[pieces]) > 0.6 * height) + 1)
    found = [
        Baseline(
            np.array([left[row].min(), right[row].max()]),
            np.full(2, y[row].mean()),
            height,
            presence=_PRESENCE,
        )
        for row in rows
    ]
    return sorted(lines + found, key=lambda line: line.y.mean())
