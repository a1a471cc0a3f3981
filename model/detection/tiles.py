"""Cut a picture into tiles of a shape that a network is compiled for, and join the results."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from model.arrays import Floats

_OVERLAP = 32


class Tiling:
    """Overlapping tiles over a picture, for a network that gives one output per `step` pixels."""

    def __init__(self, shape: tuple[int, ...], tile: tuple[int, int], step: int = 1) -> None:
        self._tile, self._step = tile, step
        self._rows, self._columns = (-(-side // step) for side in shape[:2])
        tops = _starts(self._rows, tile[0] // step, step)
        self._corners = list(product(tops, _starts(self._columns, tile[1] // step, step)))

    def cut(self, features: Floats) -> Floats:
        """[tiles, height, width, channels], padded with zeros."""
        tiles = np.zeros((len(self._corners), *self._tile, features.shape[2]), np.float32)
        for tile, (top, left) in zip(tiles, self._corners, strict=True):
            part = features[top * self._step :, left * self._step :][: len(tile), : tile.shape[1]]
            tile[: len(part), : part.shape[1]] = part
        return tiles

    def join(self, outputs: Iterable[Floats]) -> Floats:
        """Blend the tiles' outputs into [rows, columns, outputs]. It takes one for each tile."""
        parts = list(zip(self._corners, outputs, strict=False))
        total = np.zeros((self._rows, self._columns, parts[0][1].shape[2]), np.float32)
        weight = np.zeros((self._rows, self._columns, 1), np.float32)
        for (top, left), padded in parts:
            found = padded[: self._rows, : self._columns]
            window = np.s_[top : top + len(found), left : left + found.shape[1]]
            taper = np.outer(*map(_taper, found.shape[:2]))[..., None]
            total[window] += taper * found
            weight[window] += taper
        return total / weight


def _starts(length: int, tile: int, step: int) -> list[int]:
    overlap = _OVERLAP // step
    count = max(-(-(length - overlap) // (tile - overlap)), 1)
    return [0] if count == 1 else [round(x) for x in np.linspace(0, length - tile, count)]


def _taper(length: int) -> Floats:
    """Blending weights, which favour the tile that sees more of a pixel's surroundings."""
    steps = np.arange(1, length + 1, dtype=np.float32)
    return np.minimum(steps, steps[::-1]) ** 2
