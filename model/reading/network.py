"""Run one of the reader's networks over any number of strips with a few compiled shapes."""

from collections.abc import Mapping, Sequence
from typing import Any

import jax
import numpy as np

from model import allowance
from model.arrays import Floats, Ints
from model.nets import reader
from model.nets.reader_architecture import HEIGHTS, STRIDE, ReaderNet, View

_WIDTHS = (48, 96, 160, 256)  # in outputs, as are all lengths here
# No convolution sees across this gap, so a strip's outputs do not depend on its neighbours.
_GAPS: dict[View, int] = {"strip": 6, "trace": 9}

_distances = jax.jit(reader.distances, static_argnums=(0, 4))


class Network:
    def __init__(
        self, net: ReaderNet, params: Mapping[str, Any], temperature: float, view: View = "strip"
    ) -> None:
        self.alphabet = net.alphabet
        self._net, self._temperature, self._view = net, temperature, view
        self._gap = _GAPS[view]
        self._reach = self._gap + sum(layer.spacing for layer in net.layers(view))
        self._params = jax.device_put({name: params[name] for name in net.shapes_of(view)})

    def warm(self) -> None:
        for width in _WIDTHS:
            self._run(self._blank(width), np.zeros(width, np.int32))

    def penalties_on_noise(self) -> Floats:
        noise = np.random.default_rng(0).random(self._blank(_WIDTHS[0] // 2).shape, np.float32)
        return self.penalties(self.distances([noise])[0])

    def distances(self, strips: Sequence[Floats]) -> list[Floats]:
        """[outputs, classes] for each strip. The strips are packed end to end, and run as one."""
        if not strips:
            return []
        counts = [-(-strip.shape[1] // STRIDE) for strip in strips]
        starts = np.cumsum([self._gap, *(count + self._gap for count in counts)])
        packed, owners = self._blank(starts[-1]), np.full(starts[-1], -1, np.int32)
        for number, (strip, start, count) in enumerate(zip(strips, starts, counts, strict=False)):
            place = packed[:, start * STRIDE : start * STRIDE + strip.shape[1]]
            place[:] = strip[..., : packed.shape[2]]
            owners[start : start + count] = number
        found = self._run_in_parts(packed, owners)
        return [found[start : start + count] for start, count in zip(starts, counts, strict=False)]

    def penalties(self, distances: Floats) -> Floats:
        """−log of each class's share. Normalising each output changes no path's rank."""
        scaled = (distances - distances.min(axis=-1, keepdims=True)) / self._temperature
        return np.asarray(scaled + np.log(np.exp(-scaled).sum(axis=-1, keepdims=True)))

    def _run_in_parts(self, packed: Floats, owners: Ints) -> Floats:
        parts, done, length = [], 0, len(owners)
        while done < length:
            allowance.check()
            start = max(0, done - self._reach)
            width = next((width for width in _WIDTHS if width >= length - start), _WIDTHS[-1])
            end = length if length - start <= width else start + width - self._reach
            part, part_owners = self._blank(width), np.full(width, -1, np.int32)
            taken = min(width, length - start)
            part[:, : taken * STRIDE] = packed[:, start * STRIDE : (start + taken) * STRIDE]
            part_owners[:taken] = owners[start : start + taken]
            parts.append(self._run(part, part_owners)[done - start : end - start])
            done = end
        return np.concatenate(parts)

    def _blank(self, outputs: int) -> Floats:
        channels = self._net.channels_of(self._view)
        return np.zeros((HEIGHTS[self._view], outputs * STRIDE, channels), np.float32)

    def _run(self, part: Floats, owners: Ints) -> Floats:
        found = _distances(self._net, self._params, part[None], owners[None], self._view)
        return np.asarray(np.asarray(found)[0])
