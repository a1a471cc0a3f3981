"""Run one of the reader's networks over any number of strips with a few compiled shapes."""

from collections.abc import Mapping, Sequence
from typing import Any

import jax
import numpy as np

from model.arrays import Floats, Pixels
from model.nets import reader
from model.nets.reader_architecture import HEIGHTS, STRIDE, ReaderNet, View

_WIDTHS = (192, 384, 768)
_REACH = 36  # no output sees further than this to either side
_GAP = 16

_distances = jax.jit(reader.distances, static_argnums=(0, 3))


class Network:
    def __init__(
        self, net: ReaderNet, params: Mapping[str, Any], temperature: float, view: View = "strip"
    ) -> None:
        self._net, self._temperature, self._view = net, temperature, view
        self._height = HEIGHTS[view]
        self._params = jax.device_put({name: params[name] for name in net.shapes_of(view)})

    def warm(self) -> None:
        for width in _WIDTHS:
            self._run(np.zeros((self._height, width), np.uint8))

    def distances(self, strips: Sequence[Pixels]) -> list[Floats]:
        """[outputs, classes] for each strip. They go through as one long ribbon."""
        outputs = [-(-strip.shape[1] // STRIDE) for strip in strips]
        starts = np.cumsum([_GAP // STRIDE, *(count + _GAP // STRIDE for count in outputs)])
        ribbon = np.zeros((self._height, starts[-1] * STRIDE), np.uint8)
        for strip, start in zip(strips, starts * STRIDE, strict=False):
            ribbon[:, start : start + strip.shape[1]] = strip
        found = self._along(ribbon)
        return [found[start : start + count] for start, count in zip(starts, outputs, strict=False)]

    def penalties(self, distances: Floats) -> Floats:
        """−log of each class's share. Every path loses the same amount, so none gains by it."""
        scaled = (distances - distances.min(axis=-1, keepdims=True)) / self._temperature
        return np.asarray(scaled + np.log(np.exp(-scaled).sum(axis=-1, keepdims=True)))

    def _along(self, ribbon: Pixels) -> Floats:
        parts, done, length = [], 0, ribbon.shape[1]
        while done < length:
            start = max(0, done - _REACH)
            end = length if length - start <= _WIDTHS[-1] else start + _WIDTHS[-1] - _REACH
            found = self._run(ribbon[:, start : start + _WIDTHS[-1]])
            parts.append(found[(done - start) // STRIDE : (end - start) // STRIDE])
            done = end
        return np.concatenate(parts)

    def _run(self, part: Pixels) -> Floats:
        width = next(width for width in _WIDTHS if width >= part.shape[1])
        padded = np.zeros((1, self._height, width), np.uint8)
        padded[0, :, : part.shape[1]] = part
        return np.asarray(np.asarray(_distances(self._net, self._params, padded, self._view))[0])
