"""What transparent pixels mean: the canvas behind a drawing, or the margin around a picture."""

import cv2
import numpy as np

from model.arrays import Mask, Pixels

_CONTRAST = 48  # levels between paper and ink; one pen's colour varies less


def opaque(pixels: Pixels) -> Pixels:
    if pixels.shape[2:] != (4,):
        return pixels
    opacity = np.asarray(cv2.extractChannel(pixels, 3), np.uint8)
    if opacity.min() == 255:
        return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB), np.uint8)
    solid = opacity > int(0.95 * opacity.max())  # which leaves out a window's shadow
    if not _is_picture(pixels, solid):
        return ~opacity  # whatever was drawn on the clear canvas is ink, of any colour
    paper = np.median(pixels[solid][:, :3], axis=0).astype(np.uint8)
    return np.where(solid[..., None], pixels[..., :3], paper)


def _is_picture(pixels: Pixels, solid: Mask) -> bool:
    """Whether the opaque part is a picture: convex, and broad or varied, unlike a thick stroke."""
    if not (area := np.count_nonzero(solid)):
        return False
    x, y, width, height = cv2.boundingRect(solid.view(np.uint8))
    patch = solid[y : y + height, x : x + width].view(np.uint8)
    outlines, _ = cv2.findContours(patch, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull = cv2.convexHull(np.concatenate(outlines))
    if area < 0.75 * cv2.contourArea(hull):
        return False
    narrow, long = sorted(cv2.minAreaRect(hull)[1])
    is_broad = area > (0.2 if narrow > 0.4 * long else 0.6) * solid.size
    return bool(is_broad or np.ptp(pixels[solid][:, :3], axis=0).max() > _CONTRAST)
