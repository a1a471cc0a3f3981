"""Find the line in a photo of one digit, which may fill the photo or be a speck in it.

The line finder takes a long straight stroke for ruling, though here it may be half of a 7. The ink
finder was trained on such photos, so its ink is used instead.
"""

import cv2
import numpy as np

from model.arrays import Floats
from model.detection.baseline import Baseline
from model.detection.ink_finder import Ink
from model.detection.overview import Overview
from model.detection.pieces import choose_digit, find_pieces, rings_among
from model.detection.window import Window

_WIDEST_DIGIT = 1.5  # digit heights
_LONGEST_PART = 2.7  # the longest line, in its own heights, that may be a digit's loop or bar


def may_be_one_digit(window: Window, lines: list[Baseline]) -> bool:
    return not (window.boxed or _has_number(lines, _LONGEST_PART))


def lone_digit_lines(ink: Ink, lines: list[Baseline]) -> list[Baseline] | None:
    """The line of the ink's one digit, and those of `lines` that are sure; or else None."""
    pieces, labels = find_pieces(ink.coverage)
    if not pieces or rings_among(pieces):
        return None
    digit, several = choose_digit(pieces, labels.shape)
    # With no lines to fall back on, any ink is kept, or the field would be called blank.
    if lines and (several or digit.width > _WIDEST_DIGIT * digit.height):
        return None
    left, top, width, height = ink.box(digit)
    if _has_number(lines, _WIDEST_DIGIT) or _is_column(lines):
        # The line finder is overruled only by one unbroken stroke, of which its lines are parts.
        unbroken = pieces[0].mass > 0.9 * sum(piece.mass for piece in pieces)
        if not unbroken or height < 1.4 * max(line.height for line in lines):
            return None
    own = Baseline(np.array([left, left + width]), np.full(2, top + height / 2), height)

    ends, others = own.x.tolist(), []
    for line in lines:
        if own.covers(line.x, line.y, across=1, down=0.65).any():  # a sign may stand beside it
            ends += line.x[[0, -1]].tolist() if line.height > 0.5 * height else []
        elif line.presence > 0.9 and line.height > 0.5 * height:
            others.append(line)
    found = [Baseline(np.array([min(ends), max(ends)]), own.y, height), *others]
    return sorted(found, key=lambda line: line.y.mean())


def ink_in_overview(overview: Overview, ink: Ink) -> Floats:
    """The ink's coverage, resampled to the overview's pixels."""
    x, y = (
        ((axis - origin) / ink.scale - 0.5).astype(np.float32)
        for axis, origin in zip(overview.grid(), ink.origin, strict=True)
    )
    return np.asarray(cv2.remap(ink.coverage, x, y, cv2.INTER_LINEAR), np.float32)


def _has_number(lines: list[Baseline], longer_than: float) -> bool:
    return any(line.length > longer_than and line.presence > 0.97 for line in lines)


def _is_column(lines: list[Baseline]) -> bool:
    sure = sum(line.presence > 0.9 for line in lines)
    return sure > 2 or (sure > 0 and sum(line.length > 0.95 for line in lines) > 1)
