"""Constraints as grammars, to be composed with a reader's graph."""

import re
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from model.nets.alphabet import DIGITS, FRACTIONS
from model.reading.graph import Grammar
from model.reading.value import has_at_most_decimals, is_date, is_time
from model.schema import Constraints

# For each format: state -> kind of symbol -> state. A number may end in any of `_FINAL_STATES`.
_FORMATS = {
    "digits": {"start": {"digit": "whole"}, "whole": {"digit": "whole"}},
    "integer": {
        "start": {"minus": "signed", "digit": "whole"},
        "signed": {"digit": "whole"},
        "whole": {"digit": "whole"},
    },
    "decimal": {
        "start": {"minus": "signed", "digit": "whole", "separator": "separated", "half": "ended"},
        "signed": {"digit": "whole", "separator": "separated", "half": "ended"},
        "whole": {"digit": "whole", "separator": "separated", "half": "ended"},
        "separated": {"digit": "fraction"},
        "fraction": {"digit": "fraction"},
    },
}
_FINAL_STATES = ("whole", "fraction", "ended")
_KINDS = (
    dict.fromkeys(DIGITS, "digit")
    | dict.fromkeys(FRACTIONS, "half")
    | {"-": "minus", ".": "separator", ",": "separator"}
)
# For the other formats: how a text may begin, and what makes it whole.
_PATTERNS: dict[str, tuple[str, Callable[[str], object]]] = {
    "date": (r"\d{1,4}(([./-])(\d{1,4}(\2\d{0,4})?)?)?", is_date),
    "time": (r"\d\d?(([:.])(\d(\d(\2\d{0,2})?)?)?)?", is_time),
    "fraction": (r"\d+([.,]|([.,]\d+)?(/\d*)?)", re.compile(r".*/0*[1-9]\d*").fullmatch),
}


def acceptor(
    start: Hashable, advance: Callable[[Any, str], Hashable | None], accepts: Callable[[Any], bool]
) -> Grammar:
    def step(state: Hashable, symbol: str) -> tuple[Hashable, str] | None:
        following = advance(state, symbol)
        return None if following is None else (following, symbol)

    return Grammar(start, step, accepts)


def spelling(text: str) -> Grammar:
    return acceptor(
        0,
        lambda done, symbol: done + 1 if text[done : done + 1] == symbol else None,
        lambda done: done == len(text),
    )


def spells(grammar: Grammar, text: str) -> bool:
    state = grammar.start
    for symbol in text:
        if (move := grammar.step(state, symbol)) is None:
            return False
        state = move[0]
    return grammar.accepts(state)


def pattern(beginning: str, is_whole: Callable[[str], object]) -> Grammar:
    """The acceptor of texts whose every prefix matches `beginning`. A state is the prefix."""
    may_begin = re.compile(beginning, re.ASCII).fullmatch
    return acceptor(
        "",
        lambda text, symbol: text + symbol if may_begin(text + symbol) else None,
        lambda text: bool(is_whole(text)),
    )


def number_format(name: str) -> Grammar:
    if name in _PATTERNS:
        return pattern(*_PATTERNS[name])
    table = _FORMATS[name]

    def advance(state: tuple[str, bool], symbol: str) -> tuple[str, bool] | None:
        """A state is the table's, and whether a bracket is open. Brackets stand for a minus."""
        part, is_open = state
        if symbol == "(" and part == "start" and "signed" in table:
            return "signed", True
        if symbol == ")" and is_open and part in _FINAL_STATES:
            return "ended", False
        following = table.get(part, {}).get(_KINDS.get(symbol, "other"))
        return (following, is_open) if following else None

    return acceptor(
        ("start", False), advance, lambda state: state[0] in _FINAL_STATES and not state[1]
    )


def fixed_decimals(count: int) -> Grammar:
    """The acceptor of numbers with so many digits after their point, or with no point at all."""
    whole = re.compile(rf"[-+(<>]?\d*[.,]?\d{{{count}}}[%)]?")
    return pattern(rf"[-+(<>]?\d*([.,]\d{{0,{count}}})?[%)]?", whole.fullmatch)


