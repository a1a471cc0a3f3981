"""QR codes and bar codes, decoded by zxing-cpp."""

from typing import NamedTuple

import numpy as np
import zxingcpp

from model.arrays import Corners, Floats, Pixels, as_corners, size_of
from model.imaging import resize, straighten
from model.limits import MAX_CHARACTERS
from model.schema import BLANK, Reading

_MARGIN = 0.5  # a sticker may lie so far out of its field, as a share of the field's shorter side
_ZOOMS = 1, 2, 3  # a code of under two pixels to a bar decodes only when enlarged
_LONGEST_SIDE = 2000  # nothing is enlarged beyond this
_RIM = 0.15  # of a field, which its frame may cross
_SMUDGE = 0.8  # a field with nothing darker than this share of its paper is empty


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


def read_code(grey: Pixels, quad: Floats) -> Reading:
    """The one code in a field. Only bare paper is `blank`, since a code may be torn or blurred."""
    size = size_of(quad)
    upright = straighten(grey, quad, _MARGIN * size.min())
    for zoom in _ZOOMS:
        if zoom > 1 and zoom * max(upright.shape) > _LONGEST_SIDE:
            break
        middle, codes = np.array(upright.shape[::-1]) / 2, find_codes(resize(upright, zoom))
        inside = (c for c in codes if all(abs(np.mean(c.corners, 0) / zoom - middle) <= size / 2))
        match list(dict.fromkeys(code.text for code in inside)):
            case [text, *_] if len(text) > MAX_CHARACTERS:
                return Reading(text[:MAX_CHARACTERS], "unsure", "code_too_long", 0.0)
            case [text]:
                return Reading(text, "accepted", None, 1.0)
            case [text, *_]:
                return Reading(text, "unsure", "several_codes", 0.0)
    darkest, paper = np.quantile(straighten(grey, quad, -_RIM * size.min()), (0.005, 0.9))
    return BLANK if darkest > _SMUDGE * paper else Reading("", "unsure", "unreadable_code", 0.0)
