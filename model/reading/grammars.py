"""Constraints as grammars, to be composed with a reader's graph."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from model.nets.reader_architecture import BLANK, DIGITS
from model.reading.constraints import Constraints
from model.reading.graph import Grammar

# For each format: state -> kind of symbol -> state. A number may end in `whole` or `fraction`.
_FORMATS = {
    "digits": {"start": {"digit": "whole"}, "whole": {"digit": "whole"}},
    "integer": {
        "start": {"minus": "signed", "digit": "whole"},
        "signed": {"digit": "whole"},
        "whole": {"digit": "whole"},
    },
    "decimal": {
        "start": {"minus": "signed", "digit": "whole", "separator": "separated"},
        "signed": {"digit": "whole", "separator": "separated"},
        "whole": {"digit": "whole", "separator": "separated"},
        "separated": {"digit": "fraction"},
        "fraction": {"digit": "fraction"},
    },
}
_KINDS = dict.fromkeys(DIGITS, "digit") | {"-": "minus", ".": "separator", ",": "separator"}


def acceptor(
    start: Hashable, advance: Callable[[Any, str], Hashable | None], accepts: Callable[[Any], bool]
) -> Grammar:
    def step(state: Hashable, symbol: str) -> tuple[Hashable, str] | None:
        following = advance(state, symbol)
        return None if following is None else (following, symbol)

    return Grammar(start, step, accepts)


def merging_repeats() -> Grammar:
    """The SDNN's transducer: a run of equal detections is one character, and a blank is none."""
    return Grammar(
        start=BLANK,
        step=lambda last, symbol: (symbol, "" if symbol in (last, BLANK) else symbol),
        accepts=lambda _: True,
    )


def spelling(text: str) -> Grammar:
    return acceptor(
        0,
        lambda done, symbol: done + 1 if text[done : done + 1] == symbol else None,
        lambda done: done == len(text),
    )


def number_format(name: str) -> Grammar:
    table = _FORMATS[name]
    return acceptor(
        "start",
        lambda state, symbol: table[state].get(_KINDS.get(symbol, "other")),
        lambda state: state in ("whole", "fraction"),
    )


def digit_count(fewest: int, most: int) -> Grammar:
    def advance(count: int, symbol: str) -> int | None:
        count += symbol in DIGITS
        return count if count <= most else None

    return acceptor(0, advance, lambda count: count >= fewest)


def roster(choices: Iterable[str]) -> Grammar:
    """A state is a prefix of some choice; the sorted list stands in for a trie."""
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


def grammar_for(constraints: Constraints) -> Grammar | None:
    """The acceptor of the strings that meet all the constraints, or None if there are none."""
    parts = []
    if constraints.format:
        parts.append(number_format(constraints.format))
    if length := constraints.length:
        parts.append(digit_count(*(length if isinstance(length, tuple) else (length, length))))
    if constraints.choices:
        parts.append(roster(constraints.choices))
    if constraints.checksum:
        parts.append(luhn())
    return all_of(parts) if parts else None
