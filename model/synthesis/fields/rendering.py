"""Render a scene as a picture, with its labels."""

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
_BACKGROUNDS = {
    "scan": (0, 0.7),
    "paper": (0.42, 0.3),
    "notebook": (0.8, 0.03),
    "form": (0.03, 0.12),
}


class RenderedField(NamedTuple):
    window: Window
    lines: tuple[Line, ...]  # in the window's coordinates
    ink: Pixels  # the field's own characters, in the picture's coordinates


def render(
    scene: Scene, height: float, rng: Random, stains: Sequence[clutter.Stain] = ()
) -> RenderedField:
    """Render with digits `height` pixels tall. `stains` are added to the random ones."""
    np_rng = np.random.default_rng(rng.getrandbits(32))
    left, top, right, bottom = (side * height for side in scene.box)
    margin = round(max(0.4 * min(right - left, bottom - top), 0.8 * height)) * scene.boxed
    size = max(round(right - left), 4), max(round(bottom - top), 4)
    shape = size[1] + 2 * margin, size[0] + 2 * margin
    canvas = Canvas(shape, height, (margin - left, margin - top))

    pen, nib = max(round(scene.pen * height * ZOOM), 1), rng.random() < 0.18
    written = canvas.written([scene.own], pen, rng)
    printed = canvas.printed([scene.own])
    truth = halve(np.maximum(written, printed))
    written = np.maximum(written, canvas.written(scene.around, pen, rng))
    canvas.draw(written, [s for w in (scene.own, *scene.around) for s in w.flourishes], pen)
    if nib and scene.setting != "drawing":  # a broad nib is wider one way than the other
        written = np.asarray(cv2.dilate(written, np.eye(2 + (pen > 2), dtype=np.uint8)), np.uint8)

    lines = Writing(scene.own.bounds, scene.own.lines).moved(-left, -top, height).lines
    if scene.setting == "drawing":
        pixels = ~halve(np.maximum(written, printed))
    else:
        printed = np.maximum(printed, canvas.printed(scene.around))
        pixels = _on_paper(scene, canvas, written, printed, stains, rng, np_rng)
    shift = np.array([[1.0, 0, margin], [0, 1, margin], [0, 0, 1]])
    return RenderedField(Window(pixels, shift, *size, scene.boxed), lines, truth)


