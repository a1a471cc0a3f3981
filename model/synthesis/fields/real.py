"""Endless samples from real writing: each crop in other ink, on other paper, in another cell."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from random import Random

import cv2
import numpy as np
from numpy.random import Generator

from model.arrays import Floats, Pixels
from model.detection.baseline import Baseline
from model.detection.window import Window, sample
from model.imaging import blur, to_pixels
from model.nets.alphabet import DIGITS, MARKS, RUNS
from model.reading import strips
from model.synthesis import paper
from model.synthesis.fields import blots, clutter, samples
from model.synthesis.fields.canvas import Canvas
from model.synthesis.fields.crops import HEIGHT, Crop, Splicer, add_at
from model.synthesis.fields.rendering import RenderedField
from model.synthesis.fields.samples import LabelledStrip
from model.synthesis.stationery import colour, security_pattern, smooth_noise, spread
from model.synthesis.strings.writing import Line

_WORD_SHARE = 0.13
_SPLICED_SHARE = 0.5  # of the numbers whose writer has enough characters that can be cut out
_BLOTTED_SHARE = 0.015
_VIEWS, _REPEATS = 2, 2  # augmented views of each rendered field, and the uses of each view
_MARGIN = HEIGHT  # paper that is added around a crop to make a cell of it
_STAINS = (
    clutter.highlighter,
    clutter.coloured_row,
    clutter.streak,
    clutter.show_through,
    clutter.dust,
    clutter.dust,
)


class Pool:
    """Crops to sample from, with prolific writers and frequent labels down-weighted."""

    def __init__(self, crops: Sequence[Crop], labels: Sequence[str]) -> None:
        pairs = [(crop.writer, label) for crop, label in zip(crops, labels, strict=True)]
        repeats, overall = Counter(pairs), Counter(labels)
        weights = np.array([repeats[p] ** -0.5 * max(overall[p[1]], 20) ** -0.25 for p in pairs])
        _, writers = np.unique([crop.writer for crop in crops], return_inverse=True)
        weights /= np.bincount(writers, weights)[writers] / np.bincount(writers)[writers] ** 0.55
        is_number = np.array([crop.line.text[0] in DIGITS for crop in crops])
        for kind, share in ((is_number, 1 - _WORD_SHARE), (~is_number, _WORD_SHARE)):
            weights[kind] *= share / (weights[kind].sum() or 1)
        self.crops, self._cumulative = crops, list(accumulate(weights.tolist()))
        self._splicer = Splicer(crops)

    def any(self, rng: Random) -> Crop:
        return rng.choices(self.crops, cum_weights=self._cumulative)[0]

    def render(self, rng: Random, crowding: float = 0.3) -> tuple[RenderedField, bool]:
        """A random field, and whether its text is unmarked. `crowding` is a neighbour's chance."""
        crop = self.any(rng)
        if rng.random() < _SPLICED_SHARE:
            crop = self._splicer.spliced(crop, rng)
        neighbour = self.any(rng) if rng.random() < crowding else None
        rendered = _render(crop, neighbour, rng)
        if crop.seams and rng.random() < _BLOTTED_SHARE:
            rendered = blots.blotted(rendered, rng)
        return rendered, crop.unmarked


def of_strips(pool: Pool, rng: Random) -> Iterator[LabelledStrip]:
    def of_one_crop() -> list[LabelledStrip]:
        rendered, unmarked = pool.render(rng)
        views = (
            samples.strip_of(rendered, rendered.lines[0], rng, distortion=1) for _ in range(_VIEWS)
        )
        return [_labelled(written, unmarked) for written in views if written] * _REPEATS

    return (samples.varied(each, rng) for each in samples.shuffled(iter(of_one_crop, None), rng))


def column(pool: Pool, rng: Random) -> RenderedField:
    """Crops one above the other: the whole column, or one empty cell of it with a box.

    Every real crop holds one line, from which the finder would learn that real ink always does.
    """
    np_rng = np.random.default_rng(rng.getrandbits(32))
    crops = [pool.any(rng) for _ in range(rng.randint(2, 5))]
    pitch, strength = HEIGHT * rng.uniform(1.35, 2.3), spread(np_rng, 0.3, 2)
    width = round(max(np.ptp(crop.line.spans) for crop in crops) + HEIGHT * rng.uniform(0.4, 2))
    shape = round(pitch * len(crops)), width + 2 * _MARGIN
    density, ink = np.zeros((*shape, 3), np.float32), np.zeros(shape, np.float32)
    sheet = clutter.Sheet(Canvas(shape, HEIGHT, (0, 0)), ink, strength, np.zeros(4))
    empty, lines = rng.randrange(len(crops)) if rng.random() < 0.4 else None, []
    for row, crop in enumerate(crops):
        x = _MARGIN + rng.uniform(-crop.line.left, width - crop.line.right)
        y = (row + rng.gauss(0.5, 0.04)) * pitch - crop.level(crop.line.spans.mean())
        if row != empty:
            add_at(density, _writing_of(crop, strength * rng.uniform(0.9, 1.6)), x, y)
            add_at(ink, crop.ink / np.float32(255), x, y)
            lines.append(_moved(crop.line, round(x), round(y)))
        elif rng.random() < 0.5:
            add_at(ghost := sheet.blank(), crop.ink / np.float32(255), x, y)
            density += clutter.through_paper(ghost[:, ::-1].copy(), sheet, rng, np_rng)
    top, bottom = (0, shape[0]) if empty is None else (empty * pitch, (empty + 1) * pitch)
    if rng.random() < 0.7:
        box = np.array([_MARGIN, top, _MARGIN + width, bottom])
        density += _ruling(shape, box, strength, rng, np_rng)
    pixels = _pictured(density, crops[0].paper, strength, rng, np_rng)
    if empty is None:
        return RenderedField(Window.whole(pixels), (*lines,), to_pixels(ink))
    shift = np.array([[1.0, 0, _MARGIN], [0, 1, top], [0, 0, 1]])
    return RenderedField(
        Window(pixels, shift, width, pitch, boxed=True), (), np.zeros(shape, np.uint8)
    )


