"""MNIST's framing: the ink fitted into 20×20, and placed by its centre of mass in 28×28."""

import cv2
import numpy as np

from model.arrays import FRAME_SIZE, Floats, Frame
from model.imaging import resize, to_pixels

_FIT = 20
_OVERSAMPLING = 3
# Pens outside this range, in frame pixels, are brought into it. MNIST's is about 2.5.
THINNEST_PEN, _THICKEST_PEN = 2.1, 4.2


def make_frame(coverage: Floats) -> Frame:
    """`coverage` is one digit's ink, from 0 to 1, cropped to its box."""
    scale = _FIT * _OVERSAMPLING / max(coverage.shape)
    pen = _pen_width(coverage) * scale
    ink = resize(coverage, scale)
    if pen < 1.5:  # a hairline fades as it shrinks
        ink, pen = np.minimum(ink * (1.5 / pen), 1), 1.5
    wanted = min(max(pen, THINNEST_PEN * _OVERSAMPLING), _THICKEST_PEN * _OVERSAMPLING)
    if radius := round((wanted - pen) / 2):
        ink = _grow(ink, radius)
    return centre(resize(ink, _FIT / max(ink.shape)))


def centre(ink: Floats) -> Frame:
    """Place ink by its centre of mass, to the nearest pixel, as MNIST's makers did."""
    moments = cv2.moments(ink)
    frame = np.zeros((FRAME_SIZE, FRAME_SIZE), np.uint8)
    height, width = ink.shape
    mass = max(moments["m00"], 1e-6)
    top = min(max(round(FRAME_SIZE / 2 - moments["m01"] / mass), 0), FRAME_SIZE - height)
    left = min(max(round(FRAME_SIZE / 2 - moments["m10"] / mass), 0), FRAME_SIZE - width)
    frame[top : top + height, left : left + width] = to_pixels(ink / max(float(ink.max()), 1e-6))
    return frame


def _pen_width(coverage: Floats) -> float:
    """Twice the area over the outline, which for a long stroke is its width."""
    padded = cv2.copyMakeBorder(coverage, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    across = cv2.subtract(padded[1:, 1:], padded[1:, :-1])
    down = cv2.subtract(padded[1:, 1:], padded[:-1, 1:])
    return 2 * cv2.sumElems(coverage)[0] / max(cv2.sumElems(cv2.magnitude(across, down))[0], 1e-6)


def _grow(ink: Floats, radius: int) -> Floats:
    """Thicken the strokes, or thin them if the radius is negative."""
    reach = min(abs(radius), 3)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2)
    padded = cv2.copyMakeBorder(ink, reach, reach, reach, reach, cv2.BORDER_CONSTANT)
    if radius > 0:
        return np.asarray(cv2.dilate(padded, disc), np.float32)
    thinned = np.asarray(cv2.erode(padded, disc), np.float32)
    return thinned[reach:-reach, reach:-reach] if thinned.sum() > 0.4 * ink.sum() else ink
