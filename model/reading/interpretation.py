"""From the graphs of one line to its likeliest strings, with and without a grammar."""

import math
from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from itertools import pairwise
from typing import NamedTuple

from model.nets.reader_architecture import MARKS, OTHER
from model.reading.grammars import spelling
from model.reading.graph import (
    Arc,
    Grammar,
    Graph,
    Path,
    compose,
    forward,
    log_add,
    n_best,
    viterbi,
)

_STRINGS = 6  # that each opinion proposes
_BEAM = 24
# Without this, a badly formed digit is too readily dropped as a letter.
_OTHER_HANDICAP = math.exp(-2)
_CLOSING_HANDICAP = math.exp(-1)  # and the tail of a last digit is too readily a dash
_OWN_SAY = 0.1  # of each of two witnesses; what they agree on weighs up to 1


class Opinion:
    """One reader's graph of one view of a line."""

    def __init__(self, graph: Graph, weight: float) -> None:
        self.graph, self.weight = graph, weight
        self._total = forward(graph)
        self.strings = self.strings_of(graph)

    def share(self, penalty: float) -> float:
        """e^−(forward(some paths) − forward(all)), where the exponent is the training loss."""
        return math.exp(min(0.0, self._total - penalty))

    def strings_of(self, paths: Graph) -> dict[str, float]:
        return {text: self.share(penalty) for text, penalty in n_best(paths, _STRINGS, log_add)}


def with_second_witness(opinions: Sequence[Opinion], witness: Opinion) -> list[Opinion]:
    """Add an opinion that rests on other evidence, and so makes other mistakes.

    What both allow counts most, by the geometric mean of their probabilities. Each keeps a small
    say of its own, for when they have no string in common.
    """
    total = sum(opinion.weight for opinion in opinions)
    first = _mixed(opinions, [opinion.strings for opinion in opinions])
    shared = {
        text: math.sqrt(share * first[text])
        for text, share in witness.strings.items()
        if share * first.get(text, 0) > 0
    }
    alone = [copy(opinion) for opinion in (*opinions, witness)]
    for opinion in alone[:-1]:
        opinion.weight *= _OWN_SAY / total
    alone[-1].weight = _OWN_SAY
    return [*alone, Opinion(_spelling_out(shared), sum(shared.values()))] if shared else alone


def _spelling_out(shares: dict[str, float]) -> Graph:
    """One path for each string."""
    end = 1 + sum(map(len, shares))
    arcs, node = [], 0
    for text, share in shares.items():
        nodes = [0, *range(node + 1, node + 1 + len(text))]
        arcs += [
            Arc(a, b, symbol, 0.0) for (a, b), symbol in zip(pairwise(nodes), text, strict=True)
        ]
        arcs.append(Arc(nodes[-1], end, "", -math.log(share)))
        node += len(text)
    return Graph(end + 1, arcs)


class Candidate(NamedTuple):
    text: str  # may hold OTHER
    probability: float


def rank(opinions: Sequence[Opinion]) -> list[Candidate]:
    """The best first."""
    return _pool(opinions, [opinion.strings for opinion in opinions])


def rank_within(opinions: Sequence[Opinion], grammar: Grammar) -> tuple[list[Candidate], float]:
    """The strings that fit, if any do, and the probability that the ink spells one that fits."""
    graphs = [compose(o.graph, _passing_over_others(grammar), _BEAM) for o in opinions]
    pairs = list(zip(opinions, graphs, strict=True))
    fit = sum(o.weight * o.share(forward(graph)) for o, graph in pairs)
    candidates = _pool(opinions, [o.strings_of(graph) for o, graph in pairs])
    return candidates, fit / sum(opinion.weight for opinion in opinions)


def best_path(opinions: Sequence[Opinion], text: str) -> Path | None:
    keenest = sorted(opinions, key=lambda opinion: -opinion.strings.get(text, 0))
    paths = (viterbi(compose(opinion.graph, spelling(text), _BEAM)) for opinion in keenest)
    return next(filter(None, paths), None)


def _mixed(opinions: Sequence[Opinion], proposals: list[dict[str, float]]) -> dict[str, float]:
    total = sum(opinion.weight for opinion in opinions)
    pooled: defaultdict[str, float] = defaultdict(float)
    for opinion, strings in zip(opinions, proposals, strict=True):
        for text, share in strings.items():
            pooled[text] += share * opinion.weight / total
    return pooled


def _pool(opinions: Sequence[Opinion], proposals: list[dict[str, float]]) -> list[Candidate]:
    pooled = _mixed(opinions, proposals)
    # "120", "120." and "120.-" are one number, so they count together, under the likeliest.
    numbers: defaultdict[str, list[str]] = defaultdict(list)
    for text in pooled:
        numbers[text.rstrip(MARKS) or text].append(text)
    candidates = [
        Candidate(
            max(
                texts,
                key=lambda text: pooled[text] * _CLOSING_HANDICAP ** (len(text) - len(number)),
            ),
            min(1.0, sum(pooled[text] for text in texts)),
        )
        for number, texts in numbers.items()
    ]
    return sorted(candidates, key=lambda c: -c.probability * _OTHER_HANDICAP ** c.text.count(OTHER))


def _passing_over_others(grammar: Grammar) -> Grammar:
    return grammar._replace(
        step=lambda state, symbol: (
            (state, OTHER) if symbol == OTHER else grammar.step(state, symbol)
        )
    )
