"""Whole labelled fields, as a caller would send them, to measure a reader on."""

import re
from collections.abc import Callable
from random import Random
from typing import NamedTuple, Self

from model.arrays import corners_of
from model.data.labelled import Example
from model.detection.placement import Source
from model.errors import BadInput
from model.files.images import Picture, decode
from model.limits import FIELD_SIDE
from model.nets.alphabet import OBSCURED
from model.reading.candidates import has_digits
from model.reading.interpretation import text_of
from model.reading.reader import Reader
from model.reading.value import without_guards
from model.schema import UNCONSTRAINED, Field, Reading
from model.synthesis.fields import entries, scenes
from model.synthesis.fields.rendering import RenderedField, render
from model.synthesis.strings.hand import Hand
from model.synthesis.strings.writers import Writers
from model.synthesis.strings.writing import Writing

HEIGHT = 36  # of a digit, in pixels

Kind = Callable[[Hand], Writing] | None  # None leaves the field empty


class Trial(NamedTuple):
    source: Source
    field: Field
    text: str  # empty where there is no number
    written_on: bool = True
    symbols: str = ""  # all that is written, in the reader's alphabet, where that is known
    unmarked: bool = False  # the text's separators are not to be trusted

    @classmethod
    def of(cls, rendered: RenderedField, unmarked: bool = False) -> Self:
        window = rendered.window
        x, y = window.to_picture[:2, 2]
        corners = corners_of((x, y, window.width, window.height)) if window.boxed else None
        text = "".join(
            text_of(line.text) + ("/" if line.kind == "numerator" else "\n")
            for line in sorted(rendered.lines, key=lambda line: line.y)
            if has_digits(line.text)
        )
        picture, symbols = Picture(window.pixels, 1), "".join(line.text for line in rendered.lines)
        return cls(picture, Field(corners=corners), text, bool(rendered.lines), symbols, unmarked)

    @classmethod
    def of_example(cls, example: Example, text: str) -> Self:
        if example.image is None:
            return cls(example.strokes or (), Field(), text)
        try:
            field = Field(corners=example.box and corners_of(example.box))
            return cls(decode(example.image, FIELD_SIDE), field, text)
        except BadInput as error:
            raise BadInput(f"{example.name}: {error}", code=error.code) from error

    def read_by(self, reader: Reader) -> Reading:
        return reader.read_fields(self.source, [self.field])[0].reading

    def is_right(self, reading: Reading) -> bool:
        if OBSCURED in self.symbols:
            return not reading.text and reading.verdict != "blank"
        if self.text:
            return _meaning(reading.text, self.unmarked) == _meaning(self.text, self.unmarked)
        return reading.verdict == ("not_a_digit" if self.written_on else "blank")


def at_random(writers: Writers, rng: Random) -> tuple[Kind, Trial]:
    hand = Hand.at_random(writers, rng)
    [kind] = rng.choices([*entries.SHARES, None], [*entries.SHARES.values(), 12])
    entry = kind(hand) if kind else scenes.NOTHING
    in_cell = rng.random() < 0.6
    scene = scenes.cell(entry, hand) if in_cell else scenes.loose(entry, hand, "paper", 1)
    return kind, Trial.of(render(scene, HEIGHT, rng))


def _meaning(text: str, unmarked: bool) -> list[str]:
    if unmarked:
        text = re.sub(r"[^\d\n]", "", text)
    return [without_guards(line, UNCONSTRAINED).replace(",", ".") for line in text.split()]
