"""What was really written, kept small, for whoever reviews a reading later."""

from collections.abc import Sequence
from typing import Literal

from model.arrays import Box, Floats, Pixels
from model.files.images import Picture
from model.imaging import halve

InputKind = Literal["image", "strokes", "pixels"]
Original = Pixels | Sequence[Floats]  # a grey crop, or the strokes

_MAX_AREA = 200 * 200


def of_picture(picture: Picture, box: Box | None) -> Pixels:
    """A grey crop around the box, or of the whole picture. It carries no metadata."""
    grey = picture.grey
    if box is not None:
        x, y, width, height = (value / picture.scale for value in box)
        margin = 0.25 * height + 2
        top, left = int(max(y - margin, 0)), int(max(x - margin, 0))
        grey = grey[top : int(y + height + margin), left : int(x + width + margin)]
    while grey.size > _MAX_AREA and min(grey.shape) > 1:
        grey = halve(grey)
    return grey.copy()  # a view would keep the whole picture alive
