"""From marks on paper to a photo of them.

Marks are laid down as optical density, which adds, and the page is then lit and photographed.
"""

import cv2
import numpy as np
from numpy.random import Generator

from model.arrays import Floats, Pixels
from model.imaging import blur, resize, to_pixels
from model.synthesis.stationery import smooth_noise, spread, tilted_axes


def pen_strength(rng: Generator) -> float:
    """Mostly ink, and sometimes a faint pencil."""
    return spread(rng, 0.3, 3) if rng.random() < 0.7 else spread(rng, 0.08, 0.35)


def inked(coverage: Floats, strength: float, tint: Floats, height: float, rng: Generator) -> Floats:
    """The density of writing `height` pixels tall, from a pen that presses unevenly."""
    shape = len(coverage), len(coverage[0])
    pressure = rng.triangular(0, 0.1, 0.5) * smooth_noise(
        rng, shape, spread(rng, 0.1, 0.5) * height
    )
    if rng.random() < 0.4:  # pencil, chalk and a dry ballpoint skip over the paper's grain
        pressure += rng.uniform(0.1, 0.6) * smooth_noise(rng, shape, spread(rng, 1, 3))
    absorbed = 1 - np.exp(-strength * np.exp(pressure))
    return tinted(-np.log(1 - 0.99 * coverage * absorbed), tint)


def tinted(marks: Floats, tint: Floats) -> Floats:
    """[rows, columns] to [rows, columns, 3]"""
    return np.asarray(cv2.merge([marks * share for share in tint.tolist()]), np.float32)


def photograph(density: Floats, height: float, contrast: float, rng: Generator) -> Pixels:
    """Blur and noise are kept short of drowning writing of this `height` and `contrast`."""
    return _camera(_lit(np.exp(-density), rng), rng, height, min(contrast, 0.6))


def scan(density: Floats, height: float, contrast: float, rng: Generator) -> Pixels:
    """As `photograph`, but evenly lit, and with half the noise."""
    page = np.exp(-density) * rng.uniform(0.55, 1)
    return _camera(page, rng, height, min(contrast, 0.6) / 2)


def _lit(page: Floats, rng: Generator) -> Floats:
    shape, side = page.shape[:2], max(page.shape)
    light = np.exp(rng.uniform(0, 0.08) * smooth_noise(rng, shape, side * spread(rng, 0.3, 1.5)))
    if rng.random() < 0.28:  # the shadow of a hand or a phone
        outline = smooth_noise(rng, shape, side * spread(rng, 0.5, 2)) - rng.uniform(0, 1)
        light *= 1 - rng.uniform(0.1, 0.7) * (0.5 + 0.5 * np.tanh(outline * spread(rng, 1.5, 150)))
    if rng.random() < 0.12:  # a crease: one side catches the light
        across, _ = tilted_axes(rng, shape, tilt=2, bend=3)
        fold = (across - rng.uniform(-0.4, 0.4) * side) / spread(rng, 0.7, 4)
        light *= 1 + rng.uniform(0.03, 0.2) * fold / (1 + fold**2)
    tint = np.exp(rng.normal(0, 0.06 if rng.random() < 0.85 else 0.25, 3)).astype(np.float32)
    exposure = rng.uniform(0.4, 1) / (light.max() * tint.max())
    return np.asarray(page * tinted(light, exposure * tint))


def _camera(scene: Floats, rng: Generator, height: float, contrast: float) -> Pixels:
    shape = scene.shape[:2]
    if rng.random() < 0.85:  # paper grain and sensor noise, never enough to drown the ink
        grain = contrast * spread(rng, 0.015, 0.16) * smooth_noise(rng, shape, spread(rng, 1, 3.5))
        scene = scene * tinted(1 + grain, np.ones(3))
    scene = blur(scene, spread(rng, 0.3, max(0.6, min(height / 27, 3))))
    if rng.random() < 0.35:  # phones sharpen, which leaves a bright halo
        scene = scene + rng.uniform(0.3, 1.5) * (scene - blur(scene, spread(rng, 1, 3)))
    if rng.random() < 0.12:  # scanner apps push the paper to white
        white = np.quantile(scene[::4, ::4], 0.85, axis=(0, 1)).clip(0.05)
        scene = scene * ((1 + 0.2 * contrast * rng.random()) / white)
    photo = to_pixels(scene)
    if rng.random() < 0.25:
        photo = np.repeat(photo[..., 1:2], 3, axis=2)
    if rng.random() < 0.6:
        enlarged = rng.choice([0.5, 1, 2], p=[0.15, 0.4, 0.45]) if height > 30 else 2
        enlarged = 1 if height > 15 and rng.random() < 0.5 else enlarged
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 96))]
        _, jpeg = cv2.imencode(".jpg", resize(photo, enlarged), quality)
        decoded = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), np.uint8)
        photo = np.asarray(cv2.resize(decoded, shape[::-1], interpolation=cv2.INTER_AREA), np.uint8)
    return photo
