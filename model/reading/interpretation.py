"""From the graphs of one line to its likeliest strings, with and without a grammar."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from model.nets.reader_architecture import OTHER
from model.reading.grammars import spelling
from model.reading.graph import Grammar, Graph, compose, forward, n_best

CANDIDATES = 5
_BEAM = 48
# Without this, a badly formed digit is too readily dropped as a letter.
_OTHER_HANDICAP = math.exp(-2)


class Opinion:
    """One reader's graph of one view of a line."""

    def __init__(self, graph: Graph, weight: float = 1.0) -> None:
        self.graph, self.weight = graph, weight
        self._total = forward(graph)

    def paths_spelling(self, text: str) -> Graph:
        return compose(self.graph, spelling(text), _BEAM)

    def share(self, paths: Graph) -> float:
        """e^−(forward(paths) − forward(all)): the discriminative forward loss, as a probability."""
        return math.exp(min(0.0, self._total - forward(paths)))


class Candidate(NamedTuple):
    text: str  # may hold OTHER
    probability: float


class Ranking(NamedTuple):
    candidates: list[Candidate]  # the best first; empty if nothing fits the grammar
    fit: float  # the probability that the ink spells anything that the grammar accepts


def rank(opinions: Sequence[Opinion], grammar: Grammar | None = None) -> Ranking:
    """Every opinion proposes strings, and all of them then weigh each proposal."""
    total = sum(opinion.weight for opinion in opinions)
    proposed: dict[str, None] = {}
    fit = 0.0
    for opinion in opinions:
        graph = opinion.graph
        if grammar is not None:
            graph = compose(graph, _passing_over_others(grammar), _BEAM)
        fit += opinion.weight * opinion.share(graph) / total
        proposed |= dict.fromkeys(text for text, _ in n_best(graph, CANDIDATES))

    def probability(text: str) -> float:
        return sum(o.weight * o.share(o.paths_spelling(text)) for o in opinions) / total

    candidates = [Candidate(text, probability(text)) for text in proposed]
    candidates.sort(key=lambda c: -c.probability * _OTHER_HANDICAP ** c.text.count(OTHER))
    return Ranking(candidates, fit)


def _passing_over_others(grammar: Grammar) -> Grammar:
    return grammar._replace(
        step=lambda state, symbol: (
            (state, OTHER) if symbol == OTHER else grammar.step(state, symbol)
        )
    )
