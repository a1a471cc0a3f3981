"""All that a page holds besides handwriting: ruling, boxes, bindings, edges and dirt."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from model.arrays import Floats
from model.detection.strokes import bounds, draw
from model.imaging import blur

Shape = tuple[int, int]  # rows and columns

# How much red, green and blue each absorbs: black or pencil, blue, violet, red, green.
_COLOURS = np.array(
    [(1, 1, 1), (1.25, 1.1, 0.45), (1, 1.25, 0.6), (0.3, 1.35, 1.3), (1.5, 0.6, 0.8)]
)
_COLOUR_SHARES = (0.4, 0.27, 0.1, 0.17, 0.06)


def spread(rng: Generator, low: float, high: float) -> float:
    """Log-uniform: as likely to be doubled as halved."""
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def colour(rng: Generator) -> Floats:
    pure = _COLOURS[rng.choice(len(_COLOURS), p=_COLOUR_SHARES)]
    washed: Floats = (1 + (pure - 1) * rng.uniform(0.2, 1)) * np.exp(rng.normal(0, 0.04, 3))
    return washed.astype(np.float32)


def smooth_noise(rng: Generator, shape: Shape, grain: float) -> Floats:
    """Noise of about unit size whose blobs are about `grain` pixels across."""
    cells = [min(math.ceil(side / grain) + 1, side) for side in shape]
    noise = rng.standard_normal(cells, np.float32)
    return np.asarray(cv2.resize(noise, shape[::-1], interpolation=cv2.INTER_CUBIC), np.float32)


def _centred_axes(shape: Shape) -> tuple[Floats, Floats]:
    y, x = (np.arange(side, dtype=np.float32) - side / 2 for side in shape)
    return x, y[:, None]


def tilted_axes(
    rng: Generator, shape: Shape, tilt: float, bend: float = 1
) -> tuple[Floats, Floats]:
    """Each pixel's place on a page that is turned, curved and seen in perspective."""
    x, y = _centred_axes(shape)
    angle = rng.normal(0, tilt)
    u, v = x * math.cos(angle) + y * math.sin(angle), y * math.cos(angle) - x * math.sin(angle)
    a, b, c, d = (rng.normal(0, 0.035 * bend / max(shape), 4) * rng.uniform(0, 2)).tolist()
    return u + a * v * v + b * u * v, v + c * u * u + d * u * v


def background_marks(
    rng: Generator,
    shape: Shape,
    height: float,
    pen: float,
    ink_strength: float,
    ink_colour: Floats,
    writing: Sequence[Floats],
) -> Floats:
    """Optical density, [rows, columns, 3]. Print is mostly fainter than the ink, but not always."""
    density = np.zeros((*shape, 3), np.float32)
    tilt, bend = rng.choice([0.04, 0.3], p=[0.75, 0.25]), rng.choice([1, 5], p=[0.85, 0.15])
    u, v = tilted_axes(rng, shape, tilt, bend)
    width = min(max(pen * spread(rng, 0.25, 1.3), 0.6), 5)
    strength = min(ink_strength * spread(rng, 0.15, 1.6), 1.5)
    print_colour = ink_colour if rng.random() < 0.3 else colour(rng)

    def add(marks: Floats, strength: float, tint: Floats) -> None:
        density[:] += marks[..., None] * (np.float32(strength) * tint)

    if rng.random() < 0.72:
        wear = np.exp(rng.uniform(0, 0.3) * smooth_noise(rng, shape, spread(rng, 3, 40)))
        add(_ruling(rng, u, v, height, width) * wear, strength, print_colour)
    if rng.random() < 0.2:
        add(_margin(rng, u, width), strength * rng.uniform(0.7, 2), colour(rng))
    if rng.random() < 0.22:
        thickness = min(max(round(width), 1), 3)
        add(
            _form(rng, shape, writing, thickness),
            ink_strength * spread(rng, 0.3, 1.5),
            print_colour,
        )
    if rng.random() < 0.22:
        add(_beyond_the_page(rng, shape, height, writing), spread(rng, 0.2, 2), colour(rng))
    if rng.random() < 0.3:
        specks = [rng.uniform(0, shape[::-1], (1, 2)) for _ in range(rng.integers(1, 8))]
        dirt = blur(draw(specks, shape, 1).astype(np.float32) / 255, spread(rng, 0.4, 1.2))
        add(dirt, ink_strength * rng.uniform(0.2, 1), colour(rng))
    return density


