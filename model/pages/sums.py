"""Sums among a sheet's fields: whether they hold, and which reading of each they make likeliest."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import accumulate
from operator import itemgetter

from model.pages.templates.template import Sum
from model.reading.value import value_of
from model.schema import Constraints
from model.verdict import BROKEN_RULE

Chances = dict[str, float]  # of a field's likeliest texts; what is left over is some other text
_Totals = dict[float, float]  # the chance of each value that some terms may add up to

_PLACES = 6  # so that 0.1 + 0.2 is 0.3
_MOST_TOTALS = 100
_ROUNDS = 3  # news travels one sum further in each


@dataclass(frozen=True)
class SumCheck:
    parts: tuple[str, ...]
    total: str
    holds: bool | None  # None where some field is no number, or all are empty


def check_sums(
    sums: Sequence[Sum], texts: Mapping[str, str | None], regions: Mapping[str, Constraints]
) -> tuple[SumCheck, ...]:
    """An empty text or a dash counts as nought, and None or no entry as unknown."""

    def holds(each: Sum) -> bool | None:
        terms = [_term(each, name, texts.get(name), regions[name]) for name in each.names]
        known = [term for term in terms if term is not None]
        if len(known) < len(terms) or not any(texts[name] for name in each.names):
            return None
        return round(math.fsum(known), _PLACES) == 0

    return tuple(SumCheck(each.parts, each.total, holds(each)) for each in sums)


def weighed_by_sums(
    sums: Sequence[Sum], chances: Mapping[str, Chances], regions: Mapping[str, Constraints]
) -> dict[str, Chances]:
    """Each text's chance given the ink of all the fields, by belief propagation.

    Readings that break a sum stay possible, at the odds of a writer's adding wrongly.
    """
    support: dict[str, dict[Sum, Chances]] = {name: {} for name in chances}

    def belief(name: str, without: Sum | None = None) -> Chances:
        heard = [factors for each, factors in support[name].items() if each != without]
        weights = {
            text: chance * math.prod(factors[text] for factors in heard)
            for text, chance in chances[name].items()
        }
        unlisted = max(1 - sum(chances[name].values()), 0) * BROKEN_RULE ** len(heard)
        total = sum(weights.values()) + unlisted
        return {text: weight / total if weight else 0.0 for text, weight in weights.items()}

    for each in [each for each in sums if chances.keys() >= set(each.names)] * _ROUNDS:
        terms = [
            {text: _term(each, n, text, regions[n]) for text in chances[n]} for n in each.names
        ]
        totals = [_totals(t, belief(n, each)) for n, t in zip(each.names, terms, strict=True)]
        before = accumulate(totals, _added, initial={0.0: 1.0})
        after = [*accumulate(reversed(totals), _added, initial={0.0: 1.0})][-2::-1]
        for name, own, left, right in zip(each.names, terms, before, after, strict=False):
            support[name][each] = {
                text: BROKEN_RULE + (1 - BROKEN_RULE) * _chance_of_nought(term, left, right)
                for text, term in own.items()
            }
    return {name: belief(name) for name in chances}


def _term(each: Sum, name: str, text: str | None, constraints: Constraints) -> float | None:
    """With the total negative, so that a sum that holds comes to nought."""
    if text is None:
        return None
    value = value_of(text, constraints) if text.strip("-") else 0
    return -value if value and name == each.total else value


def _totals(terms: Mapping[str, float | None], chances: Chances) -> _Totals:
    totals: _Totals = defaultdict(float)
    for text, term in terms.items():
        if term is not None:
            totals[term] += chances[text]
    return totals


def _added(one: _Totals, other: _Totals) -> _Totals:
    totals: _Totals = defaultdict(float)
    for a, chance in one.items():
        for b, other_chance in other.items():
            totals[round(a + b, _PLACES)] += chance * other_chance
    return dict(nlargest(_MOST_TOTALS, totals.items(), key=itemgetter(1)))


def _chance_of_nought(term: float | None, left: _Totals, right: _Totals) -> float:
    if term is None:
        return 0.0
    return sum(chance * right.get(round(-term - a, _PLACES), 0) for a, chance in left.items())
