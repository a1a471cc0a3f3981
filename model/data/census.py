"""What a labelled set holds, told to its owner before anything learns from it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from model.data.labelled import iter_labelled, without_zero_fractions
from model.errors import naming
from model.files.images import pixel_count
from model.nets.alphabet import DIGITS, FRACTIONS, TEXT

_SHOWN = 5


@dataclass(frozen=True)
class Census:
    examples: int
    writers: int
    findings: list[str]


def take_census(source: Path | bytes) -> Census:
    """Count the set's examples, one image at a time. A file that is no image is refused."""
    written, writers = [], set()
    for example in iter_labelled(source):
        written.append(example.label)
        writers.add(example.writer)
        if example.image is not None:
            with naming(example.name):
                pixel_count(example.image)
    return Census(len(written), len(writers - {""}), list(_findings(written)))


def _findings(written: list[str]) -> Iterator[str]:
    labels = without_zero_fractions(written)
    if mended := [(old, new) for old, new in zip(written, labels, strict=True) if old != new]:
        old, new = mended[0]
        yield f"Labels such as {old[:20]} are taken as {new[:20]}: {len(mended):,}."
    digits = [label for label in labels if re.fullmatch("[0-9]", label)]
    numbers = [label for label in labels if len(label) > 1 and _is_number(label)]
    others = [label for label in labels if not _is_number(label)]
    if digits:
        absent = sorted(set("0123456789") - set(digits))
        lack = f", with no {', '.join(absent)}" if absent else ""
        yield f"Single digits: {len(digits):,}{lack}."
    if numbers:
        yield (
            f"Longer numbers: {len(numbers):,}, such as {_commonest(numbers)}. "
            'A digit model learns them as "not a digit".'
        )
    if others:
        yield (
            f"Other labels: {len(others):,}, such as {_commonest(others)}. "
            'A digit model learns them as "not a digit", and a reader passes them over.'
        )


def _is_number(label: str) -> bool:
    return bool(set(label) & set(DIGITS + FRACTIONS)) and set(label) <= set(TEXT + " ")


def _commonest(labels: Iterable[str]) -> str:
    return ", ".join(repr(label[:20]) for label, _ in Counter(labels).most_common(_SHOWN))
