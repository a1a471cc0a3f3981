"""Ink without a network: in drawings and clean scans, all that is not background is ink."""

import cv2
import numpy as np

from model.arrays import Floats, Pixels
from model.imaging import resize, rim_of

_TINY = 20  # pixels on the longer side: too few to hold paper as well as a digit
_SMALL = 48  # pixels; a picture this small counts as tiny if its background is black or white
_FLAT = 6  # grey levels within which a background counts as one colour
_MIN_CONTRAST = 40
_ZOOM = 96  # shorter crops are enlarged to this, so that their pieces separate cleanly


def clean_ink(grey: Pixels) -> tuple[Floats, float, tuple[int, int]] | None:
    """The ink's coverage map, scale and top left corner; None if the ink finder is needed."""
    background = _tiny_background(grey)
    if not (tiny := background is not None):
        background = _flat_background(grey)
    if background is None:
        return None
    contrast = np.asarray(cv2.absdiff(grey, np.full_like(grey, background)), np.uint8)
    peak = int(contrast.max())
    if peak <= (_MIN_CONTRAST // 2 if tiny else _FLAT // 2):
        return np.zeros((1, 1), np.float32), 1.0, (0, 0)
    if peak < _MIN_CONTRAST and not tiny:
        return None

    inked = contrast > peak // 5
    x, y, width, height = cv2.boundingRect(inked.view(np.uint8))
    at_edge = min(x, y, grey.shape[1] - x - width, grey.shape[0] - y - height) == 0
    marks = inked[y : y + height, x : x + width].view(np.uint8)
    # On photographed paper, a tight crop cannot be told from a digit among lines and edges.
    may_be_lines = at_edge and not _is_pure(background)
    on_rim = int(rim_of(inked).sum()) if at_edge else 0
    if not tiny and (may_be_lines or not _is_only_writing(marks, grey.shape, on_rim)):
        return None
    # A margin, where the picture has one, shows that the ink is not cut off by the edge.
    left, top = max(x - 2, 0), max(y - 2, 0)
    crop = contrast[top : y + height + 2, left : x + width + 2]
    full_ink = _full_ink(crop, peak)
    zoom = (
        _ZOOM / max(crop.shape) if max(crop.shape) < _ZOOM / 2 else min(_ZOOM / min(crop.shape), 1)
    )
    zoom = zoom if zoom > 1 or zoom < 0.5 else 1
    levels = (crop if zoom == 1 else resize(crop, zoom)).astype(np.float32)
    if zoom < 1:
        full_ink = min(full_ink, 0.8 * float(levels.max()))
    return np.clip(levels * (1.15 / full_ink) - 0.15, 0, 1), 1 / zoom, (left, top)


def _flat_background(grey: Pixels) -> int | None:
    counts = cv2.calcHist(
        [np.ascontiguousarray(grey[::2, ::2])], [0], None, [256], [0, 256]
    ).ravel()
    rim = rim_of(grey)
    on_rim = np.bincount(rim)
    level = int(on_rim.argmax())

    def within(histogram: list[float], tolerance: int) -> float:
        return sum(histogram[max(level - tolerance, 0) : level + tolerance + 1])

    used, histogram = counts.nonzero()[0].tolist(), counts.tolist()
    farthest = max(level - used[0], used[-1] - level)
    total, flat = sum(histogram), within(histogram, _FLAT)
    # Texture, shadow and faint ruling put many pixels just off the background; ink puts few there.
    near_flat = within(histogram, max(farthest // 5, _FLAT)) - flat
    rim_is_flat = within(on_rim.tolist(), _FLAT) > 0.6 * len(rim)
    return (
        level if rim_is_flat and flat > 0.45 * total and near_flat <= 0.6 * (total - flat) else None
    )


def _tiny_background(grey: Pixels) -> int | None:
    """The background of a tight crop, taken from its corners and rim: the rest may be ink."""
    if max(grey.shape) > _SMALL:
        return None
    corners = grey[[0, 0, -1, -1], [0, -1, 0, -1]]
    rim = np.concatenate([rim_of(grey), corners.repeat(len(grey))])
    level = int(np.median(rim))
    is_even = np.mean(np.abs(rim.astype(np.int16) - level) <= 2 * _FLAT) > 0.75
    return level if _is_pure(level) or (is_even and max(grey.shape) <= _TINY) else None


def _is_pure(level: int) -> bool:
    return min(level, 255 - level) <= _FLAT


def _full_ink(contrast: Pixels, peak: int) -> float:
    """The contrast that counts as solid ink. It is well below the peak: a pen presses unevenly."""
    return float(cv2.mean(contrast, (contrast > peak // 4).view(np.uint8))[0])


def _is_only_writing(marks: Pixels, shape: tuple[int, ...], on_rim: int) -> bool:
    """Whether the tightly cropped marks are surely free of ruling, boxes and shadows."""
    height, width = marks.shape
    outlines, _ = cv2.findContours(marks, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    length = sum(cv2.arcLength(outline, True) for outline in outlines)
    pen = 2 * cv2.countNonZero(marks) / max(length, 1)
    if pen > max(0.3 * max(height, width), 0.1 * max(shape)) or _is_boxed(marks):
        return False
    if on_rim:  # ruling and shadows run off the picture, but so does a cropped digit, or its tail
        fills = height > 0.9 * shape[0] or (height > 0.5 * shape[0] and on_rim < 2 * pen)
        return fills and width < 1.3 * height and len(outlines) <= 4 and pen > 0.04 * height
    return not _is_underlined(marks)


def _is_underlined(marks: Pixels) -> bool:
    """Whether a thin, level line is much wider than the other ink, unlike the base of a 2."""
    height, width = marks.shape
    ruled = cv2.reduce(marks, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel() > 0.7 * width
    if width < 0.6 * height or not 0 < ruled.sum() < 0.1 * height:
        return False
    near_rule = np.convolve(ruled, np.ones(5), "same") > 0
    rest = np.flatnonzero(marks[~near_rule].any(axis=0))
    if not len(rest):
        return True
    overhang = min(rest[0], width - 1 - rest[-1])  # the top of a 7 sticks out on one side only
    return bool(rest[-1] - rest[0] < (0.7 if overhang > 0.1 * width else 0.5) * width)


def _is_boxed(inked: Pixels) -> bool:
    band = max(min(inked.shape) // 16, 2)
    sides = inked[:band], inked[-band:], inked[:, :band].T, inked[:, -band:].T
    return min(inked.shape) > 0.3 * max(inked.shape) and all(
        np.count_nonzero(side.any(axis=0)) > 0.85 * side.shape[1] for side in sides
    )
