"""What else gets onto a sheet. Each stain gives its optical density, [rows, columns, 3]."""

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
_LETTERING = "ACDEFGHIKLMNOPRSTUVY  "


class Sheet(NamedTuple):
    canvas: Canvas
    written: Floats  # the pen's coverage
    strength: float  # of its ink

    def blank(self) -> Floats:
        return np.zeros(self.canvas.shape, np.float32)

    def anywhere(self, dice: Random) -> tuple[int, int]:
        return dice.randrange(self.canvas.shape[1]), dice.randrange(self.canvas.shape[0])


Stain = Callable[[Sheet, Random, Generator], Floats]


def wear(shape: Shape, height: float, rng: Generator) -> Floats:
    """How much of some print is left at each place."""
    noise = smooth_noise(rng, shape, height * rng.uniform(0.1, 1.5))
    return np.clip(1 + rng.triangular(0, 0.1, 0.6) * noise, 0, 1.3)


def rubber_stamp(sheet: Sheet, dice: Random, rng: Generator) -> Floats:
    """Part of a round or square stamp or seal, with its lettering."""
    (rows, columns), height = sheet.canvas.shape, sheet.canvas.unit
    marks = np.zeros((rows, columns), np.uint8)
    size, pen = height * dice.uniform(0.4, 1), max(round(height * dice.uniform(0.04, 0.1)), 1)
    for y in range(dice.randrange(round(size) + 1), rows, round(size * dice.uniform(1.5, 4)) + 1):
        text = "".join(dice.choices(_LETTERING, k=dice.randint(3, 14)))
        start = dice.randint(-columns // 2, columns // 2), y
        cv2.putText(marks, text, start, cv2.FONT_HERSHEY_SIMPLEX, size / 22, 255, pen, cv2.LINE_AA)
    turn = cv2.getRotationMatrix2D((columns / 2, rows / 2), dice.gauss(0, 35), 1)
    marks = np.asarray(cv2.warpAffine(marks, turn, (columns, rows)), np.uint8)
    radius, angle = height * dice.choice((2, 3, 5, 40)), dice.uniform(0, 2 * math.pi)
    x, y = sheet.anywhere(dice)
    centre = round(x + radius * math.cos(angle)), round(y + radius * math.sin(angle))
    for ring in range(dice.randint(1, 3)):
        cv2.circle(marks, centre, round(radius + ring * height * 0.7), 255, pen, cv2.LINE_AA)
    ink = _STAMP_INKS[dice.choices(range(4), (4, 3, 3, 1))[0]]
    strength = sheet.strength * dice.uniform(0.12, 0.35 if ink[0] == 1 else 0.65) / 255
    return tinted(marks * wear((rows, columns), height / 3, rng), strength * ink)


def watermark(sheet: Sheet, dice: Random, rng: Generator) -> Floats:
    """A pale emblem under the form: rings of beads, rays or lines, and lettering around them."""
    (rows, columns), height = sheet.canvas.shape, sheet.canvas.unit
    y, x = np.indices((rows, columns), np.float32)
    radius, angle = height * spread(rng, 2.5, 14), dice.uniform(0, 2 * math.pi)
    through = sheet.anywhere(dice)
    x, y = x - through[0] + radius * math.cos(angle), y - through[1] + radius * math.sin(angle)
    bands = [_ornament(height, dice) for _ in range(dice.randint(2, 6))]
    unrolled = np.vstack([np.zeros_like(bands[0]), *bands, np.zeros_like(bands[0])])
    turned = (np.arctan2(y, x) - angle + 3 * math.pi) % (2 * math.pi)
    inwards = radius - np.hypot(x, y) + dice.uniform(len(bands[0]), len(unrolled) - len(bands[0]))
    around, inwards = np.array([turned * radius % unrolled.shape[1], inwards], np.float32)
    marks = cv2.remap(unrolled, around, inwards, cv2.INTER_LINEAR)
    soft = blur(marks * wear((rows, columns), height, rng), height * dice.uniform(0.01, 0.06))
    ink = np.exp(rng.normal(0, 0.15, 3)) * np.array(dice.choice(_WATERMARK_INKS))
    is_grey = np.ptp(ink) < 0.4  # then only its paleness sets it apart from the pen
    ink += dice.triangular(0, 0.6, 0) * (ink.mean() - ink)  # poor light dulls its colour
    strength = 0.45 * min(sheet.strength, 0.7) if is_grey else spread(rng, 0.15, 0.7)
    return tinted(soft, strength * dice.uniform(0.3, 1) / 255 * ink)


def _ornament(height: float, dice: Random) -> Pixels:
    """One band of an emblem, laid out straight."""
    kind, size = dice.random(), max(round(height * dice.triangular(0.15, 1.4, 0.8)), 3)
    band = np.zeros((round(size * dice.uniform(1.2, 2)), round(24 * height)), np.uint8)
    pen = max(round(size * dice.uniform(0.06, 0.2)), 1)
    if kind < 0.6:
        text = "".join(dice.choices(_LETTERING, k=120))
        face = dice.choice((cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_TRIPLEX))
        cv2.putText(band, text, (0, size), face, size / 22, 255, pen, cv2.LINE_AA)
    elif kind < 0.9:
        axes = max(round(size * dice.uniform(0.08, 0.25)), 1), size // dice.choice((2, 3, 5))
        for place in range(0, band.shape[1], round(axes[0] * dice.uniform(2.5, 5))):
            cv2.ellipse(band, (place, len(band) // 2), axes, 0, 0, 360, 255, -1, cv2.LINE_AA)
    else:
        band[:pen] = 255
    return band


def show_through(sheet: Sheet, dice: Random, rng: Generator) -> Floats:
    """Writing on the other side, or an entry that was rubbed out."""
    ghost = np.roll(sheet.written[:, ::-1], sheet.anywhere(dice), axis=(1, 0))
    faint = blur(ghost, sheet.canvas.unit * dice.uniform(0.04, 0.1))
    return tinted(faint, min(sheet.strength, 0.7) * dice.uniform(0.08, 0.25) * colour(rng))


def dust(sheet: Sheet, dice: Random, rng: Generator) -> Floats:
    """Smaller and fainter than a decimal point."""
    specks = sheet.blank()
    for _ in range(dice.randint(1, 8)):
        specks[sheet.anywhere(dice)[::-1]] = dice.uniform(0.2, 1) * sheet.canvas.unit / 20
    return tinted(blur(specks, dice.uniform(0.4, 0.9)), sheet.strength * np.ones(3))


def shaded_band(sheet: Sheet, dice: Random, rng: Generator) -> Floats:
    """The edge of a tinted row or column."""
    band, (x, y) = sheet.blank(), sheet.anywhere(dice)
    band[dice.choice((np.s_[:y], np.s_[y:], np.s_[:, :x], np.s_[:, x:]))] = 1
    return tinted(band, dice.uniform(0.05, 0.45) * colour(rng))


def blot(sheet: Sheet, dice: Random, rng: Generator) -> Floats:
    """Spilt ink or a punched hole, which may hide a character."""
    marks, radius = sheet.blank(), sheet.canvas.unit * dice.uniform(0.25, 0.5)
    rows, columns = np.nonzero(sheet.written > 0.3)
    hit = dice.randrange(len(rows)) if len(rows) else None
    x, y = sheet.anywhere(dice) if hit is None else (int(columns[hit]), int(rows[hit]))
    cv2.circle(marks, (x, y), round(radius), 1, -1)
    return tinted(blur(marks, 0.8), 2.5 * colour(rng))


def staple(sheet: Sheet, dice: Random, rng: Generator) -> Floats:
    """Or a paper clip, or a hair on the scanner's glass."""
    marks, height = sheet.blank(), sheet.canvas.unit
    axes = round(height * dice.uniform(0.6, 1.2)), round(height * dice.uniform(0.05, 0.25))
    pen = max(round(0.1 * height), 1)
    cv2.ellipse(marks, sheet.anywhere(dice), axes, dice.uniform(0, 180), 0, 330, 1, pen)
    return tinted(blur(marks, 0.6), sheet.strength * colour(rng))


SHARES: dict[Stain, float] = {
    rubber_stamp: 0.07,
    watermark: 0.16,
    show_through: 0.1,
    dust: 0.2,
    shaded_band: 0.06,
}
# Never trained on, so that they show what the reader does with ink that it does not know.
HELD_OUT: tuple[Stain, ...] = (blot, staple)
