"""Small PNGs: reading what a canvas gives, and writing frames and thumbnails."""

import base64
import struct
import zlib
from typing import cast

import cv2
import pyspng

from model.arrays import Pixels

_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_PLAIN_KINDS = (b"\x08\x00", b"\x08\x02", b"\x08\x06")  # 8 bits of grey, of RGB, or of RGBA
_INERT_CHUNKS = (b"IHDR", b"IDAT", b"sRGB", b"gAMA", b"cHRM", b"sBIT")
_MOST_CHUNKS = 100
_LONGEST = 512  # pyspng lets no other thread run meanwhile


def png_size(data: bytes) -> tuple[int, int] | None:
    """The width and height in the header; None if this is no PNG."""
    if not data.startswith(_START) or len(data) < len(_START) + 8:
        return None
    return struct.unpack_from(">II", data, len(_START))


def decode_plain_png(data: bytes) -> Pixels | None:
    """In half Pillow's time. None unless it is sound, small, and nothing but pixels."""
    size = png_size(data)
    if not size or max(size) > _LONGEST or data[24:26] not in _PLAIN_KINDS or not _is_bare(data):
        return None
    try:
        return cast(Pixels, pyspng.load(data))
    except RuntimeError:
        return None


def _is_bare(data: bytes) -> bool:
    """No chunk could turn the picture, animate it or make a colour clear, and none is damaged."""
    start = 8
    for _ in range(_MOST_CHUNKS):
        end = start + 8 + int.from_bytes(data[start : start + 4])
        name = data[start + 4 : start + 8]
        if name not in _INERT_CHUNKS:
            return name == b"IEND"
        if zlib.crc32(data[start + 4 : end]) != int.from_bytes(data[end : end + 4]):
            return False  # pyspng would not notice
        start = end + 4
    return False


def encode_png(grey: Pixels) -> bytes:
    return cv2.imencode(".png", grey)[1].tobytes()


def png_data_url(grey: Pixels) -> str:
    return "data:image/png;base64," + base64.b64encode(encode_png(grey)).decode()
