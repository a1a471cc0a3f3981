"""The page prepared for finding rules: at one size, evenly lit, and deskewed."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from cv2.typing import MatLike

from model.arrays import Floats, Mask, Point
from model.files.images import Picture
from model.imaging import blur, halve, resize

# Every length in this package is in the pixels of a view of this area, so that a page gives the
# same grid at whatever size it arrives.
_AREA = 2_000_000
_LONGEST_SIDE = 8_000
_STRIP, _STRIP_LENGTH = 2.5, 1_200  # a picture so much longer than wide is enlarged only so far
_WIDEST_STROKE = 15
_WIDEST_FILL = 120
_DIMMEST_PAPER = 0.45  # of the brightest; contrast on anything darker, such as a desk, counts less


@dataclass(frozen=True)
class View:
    darkness: Floats  # 0 is the paper nearby, 1 is black
    paper: Floats  # the paper's brightness; 1 where the page is best lit, 0 beyond the picture
    to_caller: Floats  # [2, 3], from these pixels to the caller's
    is_strip: bool  # the picture is taken for a few rows or columns cut out of a page

    @property
    def scale(self) -> float:
        """How many of the caller's pixels make one of the view's."""
        return float(np.hypot(*self.to_caller[:, 0]))

    @property
    def area(self) -> float:
        """Of the picture, in the caller's pixels."""
        return int(np.count_nonzero(self.paper)) * self.scale**2

    def in_caller(self, points: Floats) -> Floats:
        return np.asarray(points @ self.to_caller[:, :2].T + self.to_caller[:, 2])

    def from_caller(self, points: Floats) -> Floats:
        return np.asarray((points - self.to_caller[:, 2]) @ np.linalg.inv(self.to_caller[:, :2]).T)

    def shows(self, points: Floats) -> Mask:
        """Which points lie in the picture."""
        return sample(self.paper, points) > 0

    def on_one_sheet(self, start: Floats, end: Floats) -> bool:
        """Whether no paper's edge lies between the points. A shadow's edge is soft, and passes."""
        steps = round(float(np.hypot(*(end - start))) / 4) + 3
        paper = sample(self.paper, np.linspace(start, end, steps))
        darker, lighter = np.sort([paper[2:], paper[:-2]], axis=0)
        return bool((darker >= 0.75 * lighter).all())


def view_of(picture: Picture, origin: Point = (0, 0), *, may_be_strip: bool = False) -> View:
    """The picture's view. `origin` is where it starts, if it was cut out of the caller's."""
    height, width = picture.grey.shape
    scale = min(math.sqrt(_AREA / (height * width)), _LONGEST_SIDE / max(height, width))
    is_strip = may_be_strip and max(height, width) > _STRIP * min(height, width)
    if is_strip:  # enlarged to a page's area, its pen strokes would be as long as rules
        scale = min(scale, max(_STRIP_LENGTH / max(height, width), 1))
    grey = blur(resize(picture.grey, scale), 0.6)
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((_WIDEST_STROKE,) * 2, np.uint8))
    brightest = np.float32(max(np.percentile(paper[::8, ::8], 95), 1))
    depth = (paper - grey).astype(np.float32)
    darkness = depth / np.maximum(paper, _DIMMEST_PAPER * brightest)
    darkness[_edges_of_fills(paper)] = 0.5

    turn = cv2.getRotationMatrix2D((0, 0), _skew(depth), 1)
    outline = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * grey.shape[::-1] @ turn[:, :2].T
    turn[:, 2] = -outline.min(axis=0).round()
    size = tuple(np.ptp(outline, axis=0).round().astype(int))
    back = np.asarray(cv2.invertAffineTransform(turn), float)
    back[:, 2] += 0.5  # the caller counts from a pixel's corner
    back *= np.array([[width / grey.shape[1]], [height / grey.shape[0]]]) * picture.scale
    back[:, 2] += origin
    lit = cv2.warpAffine(np.maximum(paper, 1), turn, size, flags=cv2.INTER_NEAREST) / brightest
    return View(np.asarray(cv2.warpAffine(darkness, turn, size), np.float32), lit, back, is_strip)


def sample(image: Floats | Mask, points: Floats) -> Floats:
    """The nearest pixel to each (x, y), and 0 beyond the image."""
    x, y = np.moveaxis(np.rint(points).astype(np.intp), -1, 0)
    height, width = image.shape
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    return np.asarray(image[y.clip(0, height - 1), x.clip(0, width - 1)] * inside, np.float32)


def _edges_of_fills(paper: MatLike) -> Mask:
    """The edges of rows filled with a dark colour, which stand in for the rules it hides."""
    small = np.ascontiguousarray(paper[::4, ::4])
    kernel = np.ones((_WIDEST_FILL // 4 | 1,) * 2, np.uint8)
    around = cv2.morphologyEx(small, cv2.MORPH_CLOSE, kernel, borderValue=0)
    around = cv2.resize(around, paper.shape[::-1], interpolation=cv2.INTER_NEAREST)
    darkest = cv2.erode(paper, np.ones((5, 5), np.uint8))
    step = cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    narrow = cv2.erode(around, np.ones((13, 13), np.uint8)) // 2 > darkest
    return np.asarray(narrow & (step > around // 4))


def _skew(depth: Floats) -> float:
    """The commonest direction of strokes, in degrees from the nearer axis."""
    if min(depth.shape) < 8:
        return 0.0
    small = blur(halve(depth), 1)
    dx, dy = cv2.Scharr(small, -1, 1, 0), cv2.Scharr(small, -1, 0, 1)
    # Doubling the angle lets a stroke's two edges agree, while the turns of a letter cancel.
    cosine, sine = (resize(part, 1 / 8) for part in (dx * dx - dy * dy, 2 * dx * dy))
    quadrupled, weight = 2 * np.arctan2(sine, cosine), np.hypot(sine, cosine)
    votes = (weight * np.exp(1j * quadrupled)).ravel()
    for _ in range(3):  # down-weight outliers in each round
        mean = np.angle(votes.sum())
        votes = votes * (1 + np.cos(quadrupled.ravel() - mean)) / 2
    return math.degrees(np.angle(votes.sum())) / 4
