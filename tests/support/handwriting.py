"""Digits drawn with Pillow, apart from the generator that the ink finder learnt from."""

import io
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from scipy.interpolate import CubicSpline

from model.intake.sample import from_image
from model.nets.classifier import Classifier
from model.nets.weights import Weights
from model.pretrained import shipped
from model.verdict import judge


def curve(*points):
    spline = CubicSpline(range(len(points)), points, bc_type="natural")
    return spline(np.linspace(0, len(points) - 1, 12 * len(points))).tolist()


# Each is about 100 units tall.
STROKES = {
    "1": [curve((34, 0), (31, 50), (30, 100))],
    "2": [curve((5, 25), (30, 0), (55, 22), (35, 65), (3, 98)), curve((3, 98), (35, 96), (66, 98))],
    "3": [
        curve((8, 12), (35, 0), (52, 22), (25, 46)),
        curve((25, 46), (58, 68), (35, 99), (3, 88)),
    ],
    "4": [
        curve((25, 0), (14, 32), (0, 62)),
        [[0, 62], [66, 59]],
        curve((50, 15), (47, 60), (45, 100)),
    ],
    "5": [
        [[15, 5], [9, 45]],
        curve((9, 45), (40, 42), (55, 72), (30, 100), (2, 88)),
        [[24, 3], [66, -2]],
    ],
    "7": [curve((0, 4), (30, 3), (62, 0)), curve((62, 0), (40, 48), (25, 100))],
    "A": [[[0, 100], [38, 0], [76, 100]], [[14, 64], [62, 62]]],
    "W": [[[0, 0], [24, 100], [50, 30], [76, 100], [100, 0]]],
}


def write(page, text, at=(110, 70), height=130, pen=5, ink="black"):
    pencil = ImageDraw.Draw(page)
    for place, character in enumerate(text):
        for stroke in STROKES[character]:
            points = (np.array(stroke) + np.array([85 * place, 0])) * height / 100 + at
            pencil.line(list(map(tuple, points)), fill=ink, width=pen, joint="curve")
    return page


def page(colour="white", size=(320, 280), mode="RGB"):
    return Image.new(mode, size, colour)


def ruled(sheet, spacing, squared=False, colour=(130, 150, 190), width=2, tilt=0.0):
    pencil, far = ImageDraw.Draw(sheet), max(sheet.size)
    for place in range(-far, 2 * far, spacing):
        pencil.line([(0, place), (far, place + tilt * far)], fill=colour, width=width)
        if squared:
            pencil.line([(place, 0), (place - tilt * far, far)], fill=colour, width=width)
    return sheet


def photographed(sheet, blur=0.8):
    """Softened, unevenly lit and grainy."""
    pixels = np.asarray(sheet.filter(ImageFilter.GaussianBlur(blur)), np.float32)
    light = np.linspace(0.65, 0.9, sheet.width, dtype=np.float32)[:, None]
    grain = np.random.default_rng(0).standard_normal((*pixels.shape[:2], 1), np.float32) * 2.5
    return Image.fromarray((pixels * light + grain).clip(0, 255).astype(np.uint8))


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


@cache
def _default_model():
    weights = Weights.from_bytes(shipped()["lenet5"].read_bytes())
    return Classifier(weights), weights.card.calibration


def answer(sample):
    """The default model's judgement of a sample, a Pillow image or a file's bytes."""
    if isinstance(sample, Image.Image):
        sample = saved(sample)
    if isinstance(sample, bytes):
        sample = from_image(sample)
    classifier, calibration = _default_model()
    distances = None if sample.frame is None else classifier.distances(sample.frame[None])[0]
    return judge(distances, calibration, doubt=sample.doubt)