def plain_strip(crop: Crop) -> LabelledStrip:
    """The crop's undistorted strip, to measure on. A number's label is its digits alone."""
    ends = np.array([crop.line.left, crop.line.right])
    grid = Baseline(ends, crop.line.y + crop.line.rise * ends, HEIGHT).grid()
    ink, _ = sample(crop.ink, np.stack(grid, axis=-1, dtype=np.float32))
    strip = strips.cut(Window.whole(crop.pixels), grid, ink / 255)
    return _labelled(LabelledStrip(crop.line.text, strip), crop.line.text[0] in DIGITS)


def _labelled(written: LabelledStrip, unmarked: bool) -> LabelledStrip:
    """The strip with its label, and without a number's spans, which are only estimates."""
    if written.text in RUNS:
        return written
    text = "".join(symbol for symbol in written.text if not (unmarked and symbol in MARKS))
    return LabelledStrip(text, written.strip, None, unmarked)


def _render(crop: Crop, neighbour: Crop | None, rng: Random) -> RenderedField:
    np_rng = np.random.default_rng(rng.getrandbits(32))
    density, ink, line = crop.density(), crop.ink, crop.line
    strength = max(float(np.quantile(density[ink >= ink.max() / 2, 1], 0.7)), 0.08)
    density = _in_other_ink(density, rng, np_rng)

    in_cell, framing = rng.random() < 0.42, rng.random()
    if in_cell or framing < 0.15:
        density = np.pad(density, ((_MARGIN,) * 2, (_MARGIN,) * 2, (0, 0)))
        ink, line = np.pad(ink, _MARGIN), _moved(line, _MARGIN, _MARGIN)
    rows, columns = ink.shape
    level = line.y + line.rise * (line.left + line.right) / 2
    bounds = np.array([line.left, level - HEIGHT / 2, line.right, level + HEIGHT / 2])
    box = np.array([0, 0, columns, rows])
    if in_cell or neighbour or framing > 0.85:
        room = [rng.triangular(0.1, 1.1, 0.3), rng.triangular(0.1, 0.9, 0.25)]
        room += [rng.triangular(0.1, 1.1, 0.3), rng.triangular(0.1, 0.8, 0.2)]
        box = (bounds + np.multiply(room, (-1, -1, 1, 1)) * HEIGHT).clip(0, (columns, rows) * 2)
    if neighbour:
        _crowd(density, level, box, neighbour, strength, rng)
    if in_cell and rng.random() < 0.75:
        density += _ruling((rows, columns), box, strength, rng, np_rng)
    if rng.random() < 0.18:
        canvas = Canvas((rows, columns), HEIGHT, (0, 0))
        sheet = clutter.Sheet(canvas, ink * np.float32(1 / 255), min(strength, 1.2), bounds)
        density += rng.choice(_STAINS)(sheet, rng, np_rng)
    pixels = _pictured(density, crop.paper, strength, rng, np_rng)

    left, top, right, bottom = box.round().astype(int).tolist()
    lines = (_moved(line, -left, -top),)
    if in_cell and rng.random() < 0.75:
        shift = np.array([[1.0, 0, left], [0, 1, top], [0, 0, 1]])
        return RenderedField(
            Window(pixels, shift, right - left, bottom - top, boxed=True), lines, ink
        )
    shown = np.s_[top:bottom, left:right]
    return RenderedField(Window.whole(pixels[shown]), lines, ink[shown])


def _moved(line: Line, x: float, y: float) -> Line:
    return line._replace(spans=line.spans + x, y=line.y + y - line.rise * x)


