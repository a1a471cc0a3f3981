"""What the ink alone says of a field, as candidates for its context to rescore.

A line keeps the ink's own probabilities, and only the reading's confidence takes in the context.
So a page can be judged again, after a correction, with no evidence counted twice.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from model.pages.sums import summed_text
from model.reading.checks import fault_in
from model.reading.rescoring import Candidate, total_of
from model.reading.value import value_of, without_points
from model.schema import Alternative, Character, Constraints, Field, Line

UNLISTED = "?"  # stands for all the texts that the reader did not list
# The doubts that any context may settle, and those that only a sum which holds may.
SOFT_DOUBTS = ("low_confidence", "possible_separator", "unusual", "sum_fails")
CLUTTER = ("stray_mark", "words")
CLEAR = 0.9  # no context changes a text that the ink alone makes this probable

_UNSEEN_POINT = 0.01  # that a point belongs where the reader saw no trace of one
_LEAST_UNLISTED = 0.1  # of the probability that the digits are wrong
_SUREST = 0.999


def is_open(field: Field) -> bool:
    """Whether context may bear on the field's text and verdict."""
    reading = field.reading
    return (
        not (field.label or field.doubt)
        and len(reading.lines) == 1
        and reading.reason in (None, *SOFT_DOUBTS, *CLUTTER)
    )


def candidates_of(field: Field, decimals: int = 0) -> list[Candidate]:
    """The text first, and `UNLISTED` last. `decimals` says where a faint point would be."""
    if is_open(field):
        listed = _of_line(field, decimals)
    else:
        listed = [Candidate(summed_text(field) or "", _trust_in(field))]
    return [*listed, Candidate(UNLISTED, max(1 - total_of(listed), 1e-4))]


def with_text(field: Field, text: str, ink: Sequence[Candidate]) -> Field:
    """The field with another of its candidates as its text."""
    if text == field.reading.text or not is_open(field):
        return field
    [line], shares = field.reading.lines, dict(ink[:-1])
    confidence, digits = shares.pop(text), without_points(text)
    others = sorted(shares.items(), key=lambda other: -other[1])
    line = Line(
        text,
        line.box,
        confidence,
        tuple(Alternative(*other) for other in others),
        _respelled(line, text, confidence),
        confidence + sum(share for other, share in others if without_points(other) == digits),
    )
    value = value_of(text, field.constraints)
    return replace(field, reading=replace(field.reading, text=text, value=value, lines=(line,)))


def _trust_in(field: Field) -> float:
    """That a field with no candidates counts in a sum as it stands. A word may well be zero."""
    reading = field.reading
    if field.label or reading.verdict == "blank":
        return _SUREST
    if reading.verdict == "accepted" or reading.reason == "dash":
        return min(max(reading.confidence or 0, 0.5), _SUREST)
    return 0 if field.doubt else 0.5


def _of_line(field: Field, decimals: int) -> list[Candidate]:
    """The texts with the same digits share the digits' confidence, and the rest what is left."""
    [line], constraints = field.reading.lines, field.constraints
    own, digits = min(line.confidence, _SUREST), without_points(line.text)
    of_digits = min(line.digits_confidence or 0, _SUREST)
    others = {
        other.text: other.confidence
        for other in line.alternatives
        if other.text != line.text and other.confidence and _suits(other.text, constraints)
    }
    same = {text: share for text, share in others.items() if without_points(text) == digits}
    rest = {text: share for text, share in others.items() if text not in same}
    listed = own + sum(same.values())
    of_digits = min(max(of_digits, listed), _SUREST)

    respelt = _other_spelling(line.text, decimals)
    if respelt not in same and _suits(respelt, constraints) and respelt != line.text:
        same[respelt] = _UNSEEN_POINT * (of_digits - own if same else 1)
    if digits != line.text:  # a point that was seen is at least as likely as not
        same = _scaled(same, min(of_digits - own, own))
    else:
        same = _scaled(same, max(of_digits - own, _UNSEEN_POINT if decimals else 0))
    room = (1 - of_digits) * (1 - _LEAST_UNLISTED)
    rest = _scaled(rest, min(sum(rest.values()) * of_digits / max(listed, 1e-9), room))
    return [Candidate(*each) for each in ({line.text: own} | same | rest).items()]


def _suits(text: str, constraints: Constraints) -> bool:
    return not (constraints.model_fields_set and fault_in(text, constraints))


def _other_spelling(text: str, decimals: int) -> str:
    """The text without its point, or with one."""
    if (digits := without_points(text)) != text:
        return digits
    return re.sub(rf"^(-?[0-9]*)([0-9]{{{decimals or 1}}})$", r"\1.\2", text)


def _scaled(shares: dict[str, float], total: float) -> dict[str, float]:
    whole = sum(shares.values())
    return {text: total * share / whole for text, share in shares.items() if share * total}


def _respelled(line: Line, text: str, confidence: float) -> tuple[Character, ...]:
    """A swapped character keeps its box. An added one has no width, before the next."""
    old, new = line.characters, list[Character]()
    if not old:
        return ()
    matcher = SequenceMatcher(None, [character.text for character in old], list(text))
    for change, start, end, new_start, new_end in matcher.get_opcodes():
        for place, symbol in enumerate(text[new_start:new_end], start):
            character = old[min(place, end, len(old) - 1)]
            if place >= end:
                left, top, width, height = character.box
                character = replace(
                    character, box=(left + width * (end == len(old)), top, 0, height)
                )
            if change != "equal":
                character = replace(character, text=symbol, confidence=confidence)
            new.append(character)
    return tuple(new)
