"""Handwriting as the bytes that are stored, and those as a file that a browser can show."""

import io
from typing import NamedTuple

import cv2
import lz4.frame
import numpy as np
import orjson
from PIL import Image

from model.arrays import Pixels
from model.detection.original import Original
from model.files.png import encode_png
from model.imaging import resize

PACKED = "image/x-portable-graymap+lz4"
PAGE_SIDE = 1600


class Encoded(NamedTuple):
    media_type: str
    data: bytes


def encode(ink: Original) -> Encoded:
    if not isinstance(ink, np.ndarray):
        return Encoded("application/json", orjson.dumps([stroke.tolist() for stroke in ink]))
    # For a drawing, LZ4 is smaller than JPEG and far quicker, and few crops are ever looked at.
    packed = lz4.frame.compress(b"P5 %d %d 255 " % ink.shape[::-1] + ink.tobytes())
    if len(packed) < ink.size / 4 or ink.size <= 32 * 32:
        return Encoded(PACKED, packed)
    return Encoded("image/jpeg", _jpeg(ink, quality=85))


def encode_page(grey: Pixels) -> bytes:
    return _jpeg(resize(grey, min(1, PAGE_SIDE / max(grey.shape))), quality=70)


def encode_picture(pixels: Pixels) -> bytes:
    """A page as it was read, in enough detail to be read again. It carries no metadata."""
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=90)
    return file.getvalue()


def decode_picture(data: bytes) -> Pixels:
    return np.array(Image.open(io.BytesIO(data)))


def for_review(picture: bytes) -> bytes:
    """A stored page as a small grey JPEG."""
    header = Image.open(io.BytesIO(picture))
    if header.mode == "L" and max(header.size) <= PAGE_SIDE:
        return picture
    return encode_page(decode(Encoded("image/jpeg", picture)))


def decode(stored: Encoded) -> Pixels:
    """A stored crop or page, in grey."""
    file = lz4.frame.decompress(stored.data) if stored.media_type == PACKED else stored.data
    return np.asarray(cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_GRAYSCALE), np.uint8)


def viewable(stored: Encoded) -> Encoded:
    if stored.media_type != PACKED:
        return stored
    return Encoded("image/png", encode_png(decode(stored)))


def _jpeg(grey: Pixels, quality: int) -> bytes:
    return cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