def security_pattern(rng: Generator, shape: Shape, height: float) -> Floats:
    """The fine waves, lattices and halftones of a cheque or a ballot, from 0 to 1."""

    def waves() -> Floats:
        along, across = tilted_axes(rng, shape, rng.choice([0.15, 2]))
        period = max(height * rng.uniform(0.08, 0.33), 2.2)
        sway = np.sin(
            along / (height * rng.uniform(0.3, 2)) + across / (height * rng.uniform(1, 4))
        )
        across += height * rng.uniform(0, 0.4) * sway
        return np.asarray((0.5 + 0.5 * np.cos(across * (2 * math.pi / period))) ** 2)

    kind = rng.random()
    if kind < 0.2:
        return np.clip(0.5 + 0.25 * smooth_noise(rng, shape, spread(rng, 1, 2.5)), 0, 1)
    pattern = waves() if kind < 0.65 else np.maximum(waves(), waves())
    if rng.random() < 0.3:  # printed only in patches, like a watermark
        pattern *= np.clip(4 * smooth_noise(rng, shape, height * spread(rng, 0.4, 3)), 0, 1)
    return pattern


def _line(distance: Floats, width: float) -> Floats:
    return np.clip(width / 2 + 0.5 - np.abs(distance), 0, min(width, 1))


def _ruling(rng: Generator, u: Floats, v: Floats, height: float, width: float) -> Floats:
    """Lined, squared or dotted paper. Exercise books print every fourth or fifth line bold."""
    kind = rng.choice(["lined", "squared", "dots"], p=[0.26, 0.68, 0.06])
    spacing = height * (spread(rng, 0.4, 2.5) if kind == "lined" else spread(rng, 0.1, 1.3))
    spacing = max(spacing, 3, 3 * width)
    bold_every = int(rng.choice([0, 0, 2, 4, 5]))
    faint, dash = rng.uniform(0.25, 0.7), spread(rng, 2.5, 8) if rng.random() < 0.3 else 0

    def repeated(position: Floats, period: float, thickness: float) -> Floats:
        turns = position / period
        return _line((turns - np.rint(turns)) * period, thickness)

    def lines(across: Floats, along: Floats) -> Floats:
        across = across + rng.uniform(0, 5 * spacing)
        marks = repeated(across, spacing, width)
        if dash:
            marks *= repeated(along, dash, dash / 2)
        if bold_every:
            marks = np.maximum(faint * marks, repeated(across, spacing * bold_every, width * 1.3))
        return marks

    if kind == "lined":
        return lines(v, u) if rng.random() < 0.85 else lines(u, v)
    if kind == "dots":
        return 2 * repeated(u, spacing, width + 1) * repeated(v, spacing, width + 1)
    return np.asarray(np.maximum(lines(v, u), lines(u, v) * rng.uniform(0.6, 1.1)))


def _margin(rng: Generator, u: Floats, width: float) -> Floats:
    """A single or double line, or a narrow patterned border."""
    shape = len(u), len(u[0])
    across = u - rng.uniform(-0.5, 0.5) * shape[1]
    if rng.random() < 0.3:
        pattern = smooth_noise(rng, shape, spread(rng, 1.5, 5)).clip(0)
        return np.asarray(_line(across, spread(rng, 2, 7)) * (0.3 + pattern))
    second = _line(across - 3 * width, width) if rng.random() < 0.5 else 0
    return np.asarray(_line(across, width * spread(rng, 1, 2)) + second)


