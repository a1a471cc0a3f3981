"""What was really written, kept small, for whoever reviews a reading later."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import cv2
import lz4.frame
import numpy as np
import orjson

from model.arrays import Box, Floats
from model.files.images import Picture
from model.files.png import encode_png
from model.imaging import halve

InputKind = Literal["image", "strokes", "pixels"]

_MAX_AREA = 200 * 200
_PACKED = "image/x-portable-graymap+lz4"


class Original(NamedTuple):
    media_type: str
    data: bytes

    def viewable(self) -> "Original":
        """In a format that a browser knows."""
        if self.media_type != _PACKED:
            return self
        file = np.frombuffer(lz4.frame.decompress(self.data), np.uint8)
        grey = np.asarray(cv2.imdecode(file, cv2.IMREAD_GRAYSCALE), np.uint8)
        return Original("image/png", encode_png(grey))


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
    # For a drawing, LZ4 is smaller than JPEG and far quicker, and few crops are ever looked at.
    header = b"P5 %d %d 255 " % (grey.shape[1], len(grey))
    packed = lz4.frame.compress(header + grey.tobytes())
    if len(packed) < grey.size / 4 or grey.size <= 32 * 32:
        return Original(_PACKED, packed)
    _, jpeg = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, 85])
    return Original("image/jpeg", jpeg.tobytes())
