"""Write a text on a line in one writer's hand, at twice the size that the reader sees.

Lengths are in digit heights, measured from the middle of the line with y downwards.
"""

import math
from dataclasses import dataclass
from itertools import pairwise
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from model.arrays import Floats, Pixels
from model.data.strings.cursive import spline
from model.data.strings.glyphs import Glyph
from model.data.strings.pen import hurried, mark
from model.nets.reader_architecture import DIGIT_HEIGHT, DIGITS, MARKS, STRIP_HEIGHT

ZOOM = 2
_SUBPIXEL_BITS = 3


@dataclass(frozen=True)
class Style:
    """One writer's habits on one day."""

    height: float = DIGIT_HEIGHT  # in the strip's pixels
    stretch: float = 1.0
    slant: float = 0.0  # added to the writer's own
    gap: float = 0.25  # negative where digits overlap
    unevenness: float = 0.06
    zero_size: float = 1.0
    joins: float = 0.0  # the chance that the pen stays down between two digits
    pen: int = 3  # in zoomed pixels
    tremor: float = 0.0
    haste: float = 0.0  # the chance of each slip of the pen: a hook, a tail, an end cut short

    @classmethod
    def at_random(cls, dice: Random) -> "Style":
        return cls(
            height=dice.triangular(15, 26, DIGIT_HEIGHT - 0.5),
            stretch=math.exp(dice.triangular(-0.52, 0.7, 0)),
            slant=dice.gauss(0, 0.17) if dice.random() < 0.75 else dice.uniform(0.1, 0.8),
            gap=dice.uniform(-0.08, 0.2) if dice.random() < 0.6 else dice.triangular(0, 0.9, 0.2),
            unevenness=dice.triangular(0.02, 0.2, 0.06),
            zero_size=dice.uniform(0.55, 0.9) if dice.random() < 0.3 else 1.0,
            joins=dice.uniform(0.2, 0.8) if dice.random() < 0.15 else 0.0,
            pen=dice.choices(range(1, 7), (12, 42, 27, 12, 5, 2))[0],
            tremor=dice.uniform(0.005, 0.025) if dice.random() < 0.1 else 0.0,
            haste=dice.choice((0.03, 0.1, 0.3)),
        )


class Writing(NamedTuple):
    ink: Pixels  # bright on black, ZOOM times the strip's size
    spans: list[tuple[float, float]]  # each character's left and right, in the strip's pixels


class _Shape(NamedTuple):
    """A character about to be placed: pen strokes, or a picture and its affine map."""

    width: float
    strokes: list[Floats]
    picture: Pixels | None = None
    mapping: Floats | None = None


def write(text: str, glyphs: list[Glyph | None], style: Style, dice: Random) -> Writing:
    """`glyphs` holds one for each character; None for a mark, which is drawn afresh."""
    slants = [glyph.slant for glyph in glyphs if glyph] or [0.0]
    natural = sum(slants) / len(slants)
    lean = natural * style.stretch * (1 - max(0.0, style.slant))
    shapes = [
        _mark(character, index == len(text) - 1, lean, dice)
        if glyph is None
        else _distorted(character, glyph, natural, style, dice)
        for index, (character, glyph) in enumerate(zip(text, glyphs, strict=True))
    ]
    centres = _space(text, shapes, style, dice)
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


def _distorted(character: str, glyph: Glyph, natural: float, style: Style, dice: Random) -> _Shape:
    """`natural` is the mean slant of the string's glyphs, which each is drawn towards."""
    size = min(1.25, max(0.55, dice.gauss(1, style.unevenness)))
    if character == "0":
        size = max(0.5, size * style.zero_size)
    elif character in DIGITS and dice.random() < (0.12 if character == "1" else 0.02):
        size = dice.uniform(0.45, 0.75)
    elif character == "1" and dice.random() < 0.12:
        size = dice.uniform(1.2, 1.55)
    across = style.stretch * dice.uniform(0.85, 1.18) * math.sqrt(size)
    across = min(across, 1.5 / max(glyph.width, 0.1))
    drop = (1 - size) * dice.uniform(-0.3, 0.5) + dice.gauss(0, style.unevenness / 2)
    lean = dice.gauss(0, 0.08) + across * (
        glyph.slant * max(0.0, style.slant) + 0.3 * (glyph.slant - natural)
    )
    turn = dice.gauss(0, 0.08)
    linear = np.array([[across, lean], [turn, size]])
    width = glyph.width * across

    if glyph.picture is not None:
        mapping = linear / len(glyph.picture)
        shift = (0, drop) - mapping @ (glyph.middle, (len(glyph.picture) - 1) / 2)
        return _Shape(width, [], glyph.picture, np.column_stack([mapping, shift]))

    assert glyph.points is not None
    x, y = glyph.points.T
    bulge = 0.25 - y * y
    bent = np.column_stack(
        [
            x * (1 + dice.gauss(0, 0.4) * y) + dice.gauss(0, 0.2) * bulge,
            y + dice.gauss(0, 0.35) * bulge + dice.gauss(0, 0.25) * x * y,
        ]
    )
    if style.tremor:
        bent += np.random.default_rng(dice.getrandbits(32)).normal(0, style.tremor, bent.shape)
    points = bent @ linear.T + (0, drop)
    strokes = [points[stroke] for stroke in glyph.strokes]
    return _Shape(width, hurried(character, strokes, style.haste, dice))


def _mark(character: str, last: bool, lean: float, dice: Random) -> _Shape:
    strokes = mark(character, last, dice)
    width = max(0.1, float(np.ptp(strokes[0][:, 0]))) if character == "-" else 0.12
    return _Shape(width, [stroke @ np.array([[1, 0], [-lean, 1]]) for stroke in strokes])


def _space(text: str, shapes: list[_Shape], style: Style, dice: Random) -> list[float]:
    centres = [shape.width / 2 for shape in shapes[:1]]
    for pair, (left, right) in zip(pairwise(text), pairwise(shapes), strict=True):
        gap = style.gap + dice.gauss(0, 0.05 + abs(style.gap) / 4)
        if pair[0] in MARKS or pair[1] in MARKS:
            gap = max(gap * 0.7, dice.uniform(0.05, 0.28))
        elif min(left.width, right.width) < 0.25:  # a bare stroke would vanish into its neighbour
            gap = max(gap, dice.uniform(0.1, 0.25))
        gap += 0.6 * style.pen / (style.height * ZOOM)
        pitch = (left.width + right.width) / 2 + max(gap, -0.25 * min(left.width, right.width))
        centres.append(centres[-1] + max(pitch, (7 if pair[0] == pair[1] else 5) / style.height))
    return centres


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
