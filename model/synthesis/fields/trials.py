"""Whole generated fields, as a caller would send them, to measure a reader on."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple, Self

from model.arrays import corners_of
from model.detection.placement import Source
from model.files.images import Picture
from model.reading.interpretation import text_of
from model.reading.reader import Reader
from model.reading.value import without_guards
from model.schema import UNCONSTRAINED, Field, Reading
from model.synthesis.fields import entries, scenes
from model.synthesis.fields.rendering import Shot, shoot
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

    @classmethod
    def of(cls, shot: Shot) -> Self:
        window = shot.window
        x, y = window.to_picture[:2, 2]
        corners = corners_of((x, y, window.width, window.height)) if window.boxed else None
        text = "".join(
            text_of(line.text) + ("/" if line.kind == "numerator" else "\n")
            for line in sorted(shot.lines, key=lambda line: line.y)
            if any(map(str.isdigit, line.text))
        )
        return cls(Picture(window.pixels, 1), Field(corners=corners), text, bool(shot.lines))

    def read_by(self, reader: Reader) -> Reading:
        return reader.read_fields(self.source, [self.field])[0].reading

    def is_right(self, reading: Reading) -> bool:
        if self.text:
            return _meaning(reading.text) == _meaning(self.text)
        return reading.verdict == ("not_a_digit" if self.written_on else "blank")


def at_random(writers: Writers, dice: Random) -> tuple[Kind, Trial]:
    hand = Hand.at_random(writers, dice)
    [kind] = dice.choices([*entries.SHARES, None], [*entries.SHARES.values(), 12])
    entry = kind(hand) if kind else scenes.NOTHING
    in_cell = dice.random() < 0.6
    scene = scenes.cell(entry, hand) if in_cell else scenes.loose(entry, hand, "paper", 1)
    return kind, Trial.of(shoot(scene, HEIGHT, dice))


def _meaning(text: str) -> list[str]:
    return [without_guards(line, UNCONSTRAINED).replace(",", ".") for line in text.split()]
