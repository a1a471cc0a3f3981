"""Run a network that is compiled for one shape over a picture of any size."""

from collections.abc import Callable
from itertools import product

import numpy as np

from model.arrays import Floats

_OVERLAP = 32


def in_tiles(
    features: Floats, tile: tuple[int, int], run: Callable[[Floats], Floats], step: int = 1
) -> Floats:
    """The blended outputs of overlapping tiles. `run` gives one output per `step` pixels."""
    rows, columns = (-(-side // step) for side in features.shape[:2])
    down, across = (side // step for side in tile)
    parts = []
    for top, left in product(_starts(rows, down, step), _starts(columns, across, step)):
        seen = features[top * step :, left * step :][: tile[0], : tile[1]]
        padded = np.zeros((*tile, features.shape[2]), np.float32)
        padded[: len(seen), : seen.shape[1]] = seen
        parts.append((np.s_[top : top + down, left : left + across], run(padded)[:rows, :columns]))

    total = np.zeros((rows, columns, parts[0][1].shape[2]), np.float32)
    weight = np.zeros((rows, columns, 1), np.float32)
    for window, found in parts:
        taper = np.outer(*map(_taper, found.shape[:2]))[..., None]
        total[window] += taper * found
        weight[window] += taper
    return total / weight


def _starts(length: int, tile: int, step: int) -> list[int]:
    overlap = _OVERLAP // step
    count = max(-(-(length - overlap) // (tile - overlap)), 1)
    return [round(start) for start in np.linspace(0, max(length - tile, 0), count)]


def _taper(length: int) -> Floats:
    """Blending weights, which favour the tile that sees more of a pixel's surroundings."""
    steps = np.arange(1, length + 1, dtype=np.float32)
    return np.minimum(steps, steps[::-1]) ** 2
