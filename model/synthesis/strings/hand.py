"""A hand: one writer in one style, who writes a line at a time.

Lengths are in digit heights, measured from the middle of the line with y downwards.
"""

from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random
from typing import Self

import numpy as np

from model.arrays import Floats
from model.nets.alphabet import DIGITS, PRINT, TEXT, WORD
from model.synthesis.strings import fonts
from model.synthesis.strings.cursive import spline
from model.synthesis.strings.glyphs import Glyph, from_strokes
from model.synthesis.strings.layout import Shape, lay_out
from model.synthesis.strings.pen import bowed
from model.synthesis.strings.style import Style
from model.synthesis.strings.writers import Writer, Writers
from model.synthesis.strings.writing import Line, Stamp, Writing

_SHORT_LETTERS, _DESCENDERS = "acemnorsuvwxz", "gjpqy"


@dataclass(frozen=True)
class Hand:
    writers: Writers
    digits: Writer
    style: Style
    rng: Random

    @classmethod
    def at_random(cls, writers: Writers, rng: Random) -> Self:
        if rng.random() < 0.12:
            return cls.of_a_clerk(writers, rng)
        digits = rng.choice(rng.choices(writers.groups, writers.shares)[0])
        return cls(writers, digits, Style.at_random(rng), rng)

    @classmethod
    def of_a_clerk(cls, writers: Writers, rng: Random) -> Self:
        digits = rng.choice(rng.choice(writers.flowing or writers.groups))
        return cls(writers, digits, Style.copperplate(rng), rng)

    def write(self, text: str, places: Floats | None = None) -> Writing:
        """Write the text. `places` fixes each character's centre, as the boxes of a comb do."""
        shapes, centres = lay_out(text, list(map(self._glyph, text)), self.style, self.rng)
        writing = self._set(text, shapes, centres if places is None else places.tolist())
        joins = self._joins(text, shapes, centres) if places is None else []
        return replace(writing, flourishes=tuple(joins))

    def gone_over(self, writing: Writing) -> Writing:
        """The writing with one digit retraced, as people do to make it clear."""
        [line] = writing.lines
        index = self.rng.randrange(len(line.text))
        if line.text[index] not in DIGITS.replace("1", ""):
            return writing
        again = self.write(line.text[index]).centred(line.spans[index].mean(), line.y)
        return writing + replace(again, lines=())

    def write_word(self, text: str) -> Writing:
        """Write a word in a script font or letter by letter; failing both, in a print font."""
        writers, rng = self.writers, self.rng
        lacking = any(c.isalpha() and c not in writers.letters for c in text)
        if lacking or (writers.script_fonts and rng.random() < 0.5):
            font = rng.choice(writers.script_fonts or writers.print_fonts)
            writing = typeset(text, font, self.style.stretch**0.5, self.style.slant / 2)
            stamps = tuple(stamp._replace(printed=False) for stamp in writing.stamps)
            return replace(writing, stamps=stamps, lines=(Line(WORD, writing.lines[0].spans),))
        glyphs = [rng.choice(writers.letters[c]) if c.isalpha() else None for c in text]
        shapes, _ = lay_out(text, glyphs, self.style, rng)
        shapes = list(map(_as_letter, text, shapes))
        gap = max(self.style.gap, 0) / 2 + 0.05
        centres = np.cumsum([0, *((a.width + b.width) / 2 + gap for a, b in pairwise(shapes))])
        return self._set(text, shapes, centres.tolist()).spelling(WORD)

    def _glyph(self, character: str) -> Glyph | None:
        """The character's glyph; None for a mark, which is drawn afresh each time."""
        if character == "1" and self.style.bare_ones:
            lean = self.rng.choice((0, 0.15)) * self.rng.random()
            return from_strokes([bowed((lean, -0.5), (-lean, 0.5), self.rng, 0.008)])
        if character in self.writers.look_alikes and self.rng.random() < 0.04:
            return self.rng.choice(self.writers.look_alikes[character])
        found = self.digits.get(character) or self.writers.signs.get(character)
        return self.rng.choice(found) if found else None

    def _set(self, text: str, shapes: list[Shape], centres: list[float]) -> Writing:
        characters: list[list[Floats]] = []
        stamps, reaches = [], []
        for shape, centre in zip(shapes, centres, strict=True):
            if shape.picture is not None and shape.mapping is not None:
                mapping = self._slanted @ shape.mapping
                mapping[0, 2] += centre
                stamps.append(Stamp(shape.picture, mapping))
            else:
                characters.append([s @ self._slanted.T + (centre, 0) for s in shape.strokes])
            reaches.append(shape.reach())
        halves = np.array([shape.width / 2 for shape in shapes])
        spans = np.column_stack([centres - halves, centres + halves])
        tall = [r for r, c in zip(reaches, text, strict=True) if c in DIGITS] or [(-0.5, 0.5)]
        heights = sorted(bottom - top for top, bottom in tall)
        middle = sum(map(sum, tall)) / len(tall) / 2
        height = max(heights[len(heights) * 2 // 3], 0.75 * heights[-1])
        top, bottom = min(top for top, _ in reaches), max(bottom for _, bottom in reaches)
        lean = abs(self.style.slant) / 3
        bounds = spans[0, 0] - lean, top, spans[-1, 1] + lean, bottom
        return Writing(bounds, (Line(text, spans, middle, height),), (*characters,), (*stamps,))

    @property
    def _slanted(self) -> Floats:
        return np.array([[1, -self.style.slant], [0, 1]])

    def _joins(self, text: str, shapes: list[Shape], centres: list[float]) -> list[Floats]:
        """Ligatures: zeros joined along their tops or their feet, and a pen that is not lifted."""
        style, rng, joins = self.style, self.rng, list[Floats]()
        level = rng.choice((0.1, 0.1, 0.2, 0.95))
        for index, pair in enumerate(pairwise(text) if style.joins and style.gap < 0.4 else ()):
            left, right = shapes[index : index + 2]
            if pair == ("0", "0"):
                start, end = (_on_rim(shape, rng.gauss(level, 0.05)) for shape in (left, right))
            elif set(pair) <= set(DIGITS) and left.strokes and right.strokes:
                start, end = left.strokes[-1][-1], right.strokes[0][0]
                if rng.random() > style.joins or start[0] < 0 or abs(start[1] - end[1]) > 0.65:
                    continue
            else:
                continue
            start, end = np.add(start, (centres[index], 0)), np.add(end, (centres[index + 1], 0))
            sagging = (start + end) / 2 + (0, rng.uniform(-0.03, 0.12))
            joins.append(spline(np.array([start, sagging, end])) @ self._slanted.T)
        return joins


def typeset(text: str, font: fonts.Font, stretch: float = 1, slant: float = 0) -> Writing:
    """A printed line. Unless it is a number, it spells PRINT."""
    linear = np.array([[stretch, -slant], [0, 1]]) / fonts.HEIGHT
    mapping = np.column_stack([linear, -linear @ (fonts.HEIGHT / 2, fonts.HEIGHT)])
    is_number = set(text) <= set(TEXT)
    ends = range(len(text) + 1) if is_number else (0, len(text))
    edges = np.array([font.getlength(text[:end]) for end in ends]) * linear[0, 0]
    spans = np.column_stack([edges[:-1], edges[1:]])
    line = Line(text if is_number else PRINT, spans, kind="printed")
    stamp = Stamp(fonts.typeset(text, font), mapping, printed=True)
    return Writing((0, -0.5, edges[-1], 0.5), (line,), stamps=(stamp,))


def _on_rim(zero: Shape, level: float) -> Floats:
    """A point on a zero's axis. `level` runs from 0 at its top to 1 at its foot."""
    top, bottom = zero.reach()
    return np.array([0, top + level * (bottom - top)])


def _as_letter(letter: str, shape: Shape) -> Shape:
    size = 0.6 if letter in _SHORT_LETTERS else 1
    drop = 0.4 if letter in _DESCENDERS else (1 - size) / 2
    return Shape(shape.width * size, [stroke * size + (0, drop) for stroke in shape.strokes])
