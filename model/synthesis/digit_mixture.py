"""The mixture that teaches a digit model real handwriting, and what is not a digit."""

from collections.abc import Sequence
from pathlib import Path

from numpy.random import Generator

from model.data import public_sets
from model.data.digits import RUBBISH, Digits, digit_label, held_out, writer_numbers
from model.data.labelled import Example
from model.progress import Work
from model.synthesis import framing, invented
from model.synthesis.rubbish import UNLIKE_ANY_DIGIT


def split_by_writer(
    examples: Sequence[Example], share: float
) -> tuple[list[Example], list[Example]]:
    held = held_out(writer_numbers([example.writer for example in examples]), share).tolist()
    pairs = list(zip(examples, held, strict=True))
    return [e for e, out in pairs if not out], [e for e, out in pairs if out]


def public_examples(folder: Path, share: float) -> tuple[list[Example], list[Example]]:
    """Training and validation examples. A writer is on one side only, across sets too."""
    by_origin: dict[str, list[Example]] = {}
    for name in public_sets.CREDITS:
        by_origin.setdefault(name.partition("-")[0], []).extend(
            example
            for example in public_sets.read(folder, name)
            if digit_label(example.label) != RUBBISH or example.label in UNLIKE_ANY_DIGIT
        )
    splits = [split_by_writer(examples, share) for examples in by_origin.values()]
    return [e for kept, _ in splits for e in kept], [e for _, held in splits for e in held]


def varied(examples: Sequence[Example], mnist: Digits, rng: Generator) -> Work[Digits]:
    """MNIST and the examples, with several times as many variants of them."""
    letters = [example for example in examples if digit_label(example.label) == RUBBISH]
    written = yield from framing.as_written("handwriting", examples)
    parts = [
        *(mnist, mnist, written, written),
        (yield from framing.rewritten("drawings", examples, 3, rng)),
        (yield from framing.rewritten("letters", letters, 4, rng)),
        (yield from _cursive(len(examples) // 12, rng)),
        (yield from framing.photographed(examples, len(examples) // 4, rng)),
        (yield from framing.rescanned(mnist, len(mnist) // 4, rng)),
        (yield from framing.invented_rubbish(written, len(written) // 2, rng)),
    ]
    return Digits.join(parts)


def _cursive(writers: int, rng: Generator) -> Work[Digits]:
    return framing.rewritten("cursive forms", invented.cursive_digits(writers, rng), 1, rng)