def _in_other_ink(density: Floats, rng: Random, np_rng: Generator) -> Floats:
    """The ink made thicker or thinner, recoloured, and partly faded or masked."""
    shape, pen = (len(density), density.shape[1]), rng.random()
    if pen < 0.25:
        nib = np.ones(rng.choice(((2, 2), (2, 2), (1, 2), (2, 1), (3, 2))), np.uint8)
        density = np.asarray(cv2.dilate(density, nib), np.float32)
    elif pen < 0.45:
        density = 0.35 * density + 0.8 * cv2.erode(density, np.ones((2, 2), np.uint8))
    if rng.random() < 0.45:
        density = paper.tinted(density[..., 1], colour(np_rng))
    if rng.random() < 0.4:
        pressure = smooth_noise(np_rng, shape, HEIGHT * rng.uniform(0.1, 0.6))
        density = density * np.exp(rng.uniform(0.1, 0.45) * pressure)[..., None]
    # A mask is narrower than any digit but a 1, which it fades and never wipes out.
    for _ in range(rng.choice((0, 0, 0, 1, 2, 3))):
        x, y = rng.randrange(shape[1]), round(rng.gauss(shape[0] / 2, HEIGHT / 3))
        across, down = rng.choice(((7, 9), (9, 7), (HEIGHT, 3)))
        density[max(y, 0) : max(y + down, 0), x : x + across] *= rng.uniform(0, 0.3)
    return np.asarray(density, np.float32)


def _crowd(
    density: Floats, level: float, box: Floats, other: Crop, strength: float, rng: Random
) -> None:
    """Write another crop's line above the box, below it, or both. Its middle stays outside."""
    scrap = _writing_of(other, strength * rng.uniform(0.9, 1.6))
    middle = (other.line.left + other.line.right) / 2
    for side in rng.choice(((-1,), (1,), (-1, 1))):
        x, edge = rng.uniform(box[0], box[2]) - middle, abs(box[2 + side] - level)
        y = level + side * max(edge + HEIGHT * rng.uniform(-0.05, 0.45), 1.1 * HEIGHT)
        add_at(density, scrap, x, y - other.level(middle))


def _writing_of(crop: Crop, darkest: float) -> Floats:
    """The density of the crop's own line, without its paper and its neighbours."""
    own = crop.density() * blur(crop.ink * np.float32(2 / 255), 0.8).clip(0, 1)[..., None]
    return np.asarray(own * (darkest / max(float(own.max()), 0.1)), np.float32)


def _ruling(
    shape: tuple[int, int], box: Floats, strength: float, rng: Random, np_rng: Generator
) -> Floats:
    """Lines near the box's sides, and at times a row that runs through the writing."""
    layer, (rows, columns) = np.zeros(shape, np.uint8), shape
    left, top, right, bottom = (round(rng.gauss(side, 0.08 * HEIGHT)) for side in box)
    lean, pen = round(rng.gauss(0, 1.5)), rng.choice((1, 1, 2))
    levels = [
        top,
        bottom,
        *[rng.randint(min(top, bottom), max(top, bottom))] * (rng.random() < 0.15),
    ]
    for y in levels:
        if rng.random() < 0.8:
            cv2.line(layer, (0, y - lean), (columns, y + lean), 255, pen, cv2.LINE_AA)
    if rng.random() < 0.35:  # dotted rows
        period = rng.randint(4, 9)
        layer[:, np.arange(columns) % period >= rng.randint(2, period // 2)] = 0
    for x in (left, right):
        if rng.random() < 0.7:
            # A register's column may end in a heavy rule, which is darker than any digit.
            heavy = rng.randint(4, 12) * (rng.random() < 0.15)
            x += round(math.copysign(heavy / 2, x - columns / 2))
            cv2.line(layer, (x + lean, 0), (x - lean, rows), 255, pen + heavy, cv2.LINE_AA)
    marks = layer * clutter.wear(shape, HEIGHT, np_rng)
    return paper.tinted(marks, np.full(3, strength * rng.lognormvariate(-0.4, 0.55) / 255))


def _pictured(
    density: Floats, tint: Floats, strength: float, rng: Random, np_rng: Generator
) -> Pixels:
    """The picture: binarised, photographed, scanned or plain. `strength` is the ink's density."""
    shape, kind = (len(density), density.shape[1]), rng.random()
    if kind < 0.15:
        grain = smooth_noise(np_rng, shape, rng.uniform(1, 3)) * rng.uniform(0, 0.11)
        dark = blur(density[..., 1], rng.uniform(0.3, 0.8)) / strength + grain
        return to_pixels(np.dstack([dark < rng.uniform(0.25, 0.55)] * 3).astype(np.float32))
    gain = min(max(rng.lognormvariate(-0.2, 0.55), 0.15 / strength), 3)
    density, seen = density * np.float32(gain), min(strength * gain, 1)
    if kind < 0.21:
        pattern = security_pattern(np_rng, shape, HEIGHT)
        density += paper.tinted(pattern, seen * rng.uniform(0.08, 0.35) * colour(np_rng))
    if rng.random() < 0.25:
        density = blur(density, rng.uniform(0.5, 1.3))
    if kind < 0.45:
        camera = paper.scan if kind < 0.33 else paper.photograph
        pixels = camera(density, HEIGHT, 0.6 * seen, np_rng)
        return np.asarray(cv2.resize(pixels, shape[::-1]), np.uint8)
    return to_pixels(np.exp(-density) * tint)
