"""QR codes and bar codes, decoded by zxing-cpp."""

from typing import NamedTuple

import numpy as np
import zxingcpp

from model.arrays import Corners, Pixels, as_corners


class Code(NamedTuple):
    text: str
    corners: Corners  # in the picture's pixels, clockwise from the code's own top left


def find_codes(grey: Pixels) -> list[Code]:
    """Every code that can be decoded in a grey picture, at any turn."""
    codes = []
    for found in zxingcpp.read_barcodes(grey):
        at = found.position
        points = [(p.x, p.y) for p in (at.top_left, at.top_right, at.bottom_right, at.bottom_left)]
        codes.append(Code(found.text, as_corners(np.array(points, float))))
    return codes
