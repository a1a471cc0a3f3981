"""Choose a line's string among the networks' opinions, knowing its field's constraints."""

from typing import NamedTuple

from model.nets.alphabet import DIGITS, OTHER, PADDING, STRUCK, WORD
from model.reading.checks import within_range
from model.reading.combs import filling
from model.reading.grammars import grammar_for
from model.reading.interpretation import Candidate, Lattice, rank, rank_within, text_of
from model.reading.result import Alternative
from model.reading.value import without_guards
from model.schema import Constraints
from model.verdict import BROKEN_RULE, NEAR_CALL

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


def choose(opinions: list[Lattice], constraints: Constraints, written_cells: int = 0) -> Choice:
    candidates, fits = _fitted(opinions, constraints)
    candidates = _in_range(filling(candidates, written_cells), constraints)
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


def _fitted(opinions: list[Lattice], constraints: Constraints) -> tuple[list[Candidate], bool]:
    """The ink has to fit by a good deal more than a writer's chance of breaking the rules, so a
    grammar can choose between two near readings but cannot force a far one."""
    free, grammar = rank(opinions, constraints), grammar_for(constraints)
    if grammar is None or not any(symbol in DIGITS for symbol in free[0].text):
        return free, True
    fitting, fit = rank_within(opinions, grammar, constraints)
    if not fitting:
        return free, False
    scale = 1 / (fit + BROKEN_RULE * (1 - fit))
    # That it is no number at all is a doubt which no grammar settles.
    scale *= 1 - sum(p for text, p in free if not any(symbol in DIGITS for symbol in text))
    candidates = [Candidate(text, min(1.0, max(share * scale, 0))) for text, share in fitting]
    # A grammar may swap one digit for another, but may not quietly add or drop a separator.
    forced = fit < NEAR_CALL or _marks(fitting[0], constraints) != _marks(free[0], constraints)
    if forced:
        candidates.insert(1, free[0])
    return candidates, not forced


def _in_range(candidates: list[Candidate], constraints: Constraints) -> list[Candidate]:
    by_text = {text_of(candidate.text): candidate for candidate in reversed(candidates)}
    texts = [(text, candidate.probability) for text, candidate in by_text.items()]
    texts.sort(key=lambda item: candidates.index(by_text[item[0]]))
    return [Candidate(by_text[text].text, p) for text, p in within_range(texts, constraints)]


def _marks(candidate: Candidate, constraints: Constraints) -> str:
    """The marks that bear on a number's value."""
    text = without_guards(text_of(candidate.text), constraints).replace(",", ".")
    return "".join(symbol for symbol in text if symbol in ".-")


def _may_lack_a_mark(candidates: list[Candidate], constraints: Constraints) -> bool:
    """1.6 taken for 16 is the worst mistake, so a small chance of it is enough for doubt."""
    read = len(_marks(candidates[0], constraints))
    more = sum(each.probability for each in candidates if len(_marks(each, constraints)) > read)
    return more > MARK_RISK


def _alternatives(candidates: list[Candidate]) -> tuple[Alternative, ...]:
    runners_up = sorted(candidates[1:], key=lambda candidate: -candidate.probability)
    found = (Alternative(text_of(text), share) for text, share in runners_up)
    return tuple(other for other in found if other.text and other.confidence > 1e-4)[:4]
