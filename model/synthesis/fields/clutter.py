"""Stains and stray marks on a sheet. Each gives its optical density, [rows, columns, 3]."""

import math
from collections.abc import Callable
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from model.arrays import Floats, Pixels
from model.imaging import blur
from model.synthesis.fields.canvas import Canvas
from model.synthesis.paper import tinted
from model.synthesis.stationery import Shape, colour, smooth_noise, spread

_STAMP_INKS = np.array([(0.25, 1.3, 1.2), (1.2, 1.3, 0.4), (0.9, 1.35, 0.5), (1, 1, 1)])
_WATERMARK_INKS = (
    (0.05, 0.9, 1.5),
    (0.2, 0.9, 1.3),
    (0.2, 1.2, 1.2),
    (1.2, 0.5, 0.9),
    (1.1, 0.7, 0.3),
    (0.6, 0.6, 0.6),
)
_HIGHLIGHTER_INKS = np.array(
    [
        (0.02, 0.06, 1.2),
        (0.02, 0.06, 1.2),
        (0.6, 0.05, 0.9),
        (0.03, 0.8, 0.35),
        (0.02, 0.4, 1.1),
        (0.8, 0.2, 0.05),
    ]
)
_LETTERING = "ACDEFGHIKLMNOPRSTUVY  "


class Sheet(NamedTuple):
    canvas: Canvas
    written: Floats  # the pen's coverage
    strength: float  # the ink's optical density
    bounds: Floats  # the field's writing: left, top, right and bottom, in pixels

    def blank(self) -> Floats:
        return np.zeros(self.canvas.shape, np.float32)

    def anywhere(self, rng: Random) -> tuple[int, int]:
        return rng.randrange(self.canvas.shape[1]), rng.randrange(self.canvas.shape[0])


Stain = Callable[[Sheet, Random, Generator], Floats]


def wear(shape: Shape, height: float, rng: Generator) -> Floats:
    """How much of some print is left at each place."""
    noise = smooth_noise(rng, shape, height * rng.uniform(0.1, 1.5))
    return np.clip(1 + rng.triangular(0, 0.1, 0.6) * noise, 0, 1.3)


