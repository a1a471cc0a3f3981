import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.reading.grammars import acceptor, spelling
from model.reading.graph import Arc, Graph, compose, forward, log_add, n_best, viterbi
from model.reading.sdnn import merging_repeats

FIGURE_20 = Graph(
    4,
    [
        Arc(source, target, symbol, penalty)
        for (source, target), labels in {
            (0, 1): {"3": 0.1, "5": 2.3},
            (1, 2): {"4": 0.4, "2": 1.3},
            (2, 3): {"1": 0.1, "4": 2.4},
            (0, 2): {"3": 3.4, "4": 4.4},
            (1, 3): {"4": 0.6, "9": 1.2},
        }.items()
        for symbol, penalty in labels.items()
    ],
)


@st.composite
def graphs(draw, symbols=("1", "2", "3", "")):
    nodes = draw(st.integers(2, 6))
    ends = st.lists(st.integers(0, nodes - 1), min_size=2, max_size=2, unique=True).map(sorted)
    arcs = st.tuples(ends, st.sampled_from(symbols), st.floats(-2, 9))
    return Graph(nodes, [Arc(*e, s, p) for e, s, p in draw(st.lists(arcs, max_size=16))])


def every_path(graph, node=0):
    if node == graph.nodes - 1:
        return [("", 0.0)]
    return [
        (arc.symbol + text, arc.penalty + penalty)
        for arc in graph.arcs
        if arc.source == node
        for text, penalty in every_path(graph, arc.target)
    ]


def same_paths(found, expected):
    found, expected = sorted(found), sorted(expected)
    assert [text for text, _ in found] == [text for text, _ in expected]
    assert [p for _, p in found] == pytest.approx([p for _, p in expected], abs=1e-9)


def test_the_papers_worked_case():
    best = viterbi(FIGURE_20)
    constrained = viterbi(compose(FIGURE_20, spelling("34")))
    assert (best.text, constrained.text) == ("341", "34")
    assert (best.penalty, constrained.penalty) == pytest.approx((0.6, 0.7))
    assert constrained.penalty - best.penalty == pytest.approx(0.1)


def test_forward_adds_up_both_ways_of_spelling_34():
    expected = -math.log(math.exp(-0.7) + math.exp(-5.8))
    assert forward(compose(FIGURE_20, spelling("34"))) == pytest.approx(expected)


@given(graphs())
def test_viterbi_finds_the_cheapest_path(graph):
    paths, best = every_path(graph), viterbi(graph)
    if not paths:
        assert best is None
        return
    assert best.penalty == pytest.approx(min(penalty for _, penalty in paths))
    assert sum(arc.penalty for arc in best.arcs) == pytest.approx(best.penalty)
    assert [a.source for a in best.arcs] + [graph.nodes - 1] == [0] + [a.target for a in best.arcs]


@given(graphs())
def test_forward_sums_over_all_paths(graph):
    total = sum(math.exp(-penalty) for _, penalty in every_path(graph))
    assert math.exp(-forward(graph)) == pytest.approx(total)


@given(graphs(), st.integers(1, 6))
def test_n_best_gives_the_cheapest_distinct_strings(graph, n):
    cheapest = dict(sorted(every_path(graph), key=lambda path: -path[1]))
    found = n_best(graph, n)
    assert [p for _, p in found] == pytest.approx(sorted(cheapest.values())[:n], abs=1e-9)
    same_paths(found, [(text, cheapest[text]) for text in dict(found)])


@given(graphs())
def test_n_best_can_sum_each_strings_paths(graph):
    texts = {text for text, _ in every_path(graph)}
    expected = [(text, forward(compose(graph, spelling(text)))) for text in texts]
    same_paths(n_best(graph, 1000, log_add), expected)


@given(graphs())
def test_composition_keeps_exactly_the_accepted_paths(graph):
    even_sum_without_3 = acceptor(
        0, lambda total, s: None if s == "3" else (total + int(s)) % 2, lambda total: total == 0
    )
    expected = [(t, p) for t, p in every_path(graph) if "3" not in t and t.count("1") % 2 == 0]
    same_paths(every_path(compose(graph, even_sum_without_3)), expected)


@pytest.mark.parametrize(
    ("outputs", "text"), [("11 1", "11"), (" 7700 ", "70"), ("   ", ""), ("1..6", "1.6")]
)
def test_the_transducer_merges_repeats_that_no_blank_parts(outputs, text):
    assert every_path(merging_repeats([[(s, 1.0, None)] for s in outputs])) == [
        (text, len(outputs))
    ]


def test_a_beam_bounds_the_result_and_keeps_the_best_path():
    arcs = [Arc(i, i + 1, str(d), abs(d - i % 10)) for i in range(30) for d in range(10)]
    remembering = acceptor("", lambda prefix, symbol: prefix + symbol, lambda _: True)
    composed = compose(Graph(31, arcs), remembering, beam=4)
    assert composed.nodes < 200
    assert viterbi(composed).text == "0123456789" * 3
