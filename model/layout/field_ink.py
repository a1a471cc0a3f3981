"""A field's ink, set upright, and the way back from it to the caller's coordinates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from model.arrays import Box, Corners, Floats
from model.files.images import Picture
from model.ink.finder import Ink
from model.ink.strokes import bounds, draw
from model.intake.original import Original, of_picture
from model.layout.field import Field, corners_of
from model.layout.page_ink import find_all_ink

_DRAWN_HEIGHT, _DRAWN_PEN, _TAP_PEN = 48, 2, 4
_DRAWN_AREA = 4_000_000
_LONGEST_SIDE = 30_000  # OpenCV's coordinates are 16-bit


@dataclass(frozen=True)
class FieldInk:
    ink: Ink
    picture: Picture | None = None
    strokes: Sequence[Floats] = ()
    to_page: Floats | None = None  # the homography from a cut-out picture to the caller's

    def box(self, left: float, top: float, right: float, bottom: float) -> Box:
        """From the ink's pixels to the caller's coordinates."""
        corners = np.array([corners_of((left, top, right - left, bottom - top))])
        corners = corners * self.ink.scale + self.ink.origin
        if self.to_page is not None:
            corners = cv2.perspectiveTransform(corners, self.to_page)
        digits = max(2, 1 - math.floor(math.log10(self.ink.scale)))
        x, y, width, height = (round(value, digits) for value in bounds(list(corners)))
        return x, y, width, height

    def original(self, around: Box | None) -> Original | None:
        if self.picture is None:
            return self.strokes or None
        return of_picture(self.picture, around if self.to_page is None else None)


def ink_of(field: Field) -> FieldInk:
    if not isinstance(field.source, Picture):
        return from_paths(field.source)
    if field.corners is None:
        return FieldInk(find_all_ink(field.source), field.source)
    picture, to_page = _cut_out(field.source, field.corners)
    return FieldInk(find_all_ink(picture), picture, to_page=to_page)


def _cut_out(page: Picture, corners: Corners) -> tuple[Picture, Floats]:
    on_page = np.array(corners, np.float32) / page.scale
    sides = np.linalg.norm(on_page - np.roll(on_page, -1, axis=0), axis=1)
    width, height = (max(1, round(float(sides[first::2].mean()))) for first in (0, 1))
    upright = np.array(corners_of((0, 0, width, height)), np.float32)
    # OpenCV counts from the middle of a pixel.
    mapping = cv2.getPerspectiveTransform(upright - 0.5, on_page - 0.5)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    pixels = cv2.warpPerspective(
        page.pixels, mapping, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    to_page = cv2.getPerspectiveTransform(upright * page.scale, on_page * page.scale)
    return Picture(np.asarray(pixels, np.uint8), page.scale), np.asarray(to_page, np.float64)


def from_paths(paths: Sequence[Floats]) -> FieldInk:
    """Draw the strokes so that a digit comes out at one size, whatever the caller's unit."""
    left, top, width, height = bounds(paths) if paths else (0, 0, 0, 0)
    if max(width, height) < 1e-200:
        return FieldInk(Ink(np.zeros((1, 1), np.float32), 1.0, (0, 0)), strokes=paths)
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
    return FieldInk(
        Ink(coverage, scale, (left - margin * scale, top - margin * scale)), strokes=paths
    )
