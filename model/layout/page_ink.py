"""Find the ink of a picture that may be anything from one cropped field to a page of numbers."""

import math

from model.files.images import Picture
from model.imaging import resize
from model.ink.clean import clean_ink
from model.ink.features import may_be_light_on_dark
from model.ink.finder import Ink, find_ink
from model.ink.segmenter import TILE, segment
from model.layout.lines import find_blobs, usual_height

_FEW_BLOBS = 30
_COARSE = 20  # digits that are fewer pixels high than this come out better from a closer look
_CLOSE_UP_HEIGHT = 40
_FIELD_HEIGHTS = 50, 80  # the least and the most pixels that a cropped field is looked at with
_LARGEST_AREA = 2_500_000


def find_all_ink(picture: Picture) -> Ink:
    """Intake's look is quick, but it frames only the heaviest ink, at a size that suits one digit.

    Where it shows many or small digits, the whole picture is gone over at their own size.
    """
    if (cropped := _ink_in_cropped_field(picture)) is not None:
        return cropped
    ink = find_ink(picture)
    if not (blobs := find_blobs(ink.coverage)[0]):
        return ink
    height = usual_height(blobs)
    reduction = ink.scale / picture.scale
    if len(blobs) <= _FEW_BLOBS and (height >= _COARSE or reduction < 1.5):
        return ink
    largest = math.sqrt(_LARGEST_AREA / math.prod(picture.pixels.shape[:2]))
    return _whole(picture, min(_CLOSE_UP_HEIGHT / (height * reduction), largest, 2))


def _ink_in_cropped_field(picture: Picture) -> Ink | None:
    """A strip that its writing fills needs no search for that writing, which halves the work."""
    height, width = picture.pixels.shape[:2]
    if not 1.5 <= width / height <= 12 or clean_ink(picture.grey) is not None:
        return None
    ink = _whole(
        picture, max(min(TILE / width, _FIELD_HEIGHTS[1] / height), _FIELD_HEIGHTS[0] / height)
    )
    blobs, _ = find_blobs(ink.coverage)
    return ink if blobs and usual_height(blobs) >= 0.42 * len(ink.coverage) else None


def _whole(picture: Picture, zoom: float) -> Ink:
    pixels = resize(picture.pixels, zoom)
    coverage = segment(~pixels if may_be_light_on_dark(pixels) else pixels, reach=25)
    return Ink(coverage, picture.scale / zoom, (0, 0))
