"""A generated page as a phone or a scanner delivers it, with its true corners carried along."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from model.arrays import Floats, Pixels
from model.imaging import blur, resize
from model.synthesis.pages import GeneratedPage

_DESK_MARGIN = 0.1  # of the page's size, on each side


def photographed(
    page: GeneratedPage, seed: int = 0, *, tilt: float = 0.05, curl: float = 0.012
) -> GeneratedPage:
    """A photo of the page on a desk. `tilt` and `curl` are shares of the paper's size."""
    rng = np.random.default_rng(seed)
    size = np.array(page.pixels.shape[1::-1], float)
    width, height = np.round(size * (1 + 2 * _DESK_MARGIN)).astype(int)
    flat = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * size
    seen = flat + size * (_DESK_MARGIN + rng.uniform(-tilt, tilt, (4, 2)))
    view = cv2.getPerspectiveTransform(flat.astype(np.float32), seen.astype(np.float32))
    waves, phases = rng.uniform(2.5, 5, 2), rng.uniform(0, 2 * np.pi, 2)

    def bend(points: Floats) -> Floats:
        """How far the paper at these points of the photo is from where flat paper would be."""
        return np.asarray(curl * size * np.sin(points[..., ::-1] / size[::-1] * waves + phases))

    def to_photo(corners: Floats) -> Floats:
        unbent = placed = cv2.perspectiveTransform(corners[None], view)[0]
        for _ in range(6):  # the bend is gentle, so this settles at once
            placed = unbent + bend(placed)
        return np.asarray(placed)

    grid = np.dstack(np.meshgrid(np.arange(width), np.arange(height))) + 0.5
    source = cv2.perspectiveTransform(grid - bend(grid), np.linalg.inv(view)) - 0.5
    photo = _desk(height, width, rng)
    cv2.remap(
        page.pixels,
        source[..., 0].astype(np.float32),
        source[..., 1].astype(np.float32),
        cv2.INTER_LINEAR,
        photo,
        cv2.BORDER_TRANSPARENT,
    )
    lit = blur(photo * _light(grid / (width, height), rng)[..., None], 0.7)
    lit += 2.5 * rng.standard_normal((height, width, 1), np.float32)
    return _moved(page, lit.clip(0, 255).astype(np.uint8), to_photo)


def turned(page: GeneratedPage, quarters: int) -> GeneratedPage:
    """The page after so many quarter turns anticlockwise."""
    for _ in range(quarters % 4):
        page = _turned_once(page)
    return page


def scaled(page: GeneratedPage, factor: float) -> GeneratedPage:
    return _moved(page, resize(page.pixels, factor), lambda corners: corners * factor)


def _turned_once(page: GeneratedPage) -> GeneratedPage:
    width = page.pixels.shape[1]
    pixels = np.ascontiguousarray(np.rot90(page.pixels))
    return _moved(page, pixels, lambda corners: corners[:, ::-1] * (1, -1) + (0, width))


def _moved(page: GeneratedPage, pixels: Pixels, move: Callable[[Floats], Floats]) -> GeneratedPage:
    fields = {name: replace(each, corners=move(each.corners)) for name, each in page.fields.items()}
    return GeneratedPage(pixels, fields)


def _desk(height: int, width: int, rng: np.random.Generator) -> Pixels:
    grain = cv2.resize(rng.uniform(0.7, 1.1, (height // 6, 6)), (width, height))
    return np.asarray(grain[..., None] * rng.uniform(0.4, 1.2) * (140, 100, 65), np.uint8)


def _light(places: Floats, rng: np.random.Generator) -> Floats:
    """The lighting: brighter on one side, with the shadow of the hand that holds the phone."""
    slope = 0.85 + (places - 0.5) @ rng.uniform(-0.15, 0.15, 2)
    distance = np.linalg.norm(places - (rng.uniform(0.2, 0.8), 1), axis=-1)
    shadow = np.clip((rng.uniform(0.25, 0.45) - distance) / 0.03, 0, 1)
    return np.asarray(slope * (1 - 0.4 * shadow), np.float32)
