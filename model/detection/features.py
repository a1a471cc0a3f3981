"""The networks' input: how each pixel differs from the paper around it."""

import math

import cv2
import numpy as np

from model.arrays import Floats, Pixels
from model.imaging import resize, to_grey

_LOG = np.log(np.arange(256, dtype=np.float32) + 12)  # the offset damps noise in dark areas
# Weights of red, green and blue that give the darkness and two hues.
_MIXTURES = np.array([(0.35, 0.45, 0.2), (1, -1, 0), (0, 1, -1)])
_FAINTEST = 0.04  # contrast is never stretched beyond this
_STEEPNESS = 30  # of the channel of absolute darkness, which is linear only for faint ink


def paper_features(pixels: Pixels, widest_stroke: int) -> Floats:
    """[height, width, 4]: darkness relative to the darkest, absolute darkness, and two hues.

    Marks up to `widest_stroke` pixels wide stand out. Shadows and page edges mostly do not.
    """
    rgb = pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
    square = np.ones((widest_stroke | 1, widest_stroke | 1), np.uint8)
    paper = cv2.morphologyEx(cv2.blur(rgb, (3, 3)), cv2.MORPH_CLOSE, square)
    density = np.asarray(cv2.LUT(cv2.blur(paper, (3, 3)), _LOG) - cv2.LUT(rgb, _LOG), np.float32)
    sampled = density[::3, ::3].reshape(-1, 3)
    usual = np.partition(sampled, len(sampled) // 2, axis=0)[len(sampled) // 2]
    mixed = cv2.transform(density, np.column_stack([_MIXTURES, -_MIXTURES @ usual]))
    darkness, *hues = cv2.split(mixed)
    rank = max(darkness.size // 500, 1)
    darkest = max(float(np.partition(darkness.ravel(), -rank)[-rank]), _FAINTEST)
    channels = (
        (darkness * (2 / darkest)).clip(-2, 4),
        np.arcsinh(darkness * _STEEPNESS) * 0.5,
        *((hue * (2 / (darkest + 0.1))).clip(-3, 3) for hue in hues),
    )
    return np.asarray(cv2.merge(channels), np.float32)


def density_of(absolute_darkness: float) -> float:
    return math.sinh(2 * absolute_darkness) / _STEEPNESS


def may_be_light_on_dark(pixels: Pixels) -> bool:
    """Whether the marks that stand out most are bright ones, as with chalk on a board."""
    grey = to_grey(resize(pixels, min(128 / max(pixels.shape[:2]), 1)))
    if np.median(grey) > 150:
        return False
    # The median alone also marks the corners of shadows, and a top-hat the gaps between strokes.
    local, square = cv2.medianBlur(grey, 21), np.ones((15, 15), np.uint8)
    bright = np.minimum(cv2.subtract(grey, local), cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, square))
    dark = np.minimum(cv2.subtract(local, grey), cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, square))
    return bool(np.mean(bright**3.0) > 1.5 * np.mean(dark**3.0))
