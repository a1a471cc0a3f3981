"""What is printed round each field of a template: the rules of its frame, and its captions.

`Frames` and `Captions` look at rows. For columns, give them transposed pictures and boxes.
"""

from enum import IntEnum
from itertools import pairwise
from typing import cast

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from model.arrays import Floats, Ints, Mask
from model.imaging import Image

_SAME_LETTERING = 0.55  # the least correlation
_SQUARE = 32
_LEAST_LETTERING = 0.02  # a square's mean squared print
_REACHES = 0.15, 0.03  # how far from the fields lettering counts, as shares of the sheet's side
_RULE_SEEN = 0.5  # the share of each stretch of a field's frame that has to be found
_MARGIN = 0.08
_WRONG_PLACE_MARGIN = 0.2  # nearby handwriting can make a similar caption fit a little better


class Frames:
    """The top and bottom rules of the boxes, in stretches, since a thumb may hide only one."""

    def __init__(self, rules: Mask, boxes: Floats) -> None:
        self._count = len(boxes)
        pixels = [np.zeros((3, 0), int)]
        fields: list[int] = []
        for field, (x, y, width, height) in enumerate(boxes):
            rim, count = max(4, 0.15 * min(width, height)), max(1, round(width / max(height, 24)))
            ends = np.linspace(x, x + width, count + 1)
            for edge in (y, y + height):
                for start, stop in pairwise(ends):
                    rows, columns = _span(edge - rim, edge + rim), _span(start, stop)
                    drawn = rules[rows, columns]
                    # A shorter stroke may be the template's own handwriting.
                    if drawn.any(axis=0).sum() > 0.8 * drawn.shape[1]:
                        down, across = drawn.nonzero()
                        stretch = np.full(len(down), len(fields))
                        pixels.append(
                            np.stack([stretch, down + rows.start, across + columns.start])
                        )
                        fields.append(field)
        stretches, self._ys, self._xs = np.hstack(pixels)
        # A step is one pixel along a stretch. It is found if any of the rule's thickness is.
        steps, self._step_of_pixel = np.unique(
            stretches * rules.shape[1] + self._xs, return_inverse=True
        )
        self._stretch_of_step, self._field_of_stretch = (
            steps // rules.shape[1],
            np.array(fields, int),
        )

    def are_in(self, inked: Mask) -> Mask:
        """For each box, whether the page has every stretch of its rules."""
        seen = np.bincount(self._step_of_pixel, inked[self._ys, self._xs]) > 0
        found = np.bincount(self._stretch_of_step, seen)
        lacking = found < _RULE_SEEN * np.bincount(self._stretch_of_step)
        return np.asarray(np.bincount(self._field_of_stretch, lacking, self._count) == 0)


class Caption(IntEnum):
    """What the lettering in a field's row says of the field's place."""

    ELSEWHERE = 0
    NOTHING = 1
    HERE = 2


