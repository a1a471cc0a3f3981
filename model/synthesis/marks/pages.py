"""A block of boxes as one person marked it, scanned or photographed, with each box's truth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from model.arrays import Floats, Ints, Pixels, corners_of
from model.imaging import blur, halve, to_grey
from model.nets.architecture import Mark
from model.synthesis import paper
from model.synthesis.marks import shapes
from model.synthesis.marks.printing import Block, draw_paths, printed
from model.synthesis.marks.shapes import Paths
from model.synthesis.stationery import smooth_noise, spread

BOXES = 24  # on each page

_HABITS = "fill", "tick", "cross", "ring", "slash"
_HABIT_SHARES = {
    "cell": (0, 0.64, 0.29, 0, 0.07),
    "none": (0.15, 0.1, 0.2, 0.5, 0.05),
    "square": (0.2, 0.33, 0.38, 0.04, 0.05),
    "underline": (0, 0.5, 0.45, 0, 0.05),
}
_LETTERED_CELL_SHARES = 0, 0.2, 0.3, 0.5, 0
_USUAL_SHARES = 0.48, 0.2, 0.22, 0.06, 0.04
_GREY = np.ones(3, np.float32)
_CORNERS = np.array(corners_of((-0.5, -0.5, 1, 1)))


class MarkedPage(NamedTuple):
    grey: Pixels
    quads: Floats  # [boxes, 4, 2], as roughly placed as a template's fields are
    marks: Ints  # the `Mark` in each box
    columns: Ints  # boxes of one column have the same print
    in_cells: bool  # the boxes are a table's cells


def marked_page(glyphs: Sequence[Paths], rng: Generator) -> MarkedPage:
    """`glyphs` are digits and letters, which people also write where a mark belongs."""
    columns = int(rng.choice([2, 3, 4, 6, 8], p=[0.15, 0.2, 0.3, 0.25, 0.1]))
    # Everything is drawn at twice its final size, which gives lines of half a pixel.
    block = Block.random((columns, BOXES // columns), 2 * spread(rng, 8.5, 32), rng)
    hand = _Hand(block, glyphs, rng)
    marked = rng.choice([0, 0.08, 0.25, 0.5, 0.9], p=[0.06, 0.14, 0.4, 0.25, 0.15])
    # Outside a table, most of a page's marks are meant. That is how its writer's habit shows.
    written = 0.7 if hand.in_cells and not block.is_lettered else 0
    doubtful = rng.choice([0, 0.25 * marked, written], p=[0.2, 0.6, 0.2])
    marks = [
        hand.spoil(at) if rng.random() < doubtful else hand.mark(at) if rng.random() < marked
        else hand.leave(at)
        for at in block.middles
    ]  # fmt: skip
    print_ = printed(block, rng)
    if block.outline not in ("none", "cell") and rng.random() < 0.1:
        for index in _hidden(block, (print_, hand.ink, hand.smudges), rng):
            marks[index] = Mark.DOUBTFUL
    quads = _quads(block, rng)
    if block.outline not in ("none", "underline") and rng.random() < 0.1:
        for index in _slipped(block, quads, rng):
            marks[index] = Mark.DOUBTFUL
    grey = _picture(block, print_, hand, rng)
    return MarkedPage(grey, quads / 2, np.array(marks), np.arange(BOXES) % columns, hand.in_cells)


class _Hand:
    """One person's pen and habits. Each method treats one box, and says what it then holds."""

    def __init__(self, block: Block, glyphs: Sequence[Paths], rng: Generator) -> None:
        self.block, self.glyphs, self.rng = block, glyphs, rng
        self.in_cells, side = block.outline == "cell", block.size.min()
        self.ink, self.smudges = np.zeros((2, *block.shape), np.uint8)
        self.shares = _HABIT_SHARES.get(block.outline, _USUAL_SHARES)
        if self.in_cells and block.is_lettered:
            self.shares = _LETTERED_CELL_SHARES
        self.habit, self.is_steady = self._any_habit(), rng.random() < 0.88
        self.strength = spread(rng, 0.6, 4) if rng.random() < 0.75 else spread(rng, 0.3, 0.8)
        thinnest = 0.035 if self.strength > 1 or side > 45 else 0.06
        self.width = side * spread(rng, thinnest, 0.09 if self.in_cells else 0.24)
        self.strokes = int(np.clip(side / self.width * spread(rng, 0.6, 3), 4, 40))
        self.fullness = rng.uniform(0.55, 1.15)
        room = min(block.pitch.min() / side, 1.6)
        self.reach = rng.uniform(0.45, 0.95) if self.in_cells else rng.uniform(0.55, room)
        self.scatter = rng.uniform(0.02, 0.11)
        self.shades_evenly = rng.random() < 0.15  # with a marker, or soft pencil
        self.crosses_first = self.habit == "fill" and rng.random() < 0.15  # and shades when sure

    def mark(self, middle: Floats) -> Mark:
        habit = self.habit if self.is_steady else self._any_habit()
        self._draw(self.ink, self._paths(habit), middle, self.rng.uniform(195, 300))
        if self.crosses_first:
            scale = self.block.size * self.rng.uniform(0.8, 1.35)
            self._draw(self.ink, [path * scale for path in shapes.cross(self.rng)], middle)
        if habit in ("tick", "cross") and self.rng.random() < 0.05 and not self.in_cells:
            self._draw(self.ink, self._paths(habit), middle)  # gone over again
        return {"tick": Mark.TICK, "cross": Mark.CROSS}.get(habit, Mark.OTHER)

    def leave(self, middle: Floats) -> Mark:
        rng, side = self.rng, self.block.size.min()
        if rng.random() < 0.08:  # dust, or a pen that rested
            speck = middle + rng.uniform(-0.6, 0.6, 2) * self.block.size
            paths = [speck + rng.normal(0, 0.015 * side, (2, 2))]
            draw_paths(self.ink, paths, side * rng.uniform(0.02, 0.1), rng.uniform(80, 255))
        if rng.random() < 0.04:  # a mark on the back, showing through
            at = middle + rng.uniform(-0.7, 0.7, 2) * self.block.size
            self._draw(self.smudges, self._paths(self.habit), at, rng.uniform(4, 15))
        return Mark.EMPTY

    def spoil(self, middle: Floats) -> Mark:
        """Erase a mark, cancel it, or write something else."""
        rng = self.rng
        kind = rng.choice(3, p=[0.08, 0.14, 0.78] if self.in_cells else [0.42, 0.46, 0.12])
        if kind == 0 and self.strength > 0.7:
            left = max((1 - np.exp(-self.strength)) * rng.uniform(0.14, 0.34), 0.12)
            is_smeared = self.habit == "fill" and rng.random() < 0.4
            paths = self._even_shading() if is_smeared else self._paths(self.habit)
            self._draw(self.smudges, paths, middle, 255 * left)
        elif kind == 2 and (self.in_cells or self.width < 0.12 * self.block.size.min()):
            self._draw(self.ink, self._writing(), middle)
        else:
            self._draw(self.ink, self._paths(self.habit), middle)
            self._draw(self.ink, self._cancelling(), middle, rng.uniform(230, 300))
        return Mark.DOUBTFUL

    def _any_habit(self) -> str:
        habit = str(self.rng.choice(_HABITS, p=self.shares))
        is_crowded = (self.block.pitch / self.block.size).min() < 1.25 and not self.in_cells
        return "cross" if habit == "ring" and is_crowded else habit

    def _paths(self, habit: str) -> Paths:
        size, rng = self.block.size, self.rng
        if habit == "fill" and self.shades_evenly:
            return self._even_shading()
        if habit == "fill":
            scale = (size - 0.7 * self.width) * self.fullness * rng.uniform(0.85, 1.15)
            return [path * scale for path in shapes.fill(rng, self.strokes)]
        if habit == "ring":
            return [path * self._ringed() for path in shapes.ring(rng)]
        scale = size.min() * (size / size.min()) ** 0.25 * self.reach * rng.uniform(0.85, 1.15, 2)
        return [path * scale for path in shapes.STROKED[habit](rng)]

    def _even_shading(self) -> Paths:
        size = (self.block.size - self.width) * min(self.fullness * self.rng.uniform(1, 1.3), 1.05)
        return [path * size for path in shapes.disc(int(size.max() / self.width) + 3)]

    def _ringed(self) -> Floats:
        """The size of what a ring goes round. With no outline to follow, rings vary more."""
        size = self.block.size
        if self.in_cells:
            return np.full(2, size.min() * self.rng.uniform(0.45, 0.7))
        return size * self.rng.uniform(0.8, 1.25) if self.block.outline == "none" else size

    def _cancelling(self) -> Paths:
        """A large cross over shading or a ring; shading or a scribble over any other mark."""
        size, rng = self.block.size, self.rng
        size = np.full(2, 0.6 * size.min()) if self.in_cells and self.habit == "ring" else size
        if self.habit in ("fill", "ring") and rng.random() < 0.85:
            scale = size * max(self.fullness, 0.9) * rng.uniform(1.75, 2.3)
            return [
                path * scale for path in shapes.cross(rng)[: rng.choice([1, 2], p=[0.15, 0.85])]
            ]
        if self.habit in ("fill", "ring"):
            return [path * size * rng.uniform(1.5, 1.9) for path in shapes.fill(rng, 7)]
        scale = size.min() * rng.uniform(0.9, 1.4) * min(self.reach + 0.1, 1)
        return [path * scale for path in shapes.fill(rng, max(self.strokes, 7))]

    def _writing(self) -> Paths:
        rng, (width, height) = self.rng, self.block.size
        scale = min(width, height) * rng.uniform(0.5, 0.9)
        if self.in_cells and rng.random() < 0.22:
            return [path * scale for path in (shapes.dash, shapes.tally)[rng.integers(2)](rng)]
        count = int(rng.integers(1, max(1.3 * width / height, 1) + 1)) if rng.random() < 0.5 else 1
        return [
            (path + np.array([0.75 * (place - (count - 1) / 2), 0])) * scale
            for place in range(count)
            for path in self.glyphs[int(rng.integers(len(self.glyphs)))]
        ]

    def _draw(self, canvas: Pixels, paths: Paths, middle: Floats, strength: float = 255) -> None:
        size = self.block.size
        spare = (size - size.min()) * self.rng.uniform(-0.35, 0.35) * self.in_cells
        at = middle + spare + self.rng.normal(0, self.scatter, 2) * size.min()
        draw_paths(canvas, [at + path for path in paths], self.width, min(strength, 255))


