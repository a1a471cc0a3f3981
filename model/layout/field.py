"""A field to be read: its ink, and the picture that the ink was found in, if there is one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from model.arrays import Box, Floats
from model.errors import BadInput
from model.files.images import Picture, decode
from model.ink.finder import Ink
from model.ink.strokes import bounds, draw
from model.intake.original import Original, of_picture, of_strokes
from model.layout.page_ink import find_all_ink

_DRAWN_HEIGHT, _DRAWN_PEN, _TAP_PEN = 48, 2, 4
_PICTURE_SIDE = 1600  # a larger picture is reduced to about this
_ON_PAGE = 0.9  # with less of a region than this, digits could be missing unnoticed
_DRAWN_AREA = 4_000_000
_LONGEST_SIDE = 30_000  # OpenCV's coordinates are 16-bit


@dataclass(frozen=True)
class Field:
    ink: Ink
    picture: Picture | None = None
    strokes: Sequence[Floats] = ()
    corner: tuple[float, float] = (0.0, 0.0)  # of the picture, in the caller's coordinates

    def box(self, left: float, top: float, right: float, bottom: float) -> Box:
        """From the ink's pixels to the caller's coordinates."""
        (x, y), scale = np.add(self.ink.origin, self.corner), self.ink.scale
        box = x + left * scale, y + top * scale, (right - left) * scale, (bottom - top) * scale
        digits = max(2, 1 - math.floor(math.log10(scale)))
        x, y, width, height = (round(float(value), digits) for value in box)
        return x, y, width, height

    def original(self, around: Box | None) -> Original | None:
        if self.picture is None:
            return of_strokes(self.strokes) if self.strokes else None
        if around is not None:
            around = around[0] - self.corner[0], around[1] - self.corner[1], *around[2:]
        return of_picture(self.picture, around)


def from_image(data: bytes) -> Field:
    picture = decode(data, _PICTURE_SIDE)
    return Field(find_all_ink(picture), picture)


def from_region(page: Picture, name: str, box: Box) -> Field:
    x, y, width, height = np.divide(box, page.scale)
    left, top = int(x), int(y)
    pixels = page.pixels[top : math.ceil(y + height), left : math.ceil(x + width)]
    if not pixels.size or math.prod(pixels.shape[:2]) < _ON_PAGE * width * height:
        rows, columns = (round(side * page.scale) for side in page.pixels.shape[:2])
        raise BadInput(
            f"The region {name!r} runs off the page, which is {columns}×{rows} pixels. "
            "Scan the page at the size that the regions were measured on.",
            code="region_outside_page",
        )
    picture = Picture(np.ascontiguousarray(pixels), page.scale)
    return Field(find_all_ink(picture), picture, corner=(left * page.scale, top * page.scale))


def from_paths(paths: Sequence[Floats]) -> Field:
    """Draw the strokes so that a digit comes out at one size, whatever the caller's unit."""
    left, top, width, height = bounds(paths) if paths else (0, 0, 0, 0)
    if max(width, height) < 1e-200:
        return Field(Ink(np.zeros((1, 1), np.float32), 1.0, (0, 0)), strokes=paths)
    sizes = np.array([np.ptp(path, axis=0) for path in paths])
    tall = np.maximum(sizes[:, 1], sizes[:, 0] / 8)
    digit_height = np.median(tall[tall >= 0.4 * tall.max()])
    if len(paths) > 40:  # perhaps a pen that keeps lifting, whose strokes are mere scraps
        digit_height = max(digit_height, min(width, height) / 40)
    scale = max(
        float(digit_height or height or width) / _DRAWN_HEIGHT,
        math.sqrt(width / _DRAWN_AREA) * math.sqrt(height),
        max(width, height) / _LONGEST_SIDE,
    )
    margin = 2 * _TAP_PEN
    placed = [(path - (left, top)) / scale + margin for path in paths]
    shape = round(height / scale) + 2 * margin, round(width / scale) + 2 * margin
    canvas = draw(placed, shape, _DRAWN_PEN)
    # A real pen leaves a point that is wider than its line; a tap on a screen does not.
    if taps := [path for path, size in zip(placed, sizes / scale, strict=True) if size.max() < 4]:
        canvas = np.maximum(canvas, draw(taps, shape, _TAP_PEN))
    coverage = canvas * np.float32(1 / 255)
    return Field(Ink(coverage, scale, (left - margin * scale, top - margin * scale)), strokes=paths)
