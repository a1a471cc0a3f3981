"""Cut a strip's ink into pieces, too many rather than too few."""

from typing import NamedTuple

import cv2
import numpy as np

from model.arrays import Floats, Ints, Mask
from model.nets.reader_architecture import DIGIT_HEIGHT, STRIP_HEIGHT

_SLANTS = np.linspace(-0.3, 0.9, 9)
_NARROWEST = 4  # no cut leaves a piece narrower than this


class Cuts(NamedTuple):
    labels: Ints  # the strip's shape: 0 for paper, then 1, 2, … from left to right
    boxes: Ints  # [n, 4]: left, top, right, bottom
    middles: Floats  # [n]: along the middle of the strip, with the slant taken out
    blobs: Ints  # [n]: pieces that were cut from one blob of ink have the same number


def cut_up(ink: Mask) -> Cuts:
    _, blobs = cv2.connectedComponents(ink.astype(np.uint8))
    rows, columns = np.nonzero(ink)
    labels = np.zeros(ink.shape, np.int32)
    if not len(rows):
        return Cuts(labels, np.zeros((0, 4), int), np.zeros(0), np.zeros(0, int))
    upright = columns + _slant(rows, columns) * (rows - STRIP_HEIGHT / 2)

    found = []
    blob_of = blobs[rows, columns].astype(int)
    order = np.argsort(blob_of, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(blob_of[order])) + 1):
        across = (upright[members] - upright[members].min()).astype(int)
        part = np.searchsorted(_cuts(across, rows[members]), across, side="right")
        found += [members[part == index] for index in np.unique(part)]
    found.sort(key=lambda members: upright[members].mean())

    boxes = []
    for number, members in enumerate(found, start=1):
        y, x = rows[members], columns[members]
        labels[y, x] = number
        boxes.append((x.min(), y.min(), x.max() + 1, y.max() + 1))
    middles = np.array([upright[members].mean() + 0.5 for members in found])
    return Cuts(labels, np.array(boxes), middles, blob_of[[members[0] for members in found]])


def _slant(rows: Ints, columns: Ints) -> float:
    """The shear under which the ink piles up into the sharpest columns."""

    def sharpness(slant: float) -> int:
        heights = np.bincount((columns + slant * rows + STRIP_HEIGHT).astype(int))
        return int(heights @ heights)

    return float(max(_SLANTS, key=sharpness))


def _cuts(across: Ints, rows: Ints) -> list[int]:
    """The columns at which to cut a blob: where it is thin, or its outlines come close."""
    width = int(across.max()) + 1
    if width < 0.6 * DIGIT_HEIGHT:
        return []
    top, bottom = np.full(width, STRIP_HEIGHT), np.zeros(width, int)
    np.minimum.at(top, across, rows)
    np.maximum.at(bottom, across, rows)
    cost = np.bincount(across) + 0.5 * np.maximum(bottom - top, 0)
    allowed: Mask = np.zeros(width, bool)
    allowed[1:-1] = (cost[1:-1] <= cost[:-2]) & (cost[1:-1] <= cost[2:])
    allowed[:_NARROWEST] = allowed[-_NARROWEST:] = False
    cuts = []
    for column in np.argsort(cost, kind="stable").tolist():
        if allowed[column]:
            cuts.append(column)
            allowed[max(0, column - _NARROWEST) : column + _NARROWEST + 1] = False
    return sorted(cuts)
