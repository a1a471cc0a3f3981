"""Rescore a field's candidates by what is known of the field, such as a range or a sum.

Each piece of knowledge is a `Term`: a rule that writers nearly always keep. By Bayes' rule,

    p(text | ink, rule) ∝ p(text | ink) · (BROKEN_RULE + (1 − BROKEN_RULE) · fit(text))

so a term settles a near call, and cannot overrule clear ink.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from model.verdict import BROKEN_RULE


class Candidate(NamedTuple):
    text: str
    probability: float


class Term(NamedTuple):
    fit: Callable[[str], float]  # the probability that the rule holds, if this text was written
    unlisted: float = 0  # the probability of the texts that keep the rule and are no candidate
    broken: float = BROKEN_RULE  # the weight that a text keeps if it does not fit at all


def rescore(candidates: Sequence[Candidate], terms: Iterable[Term]) -> list[Candidate]:
    """The candidates in their given order, with their probabilities given all the terms."""
    for fit, unlisted, broken in terms:
        fitting = [probability * fit(text) for text, probability in candidates]
        total = broken + (1 - broken) * (sum(fitting) + unlisted)
        candidates = [
            Candidate(text, min((broken * probability + (1 - broken) * share) / total, 1))
            for (text, probability), share in zip(candidates, fitting, strict=True)
        ]
    return list(candidates)


def total_of(candidates: Iterable[Candidate]) -> float:
    return sum(candidate.probability for candidate in candidates)
