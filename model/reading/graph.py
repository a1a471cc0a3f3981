"""Weighted acyclic graphs and the searches over them, as in the paper's sections IV to VI.

A path runs from node 0 to the last node, spells the symbols of its arcs, and costs the sum of
their penalties. Every arc leads to a higher node, so each search is one sweep over the arcs.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple


class Arc(NamedTuple):
    source: int
    target: int
    symbol: str  # empty where the arc spells nothing
    penalty: float
    evidence: Any = None  # what the arc was read from; composition passes it on


class Graph:
    def __init__(self, nodes: int, arcs: Iterable[Arc]) -> None:
        self.nodes = nodes
        self.arcs = sorted(arcs, key=attrgetter("source"))


class Path(NamedTuple):
    arcs: list[Arc]
    penalty: float

    @property
    def text(self) -> str:
        return "".join(arc.symbol for arc in self.arcs)


class Grammar(NamedTuple):
    """A deterministic transducer whose states are made on demand.

    `step(state, symbol)` gives the next state and the symbol to write, or None to refuse.
    An acceptor writes what it reads.
    """

    start: Hashable
    step: Callable[[Any, str], tuple[Hashable, str] | None]
    accepts: Callable[[Any], bool]


def log_add(a: float, b: float) -> float:
    """−log(e^−a + e^−b): the joint penalty of two alternative paths."""
    low, high = (a, b) if a < b else (b, a)
    return low if high == math.inf else low - math.log1p(math.exp(low - high))


def viterbi(graph: Graph) -> Path | None:
    """The cheapest path, or None if there is none."""
    cost = [0.0] + [math.inf] * (graph.nodes - 1)
    entered_by: dict[int, Arc] = {}
    for arc in graph.arcs:
        if (through := cost[arc.source] + arc.penalty) < cost[arc.target]:
            cost[arc.target], entered_by[arc.target] = through, arc
    if cost[-1] == math.inf:
        return None
    arcs, node = [], graph.nodes - 1
    while node:
        arcs.append(entered_by[node])
        node = arcs[-1].source
    return Path(arcs[::-1], cost[-1])


def forward(graph: Graph) -> float:
    """−log Σ e^−penalty over all paths; infinite if there are none."""
    cost = [0.0] + [math.inf] * (graph.nodes - 1)
    for arc in graph.arcs:
        cost[arc.target] = log_add(cost[arc.target], cost[arc.source] + arc.penalty)
    return cost[-1]


def n_best(
    graph: Graph, n: int, join: Callable[[float, float], float] = min
) -> list[tuple[str, float]]:
    """The n cheapest distinct strings, each with the penalty of its best path.

    Keeping n prefixes at each node loses nothing: a string whose prefix is beaten there by n
    others is beaten by the n strings that those make with the same ending.

    With `log_add` to join them, a string's paths count together, as in `forward`. The penalty is
    then too high by whatever paths were dropped on the way, so a confidence errs on the low side.
    """
    prefixes: defaultdict[int, dict[str, float]] = defaultdict(dict, {0: {"": 0.0}})

    def best_at(node: int) -> list[tuple[str, float]]:
        return sorted(prefixes.pop(node, {}).items(), key=itemgetter(1))[:n]

    node, best = -1, []
    for arc in graph.arcs:
        if arc.source != node:
            node, best = arc.source, best_at(arc.source)
        reached = prefixes[arc.target]
        for prefix, penalty in best:
            text, through = prefix + arc.symbol, penalty + arc.penalty
            reached[text] = join(reached[text], through) if text in reached else through
    return best_at(graph.nodes - 1)


def compose(graph: Graph, grammar: Grammar, beam: int | None = None) -> Graph:
    """The paths of `graph` that `grammar` accepts, spelling what it writes.

    A node of the result is a node of the graph paired with a state of the grammar. With a `beam`,
    only that many of the cheapest states go on from each node, which bounds the work that a
    large grammar can cause.
    """
    costs: list[dict[Hashable, float]] = [{} for _ in range(graph.nodes)]
    costs[0][grammar.start] = 0.0
    leaving: list[list[Arc]] = [[] for _ in range(graph.nodes)]
    for arc in graph.arcs:
        leaving[arc.source].append(arc)

    numbers: dict[tuple[int, Hashable], int] = {}
    moves = []
    for node, states in enumerate(costs):
        alive = list(states)
        if beam is not None and len(alive) > beam and leaving[node]:
            alive = heapq.nsmallest(beam, alive, key=states.__getitem__)
        for state in alive:
            number = numbers[node, state] = len(numbers)
            for arc in leaving[node]:
                move = grammar.step(state, arc.symbol) if arc.symbol else (state, "")
                if move is None:
                    continue
                following, written = move
                cost = states[state] + arc.penalty
                if cost < costs[arc.target].get(following, math.inf):
                    costs[arc.target][following] = cost
                moves.append((number, (arc.target, following), written, arc))

    end = len(numbers)
    arcs = [
        Arc(source, numbers[pair], written, arc.penalty, arc.evidence)
        for source, pair, written, arc in moves
        if pair in numbers
    ]
    last = graph.nodes - 1
    arcs += [Arc(numbers[last, s], end, "", 0.0) for s in costs[last] if grammar.accepts(s)]
    return Graph(end + 1, arcs)
