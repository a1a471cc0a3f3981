"""How far each part of a page's print lies from the template's, as curled paper moves it.

A patch of ruling fits equally well a row further down, and anywhere along its line. So no patch
decides alone: each has a cost for every shift, and the shifts are chosen together, with a penalty
on the difference between neighbours (semi-global matching; Hirschmüller, 2008). The captions,
which fit in one place only, then anchor the ruling beside them.
"""

from typing import Any

import cv2
import numpy as np
import scipy  # which loads `fft` when it is first used
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from model.arrays import Floats, Mask

_LEAST_PRINT = 0.02  # a patch whose print varies less than this is ignored
_FULL_PRINT = 0.1


class Patches:
    """A sheet's print in squares of `pitch` pixels, each sought within `reach` of its place."""

    def __init__(self, sheet: Floats, pitch: int, reach: int, wanted: Mask | bool = True) -> None:
        self._pitch, self._reach, self._rim = pitch, reach, pitch // 8
        self._side = pitch + 2 * self._rim  # they overlap a little
        patches = self._squares(np.pad(sheet, self._rim), self._side)
        amounts = patches.std(axis=(2, 3))
        self._printed = (amounts > _LEAST_PRINT) & wanted
        patches, amounts = patches[self._printed], amounts[self._printed][:, None, None]
        self._weights = np.minimum(amounts / _FULL_PRINT, 1)
        standard = (patches - patches.mean(axis=(1, 2), keepdims=True)) / (amounts * self._side**2)
        self._window = int(scipy.fft.next_fast_len(self._side + 2 * reach, real=True) or 0)
        self._spectra = scipy.fft.rfft2(standard, (self._window, self._window)).conj()

    def flow_to(self, page: Floats, smoothness: float) -> Floats:
        """[rows, columns, 2]: the shift (x, y) of each square.

        `smoothness` is the cost of each pixel between neighbours' shifts. A perfect fit costs −1.
        """
        # Break ties in favour of the smallest shift.
        distance = np.abs(np.arange(-self._reach, self._reach + 1, dtype=np.float32)) / 1000
        costs = np.tile(distance[:, None] + distance, (*self._printed.shape, 1, 1))
        costs[self._printed] -= self._weights * np.maximum(self._correlations(page), 0) ** 2
        totals = _aggregate(_aggregate(costs, 1, smoothness), 0, smoothness)
        flow = (_subpixel_minimum(totals) - self._reach).astype(np.float32)
        return np.asarray(cv2.GaussianBlur(flow, (3, 3), 0.55, borderType=cv2.BORDER_REPLICATE))

    def _correlations(self, page: Floats) -> Floats:
        """[patches, shift down, shift across]: Pearson's correlation at every shift."""
        shifts, before = 2 * self._reach + 1, self._rim + self._reach
        page = np.pad(page, (before, self._window - self._pitch - before))
        windows = self._squares(page, self._window)[self._printed]
        spectra = scipy.fft.rfft2(windows) * self._spectra
        # Only the first rows of the inverse transform are shifts within reach.
        wanted = scipy.fft.ifft(spectra, axis=1, overwrite_x=True)[:, :shifts]
        covariances = scipy.fft.irfft(wanted, self._window)[..., :shifts]
        mean, mean_square = (
            self._means(each, shifts)
            for each in cv2.integral2(page, sdepth=cv2.CV_32F, sqdepth=cv2.CV_32F)
        )
        variances = mean_square - mean**2
        spreads = np.sqrt(np.maximum(variances, _LEAST_PRINT**2))
        return np.asarray(covariances / spreads)

    def _means(self, integral: NDArray[Any], shifts: int) -> Floats:
        """The mean under each patch at every shift, from a summed-area table."""
        (rows, columns), side = self._printed.nonzero(), self._side
        a, b, c, d = (
            self._squares(integral[y:, x:], shifts)[rows, columns]
            for y, x in ((0, 0), (0, side), (side, 0), (side, side))
        )
        return np.asarray((d - c - b + a) / side**2)

    def _squares(self, image: NDArray[Any], side: int) -> Floats:
        step = self._pitch
        return np.asarray(sliding_window_view(image, (side, side))[::step, ::step])


def _aggregate(costs: Floats, axis: int, smoothness: float) -> Floats:
    """For each patch and shift, the least total cost of its row or column."""
    # The shifts go first, so that each operation runs along many patches at once.
    steps = np.moveaxis(costs, (axis, 1 - axis), (0, 3))
    both_ways = np.concatenate([steps, steps[::-1]], axis=3).copy()
    for step in range(1, len(steps)):
        both_ways[step] += _min_convolve(both_ways[step - 1], smoothness)
    forwards, backwards = np.split(both_ways, 2, axis=3)
    return np.asarray(np.moveaxis(forwards + backwards[::-1] - steps, (0, 3), (axis, 1 - axis)))


def _min_convolve(costs: Floats, smoothness: float) -> Floats:
    """The cost of each shift to a neighbour: the least of cost plus penalty for the difference.

    `costs` is [shift down, shift across, patches]. Each pass reaches twice as far as the last.
    """
    for _ in range(2):
        costs = costs.swapaxes(0, 1).copy()
        for far in (2**power for power in range((len(costs) - 1).bit_length())):
            moved = costs + far * smoothness
            np.minimum(costs[far:], moved[:-far], out=costs[far:])
            np.minimum(costs[:-far], moved[far:], out=costs[:-far])
    return np.asarray(costs - costs.min(axis=0).min(axis=0))


def _subpixel_minimum(totals: Floats) -> Floats:
    """The best shift, refined by a parabola through the lowest cost and its two neighbours."""
    places = []
    for profile in (totals.min(axis=2), totals.min(axis=3)):
        best = profile.argmin(axis=-1)[..., None].clip(1, profile.shape[-1] - 2)
        before, at, after = (np.take_along_axis(profile, best + i, -1) for i in (-1, 0, 1))
        between = (before - after) / np.maximum(2 * (before + after - 2 * at), 1e-6)
        places.append(best + between.clip(-1, 1))
    return np.concatenate(places, axis=-1)
