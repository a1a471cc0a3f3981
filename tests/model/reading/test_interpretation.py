import math

import pytest

from model.reading.grammars import roster
from model.reading.graph import Arc, Graph
from model.reading.interpretation import Opinion, rank, rank_within, with_second_witness


def opinion(**shares):
    arcs = [Arc(0, 1, name[-1], -math.log(share)) for name, share in shares.items()]
    return Opinion(Graph(2, arcs), 1.0)


def test_the_string_that_both_witnesses_allow_wins_over_eithers_favourite():
    ink, pen = opinion(p1=0.7, p9=0.3), opinion(p4=0.7, p9=0.3)
    ranked = rank(with_second_witness([ink], pen))
    assert ranked[0] == ("9", pytest.approx((0.3 + 2 * 0.1 * 0.3) / 0.5))
    assert sum(candidate.probability for candidate in ranked) == pytest.approx(1)
    assert ink.weight == pen.weight == 1


def test_witnesses_with_nothing_in_common_leave_it_open():
    ranked = rank(with_second_witness([opinion(p1=1.0), opinion(p1=1.0)], opinion(p7=1.0)))
    assert dict(ranked) == pytest.approx({"1": 0.5, "7": 0.5})


def test_a_grammar_may_choose_what_only_one_witness_saw():
    both = with_second_witness([opinion(p1=1.0)], opinion(p1=0.5, p7=0.5))
    [(text, _)], fit = rank_within(both, roster(["7"]))
    assert (text, fit) == ("7", pytest.approx(0.05 / (0.2 + math.sqrt(0.5))))