def rubber_stamp(sheet: Sheet, rng: Random, np_rng: Generator) -> Floats:
    """Part of a round or square stamp or seal, with its lettering."""
    (rows, columns), height = sheet.canvas.shape, sheet.canvas.unit
    marks = np.zeros((rows, columns), np.uint8)
    size, pen = height * rng.uniform(0.4, 1), max(round(height * rng.uniform(0.04, 0.1)), 1)
    for y in range(rng.randrange(round(size) + 1), rows, round(size * rng.uniform(1.5, 4)) + 1):
        text = "".join(rng.choices(_LETTERING, k=rng.randint(3, 14)))
        start = rng.randint(-columns // 2, columns // 2), y
        cv2.putText(marks, text, start, cv2.FONT_HERSHEY_SIMPLEX, size / 22, 255, pen, cv2.LINE_AA)
    turn = cv2.getRotationMatrix2D((columns / 2, rows / 2), rng.gauss(0, 35), 1)
    marks = np.asarray(cv2.warpAffine(marks, turn, (columns, rows)), np.uint8)
    radius, angle = height * rng.choice((2, 3, 5, 40)), rng.uniform(0, 2 * math.pi)
    x, y = sheet.anywhere(rng)
    centre = round(x + radius * math.cos(angle)), round(y + radius * math.sin(angle))
    for ring in range(rng.randint(1, 3)):
        cv2.circle(marks, centre, round(radius + ring * height * 0.7), 255, pen, cv2.LINE_AA)
    ink = _STAMP_INKS[rng.choices(range(4), (4, 3, 3, 1))[0]]
    strength = sheet.strength * rng.uniform(0.12, 0.35 if ink[0] == 1 else 0.65) / 255
    return tinted(marks * wear((rows, columns), height / 3, np_rng), strength * ink)


def watermark(sheet: Sheet, rng: Random, np_rng: Generator) -> Floats:
    """A pale emblem under the form: rings of beads, rays or lines, and lettering around them."""
    (rows, columns), height = sheet.canvas.shape, sheet.canvas.unit
    y, x = np.indices((rows, columns), np.float32)
    radius, angle = height * spread(np_rng, 2.5, 14), rng.uniform(0, 2 * math.pi)
    through = sheet.anywhere(rng)
    x, y = x - through[0] + radius * math.cos(angle), y - through[1] + radius * math.sin(angle)
    bands = [_ornament(height, rng) for _ in range(rng.randint(2, 6))]
    unrolled = np.vstack([np.zeros_like(bands[0]), *bands, np.zeros_like(bands[0])])
    turned = (np.arctan2(y, x) - angle + 3 * math.pi) % (2 * math.pi)
    inwards = radius - np.hypot(x, y) + rng.uniform(len(bands[0]), len(unrolled) - len(bands[0]))
    around, inwards = np.array([turned * radius % unrolled.shape[1], inwards], np.float32)
    marks = cv2.remap(unrolled, around, inwards, cv2.INTER_LINEAR)
    soft = blur(marks * wear((rows, columns), height, np_rng), height * rng.uniform(0.01, 0.06))
    ink = np.exp(np_rng.normal(0, 0.15, 3)) * np.array(rng.choice(_WATERMARK_INKS))
    is_grey = np.ptp(ink) < 0.4  # then only its paleness sets it apart from the pen
    ink += rng.triangular(0, 0.6, 0) * (ink.mean() - ink)  # poor light dulls its colour
    strength = 0.45 * min(sheet.strength, 0.7) if is_grey else spread(np_rng, 0.15, 0.7)
    return tinted(soft, strength * rng.uniform(0.3, 1) / 255 * ink)


def _ornament(height: float, rng: Random) -> Pixels:
    """One band of an emblem, laid out straight."""
    kind, size = rng.random(), max(round(height * rng.triangular(0.15, 1.4, 0.8)), 3)
    band = np.zeros((round(size * rng.uniform(1.2, 2)), round(24 * height)), np.uint8)
    pen = max(round(size * rng.uniform(0.06, 0.2)), 1)
    if kind < 0.6:
        text = "".join(rng.choices(_LETTERING, k=120))
        face = rng.choice((cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_TRIPLEX))
        cv2.putText(band, text, (0, size), face, size / 22, 255, pen, cv2.LINE_AA)
    elif kind < 0.9:
        axes = max(round(size * rng.uniform(0.08, 0.25)), 1), size // rng.choice((2, 3, 5))
        for place in range(0, band.shape[1], round(axes[0] * rng.uniform(2.5, 5))):
            cv2.ellipse(band, (place, len(band) // 2), axes, 0, 0, 360, 255, -1, cv2.LINE_AA)
    else:
        band[:pen] = 255
    return band


def show_through(sheet: Sheet, rng: Random, np_rng: Generator) -> Floats:
    """Writing on the other side, or an entry that was rubbed out."""
    ghost = np.roll(sheet.written[:, ::-1], sheet.anywhere(rng), axis=(1, 0))
    return through_paper(ghost, sheet, rng, np_rng)


def through_paper(ghost: Floats, sheet: Sheet, rng: Random, np_rng: Generator) -> Floats:
    faint = blur(ghost, sheet.canvas.unit * rng.uniform(0.025, 0.1))
    return tinted(faint, min(sheet.strength, 1) * rng.uniform(0.08, 0.36) * colour(np_rng))


def dust(sheet: Sheet, rng: Random, np_rng: Generator) -> Floats:
    """Specks, smaller and fainter than a decimal point."""
    specks = sheet.blank()
    for _ in range(rng.randint(1, 8)):
        specks[sheet.anywhere(rng)[::-1]] = rng.uniform(0.2, 1) * sheet.canvas.unit / 20
    return tinted(blur(specks, rng.uniform(0.4, 0.9)), sheet.strength * np.ones(3))


def shaded_band(sheet: Sheet, rng: Random, np_rng: Generator) -> Floats:
    """The edge of a tinted row or column."""
    band, (x, y) = sheet.blank(), sheet.anywhere(rng)
    band[rng.choice((np.s_[:y], np.s_[y:], np.s_[:, :x], np.s_[:, x:]))] = 1
    return tinted(band, rng.uniform(0.05, 0.45) * colour(np_rng))


def coloured_row(sheet: Sheet, rng: Random, np_rng: Generator) -> Floats:
    """A printed band under the whole of the writing, which may be darker than the pen."""
    band, (_, top, _, bottom) = sheet.blank(), sheet.bounds
    above, below = (sheet.canvas.unit * rng.uniform(0, 0.7) for _ in range(2))
    band[max(round(top - above), 0) : max(round(bottom + below), 0)] = 1
    ink = np.array([rng.uniform(0.15, 1) for _ in range(3)]) if rng.random() < 0.7 else np.ones(3)
    return tinted(band, spread(np_rng, 0.2, 1.3) * ink)


def highlighter(sheet: Sheet, rng: Random, np_rng: Generator) -> Floats:
    """One or two strokes of a marker over the writing; grey, as a copier leaves it, at times."""
    marks, height = sheet.blank(), sheet.canvas.unit
    left, top, right, bottom = sheet.bounds
    for _ in range(rng.choice((1, 1, 2))):
        x = left - height * rng.uniform(-0.6, 1.5), right + height * rng.uniform(-0.9, 1.5)
        middle, half = (
            rng.gauss((top + bottom) / 2, 0.15 * height),
            rng.uniform(0.3, 0.9) * height,
        )
        tilt = rng.gauss(0, 0.08 * height)
        stroke = sheet.blank()
        ends = np.array([(x[0], middle - tilt), (x[1], middle + tilt)])
        if rng.random() < 0.5:  # a round tip
            cv2.polylines(stroke, [ends.astype(np.int32)], False, 1, max(round(1.6 * half), 1))
        else:
            corners = np.vstack([ends - (0, half), ends[::-1] + np.array((0, half))])
            cv2.fillConvexPoly(stroke, corners.astype(np.int32), 1)
        marks += stroke * rng.uniform(0.4, 1)
    ink = _HIGHLIGHTER_INKS[rng.randrange(len(_HIGHLIGHTER_INKS))]
    ink = np.full(3, rng.uniform(0.2, 0.9)) if rng.random() < 0.15 else ink * rng.uniform(0.6, 1.6)
    return tinted(blur(marks * wear(sheet.canvas.shape, 2 * height, np_rng), 0.7), ink)


def streak(sheet: Sheet, rng: Random, np_rng: Generator) -> Floats:
    """A straight line along the whole page, as dirt on a sheet feeder's glass leaves."""
    marks, upright = sheet.blank(), rng.random() < 0.7
    for _ in range(rng.choice((1, 1, 2, 3))):
        (x, y), width = (
            sheet.anywhere(rng),
            math.ceil(sheet.canvas.unit * spread(np_rng, 0.02, 0.14)),
        )
        marks[np.s_[:, x : x + width] if upright else np.s_[y : y + width]] = rng.uniform(0.3, 1)
    return tinted(blur(marks, 0.6), sheet.strength * spread(np_rng, 0.3, 1.5) * colour(np_rng))


def cup_ring(sheet: Sheet, rng: Random, np_rng: Generator) -> Floats:
    """The brown arc that a wet cup leaves."""
    marks, height = sheet.blank(), sheet.canvas.unit
    (x, y), radius, angle = sheet.anywhere(rng), 6 * height, rng.uniform(0, 2 * math.pi)
    centre = round(x + radius * math.cos(angle)), round(y + radius * math.sin(angle))
    cv2.circle(marks, centre, round(radius), 1, max(round(height * rng.uniform(0.1, 0.4)), 1))
    return tinted(
        blur(marks * wear(sheet.canvas.shape, height, np_rng), 1), np.array([0.3, 0.55, 0.9])
    )


def staple(sheet: Sheet, rng: Random, np_rng: Generator) -> Floats:
    """A staple, a paper clip or a hair on the scanner's glass."""
    marks, height = sheet.blank(), sheet.canvas.unit
    axes = round(height * rng.uniform(0.6, 1.2)), round(height * rng.uniform(0.05, 0.25))
    pen = max(round(0.1 * height), 1)
    cv2.ellipse(marks, sheet.anywhere(rng), axes, rng.uniform(0, 180), 0, 330, 1, pen)
    return tinted(blur(marks, 0.6), sheet.strength * colour(np_rng))


SHARES: dict[Stain, float] = {
    rubber_stamp: 0.07,
    watermark: 0.16,
    show_through: 0.14,
    dust: 0.2,
    shaded_band: 0.06,
    coloured_row: 0.04,
    highlighter: 0.06,
    streak: 0.04,
}
# Never trained on, so that they show what the reader does with ink that it does not know.
HELD_OUT: tuple[Stain, ...] = (cup_ring, staple)
