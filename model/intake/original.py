"""What was really written, kept small, for whoever reviews a reading later."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import cv2
import orjson

from model.arrays import Box, Floats
from model.intake.decode import Picture
from model.intake.imaging import halve
from model.intake.png import encode_png

InputKind = Literal["image", "strokes", "pixels"]

_MAX_AREA = 200 * 200


@dataclass(frozen=True)
class Original:
    media_type: str
    data: bytes


def of_strokes(strokes: Sequence[Floats]) -> Original:
    return Original("application/json", orjson.dumps([stroke.tolist() for stroke in strokes]))


def of_picture(picture: Picture, box: Box | None) -> Original:
    """A grey crop around the box, or of the whole picture. It carries no metadata."""
    grey = picture.grey
    if box is not None:
        x, y, width, height = (value / picture.scale for value in box)
        margin = 0.25 * height + 2
        top, left = int(max(y - margin, 0)), int(max(x - margin, 0))
        grey = grey[top : int(y + height + margin), left : int(x + width + margin)]
    while grey.size > _MAX_AREA and min(grey.shape) > 1:
        grey = halve(grey)
    if grey.size <= 32 * 32:
        return Original("image/png", encode_png(grey))
    _, jpeg = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, 85])
    return Original("image/jpeg", jpeg.tobytes())
