"""A sheet of paper to rule, print and write on. It needs nothing but what is installed."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from model.arrays import Box, Floats, Pixels, Point
from model.data import mnist
from model.imaging import blur, resize

Ruling = Literal["solid", "faint", "broken", "dotted", "hand"]


_PAPER = (252, 251, 247)
_PRINT = (25, 25, 28)
_PENS = ((20, 40, 140), (30, 30, 40), (15, 60, 170))
_SUBPIXEL = 4  # bits of OpenCV's drawing coordinates
_GLYPH_HEIGHT = 60


class Canvas:
    def __init__(
        self, width: int, height: int, rng: np.random.Generator, digits: Sequence[Pixels] = ()
    ) -> None:
        """`digits` are frames of each digit to write with. By default they are plain ones."""
        self.pixels: Pixels = np.full((height, width, 3), _PAPER, np.uint8)
        self._rng, self._digits = rng, digits
        self._pen = _PENS[rng.integers(len(_PENS))]

    def rule(self, start: Point, end: Point, ruling: Ruling = "solid") -> None:
        length = float(np.hypot(*np.subtract(end, start)))
        along = np.linspace(0, length, max(2, round(length / 2)))
        path = np.linspace(start, end, len(along))
        drawn = np.ones(len(along), bool)
        if ruling == "hand":
            knots = np.linspace(0, length, 2 + round(length / 250))
            for axis in (0, 1):
                path[:, axis] += np.interp(along, knots, self._rng.normal(0, 2, len(knots)))
        elif ruling == "dotted":
            drawn = np.arange(len(along)) % 4 < 2
        elif ruling == "broken":
            for gap in self._rng.uniform(0, length, round(length / 60)):
                drawn &= np.abs(along - gap) > self._rng.uniform(2, 10)
        colour = {"faint": (215, 215, 215), "hand": self._pen}.get(ruling, _PRINT)
        breaks = np.flatnonzero(np.diff(drawn)) + 1
        for piece, shown in zip(np.split(path, breaks), np.split(drawn, breaks), strict=True):
            if shown[0]:
                points = np.round((piece - 0.5) * 2**_SUBPIXEL).astype(np.int32)
                cv2.polylines(self.pixels, [points], False, colour, 1, cv2.LINE_AA, _SUBPIXEL)

    def frame(self, box: Box, ruling: Ruling = "solid") -> None:
        x, y, width, height = box
        for level in (y, y + height):
            self.rule((x, level), (x + width, level), ruling)
        for side in (x, x + width):
            self.rule((side, y), (side, y + height), ruling)

    def print(self, text: str, left_middle: Point, size: int, *, bold: bool = False) -> None:
        font = _font(size, bold)
        image = Image.new("L", (round(font.getlength(text)) + 2, 2 * size))
        ImageDraw.Draw(image).text((0, size), text, 255, font, "lm")
        x, y = left_middle
        self._lay(np.asarray(image) / 255, (x, y - size), _PRINT)

    def write(self, text: str, box: Box) -> None:
        """Digits, points and dashes by hand, somewhere near the middle of the box."""
        if not text:
            return
        x, y, width, height = box
        line = np.hstack([self._glyph(character) for character in text])
        scale = min(self._rng.uniform(0.55, 0.7) * height / len(line), 0.8 * width / line.shape[1])
        ink = resize(line, scale)
        room = np.subtract((width, height), ink.shape[::-1])
        left, top = (x, y) + room * self._rng.uniform(0.3, 0.7, 2)
        self._lay(ink, (left, top), self._pen)

    def tick(self, box: Box) -> None:
        x, y, width, height = box
        shape = np.array([(0.15, 0.5), (0.42, 0.85), (1.05, 0)]) + self._rng.normal(0, 0.05, (3, 2))
        self._stroke(shape * (width, height) + (x, y), 0.08 * height)

    def fill(self, box: Box) -> None:
        """Colour a bubble in, round and round."""
        x, y, width, height = box
        turns = np.linspace(0, 8 * np.pi, 80)
        radii = 0.42 * np.linspace(0, 1, len(turns)) * self._rng.uniform(0.85, 1.1, len(turns))
        spiral = 0.5 + radii[:, None] * np.column_stack([np.cos(turns), np.sin(turns)])
        self._stroke(spiral * (width, height) + (x, y), 0.12 * height)

    def _stroke(self, path: Floats, width: float) -> None:
        points = np.round((path - 0.5) * 2**_SUBPIXEL).astype(np.int32)
        thickness = max(round(width), 1)
        cv2.polylines(self.pixels, [points], False, self._pen, thickness, cv2.LINE_AA, _SUBPIXEL)

    def _glyph(self, character: str) -> Floats:
        if character.isdigit():
            frames = (self._digits or _plain_digits())[int(character)]
            frame = frames[self._rng.integers(len(frames))]
            left, top, width, height = cv2.boundingRect(frame)
            size = max(1, round(width * _GLYPH_HEIGHT / height)), _GLYPH_HEIGHT
            large = cv2.resize(frame[top : top + height, left : left + width], size) / 255
            # MNIST's strokes are fat: only their cores are a pen's width.
            ink = np.clip((blur(large, 1.5) - 0.4) * 4, 0, 1)
        else:
            ink = np.zeros((_GLYPH_HEIGHT, 14 if character == "." else 30))
            start, end = {".": ((6, 54), (8, 54)), "-": ((3, 32), (27, 30))}[character]
            cv2.line(ink, start, end, 1.0, 8 if character == "." else 5)
        return np.pad(ink, ((0, 0), (4, 4)))

    def _lay(self, ink: Floats, corner: Point, colour: tuple[int, int, int]) -> None:
        left, top = round(corner[0]), round(corner[1])
        under = self.pixels[top : top + ink.shape[0], left : left + ink.shape[1]]
        cover = ink[: under.shape[0], : under.shape[1], None]
        under[:] = under * (1 - cover) + cover * colour


@cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts", "ttf", name), size)


@cache
def _plain_digits() -> list[Pixels]:
    """Of each digit, the plainest written with a pen of middling width."""
    sample = mnist.sample()
    chosen = []
    for digit in range(10):
        frames = sample.frames[sample.labels == digit]
        by_weight = frames[np.argsort(frames.sum(axis=(1, 2)), kind="stable")]
        middling = by_weight[len(frames) // 4 : len(frames) * 3 // 5]
        oddness = np.square(middling - middling.mean(axis=0)).sum(axis=(1, 2))
        chosen.append(middling[np.argsort(oddness)[:20]])
    return chosen
