"""Column headings, each of which has to be different."""

from collections.abc import Collection, Sequence


def field_headings(fields: Sequence[str], ours: Collection[str], kind: str = "field") -> list[str]:
    """A field that is named like one of our columns is headed NAME (field)."""
    taken = {*ours, *fields}
    return [unused(f"{name} ({kind})", taken) if name in ours else name for name in fields]


def unused(heading: str, taken: Collection[str]) -> str:
    """The heading, with a number after it if that is taken."""
    found, number = heading, 1
    while found in taken:
        number += 1
        found = f"{heading} {number}"
    return found
