"""The space displacement reader: no cuts, one guess every four pixels (the paper's section VII)."""

from typing import NamedTuple

import numpy as np

from model.arrays import Floats, Mask
from model.nets.reader_architecture import STRIDE
from model.reading.grammars import merging_repeats
from model.reading.graph import Arc, Graph, compose
from model.reading.network import Network

_NEGLIGIBLE = 5.0  # an arc whose penalty is this far above the best has a share below 0.007
_MOST_CLASSES = 4


class CharacterPosition(NamedTuple):
    """An arc's evidence: an output's x in the window, and its RBF distances."""

    x: float
    distances: Floats


def plausible_in(costs: Floats) -> Mask:
    """The classes that are worth an arc. Limiting their number keeps every graph small."""
    ordered = np.sort(costs, axis=-1)
    limit = np.minimum(ordered[..., 0] + _NEGLIGIBLE, ordered[..., _MOST_CLASSES - 1])
    return np.asarray(costs <= limit[..., None])


def interpretations(network: Network, distances: Floats, x: Floats) -> Graph:
    """A graph with a path for every way of reading the network's outputs along one input.

    `x` is each of that input's columns' place in the window.
    """
    costs = network.penalties(distances)
    plausible = plausible_in(costs)
    # Where outputs in a row can only be the same thing, the first stands for them all.
    certain = plausible.sum(axis=1) == 1
    repeats = certain[1:] & (plausible[1:] == plausible[:-1]).all(axis=1)
    outputs = np.flatnonzero(np.append(True, ~repeats))

    arcs = []
    for node, output in enumerate(outputs.tolist()):
        position = CharacterPosition(
            float(x[min(output * STRIDE + STRIDE // 2, len(x) - 1)]), distances[output]
        )
        for label in np.flatnonzero(plausible[output]).tolist():
            arcs.append(
                Arc(node, node + 1, network.alphabet[label], float(costs[output, label]), position)
            )
    return compose(Graph(len(outputs) + 1, arcs), merging_repeats())
