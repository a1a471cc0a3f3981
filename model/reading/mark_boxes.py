"""Where each check box or bubble of a field lies, and the view of it that the network gets."""

import cv2
import numpy as np

from model.arrays import Floats, Pixels, corners_of, size_of
from model.imaging import blur, straighten
from model.nets.architecture import MARK_SIDE
from model.schema import Constraints

_MARGIN = 0.5  # a view shows so much round its box, as a share of the box's shorter side
_UNIT_SQUARE = np.array(corners_of((0, 0, 1, 1)), np.float32)


def boxes_in(grey: Pixels, quad: Floats, constraints: Constraints) -> Floats:
    """The corners of a field's boxes, as [lines, boxes in a line, 4, 2]."""
    if constraints.format == "tick":
        return quad[None, None]
    counts = len(constraints.bubble_labels), constraints.boxes or 1
    if runs_down := _runs_down(quad, constraints):
        counts = counts[::-1]
    upright, (width, height) = straighten(grey, quad, 2), size_of(quad)
    columns = _spans(upright, width, counts[0], height / counts[1])
    rows = _spans(upright.T, height, counts[1], width / counts[0])
    shares = np.array([[corners_of((x, y, w, h)) for x, w in columns] for y, h in rows])
    homography = cv2.getPerspectiveTransform(_UNIT_SQUARE, quad.astype(np.float32))
    boxes = cv2.perspectiveTransform(shares.reshape(1, -1, 2), homography).reshape(shares.shape)
    return np.asarray(boxes.swapaxes(0, 1) if runs_down else boxes, float)


def views_of(grey: Pixels, quads: Floats) -> Floats:
    """Each box with its surroundings, squeezed into a square, as [boxes, side, side, 3].

    The channels are the mean darkness, the greatest darkness, which keeps a thin line that
    shrinking would fade, and where the box lies.
    """
    sizes = np.array([size_of(quad) for quad in quads]).clip(min=1)
    margins = _MARGIN * sizes.min(axis=1)
    greys = np.array(
        [_shrunk(straighten(grey, *each)) for each in zip(quads, margins, strict=True)],
        np.float32,
    )
    paper = np.quantile(greys[:, 0, ::2, ::2], 0.9, axis=(1, 2), keepdims=True)[:, None]
    darkness = np.arcsinh(5 * (1 - greys / (paper + 1)).clip(-0.2, 1))
    shares = sizes / (sizes + 2 * margins[:, None])
    across, down = np.abs(np.linspace(-1, 1, MARK_SIDE)) < shares.T[..., None]
    inside = down[:, :, None] & across[:, None]
    return np.stack([darkness[:, 0], darkness[:, 1], inside], axis=-1, dtype=np.float32)


def _shrunk(upright: Pixels) -> list[Pixels]:
    """The mean and the darkest of the pixels under each pixel of a view."""
    footprint = np.ones([-(-side // MARK_SIDE) for side in upright.shape], np.uint8)
    method = cv2.INTER_AREA if min(upright.shape) > MARK_SIDE else cv2.INTER_LINEAR
    return [
        np.asarray(cv2.resize(image, (MARK_SIDE, MARK_SIDE), interpolation=method), np.uint8)
        for image in (upright, cv2.erode(upright, footprint))
    ]


def _runs_down(quad: Floats, constraints: Constraints) -> bool:
    if constraints.direction:
        return constraints.direction == "down"
    width, height = size_of(quad)
    return bool(height > width) or (constraints.boxes or 1) >= len(constraints.bubble_labels)


def _spans(upright: Pixels, length: float, count: int, breadth: float) -> list[tuple[float, float]]:
    """The start and size of each bubble along the picture's rows, as shares of `length`.

    Only the two outer edges are given, so a bubble's size sets the pitch. The size taken is the
    one at which the print repeats best, by its autocorrelation, with a leaning to square bubbles.
    """
    if count == 1:
        return [(0, 1)]
    widest = max(length, 1) / count
    usual = min(max(breadth, 1), widest)
    sizes = np.geomspace(0.4 * usual, widest, 48)
    pitches = (length - sizes) / (count - 1)
    smooth = blur(upright.astype(np.float32), max(0.05 * usual, 0.7)) + 1
    edges = np.tanh(8 * np.diff(np.log(smooth), axis=1))
    power = np.abs(np.fft.rfft(edges, 2 * upright.shape[1])) ** 2
    correlation = np.fft.irfft(power.sum(axis=0))
    lags = np.outer(pitches, np.arange(1, count))
    fits = np.interp(lags, np.arange(len(correlation)), correlation).sum(axis=1)
    best = np.argmax(fits - 0.03 * correlation[0] * np.abs(np.log(sizes / usual)))
    return [(index * pitches[best] / length, sizes[best] / length) for index in range(count)]
