"""Draw strokes and stamps, which are in digit heights, on layers of pixels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from random import Random

import cv2
import numpy as np

from model.arrays import Floats, Pixels
from model.synthesis.strings.writing import Stamp, Writing

ZOOM = 2  # a layer has this many pixels to each of the picture's, both ways
_SUBPIXEL_BITS = 3


@dataclass(frozen=True)
class Canvas:
    """Makes layers, bright on black, and draws on them."""

    shape: tuple[int, int]  # the picture's
    unit: float  # a digit's height, in the picture's pixels
    origin: tuple[float, float]

    def blank(self) -> Pixels:
        return np.zeros((self.shape[0] * ZOOM, self.shape[1] * ZOOM), np.uint8)

    def place(self, points: Floats) -> Floats:
        return np.asarray((points * self.unit + self.origin) * ZOOM - 0.5)

    def draw(self, layer: Pixels, strokes: Sequence[Floats], pen: int) -> None:
        if not len(strokes):
            return
        points = (self.place(np.concatenate(strokes)) * (1 << _SUBPIXEL_BITS)).astype(np.int32)
        ends = list(accumulate(map(len, strokes), initial=0))
        fixed = [points[start:end] for start, end in pairwise(ends)]
        edge = cv2.LINE_AA if pen in (1, 2, 4) else cv2.LINE_8  # OpenCV's widths go up in twos
        cv2.polylines(layer, fixed, False, 255, max(pen - (pen == 4), 1), edge, _SUBPIXEL_BITS)

    def written(self, writings: Sequence[Writing], pen: int, rng: Random) -> Pixels:
        layer = self.blank()
        if stamps := [stamp for w in writings for stamp in w.stamps if not stamp.printed]:
            layer = _with_pen(self._stamped(layer, stamps), pen, rng)
        self.draw(layer, [s for w in writings for strokes in w.characters for s in strokes], pen)
        return layer

    def printed(self, writings: Sequence[Writing]) -> Pixels:
        return self._stamped(self.blank(), [s for w in writings for s in w.stamps if s.printed])

    def _stamped(self, layer: Pixels, stamps: Iterable[Stamp]) -> Pixels:
        for picture, mapping, _ in stamps:
            linear, shift = mapping[:, :2] * (self.unit * ZOOM), self.place(mapping[:, 2])
            rows, columns = picture.shape
            corners = linear @ ((0, columns, 0, columns), (0, 0, rows, rows)) + shift[:, None]
            left, top = np.maximum(corners.min(axis=1) - 1, 0).astype(int).tolist()
            right, bottom = np.maximum(corners.max(axis=1) + 2, 0).astype(int).tolist()
            window = layer[top:bottom, left:right]
            if window.size:
                if linear[1, 1] < 0.55:  # thin strokes would fall between the pixels
                    picture = np.asarray(cv2.blur(picture, (3, 3)), np.uint8)
                affine = np.column_stack([linear, shift - (left, top)])
                np.maximum(window, cv2.warpAffine(picture, affine, window.shape[::-1]), out=window)
        return layer


def _with_pen(ink: Pixels, pen: int, rng: Random) -> Pixels:
    """Thicken or thin scanned strokes towards the chosen pen's width."""
    solid = (ink > 100).view(np.uint8)
    area = cv2.countNonZero(solid)
    core = cv2.countNonZero(cv2.erode(solid, np.ones((2, 2), np.uint8)))
    width = 1.3 * area / max(area - core, 1)
    change = round(pen + 0.5 - width + rng.uniform(-0.5, 0.5))
    if change > 0:
        return np.asarray(cv2.dilate(ink, np.ones((min(change, 2) + 1,) * 2, np.uint8)), np.uint8)
    if change < 0 and width > 3.8:
        thinned = cv2.erode(ink, np.ones((2 + (change < -1 and width > 5.5),) * 2, np.uint8))
        return np.asarray(cv2.convertScaleAbs(thinned, alpha=1.2), np.uint8)
    return ink