def _hidden(block: Block, layers: Sequence[Pixels], rng: Generator) -> range:
    """Cover a few boxes of one row, as a thumb, a label or glare does, and say which."""
    first = int(rng.integers(BOXES))
    last = min(first + int(rng.integers(5)), first - first % block.counts[0] + block.counts[0] - 1)
    ends = block.middles[[first, last]] + np.outer((-1, 1), (block.size + block.pitch) / 3.6)
    (left, top), (right, bottom) = ends.round().astype(int).clip(0)
    shade = rng.choice([0, rng.uniform(0, 130)])
    for layer, cover in zip(layers, (shade, 0, 0), strict=True):
        layer[top:bottom, left:right] = cover
    return range(first, last + 1)


def _slipped(block: Block, quads: Floats, rng: Generator) -> range:
    """Move some rows' `quads` to between two boxes, as a curl can, and say which."""
    columns, rows = block.counts
    first, axis = int(rng.integers(rows)), int(rng.random() < 0.7)
    moved = range(first * columns, min(first + int(rng.integers(1, 5)), rows) * columns)
    quads[moved, :, axis] += block.pitch[axis] * rng.choice([-1, 1]) * rng.uniform(0.42, 0.55)
    return moved


def _picture(block: Block, print_: Pixels, hand: _Hand, rng: Generator) -> Pixels:
    side = block.size.min() / 2
    print_cover, ink, smudges = (
        halve(each) / np.float32(255) for each in (print_, hand.ink, hand.smudges)
    )
    print_strength = spread(rng, 0.6, 3.5) if rng.random() < 0.8 else spread(rng, 0.25, 0.7)
    if rng.random() < 0.25:  # worn toner, which breaks the outlines
        print_cover *= (1 + 0.4 * smooth_noise(rng, ink.shape[:2], spread(rng, 1, 6))).clip(0, 1)
    smudges = blur(smudges, spread(rng, 0.3, 0.08 * side + 0.3))
    smudges *= 1 + rng.uniform(0, 0.3) * smooth_noise(rng, ink.shape[:2], spread(rng, 1, 5))
    density = smudges - np.log(1 - print_cover * np.float32(1 - np.exp(-print_strength)))
    density = paper.tinted(density, _GREY) + paper.inked(ink, hand.strength, _GREY, side, rng)
    take = paper.photograph if rng.random() < 0.55 else paper.scan
    contrast = min(1 - np.exp(-hand.strength), 0.45)
    grey = to_grey(take(density, side * rng.uniform(0.8, 1.8), contrast, rng))
    if take is paper.photograph and rng.random() < 0.35:  # small boxes are often out of focus
        grey = blur(grey, side * rng.uniform(0.03, 0.09))
    if (
        take is paper.scan
        and hand.strength > 1.2
        and not smudges.max() > 0.08
        and rng.random() < 0.4
    ):
        # A scanner set to black and white.
        grey = blur(np.uint8(255) * (grey > rng.uniform(0.68, 0.85) * np.quantile(grey, 0.9)), 0.5)
    return grey


def _quads(block: Block, rng: Generator) -> Floats:
    """A field is drawn a little loose or tight, and a page's fit is off by part of a box."""
    side = block.size.min()
    error = side * rng.choice([0.02, 0.06, 0.12], p=[0.45, 0.4, 0.15])
    looseness = rng.triangular(-0.3, 0, 0.1 if block.outline == "cell" else 0.5)
    size = block.size + side * (looseness + rng.normal(0, 0.06, 2))
    middles = block.middles + rng.normal(0, error, 2) + rng.normal(0, error / 2, (BOXES, 2))
    turn = rng.normal(0, 0.03) * side / block.size.max()
    return np.asarray(middles[:, None] + (_CORNERS * size) @ np.array([[1, turn], [-turn, 1]]))
