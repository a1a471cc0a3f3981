"""An endless supply of labelled strips, or of the pen's traces."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from model.arrays import Floats, Pixels
from model.nets.reader_architecture import MARKS, OTHER
from model.reading.trace import unroll
from model.synthesis.strings import texts
from model.synthesis.strings.glyphs import Glyph
from model.synthesis.strings.handwriting import Writing, write
from model.synthesis.strings.movement import move_pen
from model.synthesis.strings.paper import Paper
from model.synthesis.strings.style import Style
from model.synthesis.strings.writers import Writers


class Written(NamedTuple):
    text: str
    strip: Pixels  # [32, a multiple of four], ink is bright; or a trace
    spans: list[tuple[float, float]] | None = None  # where each character lies, if that is known


def in_one_hand(text: str, writers: Writers, style: Style, dice: Random) -> Writing:
    return write(text, _glyphs(text, writers, dice), style, dice)


def in_one_movement(text: str, writers: Writers, style: Style, dice: Random) -> list[Floats]:
    """The strokes that draw it. The writers must be those `with_pens`."""
    return move_pen(text, _glyphs(text, writers, dice), style, dice)


def _glyphs(text: str, writers: Writers, dice: Random) -> list[Glyph | None]:
    writer = dice.choice(dice.choices(writers.groups, writers.shares)[0])

    def glyph(character: str) -> Glyph | None:
        if character in MARKS:
            return None
        if character == OTHER:
            return dice.choice(writers.others)
        if character in writers.look_alikes and dice.random() < 0.04:
            return dice.choice(writers.look_alikes[character])
        return dice.choice(writer[character])

    return [glyph(character) for character in text]


def generate(writers: Writers, paper: Paper, dice: Random) -> Iterator[Written]:
    while True:
        text = texts.anything(dice)
        writing = in_one_hand(text, writers, Style.at_random(dice), dice)
        yield Written(text, paper.photograph(writing, dice), writing.spans)


def generate_traces(writers: Writers, dice: Random) -> Iterator[Written]:
    """There are none if no writer's strokes are known."""
    writers = writers.with_pens()
    while writers.groups:
        if text := texts.anything(dice):
            strokes = in_one_movement(text, writers, Style.at_random(dice), dice)
            yield Written(text, unroll(strokes).pixels)
