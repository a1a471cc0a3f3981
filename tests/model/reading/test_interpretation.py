import math

import pytest

from model.reading.grammars import roster
from model.reading.graph import Arc, Graph
from model.reading.interpretation import Lattice, rank, rank_within, with_pen
from model.schema import UNCONSTRAINED, Constraints


def lattice(**shares):
    arcs = [Arc(0, 1, name[-1], -math.log(share)) for name, share in shares.items()]
    return Lattice(Graph(2, arcs), 1.0)


def test_the_string_that_both_networks_allow_wins_over_eithers_favourite():
    ink, pen = lattice(p1=0.7, p9=0.3), lattice(p4=0.7, p9=0.3)
    ranked = rank(with_pen([ink], pen), UNCONSTRAINED)
    assert ranked[0] == ("9", pytest.approx((0.3 + 2 * 0.1 * 0.3) / 0.5))
    assert sum(candidate.probability for candidate in ranked) == pytest.approx(1)
    assert ink.weight == pen.weight == 1


def test_networks_with_nothing_in_common_leave_it_open():
    ranked = rank(with_pen([lattice(p1=1.0), lattice(p1=1.0)], lattice(p7=1.0)), UNCONSTRAINED)
    assert dict(ranked) == pytest.approx({"1": 0.5, "7": 0.5})


def test_a_grammar_may_choose_what_only_one_network_saw():
    both = with_pen([lattice(p1=1.0)], lattice(p1=0.5, p7=0.5))
    [(text, _)], fit = rank_within(both, roster(["7"]), UNCONSTRAINED)
    assert (text, fit) == ("7", pytest.approx(0.05 / (0.2 + math.sqrt(0.5))))


@pytest.mark.parametrize(
    ("texts", "boxes", "together"),
    [
        (("7.5", "7,5"), None, True),
        (("120", "120.-"), None, True),
        (("12", "12p"), None, True),
        (("x12", "12"), 3, True),
        (("x12", "12"), None, False),
        (("12", "-12"), None, False),
        (("16", "1.6"), None, False),
        (("#91", "91"), None, False),
    ],
)
def test_strings_count_together_only_if_they_mean_the_same(texts, boxes, together):
    either = Lattice(Graph(2, [Arc(0, 1, text, math.log(2)) for text in texts]), 1.0)
    best = rank([either], Constraints(boxes=boxes))[0]
    assert best.probability == pytest.approx(1 if together else 0.5)
