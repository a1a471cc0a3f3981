"""From the graphs of one line to its likeliest strings, with and without a grammar."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from copy import copy
from functools import cache
from itertools import pairwise
from operator import itemgetter

from model.nets.alphabet import PADDING, PRINT, RUNS, TEXT, UNITS
from model.reading.grammars import spelling, spells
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
from model.reading.rescoring import Candidate
from model.reading.value import with_fixed_point, without_guards
from model.schema import Constraints

_STRINGS_PER_LATTICE = 6
_BEAM = 24
_NEARLY_ALL = 0.995  # of a lattice's probability; the rest cannot change a reading
_REPEATED_RUN = re.compile(f"([{re.escape(RUNS)}])\\1+")
_OWN_WEIGHT = 0.1  # of the strip network and of the pen network; their agreement weighs up to 1


class Lattice:
    """The graph of the strings that one network finds in one view of a line, with their shares."""

    def __init__(self, graph: Graph, weight: float) -> None:
        self.graph, self.weight = graph, weight
        self._total = forward(graph)
        self.strings = self.strings_of(graph)

    def share(self, penalty: float) -> float:
        """e^−(forward(some paths) − forward(all)), where the exponent is the training loss."""
        return math.exp(min(0.0, self._total - penalty))

    def strings_of(self, paths: Graph) -> dict[str, float]:
        return {
            text: self.share(penalty)
            for text, penalty in n_best(paths, _STRINGS_PER_LATTICE, log_add)
        }

    def within(self, grammar: Grammar) -> tuple[dict[str, float], float]:
        """The likeliest strings that the grammar accepts, and the share of all that it does."""
        listed = {text: share for text, share in self.strings.items() if spells(grammar, text)}
        if (share := sum(listed.values())) >= _NEARLY_ALL:
            return listed, share
        paths = compose(self.graph, grammar, _BEAM)
        return self.strings_of(paths), self.share(forward(paths))

    def path_of(self, text: str) -> Path | None:
        best = viterbi(self.graph)
        if best and best.text == text:
            return best
        return viterbi(compose(self.graph, spelling(text), _BEAM))


def with_pen(lattices: Sequence[Lattice], pen: Lattice) -> list[Lattice]:
    """Add the pen network's lattice, which rests on other evidence, and so makes other mistakes.

    Strings that both networks allow count most, by the geometric mean of their probabilities. Each
    network keeps a small weight of its own, for when they have no string in common.
    """
    total = sum(lattice.weight for lattice in lattices)
    first = _mixed(lattices, [lattice.strings for lattice in lattices])
    shared = {
        text: math.sqrt(share * first[text])
        for text, share in pen.strings.items()
        if share * first.get(text, 0) > 0
    }
    alone = [copy(lattice) for lattice in (*lattices, pen)]
    for lattice in alone[:-1]:
        lattice.weight *= _OWN_WEIGHT / total
    alone[-1].weight = _OWN_WEIGHT
    return [*alone, Lattice(_graph_of_strings(shared), sum(shared.values()))] if shared else alone


def _graph_of_strings(shares: dict[str, float]) -> Graph:
    """A graph with one path for each string."""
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


def rank(lattices: Sequence[Lattice], constraints: Constraints) -> list[Candidate]:
    """The candidates of all the lattices together, the best first."""
    return _pool(lattices, [lattice.strings for lattice in lattices], constraints)


def rank_within(
    lattices: Sequence[Lattice], grammar: Grammar, constraints: Constraints
) -> tuple[list[Candidate], float]:
    """The strings that fit, if any do, and the probability that the ink spells one that fits."""
    grammar = _ignoring_non_text(grammar)
    strings, shares = zip(*(each.within(grammar) for each in lattices), strict=True)
    fit = sum(each.weight * share for each, share in zip(lattices, shares, strict=True))
    candidates = _pool(lattices, list(strings), constraints)
    return candidates, fit / sum(lattice.weight for lattice in lattices)


def text_of(symbols: str) -> str:
    return "".join(symbol for symbol in symbols if symbol in TEXT)


def best_path(lattices: Sequence[Lattice], text: str) -> Path | None:
    likeliest_first = sorted(lattices, key=lambda lattice: -lattice.strings.get(text, 0))
    return next(filter(None, (lattice.path_of(text) for lattice in likeliest_first)), None)


def _mixed(lattices: Sequence[Lattice], proposals: list[dict[str, float]]) -> dict[str, float]:
    total = sum(lattice.weight for lattice in lattices)
    pooled: defaultdict[str, float] = defaultdict(float)
    for lattice, strings in zip(lattices, proposals, strict=True):
        for text, share in strings.items():
            pooled[text] += share * lattice.weight / total
    return pooled


def _pool(
    lattices: Sequence[Lattice], proposals: list[dict[str, float]], constraints: Constraints
) -> list[Candidate]:
    """The candidates, best first. Strings that mean the same count as the likeliest of them."""
    pooled = _mixed(lattices, proposals)
    alike: defaultdict[str, list[str]] = defaultdict(list)
    for text in pooled:
        alike[meaning_of(text, constraints)].append(text)
    candidates = [
        Candidate(max(texts, key=pooled.__getitem__), min(sum(map(pooled.__getitem__, texts)), 1))
        for texts in alike.values()
    ]
    return sorted(candidates, key=lambda candidate: -candidate.probability)


def meaning_of(symbols: str, constraints: Constraints) -> str:
    """A key that is equal for 120, 120.-, $120 and 120 kg, and for 7.5 and 7,5."""
    left_out = PRINT + UNITS + PADDING * bool(constraints.boxes)
    written = "".join([symbol for symbol in symbols if symbol not in left_out])
    merged = _REPEATED_RUN.sub(itemgetter(1), written or symbols)
    return with_fixed_point(without_guards(merged, constraints), constraints).replace(",", ".")


def _ignoring_non_text(grammar: Grammar) -> Grammar:
    @cache  # a search takes the same few steps at every output
    def step(state: Hashable, symbol: str) -> tuple[Hashable, str] | None:
        return grammar.step(state, symbol) if symbol in TEXT else (state, symbol)

    return grammar._replace(step=step)
