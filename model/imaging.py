"""OpenCV operations with their array types kept."""

from typing import Any, TypeVar, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from model.arrays import Floats, Pixels, corners_of, size_of

Image = TypeVar("Image", bound=NDArray[Any])


def resize(image: Image, scale: float) -> Image:
    height, width = image.shape[:2]
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    # Area averaging is much faster by a whole factor, and what remains is too little to alias.
    while min(image.shape[:2]) >= 2 and image.shape[1] >= 3 * size[0]:
        image = halve(image)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    return cast(Image, cv2.resize(image, size, interpolation=method))


def halve(image: Image) -> Image:
    even = image[: image.shape[0] & ~1, : image.shape[1] & ~1]
    return cast(Image, cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))


def resample(image: Image, corner: NDArray[Any], step: float, shape: tuple[int, ...]) -> Image:
    """A window of the image from `corner` (x, y), at one pixel for every `step` of its own."""
    x, y = corner + (step - 1) / 2
    inverse = np.array([[step, 0, x], [0, step, y]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size, border = (shape[1], shape[0]), cv2.BORDER_REPLICATE
    return cast(Image, cv2.warpAffine(image, inverse, size, flags=flags, borderMode=border))


def straighten(grey: Pixels, quad: Floats, margin: float) -> Pixels:
    """The part within four corners, upright and at its own scale, with `margin` pixels round it."""
    size = size_of(quad).clip(min=1)
    shape = np.rint(size + 2 * margin).clip(min=1)
    upright = np.array(corners_of((*(shape - size) / 2, *size)), np.float32)
    homography = cv2.getPerspectiveTransform(upright - 0.5, quad.astype(np.float32) - 0.5)
    flags, border = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    warped = cv2.warpPerspective(grey, homography, shape.astype(int).tolist(), None, flags, border)
    return cast(Pixels, warped)


def blur(image: Image, sigma: float) -> Image:
    return cast(Image, cv2.GaussianBlur(image, (0, 0), sigma))


def rim_of(image: Image) -> Image:
    return cast(Image, np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]]))


def to_grey(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else cast(Pixels, cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))


def to_pixels(values: NDArray[Any]) -> Pixels:
    """0–1 to 0–255."""
    return np.asarray(np.clip(values, 0, 1) * 255 + 0.5, np.uint8)


def sigmoid(logits: Image) -> Image:
    """SciPy has one, but takes longer to import than a field takes to read."""
    return cast(Image, 0.5 + 0.5 * np.tanh(0.5 * logits))
