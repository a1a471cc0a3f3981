"""A scene as a picture, with the truth about it."""

import math
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from model.arrays import Floats, Pixels
from model.detection.window import Window
from model.imaging import blur, halve, to_pixels
from model.synthesis import paper
from model.synthesis.fields import clutter
from model.synthesis.fields.canvas import ZOOM, Canvas
from model.synthesis.fields.scenes import Scene
from model.synthesis.stationery import background_marks, colour, security_pattern, spread
from model.synthesis.strings.writing import Line, Writing

# How often the paper has ruling or an edge of its own, and how often a security pattern.
_BACKGROUNDS = {"scan": (0, 0.7), "paper": (0.42, 0.3), "form": (0.03, 0.12)}


class Shot(NamedTuple):
    window: Window
    lines: tuple[Line, ...]  # in the window's coordinates
    ink: Pixels  # the field's own characters, in the picture's


def shoot(scene: Scene, height: float, dice: Random, stains: Sequence[clutter.Stain] = ()) -> Shot:
    """`height` is a digit's, in pixels. `stains` are laid on top of whatever else is there."""
    rng = np.random.default_rng(dice.getrandbits(32))
    left, top, right, bottom = (side * height for side in scene.box)
    margin = round(max(0.4 * min(right - left, bottom - top), 0.8 * height)) * scene.boxed
    size = max(round(right - left), 4), max(round(bottom - top), 4)
    shape = size[1] + 2 * margin, size[0] + 2 * margin
    canvas = Canvas(shape, height, (margin - left, margin - top))

    pen, nib = max(round(scene.pen * height * ZOOM), 1), dice.random() < 0.18
    written = canvas.written([scene.own], pen, dice)
    printed = canvas.printed([scene.own])
    truth = halve(np.maximum(written, printed))
    written = np.maximum(written, canvas.written(scene.around, pen, dice))
    canvas.draw(written, [s for w in (scene.own, *scene.around) for s in w.flourishes], pen)
    if nib and scene.setting != "drawing":  # a broad nib is wider one way than the other
        written = np.asarray(cv2.dilate(written, np.eye(2 + (pen > 2), dtype=np.uint8)), np.uint8)

    if scene.setting == "drawing":
        pixels = ~halve(np.maximum(written, printed))
    else:
        printed = np.maximum(printed, canvas.printed(scene.around))
        pixels = _on_paper(scene, canvas, written, printed, stains, dice, rng)
    shift = np.array([[1.0, 0, margin], [0, 1, margin], [0, 0, 1]])
    lines = Writing(scene.own.bounds, scene.own.lines).moved(-left, -top, height).lines
    return Shot(Window(pixels, shift, *size, scene.boxed), lines, truth)


def _on_paper(
    scene: Scene,
    canvas: Canvas,
    written: Pixels,
    printed: Pixels,
    stains: Sequence[clutter.Stain],
    dice: Random,
    rng: Generator,
) -> Pixels:
    shape, height = canvas.shape, canvas.unit
    pen, tint = scene.pen * height, colour(rng)
    faintest = 0.4 if scene.setting == "scan" else 0.16
    strength = max(paper.pen_strength(rng), faintest) * max(1 / pen, 1) ** 0.5
    coverage = _coverage(written)
    coverage /= max(float(coverage.max()), 0.4) ** 0.7
    if dice.random() < 0.08:  # ink that has bled or faded, on old paper
        coverage = blur(coverage, height * dice.uniform(0.015, 0.045))
    density = paper.inked(coverage, strength, tint, height, rng)
    seen = strength * min(max(pen, 0.5), 1)

    black = tint if dice.random() < 0.1 else np.ones(3) if dice.random() < 0.75 else colour(rng)
    print_strength = spread(rng, 0.4, 2.5)
    density += paper.tinted(_coverage(printed), print_strength * black)
    if scene.rows or scene.walls:
        ruling = _coverage(_ruled(scene, canvas, dice)) * clutter.wear(shape, height, rng)
        density += paper.tinted(ruling, print_strength * spread(rng, 0.25, 1.2) * black)

    extra, (marked, patterned) = dice.random(), _BACKGROUNDS[scene.setting]
    if extra < marked:
        extent = [canvas.place(np.reshape(scene.own.bounds, (2, 2))) / ZOOM]
        density += background_marks(rng, shape, height, pen, seen, tint, extent)
    elif extra < marked + patterned:
        pattern = security_pattern(rng, shape, height)
        density += paper.tinted(pattern, min(seen, 1) * dice.uniform(0.08, 0.4) * colour(rng))
    if scene.setting == "scan":
        return paper.scan(density, height, seen, rng)
    # A clean and nearly empty field has little to teach.
    often = (
        3.5 if scene.own.width < 0.4 * (scene.box[2] - scene.box[0]) or not scene.own.lines else 1
    )
    usual = [stain for stain, share in clutter.SHARES.items() if dice.random() < often * share]
    for stain in (*usual, *stains):
        density += stain(clutter.Sheet(canvas, coverage, min(seen, 1.2)), dice, rng)
    if dice.random() < 0.07:  # out of focus
        density = blur(density, height * dice.uniform(0.03, 0.075))
    elif dice.random() < 0.06:  # the hand shook
        reach = 1 + 2 * round(height * dice.uniform(0.04, 0.13))
        density = np.asarray(cv2.blur(density, dice.choice(((1, reach), (reach, 1)))))
    if dice.random() < 0.08:  # a flat scan, or a form that was filled in on a screen
        return to_pixels(np.exp(-density) * dice.uniform(0.9, 1.05))
    return paper.photograph(density, height, seen, rng)


def _ruled(scene: Scene, canvas: Canvas, dice: Random) -> Pixels:
    layer = canvas.blank()
    width = math.exp(dice.triangular(-3.8, -2, -3.1))
    for lines, dotted in ((scene.rows, 0.33), (scene.walls, 0.06)):
        if dice.random() < dotted:
            period = dice.uniform(0.12, 0.4)
            lines = tuple(_dashes(line, period, dice.uniform(0.1, 0.5)) for line in lines)
            lines = tuple(dash for dashes in lines for dash in dashes)
        elif dice.random() < 0.12:  # ruled by hand
            lines = tuple(_wavering(line, dice) for line in lines)
        thickness = width * dice.uniform(0.7, 1.4) * canvas.unit * ZOOM
        canvas.draw(layer, lines, max(round(thickness), 1))
    return layer


def _dashes(line: Floats, period: float, share: float) -> Floats:
    count = max(round(math.dist(*line) / period), 1)
    along = (np.arange(count)[:, None] + (0, share)) / count
    return np.asarray(line[0] + along[..., None] * (line[1] - line[0]))


def _wavering(line: Floats, dice: Random) -> Floats:
    points = np.linspace(line[0], line[1], 8)
    return np.asarray(points + [[dice.gauss(0, 0.04), dice.gauss(0, 0.04)] for _ in points])


def _coverage(layer: Pixels) -> Floats:
    return halve(layer) * np.float32(1 / 255)
