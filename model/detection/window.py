"""A field's place in its picture, and the sampling of pixels in and around it."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from model.arrays import Box, Floats, Mask, Pixels
from model.detection.features import paper_features
from model.imaging import resize
from model.schema import Strokes

Grid = tuple[Floats, Floats]  # x and y in a window, for each pixel of a view of it


@dataclass(frozen=True)
class Window:
    """A field in a picture. Coordinates start at its top left, at about the picture's scale."""

    pixels: Pixels  # the whole picture
    to_picture: Floats  # a homography
    width: float
    height: float
    boxed: bool  # there is paper around the field, and perhaps other fields' writing
    light_on_dark: bool = False
    drawn: bool = False  # the picture was made from strokes, so nothing in it is ruling
    # Pixel (x, y) of the picture is at `origin` + (x, y)·`scale` for the caller.
    scale: float = 1
    origin: tuple[float, float] = (0, 0)
    drawing: Strokes | None = None  # the caller's strokes, if it sent no picture

    @classmethod
    def whole(cls, pixels: Pixels) -> Self:
        return cls(pixels, np.eye(3), pixels.shape[1], len(pixels), boxed=False)

    @classmethod
    def within(cls, pixels: Pixels, corners: Floats) -> Self:
        top, right, bottom, left = np.hypot(*(corners - np.roll(corners, -1, axis=0)).T).tolist()
        width, height = max((top + bottom) / 2, 1), max((left + right) / 2, 1)
        upright = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
        to_picture = cv2.getPerspectiveTransform(upright, corners.astype(np.float32))
        return cls(pixels, np.asarray(to_picture, float), width, height, boxed=True)

    def in_picture(self, points: Floats) -> Floats:
        """Map points, [..., 2], from the window's coordinates to the picture's."""
        flat = cv2.perspectiveTransform(points.reshape(1, -1, 2), self.to_picture)
        return np.asarray(flat, points.dtype).reshape(points.shape)

    def boxes(self, points: Floats) -> list[Box]:
        """The caller's box around each row of the window's points, [boxes, points, 2]."""
        places = self.in_picture(points.astype(float)) * self.scale + self.origin
        digits = max(2, 1 - math.floor(math.log10(self.scale)))
        corner = places.min(axis=1)
        boxes = np.hstack([corner, places.max(axis=1) - corner]).round(digits).tolist()
        return [(x, y, width, height) for x, y, width, height in boxes]

    def strokes(self) -> list[Floats]:
        """A drawing's strokes, in the window."""
        return [(path - self.origin) / self.scale + 0.5 for path in self.drawing or ()]

    def sample(self, grid: Grid) -> tuple[Pixels, Mask]:
        """The pixels at these places, and which of the places lie on the picture."""
        places = self.in_picture(np.stack(grid, axis=-1, dtype=np.float32))
        pixels, on_picture = sample(self.pixels, places)
        return ~pixels if self.light_on_dark else pixels, on_picture

    def features(self, grid: Grid, widest_stroke: int) -> Floats:
        """`paper_features`, and a channel that is 1 inside the box and −1 outside."""
        pixels, on_picture = self.sample(grid)
        x, y = grid
        inside = (x > 0) & (x < self.width) & (y > 0) & (y < self.height)
        box = np.where(inside, np.float32(1), np.float32(-1)) * self.boxed
        features = cv2.merge([paper_features(pixels, widest_stroke), box])
        features[~on_picture] = 0
        return np.asarray(features, np.float32)


def sample(image: Pixels, places: Floats) -> tuple[Pixels, Mask]:
    """Area-averaged pixels at `places`, and which lie on the image. Pixel centres are at +½."""
    x, y = np.moveaxis(places, -1, 0).copy()  # contiguous, which is far quicker to compare
    height, width = image.shape[:2]
    on_image = (x >= 0) & (x <= width) & (y >= 0) & (y <= height)
    step = math.dist(places[0, 0], places[-1, 0]) / max(len(places) - 1, 1)
    left, top = (
        int(min(max(along.min() - step - 1, 0), size - 1))
        for along, size in ((x, width), (y, height))
    )
    right, bottom = (max(int(along.max() + step) + 2, 0) for along in (x, y))
    crop = image[top : max(bottom, top + 1), left : max(right, left + 1)]
    small = resize(crop, 1.15 / step) if step > 1.3 else crop
    across = (x - left) * np.float32(small.shape[1] / crop.shape[1]) - np.float32(0.5)
    down = (y - top) * np.float32(len(small) / len(crop)) - np.float32(0.5)
    found = cv2.remap(small, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(found, np.uint8), on_image
