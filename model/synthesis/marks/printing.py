"""A block of printed boxes: their outlines, the letters in them, and the print round about."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from string import ascii_letters
from typing import Self

import cv2
import numpy as np
from numpy.random import Generator

from model.arrays import Floats, Pixels
from model.imaging import resize
from model.synthesis.stationery import spread
from model.synthesis.strings import fonts

_OUTLINES = {
    "round": 0.27,
    "square": 0.24,
    "rounded": 0.08,
    "brackets": 0.05,
    "parentheses": 0.03,
    "underline": 0.02,
    "none": 0.09,  # a letter to put a ring round, or an outline that the scanner dropped
    "cell": 0.22,
}
_LETTERED = {"none": 0.9, "cell": 0.15, "square": 0.25, "underline": 0}  # of the others, 0.55
_LETTERS = "ABCDEFGH", "abcdefgh", "12345678", "06789543", "TFYNXVWM", "XxVv+-?/"
_CAPTION = list("abcdefghijklmnopqrstuvwxyz  ABCDEMNSWY0123456789.)")
_FACES = cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_DUPLEX, cv2.FONT_HERSHEY_COMPLEX


@dataclass(frozen=True)
class Block:
    """Rows of like boxes. Lengths are in pixels."""

    outline: str
    size: Floats  # of a box: width and height
    pitch: Floats
    counts: tuple[int, int]  # columns and rows
    is_lettered: bool  # each box has its choice printed in it

    @classmethod
    def random(cls, counts: tuple[int, int], height: float, rng: Generator) -> Self:
        outline = str(rng.choice(list(_OUTLINES), p=list(_OUTLINES.values())))
        is_lettered = rng.random() < _LETTERED.get(outline, 0.55)
        if outline == "cell":
            size = max(height, 30) * np.array([spread(rng, 0.7, 4), 1])
            return cls(outline, size, size, counts, is_lettered)
        aspect = rng.uniform(0.92, 1.1) if rng.random() < 0.6 else spread(rng, 0.6, 2.4)
        size = height * np.array([aspect, 1]) / min(aspect, 1)
        gaps = rng.uniform(*(0.5, 1.8) if outline == "none" else (0.08, 1.2), 2)
        return cls(outline, size, size + height * gaps, counts, is_lettered)

    @property
    def shape(self) -> tuple[int, int]:
        width, height = 2 * ((self.pitch * self.counts + 1.5 * self.size.min()) // 2).astype(int)
        return int(height), int(width)

    @property
    def middles(self) -> Floats:
        """Of the boxes, row by row, as [boxes, 2]."""
        places = np.dstack(np.meshgrid(*map(np.arange, self.counts))).reshape(-1, 2)
        return np.asarray((places + 0.5) * self.pitch + 0.75 * self.size.min())


def printed(block: Block, rng: Generator) -> Pixels:
    """The share of each pixel that print covers, from 0 to 255."""
    canvas, side = np.zeros(block.shape, np.uint8), block.size.min()
    width = max(1, round(side * spread(rng, 0.02, 0.1 if block.outline != "cell" else 0.06)))
    _shade(canvas, block, rng)
    if block.outline != "cell" and rng.random() < 0.5:
        _captions(canvas, block, rng)
    if block.outline != "cell" and rng.random() < 0.5:
        _rules(canvas, block, width, rng)
    paths = [path * (block.size - width * (block.outline != "cell")) for path in _outline(block)]
    if block.outline == "square" and rng.random() < 0.15:  # a drop shadow
        paths.append(paths[0][1:4] + width)
    if block.outline == "cell" and not block.is_lettered and rng.random() < 0.15:  # a check box
        paths.append(_outline(block)[0] * side * rng.uniform(0.35, 0.65))
    strength = 255 if rng.random() < 0.7 else rng.uniform(60, 255)
    draw_paths(canvas, [at + path for at in block.middles for path in paths], width, strength)
    if block.is_lettered:
        _letters(canvas, block, rng)
    return canvas


def draw_paths(canvas: Pixels, paths: Sequence[Floats], width: float, strength: float) -> None:
    sixteenths = [np.rint(16 * (path - 0.5)).astype(np.int32) for path in paths]
    cv2.polylines(canvas, sixteenths, False, strength, max(1, round(width)), cv2.LINE_AA, 4)


def _outline(block: Block) -> list[Floats]:
    angles = np.linspace(0, 2 * np.pi, 33)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    match block.outline:
        case "round":
            return [circle / 2]
        case "rounded":
            return [np.sign(circle) * np.abs(circle) ** 0.5 / 2]
        case "brackets":
            right = np.array([(0.25, -0.5), (0.5, -0.5), (0.5, 0.5), (0.25, 0.5)])
            return [right, -right]
        case "parentheses":
            return [circle[11:22] * (0.5, 0.6), circle[11:22] * (-0.5, 0.6)]
        case "underline":
            return [np.array([(-0.5, 0.5), (0.5, 0.5)])]
        case "none":
            return []
    return [np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) / 2]


def _shade(canvas: Pixels, block: Block, rng: Generator) -> None:
    """Grey behind every other row, round the boxes, or inside them."""
    kind, grey = rng.choice(4, p=[0.76, 0.12, 0.06, 0.06]), int(rng.uniform(10, 60))
    if kind == 1:
        for _, y in block.middles[:: 2 * block.counts[0]]:
            canvas[round(y - block.pitch[1] / 2) : round(y + block.pitch[1] / 2)] = grey
    elif kind and len(paths := _outline(block)) == 1 and block.outline != "underline":
        canvas[:] = grey * (kind == 2)
        insides = [np.rint(at + paths[0] * block.size).astype(np.int32) for at in block.middles]
        cv2.fillPoly(canvas, insides, grey * int(kind == 3))


def _letters(canvas: Pixels, block: Block, rng: Generator) -> None:
    letters = [*rng.choice(_LETTERS, p=[0.3, 0.13, 0.28, 0.16, 0.09, 0.04])]
    if block.size[0] > 1.6 * block.size[1] and rng.random() < 0.5:
        letters = ["".join(rng.choice(list(ascii_letters), 3)) for _ in letters]
    height = block.size[1] * rng.uniform(*(0.5, 1) if block.outline == "none" else (0.35, 0.68))
    font = _fonts()[rng.integers(len(_fonts()))]
    strength = 1 if rng.random() < 0.7 else rng.uniform(0.27, 1)
    for column, text in enumerate(letters[: block.counts[0]]):
        glyph = fonts.typeset(text, font)
        width = glyph.shape[1] - fonts.HEIGHT  # without its margins
        glyph = resize(glyph, min(height / fonts.HEIGHT, 0.8 * block.size[0] / width))
        for middle in block.middles[column :: block.counts[0]]:
            left, top = np.rint(middle - np.array(glyph.shape[::-1]) / 2).astype(int)
            place = canvas[top : top + len(glyph), left : left + glyph.shape[1]]
            place[:] = np.maximum(place, strength * glyph)


@cache
def _fonts() -> list[fonts.Font]:
    return fonts.for_print(None)


def _captions(canvas: Pixels, block: Block, rng: Generator) -> None:
    """Words in the gaps beside or between the boxes, as close as print ever comes."""
    side, face, bold = block.size.min(), int(rng.choice(_FACES)), int(rng.integers(1, 3))
    scale = side * rng.uniform(0.6, 1.2) / cv2.getTextSize("H", face, 1, bold)[0][1]
    starts = block.middles[:: block.counts[0]] * (0, 1) + (0, 0.3 * side)
    if rng.random() < 0.4:
        starts += (0, block.pitch[1] / 2)
    lettering = np.zeros_like(canvas)
    for x, y in starts.round().astype(int).tolist():
        cv2.putText(lettering, "".join(rng.choice(_CAPTION, 24)), (x, y), face, scale, 255, bold)
    clear = block.size / 2 + side * rng.uniform(0.08, 0.45)
    for middle in block.middles:
        (left, top), (right, bottom) = np.rint([middle - clear, middle + clear]).astype(int).clip(0)
        lettering[top:bottom, left:right] = 0
    np.maximum(canvas, lettering, out=canvas)


def _rules(canvas: Pixels, block: Block, width: int, rng: Generator) -> None:
    ends, share = np.array([[0.0], [max(block.shape)]]), rng.uniform(0.1, 1.1)
    for axis in (0, 1):
        gap = (block.pitch - block.size)[axis]
        reach = block.size[axis] / 2 + gap * rng.uniform(0.2, 0.8)
        places = np.unique(block.middles[:, axis]) + reach
        rules = [np.insert(ends, axis, at, axis=1) for at in places if rng.random() < share]
        draw_paths(canvas, rules, width * spread(rng, 0.5, 3), rng.uniform(80, 255))
