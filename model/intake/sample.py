"""One digit, in any of its three forms, made ready for a network."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np

from model.arrays import FRAME_SIZE, Box, Floats, Frame
from model.detection.ink_finder import Ink, find_ink
from model.detection.original import Original, of_picture
from model.detection.pieces import choose_digit, find_pieces
from model.detection.segmenter import shipped_segmenter
from model.detection.strokes import bounds, draw, parse_strokes
from model.errors import BadInput
from model.files.images import Picture, decode
from model.intake.frame import make_frame
from model.schema import InputKind

_SHAPE, _ROW_LENGTHS = (FRAME_SIZE, FRAME_SIZE), [FRAME_SIZE] * FRAME_SIZE
_DRAWN_SIZE, _DRAWN_PEN = 80, 3
_WIDEST_DIGIT = 1.9  # times its height


@dataclass(slots=True)
class Sample:
    kind: InputKind
    frame: Frame | None  # None when there is no ink
    box: Box | None = None  # where the digit is, in the caller's coordinates
    doubt: str | None = None  # a reason not to accept any answer
    original: Original | None = field(default=None, repr=False)


def from_image(data: bytes) -> Sample:
    return from_picture(decode(data))


def from_picture(picture: Picture) -> Sample:
    frame, box, doubt = digit_in(find_ink(picture, shipped_segmenter()))
    return Sample("image", frame, box, doubt, of_picture(picture, None if doubt else box))


def from_strokes(strokes: object) -> Sample:
    return from_paths(parse_strokes(strokes))


def from_paths(paths: Sequence[Floats]) -> Sample:
    if not paths:
        return Sample("strokes", None)
    left, top, width, height = bounds(paths)
    scale = max(width, height, 1e-300) / _DRAWN_SIZE
    margin = 2 * _DRAWN_PEN
    placed = [(path - (left, top)) / scale + margin for path in paths]
    shape = round(height / scale) + 2 * margin, round(width / scale) + 2 * margin
    coverage = draw(placed, shape, _DRAWN_PEN) * np.float32(1 / 255)
    frame, box, doubt = digit_in(
        Ink(coverage, scale, (left - margin * scale, top - margin * scale))
    )
    return Sample("strokes", frame, box, doubt, paths)


def from_pixels(pixels: object) -> Sample:
    frame = _parse_pixels(pixels)
    return Sample("pixels", frame if np.count_nonzero(frame) else None)


def digit_in(ink: Ink) -> tuple[Frame | None, Box | None, str | None]:
    pieces, labels = find_pieces(ink.coverage)
    if not pieces:
        return None, None, None
    digit, several = choose_digit(pieces, labels.shape)
    window = np.s_[digit.top : digit.bottom, digit.left : digit.right]
    coverage = ink.coverage[window]
    if len(digit.labels) < len(pieces):
        # Growing the digit's own pieces by a pixel keeps their soft edges.
        own = np.isin(labels[window], digit.labels).view(np.uint8)
        coverage = coverage * cv2.dilate(own, np.ones((3, 3), np.uint8))
    several = several or _WIDEST_DIGIT < digit.width / digit.height < 8
    return make_frame(coverage), ink.box(digit), "several_digits" if several else None


def _parse_pixels(pixels: object) -> Frame:
    if isinstance(pixels, np.ndarray) and (pixels.shape, pixels.dtype) == (_SHAPE, np.uint8):
        return pixels
    rows = pixels.tolist() if isinstance(pixels, np.ndarray) else pixels
    if isinstance(rows, list) and _is_square(rows):
        try:  # whole numbers from 0 to 255, the usual case, convert several times faster as bytes
            return np.ndarray(_SHAPE, np.uint8, b"".join(map(bytearray, rows)))
        except (TypeError, ValueError):
            if all(type(v) in (int, float) and 0 <= v <= 255 for row in rows for v in row):
                return _rounded(np.array(rows, np.float32))
    raise BadInput(
        "`pixels` must be 28 rows of 28 numbers from 0 to 255. Send other sizes as an image.",
        code="bad_pixels",
    )


def _is_square(rows: list[Any]) -> bool:
    return [type(row) is list and len(row) for row in rows] == _ROW_LENGTHS


def _rounded(values: Floats) -> Frame:
    if 0 < values.max() <= 1:
        raise BadInput("`pixels` seems to run from 0 to 1. Multiply by 255.", code="bad_pixels")
    return values.round().astype(np.uint8)
