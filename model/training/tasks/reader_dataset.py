"""A user's labelled numbers as training strips, made the way that serving makes them."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from random import Random

import numpy as np

from model.arrays import Pixels
from model.data.digits import held_out, writer_numbers
from model.data.labelled import Example
from model.errors import BadInput
from model.files.images import decode
from model.layout.baseline import follow
from model.layout.field import Field
from model.layout.field_ink import ink_of
from model.layout.lines import find_lines
from model.nets.reader_architecture import DIGITS, MARKS
from model.progress import Work, Working
from model.reading import strips
from model.reading.reader import FIELD_SIDE
from model.synthesis.strings import rows
from model.synthesis.strings.generator import Written
from model.training.tasks.reader import Strings

_FEWEST = 10


def labelled_strings(examples: Sequence[Example], validation_share: float) -> Work[Strings]:
    """Examples that are not one line of a number are passed over."""
    usable: list[tuple[str, list[Written]]] = []
    for done, example in enumerate(examples):
        if done % 20 == 0:
            yield Working("preparing the labelled set", done, len(examples))
        label = "".join(example.label.split())
        if label and set(label) <= set(DIGITS + MARKS):
            strips = [Written(label, strip) for strip in _views(example)]
            if strips and rows.fits(strips[0]):
                usable.append((example.writer, strips))

    writers = writer_numbers([writer for writer, _ in usable])
    held = held_out(writers, validation_share) if usable else np.zeros(0, bool)
    if np.count_nonzero(~held) < _FEWEST:
        raise BadInput(
            f"Only {len(usable)} examples are one line of up to about 15 characters, labelled with "
            f"0-9 . , or -. Training needs {_FEWEST}, besides those held out.",
            code="too_few_examples",
        )
    training = [strips for (_, strips), out in zip(usable, held, strict=True) if not out]
    validation = [strips[0] for (_, strips), out in zip(usable, held, strict=True) if out]
    # A set that never labels a separator may well have some, so it is not held against the network.
    unmarked = all(strips[0].text.isdigit() for _, strips in usable)
    return Strings("your set", partial(_varied, training), validation, unmarked)


def _views(example: Example) -> list[Pixels]:
    try:
        if example.image is None:
            field = ink_of(Field(example.strokes or ()))
        else:
            field = ink_of(Field(decode(example.image, FIELD_SIDE)))
        lines = find_lines(field.ink.coverage)
    except BadInput as error:
        raise BadInput(f"{example.name}: {error}", code=error.code) from error
    if len(lines) != 1:
        return []
    course = follow(lines[0])
    ink = strips.of_ink(field, lines[0], course)
    return [strips.of_picture(field, course, ink), ink] if field.picture else [ink]


def _varied(examples: list[list[Written]], dice: Random) -> Iterator[Written]:
    while True:
        text, strip, _ = dice.choice(dice.choice(examples))
        across, down = math.exp(dice.uniform(-0.25, 0.2)), dice.uniform(0.85, 1.12)
        yield Written(text, strips.stretched(strip, across, down, dice.gauss(0, 0.15)))
