"""The space displacement reader: no cuts, one guess every four pixels (the paper's section VII)."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from model.arrays import Floats, Mask
from model.nets.alphabet import BLANK
from model.nets.reader_architecture import STRIDE
from model.reading.graph import Arc, Graph
from model.reading.network import Network

_NEGLIGIBLE = 5.0  # an arc whose penalty is this far above the best has a share below 0.007
_MOST_CLASSES = 4


class CharacterPosition(NamedTuple):
    """An arc's evidence: an output's x in the window, and its RBF distances."""

    x: float
    distances: Floats


Guess = tuple[str, float, CharacterPosition]  # a symbol that an output may be, and its penalty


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

    places = x[np.minimum(outputs * STRIDE + STRIDE // 2, len(x) - 1)].tolist()
    positions = list(map(CharacterPosition, places, distances[outputs]))
    guesses: list[list[Guess]] = [[] for _ in positions]
    steps, labels = np.nonzero(plausible[outputs])
    penalties = costs[outputs[steps], labels].tolist()
    for step, label, penalty in zip(steps.tolist(), labels.tolist(), penalties, strict=True):
        guesses[step].append((network.alphabet[label], penalty, positions[step]))
    return merging_repeats(guesses)


def merging_repeats(outputs: Iterable[Sequence[Guess]]) -> Graph:
    """A node for each guess. A run of equal guesses spells one character, and a blank none."""
    arcs, before, first = [], [(0, BLANK)], 1
    for guesses in outputs:
        arcs += [
            Arc(source, target, "" if symbol in (last, BLANK) else symbol, penalty, position)
            for source, last in before
            for target, (symbol, penalty, position) in enumerate(guesses, first)
        ]
        before = [(node, guess[0]) for node, guess in enumerate(guesses, first)]
        first += len(guesses)
    return Graph(first + 1, arcs + [Arc(source, first, "", 0.0) for source, _ in before])