def _form(rng: Generator, shape: Shape, writing: Sequence[Floats], thickness: int) -> Floats:
    """A box around the writing, a row of such boxes, or a line to write on."""
    anywhere = np.tile(shape[::-1], 2) * rng.uniform(0.2, 0.5, 4)
    x, y, width, height = bounds(writing) if writing else anywhere.tolist()
    above, below = height * rng.uniform(-0.08, 0.45, 2)
    before, after = height * rng.uniform(0, 0.6, 2)
    left, top, right, bottom = x - before, y - above, x + width + after, y + height + below
    if rng.random() < 0.4:
        extra = height * rng.uniform(0.3, 1.5, 2)
        outlines = [np.array([(left - extra[0], bottom), (right + extra[1], bottom)])]
    else:
        box = np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
        pitch = (right - left) * rng.choice([1, 1.15])
        outlines = [
            np.add(box, (pitch * step, 0)) for step in ([0] if rng.random() < 0.6 else [-1, 0, 1])
        ]
    angle = rng.normal(0, 0.025)
    turn, middle = np.array([[1, angle], [-angle, 1]]), np.array([x + width / 2, y + height / 2])
    turned = [(outline - middle) @ turn + middle for outline in outlines]
    return draw(turned, shape, thickness).astype(np.float32) / 255


def _beyond_the_page(
    rng: Generator, shape: Shape, height: float, writing: Sequence[Floats]
) -> Floats:
    """The sheet's edge with the desk behind it, and perhaps a spiral binding along it."""
    angle = rng.integers(4) * math.pi / 2 + rng.normal(0, 0.1)
    normal = np.array([math.cos(angle), math.sin(angle)], np.float32)
    x, y = _centred_axes(shape)
    middle = np.array(shape[::-1]) / 2
    out, along = x * normal[0] + y * normal[1], y * normal[0] - x * normal[1]
    clear = max((float(((path - middle) @ normal).max()) for path in writing), default=0.0)
    edge = max(
        clear + rng.uniform(0.05, 0.3) * height + 2,
        float(middle @ abs(normal)) * rng.uniform(0.2, 0.94),
    )
    marks = np.clip(out - edge, 0, 1) * _desk(rng, shape) * rng.uniform(0, 1)
    marks += _line(out - edge, spread(rng, 0.7, 4)) * rng.uniform(0, 1)
    if rng.random() < 0.5:
        marks += _spiral(rng, out - edge, along, room=edge - clear - 2)
    return np.asarray(marks.clip(0), np.float32)


def _desk(rng: Generator, shape: Shape) -> Floats:
    """Mottled, or with the long streaks of wood."""
    grain = smooth_noise(rng, shape, spread(rng, 2, 15))
    if rng.random() < 0.6:
        u, v = tilted_axes(rng, shape, tilt=2, bend=3)
        stretched = u / spread(rng, 3, 15) + shape[1] / 2, v + shape[0] / 2
        grain = np.asarray(cv2.remap(grain, *stretched, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT))
    return 1 + rng.uniform(0, 0.6) * grain


def _spiral(rng: Generator, out: Floats, along: Floats, room: float) -> Floats:
    """Holes or loops of wire, which reach at most `room` pixels onto the sheet."""
    pitch = spread(rng, 7, 45)
    step = (along + out * rng.uniform(-0.3, 0.3)) % pitch - pitch / 2
    half_length, half_width = pitch * rng.uniform(0.3, 1.2), pitch * rng.uniform(0.15, 0.3)
    middle = half_length - min(rng.uniform(0, 2) * half_length, room)
    radius = np.hypot(step / half_width, (out - middle) / half_length)
    if rng.random() < 0.4:
        return np.asarray(np.clip(4 * (1 - radius), 0, 1))
    return _line((radius - 1) * half_width, half_width * rng.uniform(0.25, 0.7))
