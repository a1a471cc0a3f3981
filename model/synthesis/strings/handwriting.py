"""Write a text on a line in one writer's hand, at twice the size that the reader sees.

Lengths are in digit heights, measured from the middle of the line with y downwards.
"""

import math
from itertools import pairwise
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from model.arrays import Floats, Pixels
from model.nets.reader_architecture import DIGITS, STRIP_HEIGHT
from model.synthesis.strings.cursive import spline
from model.synthesis.strings.glyphs import Glyph
from model.synthesis.strings.layout import lay_out
from model.synthesis.strings.style import ZOOM, Style

_SUBPIXEL_BITS = 3


class Writing(NamedTuple):
    ink: Pixels  # bright on black, ZOOM times the strip's size
    spans: list[tuple[float, float]]  # each character's left and right, in the strip's pixels


def write(text: str, glyphs: list[Glyph | None], style: Style, dice: Random) -> Writing:
    """`glyphs` holds one for each character; None for a mark, which is drawn afresh."""
    shapes, centres = lay_out(text, glyphs, style, dice)
    unit = style.height * ZOOM
    margin = dice.uniform(0.15, 0.5) + abs(style.slant) / 2
    length = centres[-1] + shapes[-1].width / 2 if text else dice.uniform(1, 4)
    ink = np.zeros((STRIP_HEIGHT * ZOOM, math.ceil((length + 2 * margin) * unit / 8) * 8), np.uint8)

    rise = dice.gauss(0, 0.09) / max(length, 2)
    level = STRIP_HEIGHT / 2 * ZOOM + dice.gauss(0, 1.1) * ZOOM - rise * length * unit / 2
    line = np.array([[1, -style.slant], [rise, 1]]) * unit
    origins = [np.array([margin * unit, level]) + line[:, 0] * centre for centre in centres]

    for shape, origin in zip(shapes, origins, strict=True):
        if shape.picture is not None and shape.mapping is not None:
            _stamp(ink, shape.picture, line @ shape.mapping, origin)
    if any(shape.picture is not None for shape in shapes):
        ink = _change_pen(ink, style.pen, dice)
    strokes = [[s @ line.T + o for s in sh.strokes] for sh, o in zip(shapes, origins, strict=True)]
    joins = _joins(text, strokes, origins, style, dice)
    draw(ink, [stroke for character in strokes for stroke in character] + joins, style.pen)

    halves = [shape.width * unit / 2 for shape in shapes]
    spans = [((o[0] - h) / ZOOM, (o[0] + h) / ZOOM) for o, h in zip(origins, halves, strict=True)]
    return Writing(ink, spans)


def draw(ink: Pixels, strokes: list[Floats], pen: int, shade: int = 255) -> None:
    fixed = [(stroke * (1 << _SUBPIXEL_BITS)).astype(np.int32) for stroke in strokes]
    edge = cv2.LINE_AA if pen in (1, 2, 4) else cv2.LINE_8  # OpenCV's widths go up in twos
    cv2.polylines(ink, fixed, False, shade, max(pen - (pen == 4), 1), edge, _SUBPIXEL_BITS)


def _joins(
    text: str, strokes: list[list[Floats]], origins: list[Floats], style: Style, dice: Random
) -> list[Floats]:
    """Ligatures: zeros joined along their tops, and a pen that is not lifted."""
    unit = style.height * ZOOM
    joins = []
    for index, (left, right) in enumerate(pairwise(text) if style.joins else ()):
        if left not in DIGITS or right not in DIGITS or style.gap > 0.4:
            continue
        if left == right == "0":
            top = np.array([style.slant, -1]) * unit * style.zero_size * dice.uniform(0.25, 0.45)
            start, end = origins[index] + top, origins[index + 1] + top
        elif strokes[index] and strokes[index + 1] and dice.random() < style.joins:
            start, end = strokes[index][-1][-1], strokes[index + 1][0][0]
            if start[0] < origins[index][0] or abs(start[1] - end[1]) > 0.65 * unit:
                continue
        else:
            continue
        sag = np.array([0, dice.uniform(-0.03, 0.12) * unit])
        joins.append(spline(np.array([start, (start + end) / 2 + sag, end])))
    return joins


def _stamp(ink: Pixels, picture: Pixels, mapping: Floats, origin: Floats) -> None:
    left = max(0, int(origin[0]) - 56)
    window = ink[:, left : left + 112]
    mapping[:, 2] += origin - (left, 0)
    np.maximum(window, cv2.warpAffine(picture, mapping, window.shape[::-1]), out=window)


def _change_pen(ink: Pixels, pen: int, dice: Random) -> Pixels:
    """Bring pictured strokes, whose width is whatever it was, closer to the chosen pen."""
    solid = (ink > 100).astype(np.uint8)
    area = cv2.countNonZero(solid)
    core = cv2.countNonZero(cv2.erode(solid, np.ones((2, 2), np.uint8)))
    width = 1.3 * area / max(area - core, 1)
    change = round(pen + 0.5 - width + dice.uniform(-0.5, 0.5))
    if change > 0:
        return np.asarray(cv2.dilate(ink, np.ones((min(change, 2) + 1,) * 2, np.uint8)), np.uint8)
    if change < 0 and width > 3.5:
        thinned = cv2.erode(ink, np.ones((2 + (change < -1 and width > 5),) * 2, np.uint8))
        return np.asarray(cv2.convertScaleAbs(thinned, alpha=1.2), np.uint8)
    return ink
