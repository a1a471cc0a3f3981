"""Ruled lines, traced one at a time through their bends and gaps.

Both directions are handled by the same code. A point is (along, across): (x, y) for a horizontal
rule, whose axis is 0, and (y, x) for a vertical one, whose axis is 1.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import scipy

from model.arrays import Floats, Mask
from model.pages.tables.view import sample

AXES = (0, 1)
STEP = 6  # the distance between the points of a rule

_FAINTEST = 0.012
_SHORTEST_PIECE = 16
_LONGEST_GAP = 50
_END = 10  # points that give the direction of a piece's end


@dataclass(frozen=True, eq=False)
class Rule:
    points: Floats  # [n, 2] as (along, across), in order

    @cached_property
    def start(self) -> float:
        return float(self.points[0, 0])

    @cached_property
    def end(self) -> float:
        return float(self.points[-1, 0])

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def drawn(self) -> float:
        """The length without the gaps."""
        return min(self.length, STEP * (len(self.points) - 1))

    @cached_property
    def level(self) -> float:
        """The mean position across the axis: y for a horizontal rule, x for a vertical one."""
        return float(self.points[:, 1].mean())

    @property
    def middle(self) -> Floats:
        return np.asarray(self.points[len(self.points) // 2])

    def at(self, along: Floats) -> Floats:
        """The position across, at each point along. Beyond its ends a rule continues straight."""
        return np.asarray(np.interp(along, *self.points.T))


def swapped(points: Floats, axis: int) -> Floats:
    """From (x, y) to (along, across), or back."""
    return points[..., ::-1] if axis else points


@dataclass(frozen=True)
class Tracing:
    """The rules of one axis, and the images they were traced in, indexed [across, along]."""

    darkness: Floats  # without the rules of the other axis
    ridges: Mask
    rules: list[Rule]

    def around(self, points: Floats) -> list[Rule]:
        """The rules that reach into the box round these points."""
        low, high = points.min(axis=0) - _LONGEST_GAP, points.max(axis=0) + _LONGEST_GAP
        near = (self._ends.max(axis=1) > low) & (self._ends.min(axis=1) < high)
        return [self.rules[index] for index in np.flatnonzero(near.all(axis=1))]

    @cached_property
    def _ends(self) -> Floats:
        return np.reshape([rule.points[[0, -1]] for rule in self.rules], (-1, 2, 2))


def trace(darkness: Floats, axis: int) -> Tracing:
    image = np.asarray(cv2.transpose(darkness) if axis else darkness, np.float32)
    kernel = np.ones((25, 1), np.uint8)
    crossing = np.asarray(cv2.morphologyEx(image, cv2.MORPH_OPEN, kernel), np.float32)
    image = image - crossing
    ridges = _ridges(image)
    return Tracing(image, ridges, _joined(_pieces(ridges), crossing))


def _ridges(image: Floats) -> Mask:
    """The centre lines of thin marks with paper on both sides, which a line of text has not."""
    blurred = cv2.GaussianBlur(image, (21, 3), sigmaX=4, sigmaY=0.7)  # joins dots and dashes
    grain = np.median(blurred[::7, ::7][blurred[::7, ::7] > 0]) if blurred[::7, ::7].any() else 0
    ridges = _peaks(np.maximum(blurred - grain, 0), 5, _FAINTEST + 0.5 * grain)
    # A double or a thick rule has ink where that test expects paper. Unlike text, it is unbroken.
    for length, sigma, reach, faintest in ((13, 0.7, 3, 0.08), (21, 2.0, 10, 0.08)):
        solid = cv2.erode(image, np.ones((1, length), np.uint8))
        solid = cv2.GaussianBlur(solid, (5, 2 * round(2 * sigma) + 1), 2, sigmaY=sigma)
        clear = cv2.dilate(ridges.view(np.uint8), np.ones((reach // 2 * 2 + 3, 1), np.uint8)) == 0
        ridges |= _peaks(np.asarray(solid, np.float32), reach, faintest) & clear
    return ridges


def _peaks(image: Floats, reach: int, faintest: float) -> Mask:
    padded = np.pad(image, ((reach, reach), (0, 0)))
    flank = np.maximum(padded[: -2 * reach], padded[2 * reach :])
    above, below = padded[reach - 1 : -reach - 1], padded[reach + 1 : len(padded) - reach + 1]
    return np.asarray((image > above) & (image >= below) & (image - 1.7 * flank > faintest))


def _pieces(ridges: Mask) -> list[Rule]:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ridges.view(np.uint8))
    length, rise = stats[:, cv2.CC_STAT_WIDTH], stats[:, cv2.CC_STAT_HEIGHT]
    wanted = (length >= _SHORTEST_PIECE) & (rise <= 0.35 * length + 1)
    across, along = np.divmod(np.flatnonzero(ridges), ridges.shape[1])
    label = labels[across, along].astype(np.int64)
    across, along, label = (each[wanted[label]] for each in (across, along, label))
    if not len(label):
        return []
    # The steps are laid out from each piece's middle, so that a mirrored page gives the same ones.
    middle = stats[label, cv2.CC_STAT_LEFT] + (length[label] - 1) / 2
    step = np.rint((along - middle) / STEP).astype(np.int64) + 2**15
    keys, point, counts = np.unique(label << 16 | step, return_inverse=True, return_counts=True)
    points = np.column_stack([np.bincount(point, each) / counts for each in (along, across)])
    return [Rule(each) for each in np.split(points, np.flatnonzero(np.diff(keys >> 16)) + 1)]


def _joined(pieces: list[Rule], crossing: Floats) -> list[Rule]:
    """Join each piece to the nearest one that carries on in its direction."""
    if not pieces:
        return []
    tails = np.array([piece.points[[-min(_END, len(piece.points)), -1]] for piece in pieces])
    heads = np.array([piece.points[[0, min(_END, len(piece.points)) - 1]] for piece in pieces])
    near = scipy.spatial.KDTree(tails[:, 1]).sparse_distance_matrix(
        scipy.spatial.KDTree(heads[:, 0]), _LONGEST_GAP, output_type="ndarray"
    )
    first, second = near["i"], near["j"]
    tail, head = np.diff(tails[first], axis=1)[:, 0], np.diff(heads[second], axis=1)[:, 0]
    gap, rise = (heads[second, 0] - tails[first, 1]).T
    slope = (tail[:, 1] + head[:, 1]) / (tail[:, 0] + head[:, 0])
    offset = np.abs(rise - slope * gap)
    kink = np.abs(tail[:, 1] / tail[:, 0] - head[:, 1] / head[:, 0])
    fits = (gap > 0) & (offset < 2 + 0.03 * gap) & (gap < tail[:, 0] + head[:, 0])
    fits &= kink < 0.05 + 2 / np.minimum(tail[:, 0], head[:, 0])
    # Two boxes side by side each end at a border, and are not one rule with a gap in it.
    back = np.array([[(along, across)] for along in range(-1, 12) for across in (-3, 3)])
    ends = tails[first, 1] - back, heads[second, 0] + back
    fits &= (gap < 10) | (sample(crossing, np.array(ends)).max(axis=1).min(axis=0) < 0.1)

    following: dict[int, int] = {}
    followers: set[int] = set()
    for pair in np.flatnonzero(fits)[np.argsort((gap + 10 * offset)[fits])]:
        if first[pair] not in following and second[pair] not in followers:
            following[first[pair]] = second[pair]
            followers.add(second[pair])
    rules = []
    for index in sorted(set(range(len(pieces))) - followers):
        chain = [index]
        while chain[-1] in following:
            chain.append(following[chain[-1]])
        rules.append(Rule(np.concatenate([pieces[each].points for each in chain])))
    return rules
