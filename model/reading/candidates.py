"""Choose a line's text from its lattices, rescored by its field's constraints."""

from typing import NamedTuple

from model.nets.alphabet import DIGITS, OTHER, PADDING, STRUCK, TEXT, WORD
from model.reading.checks import out_of_range
from model.reading.grammars import grammar_for
from model.reading.interpretation import Lattice, rank, rank_within, text_of
from model.reading.rescoring import Candidate, Term, rescore, total_of
from model.reading.value import without_guards
from model.schema import Alternative, Constraints
from model.verdict import NEAR_CALL

MARK_RISK = 0.12
_REASONS = {STRUCK: "struck_out", WORD: "words", OTHER: "stray_mark", PADDING: "stray_mark"}


class Choice(NamedTuple):
    symbols: str  # all that was recognised, of which `text` is the part that spells a number
    confidence: float
    alternatives: tuple[Alternative, ...]
    doubt: str | None

    @property
    def text(self) -> str:
        return text_of(self.symbols)


def choose(lattices: list[Lattice], constraints: Constraints, written_cells: int = 0) -> Choice:
    candidates, fits = _under_grammar(lattices, constraints)
    candidates = within_range(filling_comb(candidates, written_cells), constraints)
    best = candidates[0]
    unexpected = best.text.replace(PADDING, "") if constraints.boxes else best.text
    doubt = next((reason for symbol, reason in _REASONS.items() if symbol in unexpected), None)
    if doubt is None and share_with(STRUCK, candidates) > MARK_RISK:
        doubt = "struck_out"
    if doubt is None and not fits:
        doubt = "poor_fit"
    if doubt is None and _may_lack_a_mark(candidates, constraints):
        doubt = "possible_separator"
    return Choice(best.text, best.probability, _alternatives(candidates), doubt)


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
    forced = fit < NEAR_CALL or _marks(fitting[0], constraints) != _marks(free[0], constraints)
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
    return any(symbol in DIGITS for symbol in symbols)


def _characters(symbols: str) -> int:
    return sum(symbol in TEXT + PADDING for symbol in symbols)


def _marks(candidate: Candidate, constraints: Constraints) -> str:
    """The marks that bear on a number's value."""
    text = without_guards(text_of(candidate.text), constraints).replace(",", ".")
    return "".join(symbol for symbol in text if symbol in ".-")


def _may_lack_a_mark(candidates: list[Candidate], constraints: Constraints) -> bool:
    """Whether a likely candidate has one more mark. Reading 1.6 as 16 is the worst mistake."""
    read = len(_marks(candidates[0], constraints))
    more = sum(each.probability for each in candidates if len(_marks(each, constraints)) > read)
    return more > MARK_RISK


def _alternatives(candidates: list[Candidate]) -> tuple[Alternative, ...]:
    runners_up = sorted(candidates[1:], key=lambda candidate: -candidate.probability)
    found = (Alternative(text_of(text), share) for text, share in runners_up)
    return tuple(other for other in found if other.text and other.confidence > 1e-4)[:4]
