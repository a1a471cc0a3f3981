"""Where the writing lies in a table. It decides the borders that the rules leave open."""

from dataclasses import dataclass

import cv2
import numpy as np
import scipy

from model.arrays import Floats, Mask, Pixels
from model.pages.tables.flattening import Flattening
from model.pages.tables.ruled import RuledTable, crossings, drawn_edges
from model.pages.tables.rules import AXES, swapped
from model.pages.tables.view import View, sample

_INK = 0.14
_SPECK = 14  # the area in pixels under which a mark is no letter
_MARGIN = 250  # round the ruling, where a table with no frame may go on
_KNOTS = 16  # pixels between the points at which the flattening is worked out
_RULE_WIDTH = 9
_WORD_SPACE = 0.7  # in letters


@dataclass(frozen=True)
class Words:
    boxes: Floats  # [n, x or y, low or high], in flat coordinates
    letter: float  # the usual size of a letter
    axis: int  # the axis that the lines of writing run along

    def between(self, coordinate: int, low: float, high: float) -> "Words":
        middles = self.boxes[:, coordinate].mean(axis=1)
        return Words(self.boxes[(middles > low) & (middles < high)], self.letter, self.axis)

    def neighbours(self) -> Floats:
        """[n, 2, (x, y)]: the middle of each word, and of the next on its line."""
        middles = self.boxes.mean(axis=2)
        if len(middles) < 2:
            return np.empty((0, 2, 2))
        places = swapped(middles, self.axis)
        squeezed = places * (1 / 10, 1)  # the next on its line is further off than the word below
        ranks = range(2, min(len(middles), 4) + 1)
        nearest = np.asarray(scipy.spatial.KDTree(squeezed).query(squeezed, ranks)[1])
        along, across = np.moveaxis(places[nearest] - places[:, None], -1, 0)
        word, rank = np.nonzero((along > self.letter) & (np.abs(across) < 0.7 * self.letter))
        return np.stack([middles[word], middles[nearest[word, rank]]], axis=1)

    def straddled(self, coordinate: int, level: Floats | float) -> Mask:
        low, high = self.boxes[:, coordinate].T
        return np.asarray(np.minimum(level - low, high - level) > 0.25 * self.letter)


def find_words(view: View, flattening: Flattening, table: RuledTable) -> Words:
    origin = table.bounds[:, 0] - _MARGIN
    ink = _flat_ink(view, flattening, origin, np.ptp(table.bounds, axis=1) + 2 * _MARGIN)
    for axis in AXES:
        _erase_borders(ink, table, axis, origin)
    _, labels, stats, middles = cv2.connectedComponentsWithStats(ink)
    sides = stats[:, 2:4]
    letters = (stats[:, 4] >= _SPECK) & (sides.max(axis=1) < 25 * sides.min(axis=1))
    letters[0] = False
    inside = np.abs(middles - np.divide(ink.shape[::-1], 2)) < np.ptp(table.bounds, axis=1) / 2
    if not (own := letters & inside.all(axis=1)).any():
        return Words(np.empty((0, 2, 2)), 0.0, 0)
    letter = float(np.median(sides[own].max(axis=1)))
    ink = letters.view(np.uint8)[labels]
    # Letters are nearer to those beside them than to those above and below.
    axis = min(AXES, key=lambda a: cv2.connectedComponents(_close_gaps(ink, a, 0.4 * letter))[0])
    stats = cv2.connectedComponentsWithStats(_close_gaps(ink, axis, _WORD_SPACE * letter))[2][1:]
    stats = stats[stats[:, 2:4].max(axis=1) > 0.45 * letter]
    boxes = np.stack([stats[:, :2], stats[:, :2] + stats[:, 2:4]], axis=-1) + origin[:, None]
    return Words(boxes, letter, axis)


def _flat_ink(view: View, flattening: Flattening, origin: Floats, size: Floats) -> Pixels:
    knots = [
        start + _KNOTS * (np.arange(length // _KNOTS + 1) + 0.5) - 0.5
        for start, length in zip(origin, size, strict=True)
    ]
    coarse = flattening.bent(np.dstack(np.meshgrid(*knots))).astype(np.float32)
    # Beyond the ruling, what is much darker than the paper just inside it is the desk.
    paper, rim = sample(view.paper, coarse), _MARGIN // _KNOTS
    inside = np.pad(paper[rim:-rim, rim:-rim], rim, "edge")
    coarse_ink = np.where(scipy.ndimage.minimum_filter(paper, 3) < 0.7 * inside, 1, _INK)
    coarse_ink[rim:-rim, rim:-rim] = _INK
    faintest = cv2.resize(coarse_ink.astype(np.float32), None, fx=_KNOTS, fy=_KNOTS)
    x, y = cv2.split(cv2.resize(coarse, None, fx=_KNOTS, fy=_KNOTS))
    return np.asarray(cv2.remap(view.darkness, x, y, cv2.INTER_NEAREST) > faintest, np.uint8)


def _erase_borders(ink: Pixels, table: RuledTable, axis: int, origin: Floats) -> None:
    borders, others = table.borders[axis], table.borders[1 - axis]
    drawn = np.pad(drawn_edges(borders, others), ((0, 0), (1, 1)), constant_values=True)
    along = np.arange(table.bounds[axis, 0], table.bounds[axis, 1], _RULE_WIDTH)
    for border, meets, flags in zip(borders, crossings(borders, others), drawn, strict=True):
        path = swapped(np.column_stack([along, border.at(along)]), axis) - origin
        steps = np.rint(np.stack([path[:-1], path[1:]], axis=1)).astype(np.int32)
        ruled = flags[np.searchsorted(meets, along[:-1] + _RULE_WIDTH / 2)]
        cv2.polylines(ink, list(steps[ruled]), False, 0, _RULE_WIDTH - 2)


def _close_gaps(ink: Pixels, axis: int, gap: float) -> Pixels:
    brush = np.ones((1, round(gap / 2) * 2 + 1), np.uint8)
    return np.asarray(cv2.morphologyEx(ink, cv2.MORPH_CLOSE, brush.T if axis else brush), np.uint8)
