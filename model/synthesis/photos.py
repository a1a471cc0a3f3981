"""Generated photos of handwriting on paper, each with the true map of its ink.

Marks are laid down as optical density, which adds, and the page is then lit and photographed.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from model.arrays import Floats, Pixels
from model.imaging import blur, resize, to_pixels
from model.ink.strokes import bounds, draw
from model.synthesis.stationery import background_marks, colour, smooth_noise, spread, tilted_axes

Glyph = Sequence[Floats]  # one character's strokes

_OVERSAMPLING = 3


def photograph(
    glyphs: Sequence[Glyph], height: float, side: int, rng: Generator
) -> tuple[Pixels, Floats]:
    """A side×side photo of a row of characters about `height` pixels tall, and where its ink is."""
    pen = max(height * spread(rng, 0.014, 0.16), 0.5)
    paths = _lay_out(glyphs, height, side, rng)
    ink, truth = _ink(paths, pen, side), _ink(paths, max(pen, 1.6), side)
    strength = spread(rng, 0.3, 3) if rng.random() < 0.7 else spread(rng, 0.08, 0.35)
    strength *= max(1 / pen, 1) ** 0.5
    ink_colour = colour(rng)
    pressure = np.exp(rng.uniform(0, 0.5) * smooth_noise(rng, side, spread(rng, 0.1, 0.5) * height))
    if rng.random() < 0.4:  # pencil, chalk and a dry ballpoint skip over the paper's grain
        pressure *= np.exp(rng.uniform(0.1, 0.6) * smooth_noise(rng, side, spread(rng, 1, 3)))
    density = -np.log1p(
        0.99 * ink[..., None] * np.expm1(-strength * pressure[..., None] * ink_colour)
    )

    seen = strength * min(pen, 1)
    density += background_marks(rng, side, height, pen, seen, ink_colour, paths)
    if paths and rng.random() < 0.15:  # the writing on the sheet's other side
        ghost = _ink(_lay_out(glyphs, height, side, rng), pen * 1.3, side)[:, ::-1]
        density += (blur(ghost, spread(rng, 0.8, 2.5)) * min(seen, 0.7) * rng.uniform(0.05, 0.2))[
            ..., None
        ]
    return _camera(_lit(np.exp(-density), rng), rng, height, min(seen, 0.6)), truth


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


def _lit(page: Floats, rng: Generator) -> Floats:
    side = len(page)
    light = np.exp(rng.uniform(0, 0.08) * smooth_noise(rng, side, side * spread(rng, 0.3, 1.5)))
    if rng.random() < 0.28:  # the shadow of a hand or a phone
        outline = smooth_noise(rng, side, side * spread(rng, 0.5, 2)) - rng.uniform(0, 1)
        light *= 1 - rng.uniform(0.1, 0.7) * (0.5 + 0.5 * np.tanh(outline * spread(rng, 1.5, 150)))
    if rng.random() < 0.12:  # a crease: one side catches the light
        across, _ = tilted_axes(rng, side, tilt=2, bend=3)
        fold = (across - rng.uniform(-0.4, 0.4) * side) / spread(rng, 0.7, 4)
        light *= 1 + rng.uniform(0.03, 0.2) * fold / (1 + fold**2)
    tint = np.exp(rng.normal(0, 0.06 if rng.random() < 0.85 else 0.25, 3)).astype(np.float32)
    exposure = rng.uniform(0.4, 1) / (light.max() * tint.max())
    return np.asarray(page * (light * np.float32(exposure))[..., None] * tint)


def _camera(scene: Floats, rng: Generator, height: float, contrast: float) -> Pixels:
    side = len(scene)
    if rng.random() < 0.85:  # paper grain and sensor noise, never enough to drown the ink
        grain = contrast * spread(rng, 0.015, 0.16) * smooth_noise(rng, side, spread(rng, 1, 3.5))
        scene = scene * (1 + grain[..., None])
    scene = blur(scene, spread(rng, 0.3, max(0.6, min(height / 20, 3))))
    if rng.random() < 0.35:  # phones sharpen, which leaves a bright halo
        scene = scene + rng.uniform(0.3, 1.5) * (scene - blur(scene, spread(rng, 1, 3)))
    if rng.random() < 0.12:  # scanner apps push the paper to white
        scene = (
            scene
            / np.quantile(scene[::4, ::4], 0.85, axis=(0, 1))
            * (1 + 0.2 * contrast * rng.random())
        )
    photo = to_pixels(scene)
    if rng.random() < 0.12:
        photo = np.repeat(photo[..., 1:2], 3, axis=2)
    if rng.random() < 0.6:
        enlarged = rng.choice([0.5, 1, 2], p=[0.15, 0.4, 0.45]) if height > 30 else 2
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 96))]
        _, jpeg = cv2.imencode(".jpg", resize(photo, enlarged), quality)
        photo = resize(np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), np.uint8), 1 / enlarged)
    return photo
