"""Find the handwriting in a picture of a digit.

A photo is segmented twice: a coarse pass over all of it gives the writing's place and size, and a
close-up pass sees the writing at the size that the network was mostly trained on.
"""

import math
import operator
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from model.arrays import Box, Floats, Pixels
from model.detection.clean import clean_ink
from model.detection.features import may_be_light_on_dark
from model.detection.pieces import Piece, choose_digit, find_pieces
from model.detection.segmenter import SMALL_TILE, TILE, Segmenter
from model.files.images import Picture
from model.imaging import resample, resize

_CLOSE_UP_HEIGHT = 52  # a character's height, in pixels
_CLOSE_UP_MARGIN = 18
_MAX_ENLARGEMENT = 1.5  # enlarging a small photo further shows only its noise
_CLOSE_UP_AREA = 900 * 900
_SMALLEST_SEEN = 14  # pixels; for smaller writing the coarse pass is repeated at twice the zoom
_MAX_COARSE_PASSES = 3
_DARK_BOARD = 100  # a background darker than this may be a blackboard


@dataclass(frozen=True)
class Ink:
    """Pixel (x, y) of `coverage` is at `origin` + (x, y)·`scale` in the caller's coordinates."""

    coverage: Floats  # from 0 for paper to 1 for ink; all zero on a blank page
    scale: float
    origin: tuple[float, float]

    def box(self, piece: Piece) -> Box:
        x, y = self.origin[0] + piece.left * self.scale, self.origin[1] + piece.top * self.scale
        return x, y, piece.width * self.scale, piece.height * self.scale


def find_ink(picture: Picture, segment: Segmenter) -> Ink:
    return find_clean_ink(picture) or _placed(picture, *_ink_in_photo(picture.pixels, segment))


def find_clean_ink(picture: Picture) -> Ink | None:
    """The ink of a drawing or a clean scan; None if the picture needs the network."""
    found = clean_ink(picture.grey)
    return None if found is None else _placed(picture, *found)


def _placed(picture: Picture, coverage: Floats, scale: float, corner: tuple[int, int]) -> Ink:
    x, y = corner
    return Ink(coverage, scale * picture.scale, (x * picture.scale, y * picture.scale))


class _CoarsePass(NamedTuple):
    """What the coarse pass found. The box and the size are in the photo's pixels."""

    coverage: Floats
    zoom: float
    box: Box  # around all the writing
    character_size: float
    prominence: float


def _ink_in_photo(pixels: Pixels, segment: Segmenter) -> tuple[Floats, float, tuple[int, int]]:
    chalk = _coarse_pass(~pixels, segment) if may_be_light_on_dark(pixels) else None
    # On a dark board the gaps between strokes can pass for ink, and on paper a glint for chalk.
    is_board = chalk is not None and np.median(pixels[::8, ::8]) < _DARK_BOARD
    coarse = None if is_board else _coarse_pass(pixels, segment)
    if chalk and (coarse is None or chalk.prominence > 2 * coarse.prominence):
        pixels, coarse = ~pixels, chalk
    if coarse is None:
        return np.zeros((1, 1), np.float32), 1.0, (0, 0)
    left, top, width, height = coarse.box
    zoom = min(
        _CLOSE_UP_HEIGHT / coarse.character_size,
        max(_MAX_ENLARGEMENT, 0.6 * _CLOSE_UP_HEIGHT / coarse.character_size),
        math.sqrt(_CLOSE_UP_AREA / (width * height)),
    )
    columns, rows = _surroundings(left, width, zoom), _surroundings(top, height, zoom)
    crop = pixels[rows, columns]
    close_up = segment(resize(crop, zoom), widest_stroke=25)

    # Blend the passes: the coarse one sees the whole page's ruling, the close-up the strokes.
    finer = max(zoom, coarse.zoom)
    close_up = resize(close_up, finer / zoom) if finer > zoom else close_up
    step, corner = coarse.zoom / finer, np.array([columns.start, rows.start]) * coarse.zoom
    enlarged = resample(coarse.coverage, corner, step, close_up.shape)
    coarse_weight = 0.5 * np.clip(coarse.character_size * coarse.zoom / _SMALLEST_SEEN - 0.5, 0, 1)
    blend = close_up + np.float32(coarse_weight) * (enlarged - close_up)
    return blend, 1 / finer, (columns.start, rows.start)


def _surroundings(start: float, length: float, zoom: float) -> slice:
    """The span with a margin on both sides, so that it at least fills the small tile."""
    margin = max(_CLOSE_UP_MARGIN, (SMALL_TILE - 2 - length * zoom) / 2) / zoom
    return slice(math.ceil(max(start - margin, 0)), int(start + length + margin))


def _coarse_pass(pixels: Pixels, segment: Segmenter) -> _CoarsePass | None:
    height, width = pixels.shape[:2]
    # A strip is given the area of a photo, so that its characters are not shrunk to nothing.
    zoom = max(TILE / max(height, width), math.sqrt(TILE * TILE / 2 / (height * width)))
    zoom = min(zoom, max(SMALL_TILE / max(height, width), 1), 16 * TILE / max(height, width))
    coarse = None
    for _ in range(_MAX_COARSE_PASSES):
        coverage = segment(resize(pixels, zoom), widest_stroke=41)
        pieces = [piece for piece in find_pieces(coverage)[0] if _is_writing(piece, coverage)]
        if pieces:
            main, _ = choose_digit(pieces, coverage.shape)
            around = [piece for piece in pieces if piece.mass > 0.02 * main.mass]
            box = Ink(coverage, 1 / zoom, (0, 0)).box(reduce(operator.or_, around))
            size = max(main.height, min(main.width, 2 * main.height) / 1.3) / zoom
            coarse = _CoarsePass(
                coverage, zoom, box, size, main.prominence(coverage.shape) / zoom**2
            )
            if main.height >= _SMALLEST_SEEN:
                break
        if zoom >= 1:
            break
        zoom = min(2 * zoom, 1)
    return coarse


def _is_writing(piece: Piece, coverage: Floats) -> bool:
    surest = coverage[piece.top : piece.bottom, piece.left : piece.right].max()
    return piece.size >= 5 and bool(surest > 0.6)
