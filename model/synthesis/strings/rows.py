"""Pack strips end to end into rows of one width, so that no work goes on padding."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from model.arrays import Ints, Mask, Pixels
from model.nets.reader_architecture import BLANK, CLASSES, HEIGHTS, STRIDE, View
from model.synthesis.strings.generator import Written

ROW_WIDTH = 384
_MOST_CHARACTERS = ROW_WIDTH // STRIDE // 2
_BLANK = CLASSES.index(BLANK)


class Rows(NamedTuple):
    strips: Pixels  # [n, height, ROW_WIDTH]
    labels: Ints  # [n, _MOST_CHARACTERS]: each row's classes, then −1
    allowed: Mask  # [n, outputs, classes]: the right answers at each output, where spans are known
    unmarked: Mask  # [n]: the row's labels may leave out separators and dashes


def fits(written: Written) -> bool:
    width: int = written.strip.shape[1]
    return width <= ROW_WIDTH and 2 * len(written.text) <= width // STRIDE


def pack(
    supply: Iterator[Written],
    count: int,
    dice: Random,
    unmarked: bool = False,
    view: View = "strip",
) -> Rows:
    rows = Rows(
        np.zeros((count, HEIGHTS[view], ROW_WIDTH), np.uint8),
        np.full((count, _MOST_CHARACTERS), -1, np.int32),
        np.zeros((count, ROW_WIDTH // STRIDE, len(CLASSES)), bool),
        np.full(count, unmarked),
    )
    rows.allowed[..., _BLANK] = True
    filled, spelt = [0] * count, [0] * count
    refused = 0
    while refused < 3:
        if not fits(written := next(supply)):
            continue
        width = written.strip.shape[1]
        row = next((r for r in range(count) if filled[r] + width <= ROW_WIDTH), None)
        if row is None:
            refused += 1
            continue
        left, classes = filled[row], [CLASSES.index(character) for character in written.text]
        rows.strips[row, :, left : left + width] = written.strip
        rows.labels[row, spelt[row] : spelt[row] + len(classes)] = classes
        for label, (start, end) in zip(classes, written.spans or (), strict=False):
            _allow(rows.allowed[row], label, left + start, left + end)
        filled[row] += width + dice.choice((1, 2, 3, 4, 6, 9, 15))
        spelt[row] += len(classes)
    return rows


def _allow(allowed: Mask, label: int, left: float, right: float) -> None:
    """The output nearest a character's middle has to name it; those close by may, or stay blank."""
    middle = (left + right) / 2 / STRIDE - 0.5
    reach = max(0.7, 0.3 * (right - left) / STRIDE)
    if CLASSES[label] == "-":  # the middle of a long dash cannot be seen from within it
        reach = max(reach, 0.5 * (right - left) / STRIDE)
        core = max(0.0, reach - 2)
    else:
        core = 0.0
    allowed[max(0, int(np.ceil(middle - reach))) : int(middle + reach) + 1, label] = True
    allowed[max(0, round(middle - core)) : round(middle + core) + 1, _BLANK] = False
