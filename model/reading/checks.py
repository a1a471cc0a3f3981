"""Check a text, read or typed, against its field's constraints."""

from dataclasses import replace

from model.reading.grammars import grammar_for, spells
from model.reading.value import (
    is_dash,
    is_within_years,
    value_of,
    values_of,
    with_fixed_point,
    without_guards,
)
from model.schema import TICK, Alternative, Constraints, Field, Line, Reading


def fault_in(text: str, constraints: Constraints) -> str | None:
    """The reason why some line of a text, read or typed, does not suit the field."""
    if is_dash(text) and constraints.dash is not None:
        return None
    if not (constraints.is_number or constraints.boxes):
        choices = (TICK,) if constraints.format == "tick" else constraints.choices
        return "poor_fit" if text and choices and text not in choices else None
    grammar, lines = grammar_for(constraints), text.splitlines()
    if grammar and not all(spells(grammar, line) and line.split() == [line] for line in lines):
        return "poor_fit"
    # A reading has been given its point by now. A typed 37 could mean 3.7 or 37.0.
    if any(plain_text(line, constraints) != without_guards(line, constraints) for line in lines):
        return "poor_fit"
    return "out_of_range" if any(out_of_range(line, constraints) for line in lines) else None


def as_marked(label: str, constraints: Constraints) -> str:
    """A typed label as a mark would read: no keyboard has ✓, and `b` is the bubble `B`."""
    if constraints.format == "tick":
        return {"1": TICK, "✔": TICK, "0": ""}.get(label, label)
    alike = [each for each in constraints.bubble_labels if each.casefold() == label.casefold()]
    return alike[0] if constraints.format == "bubbles" and len(alike) == 1 else label


def apply_constraints(reading: Reading, field: Field) -> Reading:
    """The reading with its value and corners, and any doubt from the constraints or the layout."""
    constraints = field.constraints
    if reading.lines and grammar_for(constraints):
        lines = tuple(_plain_line(line, constraints) for line in reading.lines)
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
    return not any(map(constraints.in_range, values_of(plain_text(text, constraints), constraints)))


def plain_text(text: str, constraints: Constraints) -> str:
    """The text without guard marks, and with any point that `fixed_decimals` implies."""
    return with_fixed_point(without_guards(text, constraints), constraints)


def _plain_line(line: Line, constraints: Constraints) -> Line:
    """The line as 120 and not 120.-, so that a caller who asked for an integer can parse it."""
    unguarded, text = without_guards(line.text, constraints), plain_text(line.text, constraints)
    start = line.text.index(unguarded)
    characters = list(line.characters[start : start + len(unguarded)])
    if characters and text != unguarded:
        # A supplied point has no ink, so it gets the distances of the digit after it.
        place = text.index(".")
        left, top, _, height = characters[place].box
        characters.insert(place, replace(characters[place], text=".", box=(left, top, 0, height)))
    others: dict[str, float] = {}
    for other in line.alternatives:
        others.setdefault(plain_text(other.text, constraints), other.confidence)
    return replace(
        line,
        text=text,
        characters=tuple(characters),
        alternatives=tuple(Alternative(*other) for other in others.items() if other[0] != text),
    )
