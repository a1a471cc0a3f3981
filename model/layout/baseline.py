"""The course of a line: where its middle runs, and how tall its digits are along the way."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, minimum_filter1d

from model.arrays import Floats, Mask
from model.layout.lines import InkLine
from model.nets.reader_architecture import DIGIT_HEIGHT, STRIP_HEIGHT

_MARGIN = 0.9  # digit heights of paper kept beside the ink; longer gaps are closed up to twice this
_USUAL_CROSSINGS = 1.7  # strokes that a level line meets in one digit height of writing


@dataclass(frozen=True)
class Course:
    """For each column of the strip: its place in the ink, and its pixels' size there."""

    x: Floats
    middle: Floats
    step: Floats

    def grid(self) -> tuple[Floats, Floats]:
        """Where each pixel of the strip lies in the ink; a pixel's centre is at +½."""
        rows = np.arange(STRIP_HEIGHT)[:, None] - (STRIP_HEIGHT - 1) / 2
        y = self.middle + rows * self.step
        return np.broadcast_to(self.x, y.shape), y


def follow(line: InkLine) -> Course:
    """The height is taken from the whole line, never from one piece: a speck enlarged is a 1."""
    body = line.body
    inked = body.any(axis=0)
    tops = np.where(inked, body.argmax(axis=0), len(body))
    bottoms = np.where(inked, len(body) - body[::-1].argmax(axis=0), 0)
    # A window about one digit wide sees a digit's full height wherever it stands.
    height = float(len(body))
    for _ in range(2):
        window = max(3, round(min(height, 3 * np.percentile((bottoms - tops)[inked], 95))))
        top, bottom = minimum_filter1d(tops, window), maximum_filter1d(bottoms, window)
        height = float(np.median((bottom - top)[inked]))
    extent = np.where(inked, bottom - top, 0).astype(float)
    weight = inked * np.minimum(extent / height, 1) ** 3
    height = max(height, float(np.percentile(extent[inked], 70)))

    margin = round(_MARGIN * height)
    weight, extent, centre = (np.pad(a, margin) for a in (weight, extent, (top + bottom) / 2))
    x = np.arange(len(weight)) + 0.5
    trend = _trend(x, centre, weight, height)
    middle = trend + _smoothed(centre - trend, weight, 1.5 * height)
    heights = height + _smoothed(extent - np.average(extent, weights=weight), weight, 2 * height)
    step = np.clip(heights, 0.6 * height, 1.6 * height) / DIGIT_HEIGHT

    near_ink = maximum_filter1d(np.pad(line.own.any(axis=0), margin), 2 * margin + 1)
    travelled = np.cumsum(near_ink / step) * _widening(body, height)
    columns = np.arange(0.5, travelled[-1])
    places = np.interp(columns, travelled[near_ink], x[near_ink] + 0.5)
    return Course(
        places + line.left - margin,
        np.interp(places, x, middle) + line.top,
        np.interp(places, x, step),
    )


def _widening(body: Mask, height: float) -> float:
    """Cramped writing is spread out, so that its strokes stay apart in the strip."""
    crossings = np.count_nonzero(body[:, 1:] > body[:, :-1]) / height
    length = np.count_nonzero(body.any(axis=0)) / height + 0.5
    return float(np.clip(crossings / length / _USUAL_CROSSINGS, 1, 1.6))


def _trend(x: Floats, y: Floats, weight: Floats, height: float) -> Floats:
    """A straight line, held back towards level where the writing is too short to show a slope."""
    across, level = x - np.average(x, weights=weight), np.average(y, weights=weight)
    spread = np.average(across**2, weights=weight) + 0.5 * height**2
    return np.asarray(level + across * np.average(across * (y - level), weights=weight) / spread)


def _smoothed(values: Floats, weight: Floats, reach: float) -> Floats:
    """A local weighted mean that fades to zero away from the ink."""
    total = gaussian_filter1d(values * weight, reach, mode="constant", truncate=2.5)
    mass = gaussian_filter1d(weight, reach, mode="constant", truncate=2.5)
    return np.asarray(total / (mass + 0.05))