class Captions:
    """The lettering in each box's row, to be compared with a page's, in place and rows away."""

    def __init__(self, lettering: Floats, boxes: Floats) -> None:
        _, y, width, height = boxes.T
        margins = np.minimum(0.3 * height, 10)
        ends = np.round([y - margins, y + height + margins + 1]).clip(0, len(lettering))
        self._tops, self._bottoms = ends.astype(int)
        # Only the rows from the first band to the last are compared.
        self._first, last = self._tops.min(), self._bottoms.max()
        self._lettering = np.ascontiguousarray(lettering[self._first : last])
        self._sizes = np.maximum(ends[1] - ends[0], 1)[:, None] * lettering.shape[1]
        self._sums = self._in_bands(self._lettering.sum(axis=1, keepdims=True))
        squares = self._in_bands(np.square(self._lettering).sum(axis=1, keepdims=True))
        self._variances = squares - self._sums**2 / self._sizes

        reaches = np.round(np.minimum(1.3 * height, 0.08 * max(lettering.shape))) + 2
        self._reach = int(reaches.max())
        shifts = np.abs(np.arange(-self._reach, self._reach + 1))
        self._near = shifts <= np.maximum(2, 0.2 * np.minimum(width, height))[:, None]
        self._away = ~self._near & (shifts <= reaches[:, None])

    def in_page(self, page: Floats) -> Ints:
        """A `Caption` for each box."""
        padded = np.pad(page, ((self._reach,) * 2, (0, 0)))
        rows = padded[self._first :][: len(self._lettering) + 2 * self._reach]
        fits = self._correlations(np.ascontiguousarray(rows))
        here = fits.max(axis=1, where=self._near, initial=-1)
        away = fits.max(axis=1, where=self._away, initial=0)
        return np.select(
            [
                away > np.maximum(_SAME_LETTERING, here) + _WRONG_PLACE_MARGIN,
                here > np.maximum(_SAME_LETTERING, away + _MARGIN),
            ],
            [Caption.ELSEWHERE, Caption.HERE],
            Caption.NOTHING,
        )

    def _correlations(self, padded: Floats) -> Floats:
        """[boxes, shifts]: Pearson's correlation of each band of rows with the page's."""
        count = 2 * self._reach + 1
        shifted = np.arange(len(self._lettering))[:, None] + np.arange(count)
        near_rows = sliding_window_view(padded, count, axis=0)
        products = self._in_bands((self._lettering[:, None] @ near_rows)[:, 0])
        sums = self._in_bands(padded.sum(axis=1)[shifted])
        squares = self._in_bands(np.einsum("ij,ij->i", padded, padded)[shifted])
        spreads = np.sqrt(np.maximum((squares - sums**2 / self._sizes) * self._variances, 0))
        return np.asarray((products - sums * self._sums / self._sizes) / (spreads + 1e-3))

    def _in_bands(self, by_row: Floats) -> Floats:
        """The sum over each box's band of rows."""
        running = np.pad(by_row.cumsum(axis=0, dtype=float), ((1, 0), (0, 0)))
        return np.asarray(running[self._bottoms - self._first] - running[self._tops - self._first])


class Lettering:
    """All of a sheet's lettering, in squares, to be compared with a page's in place."""

    def __init__(self, marks: Floats, lettering: Mask, boxes: Floats) -> None:
        lettered = (self._squares(marks * lettering) ** 2).mean(axis=(2, 3)) > _LEAST_LETTERING
        self._lettered, self._mask = lettered, self._squares(lettering)[lettered]
        self._ours = self._centred(marks)
        away = np.ones(lettered.shape, np.uint8)
        for x, y, width, height in boxes / _SQUARE:
            away[int(y) : int(y + height) + 1, int(x) : int(x + width) + 1] = 0
        distances = cv2.distanceTransform(away, cv2.DIST_L2, 3)[lettered] / max(away.shape)
        self._weights = [np.exp(-distances / reach) for reach in _REACHES]

    def found_in(self, marks: Floats) -> tuple[float, float]:
        """The share of it that the page has too: of all, and of that beside the fields.

        Even in the first, lettering counts for more the nearer it is to a field.
        """
        if not self._lettered.any():
            return 1.0, 1.0
        ours, theirs = self._ours, self._centred(marks)
        spreads = np.sqrt(np.vecdot(ours, ours) * np.vecdot(theirs, theirs))
        same = np.vecdot(ours, theirs) > _SAME_LETTERING * np.maximum(spreads, 0.1)
        overall, beside = (float(np.average(same, weights=each)) for each in self._weights)
        return overall, beside

    def _centred(self, marks: Floats) -> Floats:
        squares = (self._squares(marks)[self._lettered] * self._mask).reshape(-1, _SQUARE**2)
        return np.asarray(squares - squares.mean(axis=1, keepdims=True))

    @staticmethod
    def _squares(image: Image) -> Image:
        squares = image.reshape(len(image) // _SQUARE, _SQUARE, -1, _SQUARE).swapaxes(1, 2)
        return cast(Image, squares)


def _span(start: float, stop: float) -> slice:
    return slice(max(round(start), 0), max(round(stop), 1))
