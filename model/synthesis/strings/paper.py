"""Put writing on paper and take its picture: patterns, rules, boxes, fading, blur and noise."""

import math
from random import Random

import cv2
import numpy as np

from model.arrays import Floats, Pixels
from model.imaging import to_pixels
from model.nets.reader_architecture import STRIP_HEIGHT
from model.synthesis.strings.handwriting import Writing, draw
from model.synthesis.strings.style import ZOOM

_SHEET = (96, 512)


class Paper:
    """A stock of patterned sheets, made once, from which each string takes a cutting."""

    def __init__(self, rng: np.random.Generator, sheets: int = 160) -> None:
        makers = (_waves, _waves, _waves, _lattice, _grain, _grain, _squares)
        self._patterns = [_standardise(makers[i % len(makers)](rng)) for i in range(sheets)]
        self._clouds = [_standardise(_smooth(rng, rng.uniform(1.5, 8))) for _ in range(16)]
        self._noise = [_standardise(_smooth(rng, rng.uniform(0.3, 0.9))) for _ in range(8)]

    def photograph(self, writing: Writing, dice: Random) -> Pixels:
        """The strip that the reader would make of it. The writing's ink gets drawn on."""
        roll = dice.random()
        clean, patterned = roll < 0.33, roll > 0.62
        if not clean:
            _clutter(writing, dice)
        width = writing.ink.shape[1] // ZOOM
        small = cv2.resize(writing.ink, (width, STRIP_HEIGHT), interpolation=cv2.INTER_AREA)
        strip = small.astype(np.float32) / max(int(small.max()), 120)
        if clean:
            return to_pixels(strip * dice.uniform(0.9, 1.3))

        fading = dice.triangular(0, 0.25, 0.03)
        strip *= np.clip(1 - fading * (1 + _cutting(self._clouds, width, dice)), 0.1, 1)
        if dice.random() < 0.08:  # a pen that skips, or a ruled line that was taken out
            row = dice.randrange(4, STRIP_HEIGHT - 4)
            strip[row : row + 1] *= dice.uniform(0, 0.5)
        if dice.random() < 0.7:
            strip = np.asarray(cv2.GaussianBlur(strip, (5, 5), dice.triangular(0.3, 1.05, 0.45)))
        strip /= max(float(strip.max()), 0.25)
        if patterned:
            strength = dice.triangular(0.015, 0.13, 0.04)
            pattern = strength * _cutting(self._patterns, width, dice)
            strip += pattern * (1 - 0.6 * strip)
            strip += dice.uniform(0, 0.04) * _cutting(self._clouds, width, dice)
        strip += dice.triangular(0, 0.05, 0) * _cutting(self._noise, width, dice)
        if dice.random() < 0.3:  # a tight crop has no paper above and below
            strip[: dice.randint(0, 4)] = 0
            strip[STRIP_HEIGHT - dice.randint(0, 4) :] = 0
        return to_pixels((strip - dice.uniform(-0.03, 0.06)) * dice.uniform(0.85, 1.45))


def _cutting(sheets: list[Floats], width: int, dice: Random) -> Floats:
    sheet = dice.choice(sheets)
    top = dice.randrange(len(sheet) - STRIP_HEIGHT)
    band = sheet[top : top + STRIP_HEIGHT]
    if width >= band.shape[1]:
        return np.take(band, np.arange(width), axis=1, mode="wrap")
    left = dice.randrange(band.shape[1] - width)
    return band[:, left : left + width]


