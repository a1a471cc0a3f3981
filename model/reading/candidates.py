"""Choose a line's text from its lattices, rescored by its field's constraints."""

import re
from typing import NamedTuple

from model.nets.alphabet import (
    DIGITS,
    FRACTIONS,
    OBSCURED,
    OTHER,
    PADDING,
    STRUCK,
    TEXT,
    UNITS,
    WORD,
)
from model.reading.checks import out_of_range, plain_text
from model.reading.grammars import grammar_for
from model.reading.interpretation import Lattice, rank, rank_within, text_of
from model.reading.rescoring import Candidate, Term, rescore, total_of
from model.schema import Alternative, Constraints
from model.verdict import NEAR_CALL

RISK = 0.12  # a blot, a striking out or a mark that is this probable is named as the reason
_HIDDEN = {STRUCK: "struck_out", OBSCURED: "obscured"}
_LEFT_OUT = {WORD: "words", OTHER: "stray_mark", PADDING: "stray_mark"}
# Brackets come as a pair round a number, < and > come before it, and a half comes after it.
_SIGNS_IN_PLACE = re.compile(
    rf"[-+<>]?(?P<open>\()?[^()<>{FRACTIONS}]*[{FRACTIONS}]?%?(?(open)\))[.,]?-*"
)
_UNIT_BETWEEN_DIGITS = re.compile(rf"\d[{UNITS}]+[.,]?\d")


class Choice(NamedTuple):
    symbols: str  # all that was recognised, of which `text` is the part that spells a number
    probability: float
    candidates: list[Candidate]  # all of them, before any range is applied
    alternatives: tuple[Alternative, ...]
    doubt: str | None  # the reason never to accept it, whatever its confidence

    @property
    def text(self) -> str:
        return text_of(self.symbols)


def choose(lattices: list[Lattice], constraints: Constraints, written_cells: int = 0) -> Choice:
    candidates, fits = _under_grammar(lattices, constraints)
    best, *rivals = within_range(filling_comb(candidates, written_cells), constraints)
    unexpected = best.text.replace(PADDING, "") if constraints.boxes else best.text
    doubts = [
        reason
        for symbol, reason in _HIDDEN.items()
        if symbol in best.text or share_with(symbol, candidates) > RISK
    ]
    doubts += [reason for symbol, reason in _LEFT_OUT.items() if symbol in unexpected]
    if not fits:
        doubts.append("poor_fit")
    if has_misplaced_sign(best.text):
        doubts.append("stray_mark")
    return Choice(*best, candidates, _alternatives(rivals), next(iter(doubts), None))


def has_misplaced_sign(symbols: str) -> bool:
    in_place = _SIGNS_IN_PLACE.fullmatch(text_of(symbols))
    return not in_place or bool(_UNIT_BETWEEN_DIGITS.search(symbols))


def share_with(symbols: str, candidates: list[Candidate]) -> float:
    return sum(share for text, share in candidates if set(text) & set(symbols))


def _under_grammar(
    lattices: list[Lattice], constraints: Constraints
) -> tuple[list[Candidate], bool]:
    """The candidates under the field's format, length, roster and checksum, and whether the ink
    fits those. They are searched for in the lattices, since a roster's id may be far down."""
    free, grammar = rank(lattices, constraints), grammar_for(constraints)
    if grammar is None or not has_digits(free[0].text):
        return free, True
    fitting, fit = rank_within(lattices, grammar, constraints)
    if not fitting:
        return free, False
    # A grammar must not hide the chance that the field holds no number at all.
    is_number = 1 - total_of(each for each in free if not has_digits(each.text))
    numbers = [Candidate(text, max(share * is_number, 0)) for text, share in fitting]
    candidates = rescore(numbers, [Term(lambda _: 1, fit - total_of(numbers))])
    # A grammar may swap one digit for another, but may not quietly add or drop a separator.
    marks = {marks_of(each[0].text, constraints) for each in (fitting, free)}
    forced = fit < NEAR_CALL or len(marks) > 1
    if forced:
        candidates.insert(1, free[0])
    return candidates, not forced


def filling_comb(candidates: list[Candidate], cells: int) -> list[Candidate]:
    """Prefer a text with a character for each written cell: a straight 1 can pass for a border.

    That text comes first with its own low probability, so that a person checks it.
    """
    if not 0 < _characters(candidates[0].text) < cells:
        return candidates
    fills = Term(lambda text: _characters(text) == cells)
    best, *_ = rescored = rescore(candidates, [fills])
    fuller = [
        candidate
        for candidate, (text, probability) in zip(candidates, rescored, strict=True)
        if fills.fit(text) and probability > best.probability
    ][:1]
    return fuller + [candidate for candidate in candidates if candidate not in fuller]


def within_range(candidates: list[Candidate], constraints: Constraints) -> list[Candidate]:
    """The best candidate for each text, rescored by `min` and `max`."""
    first: dict[str, Candidate] = {}
    for candidate in candidates:
        first.setdefault(text_of(candidate.text), candidate)
    candidates = list(first.values())
    inside = {c.text: c.probability for t, c in first.items() if not out_of_range(t, constraints)}
    if len(inside) == len(candidates) or max(inside.values(), default=0) < NEAR_CALL:
        return candidates
    in_range = Term(inside.__contains__, 1 - total_of(candidates))
    return sorted(rescore(candidates, [in_range]), key=lambda each: -each.probability)


def has_digits(symbols: str) -> bool:
    return any(symbol in DIGITS + FRACTIONS for symbol in symbols)


def _characters(symbols: str) -> int:
    return sum(symbol in TEXT + PADDING for symbol in symbols)


def marks_of(symbols: str, constraints: Constraints) -> str:
    """The separators and signs that bear on a number's value."""
    text = plain_text(text_of(symbols), constraints).replace(",", ".")
    return "".join(symbol for symbol in text if symbol in ".-(<>")


def _alternatives(rivals: list[Candidate]) -> tuple[Alternative, ...]:
    likeliest_first = sorted(rivals, key=lambda rival: -rival.probability)
    found = (Alternative(text_of(text), share) for text, share in likeliest_first)
    return tuple(other for other in found if other.text and other.confidence > 1e-4)[:4]
