"""Generated photos of a few characters, each with the true map of its ink."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from model.arrays import Floats, Pixels
from model.detection.strokes import bounds, draw
from model.imaging import blur
from model.synthesis import paper
from model.synthesis.stationery import background_marks, colour, spread

Glyph = Sequence[Floats]  # one character's strokes

_OVERSAMPLING = 3


def photograph(
    glyphs: Sequence[Glyph], height: float, side: int, rng: Generator
) -> tuple[Pixels, Floats]:
    """A side×side photo of a row of characters about `height` pixels tall, and where its ink is."""
    pen = max(height * spread(rng, 0.014, 0.16), 0.5)
    paths = _lay_out(glyphs, height, side, rng)
    ink, truth = _ink(paths, pen, side), _ink(paths, max(pen, 1.6), side)
    strength = paper.pen_strength(rng) * max(1 / pen, 1) ** 0.5
    ink_colour = colour(rng)
    density = paper.inked(ink, strength, ink_colour, height, rng)

    seen = strength * min(pen, 1)
    density += background_marks(rng, (side, side), height, pen, seen, ink_colour, paths)
    if paths and rng.random() < 0.15:  # the writing on the sheet's other side
        ghost = _ink(_lay_out(glyphs, height, side, rng), pen * 1.3, side)[:, ::-1]
        faintness = min(seen, 0.7) * rng.uniform(0.05, 0.2)
        density += blur(ghost, spread(rng, 0.8, 2.5))[..., None] * faintness
    return paper.photograph(density, height, seen, rng), truth


def _lay_out(glyphs: Sequence[Glyph], height: float, side: int, rng: Generator) -> list[Floats]:
    paths, x = [], 0.0
    for glyph in glyphs:
        left, top, width, tall = bounds(glyph)
        # In a row, the odd character is shrunk to the size of a point, a comma or a dash.
        small = len(glyphs) > 1 and x > 0 and rng.random() < 0.15
        size = height * (
            spread(rng, 0.04, 0.4) if small or width > 3 * tall else rng.uniform(0.85, 1.1)
        )
        scale = size / max(tall, width / 1.3, 1e-6)
        y = height - size if small else rng.normal(0, 0.05 * height)
        paths += [(stroke - (left, top)) * scale + (x, y) for stroke in glyph]
        x += width * scale + height * rng.uniform(-0.05, 0.5)
    if not paths:
        return []
    turn, shear = rng.normal(0, 0.1), rng.normal(0, 0.12)
    warp = np.array([[rng.uniform(0.75, 1.15), turn], [shear - turn, 1]])
    paths = [path @ warp for path in paths]
    left, top, width, tall = bounds(paths)
    slack = np.abs(side - np.array([width, tall])) / 2 + 2
    shift = (
        side / 2
        - np.array([left + width / 2, top + tall / 2])
        + slack * rng.triangular(-1, 0, 1, 2)
    )
    return [path + shift for path in paths]


def _ink(paths: Sequence[Floats], pen: float, side: int) -> Floats:
    large = [path * _OVERSAMPLING for path in paths]
    # An anti-aliased line comes out about a pixel wider than it was asked to be.
    canvas = draw(large, (side * _OVERSAMPLING,) * 2, max(round(pen * _OVERSAMPLING) - 1, 1))
    small = cv2.resize(canvas, (side, side), interpolation=cv2.INTER_AREA)
    return np.asarray(small, np.float32) / 255
