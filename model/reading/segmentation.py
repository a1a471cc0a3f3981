"""The over-segmentation reader: try every run of pieces as a character (the paper's section V)."""

import numpy as np

from model.arrays import Floats
from model.nets.alphabet import BASIC, BLANK
from model.nets.reader_architecture import DIGIT_HEIGHT, STRIDE
from model.reading.cuts import Cuts, cut_up
from model.reading.graph import Arc, Graph
from model.reading.network import Network
from model.reading.sdnn import CharacterPosition, plausible_in
from model.reading.strips import Strip

_MOST_PIECES = 5
_WIDEST = 1.7 * DIGIT_HEIGHT
# Half a 0 looks like a 1, so a cut through ink is penalised.
_CUT_PENALTY = 3.0
_DUST_PENALTY = 1.0  # for taking a run of pieces as no character
_BLANK = BASIC.index(BLANK)


def interpretations(network: Network, strip: Strip) -> Graph:
    """The cuts are the nodes, and each run of pieces gives one arc for each plausible class.

    The network scores a run in its context, since a point alone looks like dust.
    """
    pieces = cut_up(strip.dark)
    [distances] = network.distances([strip.features])
    penalties = network.penalties(distances)
    between = (pieces.middles[1:] + pieces.middles[:-1]) / 2
    edges = [0, *(between / STRIDE).round().astype(int).tolist(), len(distances)]

    arcs = []
    for first, end in _runs(pieces):
        start = min(edges[first], len(distances) - 1)
        span = np.s_[start : max(edges[end], start + 1)]
        costs = _as_one_character(penalties[span])
        costs[_BLANK] += _DUST_PENALTY
        severed = np.isin(pieces.blobs[first:end], pieces.blobs[end : end + _MOST_PIECES]).any()
        x = float(
            np.interp(pieces.middles[first:end].mean() - 0.5, np.arange(len(strip.x)), strip.x)
        )
        for label in np.flatnonzero(plausible_in(costs)).tolist():
            position = CharacterPosition(x, distances[span][distances[span, label].argmin()])
            penalty = float(costs[label]) + _CUT_PENALTY * bool(severed)
            arcs.append(Arc(first, end, network.alphabet[label].strip(), penalty, position))
    return Graph(len(pieces.boxes) + 1, arcs)


def _runs(pieces: Cuts) -> list[tuple[int, int]]:
    runs = []
    for first in range(len(pieces.boxes)):
        runs.append((first, first + 1))
        for end in range(first + 2, min(first + _MOST_PIECES, len(pieces.boxes)) + 1):
            left, right = pieces.boxes[first:end, 0], pieces.boxes[first:end, 2]
            gap = left[-1] - right[:-1].max()
            if right.max() - left.min() > _WIDEST or gap > 0.25 * DIGIT_HEIGHT:
                break
            runs.append((first, end))
    return runs


def _as_one_character(costs: Floats) -> Floats:
    """Each class's penalty for being all that a window holds; the blank's, for an empty window.

    A window that holds two characters thereby has a high penalty for every class.
    """
    shares = np.exp(-costs.astype(np.float64))
    before, during, after = 1.0, np.zeros(costs.shape[1]), np.zeros(costs.shape[1])
    for output in shares:
        blank = output[_BLANK]
        before, during, after = before * blank, (before + during) * output, (during + after) * blank
    alone = during + after
    alone[_BLANK] = before
    return np.asarray(-np.log(alone + 1e-300))
