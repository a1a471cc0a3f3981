import math

import pytest

from model.reading.candidates import choose
from model.reading.graph import Arc, Graph
from model.reading.interpretation import Lattice
from model.schema import Constraints


def chosen(shares, **constraints):
    """The choice from a lattice that has one path for each of these strings."""
    end, arcs, node = 1 + sum(map(len, shares)), [], 0
    for text, share in shares.items():
        arcs += [Arc(node + i if i else 0, node + i + 1, s, 0.0) for i, s in enumerate(text)]
        node += len(text)
        arcs.append(Arc(node, end, "", -math.log(share)))
    return choose([Lattice(Graph(end + 1, arcs), 1.0)], Constraints(**constraints))


@pytest.mark.parametrize(
    ("symbols", "text", "doubt"),
    [
        *[(text, text, None) for text in ("(26)", "<0.5", ">40", "9½", "½", "-2¼", "12½%", "9½.")],
        *[(text, text, "stray_mark") for text in ("(26", "26)", "2(6)", "4<0", "40>", "½9")],
        ("$105", "105", None),
        ("105$", "105", None),
        ("-26°", "-26", None),
        ("36°5", "365", "stray_mark"),
        ("1*5", "15", "obscured"),
        ("*", "", "obscured"),
        ("#15", "15", "struck_out"),
    ],
)
def test_signs_are_kept_left_out_or_doubted(symbols, text, doubt):
    choice = chosen({symbols: 1})
    assert (choice.text, choice.doubt) == (text, doubt)


@pytest.mark.parametrize("constraints", [{}, {"format": "digits"}])
def test_a_possible_blot_is_a_doubt_under_any_grammar(constraints):
    assert chosen({"15": 0.8, "1*5": 0.2}, **constraints).doubt == "obscured"


def test_a_currency_sign_does_not_lose_to_a_digit_that_is_less_likely():
    choice = chosen({"$105": 0.4, "105": 0.25, "5105": 0.35}, format="integer")
    assert (choice.text, choice.probability) == ("105", pytest.approx(0.65))


def test_a_grammar_may_not_quietly_drop_brackets():
    assert chosen({"(26)": 0.6, "26": 0.4}, format="digits").doubt == "poor_fit"


def test_under_fixed_decimals_a_faint_point_makes_no_rival():
    choice = chosen({"376": 0.5, "37.6": 0.5}, fixed_decimals=1)
    assert (choice.probability, choice.doubt) == (pytest.approx(1), None)
    assert chosen({"3.76": 0.95, "376": 0.05}, fixed_decimals=1).doubt == "poor_fit"
