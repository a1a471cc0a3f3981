"""Where each check box or bubble of a field lies, and the view of it that the network gets."""

from collections.abc import Sequence

import cv2
import numpy as np

from model.arrays import Floats, Ints, Pixels, corners_of, size_of
from model.imaging import blur, straighten
from model.nets.architecture import MARK_SIDE
from model.schema import Field

_MARGIN = 0.5  # a view shows so much round its box, as a share of the box's shorter side
_FULLNESS = np.geomspace(0.01, 1, 192)  # the shares of a line's length that its bubbles may cover
_ALIKE = 0.2  # the logarithms of like fields' sides differ by less than this
_UNIT_SQUARE = np.array(corners_of((0, 0, 1, 1)), np.float32)


def boxes_in(grey: Pixels, scale: float, fields: Sequence[Field]) -> list[Floats]:
    """The corners of each field's boxes in the grey picture, line by line, as [boxes, 4, 2].

    Only a field's outer edges are given, so a bubble's size sets the pitch. A mark can mislead
    the measurement of that size, so fields of one shape are measured together.
    """
    quads = [field.quad / scale for field in fields]
    if fields[0].constraints.format == "tick":
        return [quad[None] for quad in quads]
    sizes = np.array([size_of(quad) for quad in quads]).clip(min=1)
    counts = np.array([_counts(field) for field in fields])
    fits = np.array([_fits(grey, *each) for each in zip(quads, sizes, counts, strict=True)])
    boxes = []
    for field, quad, size, count in zip(fields, quads, sizes, counts, strict=True):
        alike = ((counts == count) & (np.abs(np.log(sizes / size)) < _ALIKE)).all(axis=1)
        grid = _grid(quad, count, _FULLNESS[fits[alike].sum(axis=0).argmax(axis=1)])
        boxes.append((grid.swapaxes(0, 1) if _runs_down(field) else grid).reshape(-1, 4, 2))
    return boxes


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


def _runs_down(field: Field) -> bool:
    rules = field.constraints
    if rules.direction:
        return rules.direction == "down"
    width, height = size_of(field.quad)
    return bool(height > width) or (rules.boxes or 1) >= len(rules.bubble_labels)


def _counts(field: Field) -> tuple[int, int]:
    """The columns and rows of a field's bubbles."""
    along, lines = len(field.constraints.bubble_labels), field.constraints.boxes or 1
    return (lines, along) if _runs_down(field) else (along, lines)


def _grid(quad: Floats, counts: Ints, fullness: Floats) -> Floats:
    """The corners of evenly spaced boxes from edge to edge of `quad`, as [rows, columns, 4, 2]."""
    width, height = fullness / counts
    xs, ys = np.linspace(0, 1 - width, counts[0]), np.linspace(0, 1 - height, counts[1])
    shares = np.array([[corners_of((x, y, width, height)) for x in xs] for y in ys])
    homography = cv2.getPerspectiveTransform(_UNIT_SQUARE, quad.astype(np.float32))
    boxes = cv2.perspectiveTransform(shares.reshape(1, -1, 2), homography)
    return np.asarray(boxes.reshape(shares.shape), float)


def _fits(grey: Pixels, quad: Floats, size: Floats, counts: Ints) -> list[Floats]:
    """How well each `_FULLNESS` suits a field, across and down."""
    upright, rooms = straighten(grey, quad, 2), size / counts
    return [
        _repetition(image, room, count, rooms.min()) if count > 1 else _FULLNESS
        for image, room, count in zip((upright, upright.T), rooms, counts, strict=True)
    ]


def _repetition(upright: Pixels, room: float, count: int, square: float) -> Floats:
    """The autocorrelation along the rows at each pitch, with a leaning to bubbles of `square`."""
    sizes = room * _FULLNESS
    pitches = (room * count - sizes) / (count - 1)
    smooth = blur(upright.astype(np.float32), max(0.05 * square, 0.7)) + 1
    edges = np.tanh(8 * np.diff(np.log(smooth), axis=1))
    power = np.abs(np.fft.rfft(edges, 2 * upright.shape[1])) ** 2
    correlation = np.fft.irfft(power.sum(axis=0))
    lags = np.outer(pitches, np.arange(1, count))
    fits = np.interp(lags, np.arange(len(correlation)), correlation).sum(axis=1)
    fits = fits / (correlation[0] + 1e-6) - 0.03 * np.abs(np.log(sizes / square))
    return np.where(sizes > 0.4 * square, fits, -1)
