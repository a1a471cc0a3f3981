"""A line as the network sees it: a strip 32 pixels high, bright ink on black.

The ink finder's map is free of ruling and shadow, but it can lose a faint stroke or a point. The
picture itself has both the clutter and the detail. The network is taught to read either.
"""

import cv2
import numpy as np

from model.arrays import Floats, Pixels
from model.imaging import resize, to_pixels
from model.layout.baseline import Course
from model.layout.field_ink import FieldInk
from model.layout.lines import InkLine
from model.nets.reader_architecture import DIGIT_HEIGHT

_DETAIL = 1.5  # paper is told from ink at this many times the strip's resolution
_WIDEST_STROKE = round(0.55 * DIGIT_HEIGHT * _DETAIL) | 1


def of_ink(field: FieldInk, line: InkLine, course: Course) -> Pixels:
    height, width = line.own.shape
    window = field.ink.coverage[line.top : line.top + height, line.left : line.left + width]
    own = window * cv2.dilate(line.own.view(np.uint8), np.ones((3, 3), np.uint8))
    x, y = course.grid()
    small = resize(own, min(1.0, _DETAIL / float(np.median(course.step))))
    strip = _sample(small, (x - line.left) / width, (y - line.top) / height)
    return to_pixels(strip * (1.1 / max(float(strip.max()), 0.05)))


def of_picture(field: FieldInk, course: Course, ink: Pixels) -> Pixels:
    """How much darker than the paper around it each pixel is, relative to the known `ink`."""
    assert field.picture is not None
    to_picture = field.ink.scale / field.picture.scale
    x, y = (
        place * to_picture + origin / field.picture.scale
        for place, origin in zip(course.grid(), field.ink.origin, strict=True)
    )
    left, top = max(0, int(x.min()) - 1), max(0, int(y.min()) - 1)
    crop = field.picture.grey[top : int(y.max()) + 2, left : int(x.max()) + 2]
    height, width = crop.shape
    grey = resize(crop, min(2.0, _DETAIL / (float(np.median(course.step)) * to_picture)))
    across, down = (x - left) / width, (y - top) / height
    if _is_chalk(_sample(grey.astype(np.float32), across, down, cv2.BORDER_REPLICATE), ink):
        grey = ~grey

    square = np.ones((_WIDEST_STROKE, _WIDEST_STROKE), np.uint8)
    paper = cv2.morphologyEx(cv2.blur(grey, (3, 3)), cv2.MORPH_CLOSE, square)
    darkness = 1 - (grey + np.float32(4)) / (cv2.blur(paper, (5, 5)) + np.float32(4))
    darkness -= np.percentile(darkness, 40)
    strip = _sample(darkness, across, down)
    written = strip[ink >= min(128, int(ink.max()))]
    return to_pixels(strip / max(float(np.percentile(written, 90)), 0.02))


def _is_chalk(strip: Floats, ink: Pixels) -> bool:
    """Is the ink lighter than the paper right beside it? Further off there may be shadows."""
    return bool(((strip - cv2.blur(strip, (7, 7))) * ink).sum() > 0)


def _sample(image: Floats, across: Floats, down: Floats, edge: int = cv2.BORDER_CONSTANT) -> Floats:
    """`across` and `down` are shares of the image's width and height."""
    x = (across * image.shape[1] - 0.5).astype(np.float32)
    y = (down * image.shape[0] - 0.5).astype(np.float32)
    return np.asarray(cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=edge), np.float32)


def stretched(strip: Pixels, across: float, down: float = 1.0, slant: float = 0.0) -> Pixels:
    """The strip, rescaled and sheared about its middle row: a second look at the same ink."""
    height, width = strip.shape
    middle = (height - 1) / 2
    mapping = np.array([[across, slant, -slant * middle], [0, down, (1 - down) * middle]])
    return np.asarray(cv2.warpAffine(strip, mapping, (round(width * across), height)), np.uint8)