def _clutter(writing: Writing, dice: Random) -> None:
    ink = writing.ink
    height, width = ink.shape
    printed = np.zeros_like(ink)
    pen, shade = dice.choice((1, 1, 2, 3)), dice.randint(60, 255)

    def rule(y: float, tilt: float = 0) -> Floats:
        return np.array([[0, y - tilt], [width, y + tilt]])

    if dice.random() < 0.25:  # an underline, which digits may hang through
        draw(printed, [rule(dice.triangular(44, 63, 55), dice.gauss(0, 2))], pen, shade)
    if dice.random() < 0.06:
        draw(printed, [rule(dice.uniform(1, 11), dice.gauss(0, 2))], pen, shade)
    if dice.random() < 0.05:  # faint ruling anywhere
        draw(printed, [rule(dice.uniform(12, 44), dice.gauss(0, 2))], 1, dice.randint(50, 140))
    if writing.spans and dice.random() < 0.07:
        top, bottom = dice.uniform(-6, 6), height - dice.uniform(-4, 6)
        walls = [
            writing.spans[0][0] - dice.uniform(3, 7),
            writing.spans[-1][1] + dice.uniform(3, 7),
        ]
        gaps = [(a[1], b[0]) for a, b in zip(writing.spans, writing.spans[1:], strict=False)]
        if all(right - left > 4 for left, right in gaps):  # a box for each digit
            walls += [(left + right) / 2 for left, right in gaps]
        sides = [np.array([[x * ZOOM, top], [x * ZOOM, bottom]]) for x in walls]
        draw(printed, [rule(top), rule(bottom), *sides], pen, shade)
    if dice.random() < 0.08:  # the ends of strokes from the line above or below
        edge, inwards = dice.choice(((0, 1), (height, -1)))
        for x in (dice.uniform(0, width) for _ in range(dice.randint(1, 3))):
            tip = x + dice.gauss(0, 5), edge + inwards * dice.uniform(1, 6)
            draw(ink, [np.array([(x, edge - 4 * inwards), tip])], 3)
    if dice.random() < 0.1:  # dust, fainter or higher than a decimal point
        for x in (dice.uniform(0, width) for _ in range(dice.randint(1, 4))):
            y = dice.uniform(0, height)
            darkness = dice.randint(60, 255 if y < 20 else 110)
            draw(printed, [np.array([(x, y), (x + 1, y + 1)])], dice.choice((1, 2)), darkness)
    np.maximum(ink, printed, out=ink)


def _standardise(sheet: Floats) -> Floats:
    level = sheet - np.median(sheet)
    return np.asarray(level / max(level.std(), level.max() / 4), np.float32)


def _smooth(rng: np.random.Generator, size: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(rng.standard_normal(_SHEET, np.float32), (0, 0), size))


def _ripple(rng: np.random.Generator, angle: float, period: float, sway: float) -> Floats:
    y, x = np.indices(_SHEET, np.float32)
    along, across = (
        x * math.cos(angle) + y * math.sin(angle),
        y * math.cos(angle) - x * math.sin(angle),
    )
    across += sway * np.sin(along / rng.uniform(6, 40) + across / rng.uniform(20, 90))
    return np.asarray((1 + np.cos(across * (2 * math.pi / period))) / 2)


def _waves(rng: np.random.Generator) -> Floats:
    """The fine curved lines of security printing."""
    angle = rng.normal(0, 0.15) if rng.random() < 0.5 else rng.uniform(0, math.pi)
    lines = _ripple(rng, angle, rng.uniform(2.2, 7), rng.uniform(0, 8)) ** rng.uniform(1, 3)
    return np.asarray(lines * (1 + 0.3 * _standardise(_smooth(rng, 8))))


def _lattice(rng: np.random.Generator) -> Floats:
    one, other = _waves(rng), _waves(rng)
    return np.asarray(rng.choice([1, -1]) * one * other if rng.random() < 0.4 else one + other)


def _grain(rng: np.random.Generator) -> Floats:
    return _smooth(rng, rng.uniform(0.5, 1.3))


def _squares(rng: np.random.Generator) -> Floats:
    angle, period = rng.normal(0, 0.05), rng.uniform(6, 26)
    rows, columns = (_ripple(rng, angle + turn, period, 0.3) for turn in (0, math.pi / 2))
    return np.asarray(np.maximum(rows, columns) ** (period**2 / 8))
