"""Cut a strip's ink into pieces, too many rather than too few."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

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

    # The blobs are laid side by side along one axis, so that all are cut at once.
    blob_of = blobs[rows, columns].astype(int) - 1
    across = (upright - _least(upright, blob_of)[blob_of]).astype(int)
    widths = 1 - _least(-across, blob_of)
    starts = np.cumsum(widths) - widths
    across += starts[blob_of]
    edges = np.sort([*starts, *_cuts(across, rows, starts, widths)])
    piece = np.unique(np.searchsorted(edges, across, side="right"), return_inverse=True)[1]

    middles = np.bincount(piece, upright) / np.bincount(piece)
    order = np.argsort(middles, kind="stable")
    labels[rows, columns] = np.argsort(order)[piece] + 1
    lowest = (_least(each, piece) for each in (columns, rows, -1 - columns, -1 - rows, blob_of))
    left, top, right, bottom, blob = (each[order] for each in lowest)
    return Cuts(labels, np.column_stack([left, top, -right, -bottom]), middles[order] + 0.5, blob)


def _least(values: NDArray[Any], groups: Ints) -> NDArray[Any]:
    """The least value in each group. An empty group gets the greatest of all."""
    least = np.full(groups.max() + 1, values.max())
    np.minimum.at(least, groups, values)
    return least


def _slant(rows: Ints, columns: Ints) -> float:
    """The shear under which the ink piles up into the sharpest columns."""
    sheared = (columns + _SLANTS[:, None] * rows + STRIP_HEIGHT).astype(int)
    return float(_SLANTS[np.argmax([heights @ heights for heights in map(np.bincount, sheared)])])


def _cuts(across: Ints, rows: Ints, starts: Ints, widths: Ints) -> list[int]:
    """The columns at which to cut the blobs: where one is thin, or its outlines come close."""
    span = -_least(-rows, across) - _least(rows, across)
    cost = np.bincount(across) + 0.5 * np.maximum(span, 0)
    width, inside = np.repeat(widths, widths), np.arange(len(cost)) - np.repeat(starts, widths)
    allowed = (width >= 0.6 * DIGIT_HEIGHT) & (inside >= _NARROWEST) & (inside < width - _NARROWEST)
    allowed[1:-1] &= (cost[1:-1] <= cost[:-2]) & (cost[1:-1] <= cost[2:])
    cuts, columns = [], np.flatnonzero(allowed)
    for column in columns[np.argsort(cost[columns], kind="stable")].tolist():
        if allowed[column]:
            cuts.append(column)
            allowed[column - _NARROWEST : column + _NARROWEST + 1] = False
    return cuts