def digit_count(fewest: int, most: int) -> Grammar:
    def advance(count: int, symbol: str) -> int | None:
        count += symbol in DIGITS
        return count if count <= most else None

    return acceptor(0, advance, lambda count: count >= fewest)


def roster(choices: Iterable[str]) -> Grammar:
    """The acceptor of the choices. A state is a prefix, and the sorted list serves as a trie."""
    ordered = sorted(choices)

    def first_from(prefix: str) -> str:
        return ordered[min(bisect_left(ordered, prefix), len(ordered) - 1)]

    def advance(prefix: str, symbol: str) -> str | None:
        prefix += symbol
        return prefix if first_from(prefix).startswith(prefix) else None

    return acceptor("", advance, lambda text: first_from(text) == text)


def luhn() -> Grammar:
    """Luhn doubles every second digit from the right, and the right end is yet to come.

    So a state holds two sums: one for if the number ends here, one for if a digit follows.
    """

    def advance(sums: tuple[int, ...], symbol: str) -> tuple[int, ...]:
        if symbol not in DIGITS:
            return sums
        ending, continuing = sums or (0, 0)
        digit = int(symbol)
        return (continuing + digit) % 10, (ending + sum(divmod(2 * digit, 10))) % 10

    return acceptor((), advance, lambda sums: sums[:1] == (0,))


def all_of(grammars: Sequence[Grammar]) -> Grammar:
    def advance(states: tuple[Hashable, ...], symbol: str) -> tuple[Hashable, ...] | None:
        following = []
        for grammar, state in zip(grammars, states, strict=True):
            if (move := grammar.step(state, symbol)) is None:
                return None
            following.append(move[0])
        return tuple(following)

    return acceptor(
        tuple(grammar.start for grammar in grammars),
        advance,
        lambda states: all(g.accepts(state) for g, state in zip(grammars, states, strict=True)),
    )


def guarded(grammar: Grammar, *, padded: bool) -> Grammar:
    """The grammar, widened to its texts with guard marks round them: 9. and 120.- and -12-.

    With `padded`, dashes in front need none behind. Whether a dash is a minus shows only at the
    end, so a state is the set of possible parses of the text so far.
    """

    def next_parses(part: str, state: Hashable, symbol: str) -> Iterator[tuple[str, Hashable]]:
        if part in ("start", "opening") and symbol == "-":
            yield "opening", state
        if part in ("start", "opening", "bare", "opened"):
            unclosed = part in ("opening", "opened") and not padded
            if (move := grammar.step(state, symbol)) is not None:
                yield "opened" if unclosed else "bare", move[0]
            if part in ("bare", "opened") and symbol in ".,-" and grammar.accepts(state):
                yield "awaiting a dash" if unclosed and symbol != "-" else "closed", None
        elif symbol == "-":
            yield "closed", None

    @cache
    def advance(parses: frozenset[tuple[str, Hashable]], symbol: str) -> Hashable | None:
        return frozenset(new for old in parses for new in next_parses(*old, symbol)) or None

    return acceptor(
        frozenset([("start", grammar.start)]),
        advance,
        lambda parses: any(
            part == "closed" or (part == "bare" and grammar.accepts(state))
            for part, state in parses
        ),
    )


def grammar_for(constraints: Constraints) -> Grammar | None:
    """The acceptor of the strings that meet the constraints, but for `min`, `max` and `years`."""
    if not (constraints.is_number or constraints.boxes):
        return None
    parts = []
    if format := constraints.format:
        parts.append(number_format("digits" if format == "bubbles" else format))
    if constraints.length or constraints.boxes:
        fewest, most = constraints.digit_counts
        parts.append(digit_count(fewest, min(most, constraints.boxes or most)))
    if constraints.decimals is not None:
        parts.append(pattern(".*", partial(has_at_most_decimals, most=constraints.decimals)))
    if constraints.fixed_decimals:
        parts.append(fixed_decimals(constraints.fixed_decimals))
    if choices := constraints.choices:
        if constraints.fixed_decimals:
            choices += tuple(re.sub("[.,]", "", choice) for choice in choices)
        parts.append(roster(choices))
    if constraints.checksum:
        parts.append(luhn())
    return guarded(all_of(parts), padded=bool(constraints.boxes)) if parts else None
