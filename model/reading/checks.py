"""Check a text, read or typed, against its field's constraints."""

from dataclasses import replace

from model.reading.grammars import grammar_for, spells
from model.reading.value import is_within_years, value_of, values_of, without_guards
from model.schema import Alternative, Constraints, Field, Line, Reading


def fault_in(text: str, constraints: Constraints) -> str | None:
    """The reason why some line of a text, read or typed, does not suit the field."""
    grammar, lines = grammar_for(constraints), text.splitlines()
    if grammar and not all(spells(grammar, line) and line.split() == [line] for line in lines):
        return "poor_fit"
    return "out_of_range" if any(out_of_range(line, constraints) for line in lines) else None


def apply_constraints(reading: Reading, field: Field) -> Reading:
    """The reading with its value and corners, and any doubt from the constraints or the layout."""
    constraints = field.constraints
    if reading.lines and grammar_for(constraints):
        lines = tuple(_line_without_guards(line, constraints) for line in reading.lines)
        reading = replace(reading, lines=lines, text="\n".join(line.text for line in lines))
    reading = replace(reading, corners=field.corners)
    reading = replace(reading, value=value_in(replace(field, reading=reading)))
    if field.doubt:
        return reading.doubted(field.doubt)
    if reading.reason in (None, "low_confidence") and (
        fault := fault_in(reading.text, constraints)
    ):
        return reading.doubted(fault)
    return reading


def value_in(field: Field) -> float | None:
    """The number that the field's label, or else its reading, stands for."""
    if field.label is None and field.reading.reason == "several_numbers":
        return None
    return value_of(field.text, field.constraints)


def out_of_range(text: str, constraints: Constraints) -> bool:
    """Whether the text breaks `min`, `max` or `years`, as a text with no value does."""
    if years := constraints.year_range:
        return not is_within_years(without_guards(text, constraints), years)
    if constraints.min is None and constraints.max is None:
        return False
    return not any(map(constraints.in_range, values_of(text, constraints)))


def _line_without_guards(line: Line, constraints: Constraints) -> Line:
    """The line as 120 and not 120.-, so that a caller who asked for an integer can parse it."""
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
