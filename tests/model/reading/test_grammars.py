import re
from itertools import product

import pytest
from pydantic import ValidationError

from model.reading.constraints import Constraints, Region
from model.reading.grammars import grammar_for
from model.reading.limits import MAX_CHOICES

SHORT_TEXTS = ["".join(s) for n in range(6) for s in product("059.,-", repeat=n)]


def accepts(grammar, text):
    state = grammar.start
    for symbol in text:
        if (move := grammar.step(state, symbol)) is None:
            return False
        state = move[0]
    return grammar.accepts(state)


def passes_luhn(text):
    digits = [int(c) for c in reversed(text) if c.isdigit()]
    doubled = [2 * d - 9 * (d > 4) for d in digits[1::2]]
    return bool(digits) and (sum(digits[::2]) + sum(doubled)) % 10 == 0


@pytest.mark.parametrize(
    ("constraints", "rule"),
    [
        ({"format": "digits"}, re.compile(r"\d+").fullmatch),
        ({"format": "integer"}, re.compile(r"-?\d+").fullmatch),
        ({"format": "decimal"}, re.compile(r"-?(\d+|\d*[.,]\d+)").fullmatch),
        ({"length": 3}, lambda text: sum(map(str.isdigit, text)) == 3),
        ({"length": "2-4"}, lambda text: 2 <= sum(map(str.isdigit, text)) <= 4),
        ({"choices": ["05", "059", "-9.5"]}, lambda text: text in ("05", "059", "-9.5")),
        ({"checksum": "luhn"}, passes_luhn),
        (
            {"format": "digits", "length": [3, 4], "checksum": "luhn"},
            lambda text: text.isdigit() and len(text) in (3, 4) and passes_luhn(text),
        ),
    ],
)
def test_a_grammar_accepts_exactly_what_its_rule_does(constraints, rule):
    grammar = grammar_for(Constraints(**constraints))
    assert [t for t in SHORT_TEXTS if accepts(grammar, t)] == [t for t in SHORT_TEXTS if rule(t)]


def test_luhn_on_the_usual_example():
    grammar = grammar_for(Constraints(checksum="luhn"))
    assert [d for d in "0123456789" if accepts(grammar, "7992739871" + d)] == ["3"]


def test_no_constraints_make_no_grammar():
    assert grammar_for(Constraints()) is None


@pytest.mark.parametrize(
    "constraints",
    [
        {"length": 0},
        {"length": "6-4"},
        {"length": "4-"},
        {"choices": []},
        {"choices": ["12a"]},
        {"choices": [12]},
        {"choices": ["1"] * (MAX_CHOICES + 1)},
        {"fromat": "digits"},
    ],
)
def test_senseless_constraints_are_refused(constraints):
    with pytest.raises(ValidationError):
        Constraints(**constraints)


@pytest.mark.parametrize("box", [[0, 0, 0, 5], [-1, 0, 5, 5], [0, 0, 5], [0, 0, float("nan"), 5]])
def test_a_region_needs_a_real_box(box):
    with pytest.raises(ValidationError):
        Region(box=box)
