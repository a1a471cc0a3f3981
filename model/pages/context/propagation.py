"""What its sums say of each field, by belief propagation (Pearl, 1988).

A sum is a `Term` for each of its fields: the probability that the other fields make it hold. A
text that breaks the sum keeps the chance that a slip elsewhere, the writer's or the reader's, is
of just the size to explain that.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from heapq import nlargest
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple

from model.pages.context.columns import Ink, best_of
from model.pages.context.ink import UNLISTED
from model.pages.sums import Sum, addend, counts_in_mean, decimals_in, rounding_errors
from model.reading.rescoring import Term, rescore
from model.schema import Field
from model.verdict import BROKEN_RULE

Terms = dict[int, Term]  # by the sum's place in the list
_Totals = dict[int, float]  # the chance of each value, in millionths, that some fields come to

_COINCIDENCE = 0.03  # that a slip is of some given size
_SAME_SLIP = 0.3  # where a total only repeats one part, the two are easily misread alike
_MILLION = 10**6
_MOST_TOTALS, _LEAST_CHANCE = 16, 1e-5
_ROUNDS = 2  # so that each sum hears from all that cross it


class _Member(NamedTuple):
    """A field of a sum."""

    name: str
    addends: dict[str, int]  # by text; the total's are negative, so that the sum comes to zero
    likeliest: str
    harmless: float  # the share of its misreadings that are too small to move a mean


class _Equation(NamedTuple):
    members: list[_Member]
    least: float  # that the addends may come to
    most: float
    coincidence: float


def sum_terms(
    sums: Sequence[Sum], fields: Mapping[str, Field], priors: Mapping[str, Ink]
) -> dict[str, Terms]:
    """Each field's terms. `priors` has the candidates of every field that is in a sum."""
    terms: dict[str, Terms] = {name: {} for name in priors}
    summed = {name for each in sums for name in each.names}
    values = {name: _values(fields[name], priors[name]) for name in summed}
    equations = [_equation(each, fields, priors, values) for each in sums]
    for index, equation in [*enumerate(equations)] * _ROUNDS:
        totals = []
        for member in equation.members:
            others = (term for other, term in terms[member.name].items() if other != index)
            totals.append(_totals(member, rescore(priors[member.name], others)))
        before = accumulate(totals, _convolve, initial={0: 1.0})
        after = [*accumulate(reversed(totals), _convolve, initial={0: 1.0})][-2::-1]
        for member, left, right in zip(equation.members, before, after, strict=False):
            terms[member.name][index] = _term(equation, member, left, right)
    return terms


def _values(field: Field, ink: Ink) -> dict[str, int]:
    values = {text: addend(text, field.constraints) for text, _ in ink[:-1]}
    return {text: round(value * _MILLION) for text, value in values.items() if value is not None}


def _equation(
    each: Sum,
    fields: Mapping[str, Field],
    priors: Mapping[str, Ink],
    values: Mapping[str, Mapping[str, int]],
) -> _Equation:
    likeliest = {name: best_of(priors[name]) for name in each.names}
    count, least, most = 1, 0.0, 0.0
    if each.mean:
        count, text = (
            sum(counts_in_mean(fields[name]) for name in each.parts),
            likeliest[each.total],
        )
        errors = rounding_errors(values[each.total].get(text, 0))
        least, most = (
            round(count * error * _MILLION / 10 ** decimals_in(text)) for error in errors
        )

    members = []
    for name, text in likeliest.items():
        factor = -max(count, 1) if name == each.total else 1
        steps = (most - least) / abs(factor) / _MILLION * 10 ** decimals_in(text)
        harmless = min(math.log10(max(steps, 1)) / max(sum(map(str.isdigit, text)), 1), 1)
        addends = {other: factor * value for other, value in values[name].items()}
        members.append(_Member(name, addends, text, harmless))
    is_copy = sum(bool(member.addends.get(member.likeliest)) for member in members) <= 2
    return _Equation(members, least, most, _SAME_SLIP if is_copy else _COINCIDENCE)


def _totals(member: _Member, belief: Ink) -> _Totals:
    totals: _Totals = defaultdict(float)
    for text, chance in belief:
        if text == UNLISTED:
            text, chance = member.likeliest, chance * member.harmless
        if text in member.addends and chance > _LEAST_CHANCE:
            totals[member.addends[text]] += chance
    return totals


def _convolve(one: _Totals, other: _Totals) -> _Totals:
    totals: _Totals = defaultdict(float)
    for a, chance in one.items():
        for b, other_chance in other.items():
            if chance * other_chance > _LEAST_CHANCE:
                totals[a + b] += chance * other_chance
    if len(totals) <= _MOST_TOTALS:
        return totals
    return dict(nlargest(_MOST_TOTALS, totals.items(), key=itemgetter(1)))


def _term(equation: _Equation, member: _Member, left: _Totals, right: _Totals) -> Term:
    others, (_, least, most, coincidence) = _convolve(left, right), equation
    fits: dict[str, float] = defaultdict(float)
    for text, own in member.addends.items():
        fits[text] = sum(chance for value, chance in others.items() if least <= own + value <= most)
    listed = sum(others.values())
    fits[UNLISTED] = member.harmless * fits[member.likeliest] + coincidence * listed
    return Term(fits.__getitem__, broken=coincidence * (BROKEN_RULE + 1 - listed))
