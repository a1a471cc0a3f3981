"""Readings and tables made by hand, as the reader would give them before any context."""

from model.reading.value import value_of
from model.schema import (
    BLANK,
    UNCONSTRAINED,
    Alternative,
    Cell,
    Character,
    Field,
    Line,
    Page,
    Reading,
    Table,
)

WORD = Reading("", "not_a_digit", "words", 0.0)


def seen(chances):
    """From a clear text, or from each candidate's probability with the best first."""
    if isinstance(chances, Reading) or not chances:
        return chances or BLANK
    (text, best), *others = ({chances: 0.999} if isinstance(chances, str) else chances).items()
    characters = tuple(Character(c, (10 * n, 0, 10, 9), best, ()) for n, c in enumerate(text))
    line = Line(text, (0, 0, 1, 1), best, tuple(Alternative(*o) for o in others), characters)
    reading = Reading(text, "accepted", None, best, (line,), value=value_of(text, UNCONSTRAINED))
    return reading if best > 0.9 else reading.doubted("low_confidence")


def table(rows, **changed):
    """A page with one table. `changed` replaces cells by their names, as `t1r2c1`."""
    cells = (
        (Cell(1, row, column), each)
        for row, texts in enumerate(rows, start=1)
        for column, each in enumerate(texts, start=1)
    )
    fields = [Field(c.name, cell=c, reading=seen(changed.get(c.name, each))) for c, each in cells]
    return Page(state="read", fields=fields, tables=[Table(len(rows), len(rows[0]))])


def doubts(fields):
    return {field.name: field.reading.reason for field in fields if field.needs_review}


# Each row ends in its sum. The last two rows are each column's sum and mean.
LEDGER = [
    ["12.4", "31.7", "8.2", "25.1", "77.4"],
    ["15.9", "28.3", "7.7", "22.6", "74.5"],
    ["11.2", "35.1", "9.4", "27.9", "83.6"],
    ["17.6", "30.8", "6.1", "21.3", "75.8"],
    ["13.3", "26.4", "8.8", "24.7", "73.2"],
    ["14.1", "33.9", "5.6", "29.2", "82.8"],
    ["84.5", "186.2", "45.8", "150.8", "467.3"],
    ["14.1", "31.0", "7.6", "25.1", "77.9"],
]
