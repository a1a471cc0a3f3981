"""A photo of one digit, which may fill it or be a speck in it.

The line finder knows fields, where a long straight stroke is ruling. Here it is half of a 7, and
intake's ink finder, which was taught on such photos, is the better judge.
"""

import cv2
import numpy as np

from model.arrays import Floats
from model.files.images import Picture
from model.ink.finder import Ink, find_ink
from model.ink.pieces import choose_digit, find_pieces, rings_among
from model.layout.baseline import Baseline
from model.layout.overview import Overview
from model.layout.window import Window

_LONGEST = 1.5  # in digit heights


def may_be_one_digit(window: Window, lines: list[Baseline]) -> bool:
    sure = [line for line in lines if line.presence > 0.9]
    is_number = any(line.length > _LONGEST and line.presence > 0.97 for line in lines)
    is_column = len(sure) > 2 or (bool(sure) and sum(line.length > 0.95 for line in lines) > 1)
    return not (window.boxed or is_number or is_column)


def find_lone_digit(window: Window, lines: list[Baseline]) -> tuple[Ink, list[Baseline]] | None:
    """The ink, and its line. Of the line finder's `lines`, those that are sure are kept."""
    ink = find_ink(Picture(window.pixels, 1))
    pieces, labels = find_pieces(ink.coverage)
    if not pieces or rings_among(pieces):
        return None
    digit, several = choose_digit(pieces, labels.shape)
    if several or digit.width > _LONGEST * digit.height:
        return None
    left, top, width, height = ink.box(digit)
    own = Baseline(np.array([left, left + width]), np.full(2, top + height / 2), height)

    ends, others = own.x.tolist(), []
    for line in lines:
        if own.covers(line.x, line.y, across=1, down=0.65).any():  # a sign may stand beside it
            ends += line.x[[0, -1]].tolist() if line.height > 0.5 * height else []
        elif line.presence > 0.9 and line.height > 0.5 * height:
            others.append(line)
    found = [Baseline(np.array([min(ends), max(ends)]), own.y, height), *others]
    return ink, sorted(found, key=lambda line: line.y.mean())


def as_seen_in(overview: Overview, ink: Ink) -> Floats:
    x, y = (
        ((axis - origin) / ink.scale - 0.5).astype(np.float32)
        for axis, origin in zip(overview.grid(), ink.origin, strict=True)
    )
    return np.asarray(cv2.remap(ink.coverage, x, y, cv2.INTER_LINEAR), np.float32)
