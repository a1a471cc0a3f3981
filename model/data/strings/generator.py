"""An endless supply of labelled strips."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from model.arrays import Pixels
from model.data.strings import texts
from model.data.strings.glyphs import Glyph
from model.data.strings.handwriting import Style, Writing, write
from model.data.strings.paper import Paper
from model.data.strings.writers import Writers
from model.nets.reader_architecture import MARKS, OTHER


class Written(NamedTuple):
    text: str
    strip: Pixels  # [32, a multiple of four], ink is bright
    spans: list[tuple[float, float]] | None = None  # where each character lies, if that is known


def in_one_hand(text: str, writers: Writers, style: Style, dice: Random) -> Writing:
    writer = dice.choice(dice.choices(writers.groups, writers.shares)[0])

    def glyph(character: str) -> Glyph | None:
        if character in MARKS:
            return None
        if character == OTHER:
            return dice.choice(writers.others)
        if character in writers.look_alikes and dice.random() < 0.04:
            return dice.choice(writers.look_alikes[character])
        return dice.choice(writer[character])

    return write(text, [glyph(character) for character in text], style, dice)


def generate(writers: Writers, paper: Paper, dice: Random) -> Iterator[Written]:
    while True:
        text = texts.anything(dice)
        writing = in_one_hand(text, writers, Style.at_random(dice), dice)
        yield Written(text, paper.photograph(writing, dice), writing.spans)


def echoing(supply: Iterator[Written], dice: Random, memory: int = 500) -> Iterator[Written]:
    """Each string twice, far apart. Its place in a row differs, so it teaches anew."""
    recent: list[Written] = []
    for written in supply:
        yield written
        recent.append(written)
        if len(recent) > memory:
            yield recent.pop(dice.randrange(memory))
