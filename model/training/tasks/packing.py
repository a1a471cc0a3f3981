"""Pack strips end to end into rows of one width, so that no work goes on padding."""

import math
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from model.arrays import Floats, Ints, Mask
from model.nets.alphabet import BLANK, RUNS
from model.nets.reader_architecture import HEIGHTS, STRIDE, ReaderNet, View
from model.synthesis.fields.samples import LabelledStrip

ROW_WIDTH = 384
_OUTPUTS = ROW_WIDTH // STRIDE


class Rows(NamedTuple):
    packed_strips: Floats  # [n, height, ROW_WIDTH, channels]
    owners: Ints  # [n, outputs]: which of the row's strips each output is in
    labels: Ints  # [n, outputs / 2]: each row's classes, then −1
    allowed: Mask  # [n, outputs, classes]: the right answers at each output, where those are known
    unmarked: Mask  # [n, outputs]: the labels there may leave out separators and dashes


def fits(written: LabelledStrip, net: ReaderNet) -> bool:
    width: int = written.strip.shape[1]
    known = set(written.text) <= set(net.alphabet)
    return known and width <= ROW_WIDTH and 2 * len(written.text) <= width // STRIDE


def pack(
    supply: Iterator[LabelledStrip],
    count: int,
    net: ReaderNet,
    view: View,
    rng: Random,
) -> Rows:
    channels = net.channels_of(view)
    rows = Rows(
        np.zeros((count, HEIGHTS[view], ROW_WIDTH, channels), np.float32),
        np.zeros((count, _OUTPUTS), np.int32),
        np.full((count, _OUTPUTS // 2), -1, np.int32),
        np.zeros((count, _OUTPUTS, len(net.alphabet)), bool),
        np.zeros((count, _OUTPUTS), bool),
    )
    rows.allowed[..., net.alphabet.index(BLANK)] = True
    filled, spelt = [0] * count, [0] * count
    refused = 0
    while refused < 4:
        if not fits(written := next(supply), net):
            continue
        width = written.strip.shape[1]
        row = next((r for r in range(count) if filled[r] + width <= ROW_WIDTH), None)
        if row is None:
            refused += 1
            continue
        left, classes = filled[row], [net.alphabet.index(symbol) for symbol in written.text]
        rows.packed_strips[row, :, left : left + width] = written.strip[..., :channels]
        rows.owners[row, left // STRIDE :] += 1
        rows.unmarked[row, left // STRIDE :] = written.unmarked
        rows.labels[row, spelt[row] : spelt[row] + len(classes)] = classes
        if written.spans is None:
            rows.allowed[row, left // STRIDE : (left + width) // STRIDE] = True
        else:
            for symbol, span in zip(written.text, (left + written.spans).tolist(), strict=False):
                _allow(rows.allowed[row], net.alphabet, symbol, *span)
        filled[row] += width + rng.choice((0, 1, 2, 4, 7, 13))
        spelt[row] += len(classes)
    return rows


def _allow(allowed: Mask, alphabet: str, symbol: str, left: float, right: float) -> None:
    """The output nearest a character's middle has to name it; those close by may, or stay blank.

    A word or a long dash has no middle that can be seen from within it, so it is named all along.
    """
    middle, half = (left + right) / 2 / STRIDE - 0.5, (right - left) / 2 / STRIDE
    stretches = symbol in RUNS + "-"
    if symbol in ".,":  # a slanted writer's point lies beside its place on the line's middle
        half = 2.6
    reach, core = (half + 0.7, max(half - 1.5, 0)) if stretches else (max(0.75 * half, 1.3), 0)
    allowed[max(0, math.ceil(middle - reach)) : int(middle + reach) + 1, alphabet.index(symbol)] = (
        True
    )
    allowed[max(0, round(middle - core)) : round(middle + core) + 1, alphabet.index(BLANK)] = False
