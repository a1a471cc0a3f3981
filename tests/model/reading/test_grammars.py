import re
from itertools import combinations, product

import pytest
from pydantic import ValidationError

from model.limits import MAX_CHOICES
from model.reading.grammars import grammar_for, spells
from model.schema import Constraints, Region

SHORT_TEXTS = ["".join(s) for n in range(6) for s in product("059.,-", repeat=n)]


def guarded_in(text):
    """Every text that this one could be, with its guards."""
    for start, end in combinations(range(len(text) + 1), 2):
        opening, closing = text[:start], text[end:]
        if re.fullmatch(r"\|[.,]?-*|-+\|[.,]?-+", f"{opening}|{closing}"):
            yield text[start:end]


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
    expected = [text for text in SHORT_TEXTS if any(map(rule, guarded_in(text)))]
    assert [text for text in SHORT_TEXTS if spells(grammar, text)] == expected


@pytest.mark.parametrize(
    ("constraints", "good", "bad"),
    [
        (
            {"format": "date"},
            "25/02/2023 2/25/23 25-2-23 2023-02-25 25.2. 5/25 12/2023 29/2/2024",
            "29/2/2023 31/4/2023 13/13/23 25/02-23 25/02/202 25/02/7023 250223 0/5 1/2/3/4",
        ),
        ({"format": "time"}, "9:35 09.05 23:59:59 24:00", "935 9:3 9:60 25:00 9:35.10 :35"),
        ({"format": "fraction"}, "19/20 7,5/10 0/5", "19 19/ /20 1/0 1/2/3 7./10"),
        ({"decimals": 1}, "7 7.5 -7,5 9. 1,250 1,250.5 12.5%", "7.55 0.250 1/2.55.5 9:35"),
        ({"format": "decimal", "decimals": 0}, "7 9.", "7.5"),
        ({"format": "digits", "boxes": 3}, "123 -12 --7 7--", "1234 1-2 ---"),
        (
            {"format": "decimal"},
            "6½ ½ -2¾ (66) (6.5) (6½)",
            "6.½ ½6 6½¼ (66 66) (-6) -(6) () (6)6 <5",
        ),
        ({"format": "integer"}, "(66) (66).", "6½ (6.5) >40"),
        ({"format": "digits"}, "66", "(66) 6½"),
        ({"decimals": 1}, "6½ <0.5", "6¼ <0.55"),
        ({"length": 2}, "(66) 12½ <40", "6½"),
        ({"fixed_decimals": 2}, "3.76 376 -,05 05 (3.76) 376.-", "3.7 3.765 5 3½ 3/76"),
        ({"fixed_decimals": 1, "choices": ["37.6"]}, "37.6 376", "3.76 377"),
        ({"choices": ["1/2", "9:35", "+5%"]}, "1/2 9:35 +5%", "12 5%"),
    ],
)
def test_formats_decimals_and_combs(constraints, good, bad):
    grammar = grammar_for(Constraints(**constraints))
    assert [text for text in f"{good} {bad}".split() if spells(grammar, text)] == good.split()


def test_luhn_on_the_usual_example():
    grammar = grammar_for(Constraints(checksum="luhn"))
    assert [d for d in "0123456789" if spells(grammar, "7992739871" + d)] == ["3"]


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
        {"min": 5, "max": 4},
        {"max": float("nan")},
        {"format": "date", "min": 0},
        {"years": "1930-1975"},
        {"format": "date", "years": "1975-1930"},
        {"format": "date", "years": "30-75"},
        {"decimals": -1},
        {"fixed_decimals": 0},
        {"fixed_decimals": 2, "decimals": 1},
        {"fixed_decimals": 1, "format": "integer"},
        {"dash": "nil"},
        {"dash": 1},
        {"boxes": 3, "length": 4},
    ],
)
def test_senseless_constraints_are_refused(constraints):
    with pytest.raises(ValidationError):
        Constraints(**constraints)


@pytest.mark.parametrize("box", [[0, 0, 0, 5], [-1, 0, 5, 5], [0, 0, 5], [0, 0, float("nan"), 5]])
def test_a_region_needs_a_real_box(box):
    with pytest.raises(ValidationError):
        Region(box=box)