def _on_paper(
    scene: Scene,
    canvas: Canvas,
    written: Pixels,
    printed: Pixels,
    stains: Sequence[clutter.Stain],
    rng: Random,
    np_rng: Generator,
) -> Pixels:
    shape, height = canvas.shape, canvas.unit
    pen, tint = scene.pen * height, colour(np_rng)
    faintest = 0.4 if scene.setting == "scan" else 0.12
    strength = (
        spread(np_rng, 0.06, 0.3) if scene.pale else max(paper.pen_strength(np_rng), faintest)
    )
    strength *= max(1 / pen, 1) ** 0.5
    coverage = _coverage(written)
    coverage /= max(float(coverage.max()), 0.4) ** 0.7
    if scene.pale and rng.random() < 0.5:  # a carbon copy
        coverage = blur(coverage, height * rng.uniform(0.03, 0.07))
    elif rng.random() < 0.08:  # ink that has bled or faded, on old paper
        coverage = blur(coverage, height * rng.uniform(0.015, 0.045))
    density = paper.inked(coverage, strength, tint, height, np_rng)
    seen = strength * min(max(pen, 0.5), 1)

    black = tint if rng.random() < 0.1 else np.ones(3) if rng.random() < 0.75 else colour(np_rng)
    print_strength = spread(np_rng, 0.4, 2.5)
    density += paper.tinted(_coverage(printed), print_strength * black)
    if scene.rows or scene.borders:
        ruling = _coverage(_ruled(scene, canvas, rng)) * clutter.wear(shape, height, np_rng)
        density += paper.tinted(ruling, print_strength * spread(np_rng, 0.25, 1.2) * black)

    if scene.pale and rng.random() < 0.5:  # a box that was left white in a dark band
        (left, top), (right, bottom) = canvas.place(np.reshape(scene.box, (2, 2))) / ZOOM
        band, gap = np.ones(shape, np.float32), rng.uniform(-0.05, 0.2) * height
        band[round(top - gap) : round(bottom + gap), round(left - gap) : round(right + gap)] = 0
        density += paper.tinted(band, spread(np_rng, 0.5, 2) * np_rng.uniform(0.2, 1.3, 3))

    extra, (marked, patterned) = rng.random(), _BACKGROUNDS[scene.setting]
    if extra < marked:
        extent = [canvas.place(np.reshape(scene.own.bounds, (2, 2))) / ZOOM]
        density += background_marks(np_rng, shape, height, pen, seen, tint, extent)
    elif extra < marked + patterned:
        pattern = security_pattern(np_rng, shape, height)
        density += paper.tinted(pattern, min(seen, 1) * rng.uniform(0.08, 0.4) * colour(np_rng))
    if scene.setting == "scan":
        return paper.scan(density, height, seen, np_rng)
    # A clean and nearly empty field has little to teach.
    often = (
        3.5 if scene.own.width < 0.4 * (scene.box[2] - scene.box[0]) or not scene.own.lines else 1
    )
    usual = [stain for stain, share in clutter.SHARES.items() if rng.random() < often * share]
    bounds = canvas.place(np.reshape(scene.own.bounds, (2, 2))).ravel() / ZOOM
    sheet = clutter.Sheet(canvas, coverage, min(seen, 1.2), bounds)
    for stain in (*usual, *stains):
        density += stain(sheet, rng, np_rng)
    if scene.behind:
        ghost = _coverage(canvas.written([scene.behind], max(round(pen * ZOOM), 1), rng))
        density += clutter.through_paper(ghost[:, ::-1].copy(), sheet, rng, np_rng)
    if rng.random() < 0.07:  # out of focus
        density = blur(density, height * rng.uniform(0.03, 0.075))
    elif rng.random() < 0.06:  # the hand shook
        reach = 1 + 2 * round(height * rng.uniform(0.04, 0.13))
        density = np.asarray(cv2.blur(density, rng.choice(((1, reach), (reach, 1)))))
    if rng.random() < 0.08:  # a flat scan, or a form that was filled in on a screen
        return to_pixels(np.exp(-density) * rng.uniform(0.9, 1.05))
    return paper.photograph(density, height, seen, np_rng)


def _ruled(scene: Scene, canvas: Canvas, rng: Random) -> Pixels:
    layer = canvas.blank()
    width = math.exp(rng.triangular(-3.8, -2, -3.1)) * (2 if scene.pale else 1)
    for lines, dotted in ((scene.rows, 0.33), (scene.borders, 0.06)):
        if rng.random() < dotted:
            period = rng.uniform(0.12, 0.4)
            lines = tuple(_dashes(line, period, rng.uniform(0.1, 0.5)) for line in lines)
            lines = tuple(dash for dashes in lines for dash in dashes)
        elif rng.random() < 0.12:  # ruled by hand
            lines = tuple(_wavering(line, rng) for line in lines)
        thickness = width * rng.uniform(0.7, 1.4) * canvas.unit * ZOOM
        canvas.draw(layer, lines, max(round(thickness), 1))
    return layer


def _dashes(line: Floats, period: float, share: float) -> Floats:
    count = max(round(math.dist(*line) / period), 1)
    along = (np.arange(count)[:, None] + (0, share)) / count
    return np.asarray(line[0] + along[..., None] * (line[1] - line[0]))


def _wavering(line: Floats, rng: Random) -> Floats:
    points = np.linspace(line[0], line[1], 8)
    return np.asarray(points + [[rng.gauss(0, 0.04), rng.gauss(0, 0.04)] for _ in points])


def _coverage(layer: Pixels) -> Floats:
    return halve(layer) * np.float32(1 / 255)
