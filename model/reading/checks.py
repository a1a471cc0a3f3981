"""What a field's constraints say of a text, and of a choice among texts."""

from collections.abc import Sequence
from dataclasses import replace

from model.layout.field import Field
from model.reading.grammars import grammar_for, spells
from model.reading.result import Alternative, Line, Reading
from model.reading.value import is_within_years, value_of, values_of, without_guards
from model.schema import Constraints
from model.verdict import BROKEN_RULE, NEAR_CALL


def fault_in(text: str, constraints: Constraints) -> str | None:
    """The reason why some line of a text, read or typed, does not suit the field."""
    grammar, lines = grammar_for(constraints), text.splitlines()
    if grammar and not all(spells(grammar, line) and line.split() == [line] for line in lines):
        return "poor_fit"
    return "out_of_range" if any(_out_of_range(line, constraints) for line in lines) else None


def within_range(
    candidates: Sequence[tuple[str, float]], constraints: Constraints
) -> list[tuple[str, float]]:
    """A line's likeliest texts and their probabilities, weighed again knowing the field's range."""
    outside = {text for text, _ in candidates if _out_of_range(text, constraints)}
    inside = [share for text, share in candidates if text not in outside]
    if not outside or max(inside, default=0) < NEAR_CALL:
        return list(candidates)
    total = 1 - (1 - BROKEN_RULE) * sum(share for text, share in candidates if text in outside)
    weighed = [
        (text, min(1.0, share * (BROKEN_RULE if text in outside else 1) / total))
        for text, share in candidates
    ]
    return sorted(weighed, key=lambda candidate: -candidate[1])


def concluded(reading: Reading, field: Field) -> Reading:
    """Add what the field knows, and its ink does not."""
    constraints = field.constraints
    if reading.lines and grammar_for(constraints):
        lines = tuple(_bare(line, constraints) for line in reading.lines)
        reading = replace(reading, lines=lines, text="\n".join(line.text for line in lines))
    is_one_number = reading.reason != "several_numbers"
    value = value_of(reading.text, constraints) if is_one_number else None
    reading = replace(reading, corners=field.outline, value=value)
    if field.doubt:
        return reading.doubted(field.doubt)
    if reading.reason in (None, "low_confidence") and (
        fault := fault_in(reading.text, constraints)
    ):
        return reading.doubted(fault)
    return reading


def _out_of_range(text: str, constraints: Constraints) -> bool:
    """What is no number at all is in no range."""
    if years := constraints.year_range:
        return not is_within_years(without_guards(text, constraints), years)
    if constraints.min is None and constraints.max is None:
        return False
    return not any(map(constraints.in_range, values_of(text, constraints)))


def _bare(line: Line, constraints: Constraints) -> Line:
    """Without its guards, so that a caller who asked for an integer can parse the text as one."""
    text = without_guards(line.text, constraints)
    start = line.text.index(text)
    others: dict[str, float] = {}
    for other in line.alternatives:
        others.setdefault(without_guards(other.text, constraints), other.confidence)
    return replace(
        line,
        text=text,
        characters=line.characters[start : start + len(text)],
        alternatives=tuple(Alternative(*other) for other in others.items() if other[0] != text),
    )
