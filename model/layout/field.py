"""A field: the place where one value was written. It is what layout hands to the reader."""

from collections.abc import Sequence
from dataclasses import dataclass

from model.arrays import Box, Corners, Floats
from model.detection.strokes import bounds
from model.files.images import Picture
from model.schema import UNCONSTRAINED, Constraints


@dataclass(frozen=True)
class Field:
    """Many fields may share one picture. Nothing is cropped: the reader takes its own margin."""

    source: Picture | Sequence[Floats]  # a page, or the strokes of a drawing
    corners: Corners | None = None  # in the caller's coordinates; None is the whole source
    constraints: Constraints = UNCONSTRAINED
    doubt: str | None = None  # layout's reason never to call it accepted or blank
    name: str | None = None  # for error messages

    @property
    def outline(self) -> Corners:
        """Its corners, or else those of the whole source."""
        if self.corners is not None:
            return self.corners
        if isinstance(self.source, Picture):
            return corners_of((0, 0, *self.source.size))
        return corners_of(bounds(self.source) if self.source else (0, 0, 0, 0))


def corners_of(box: Box) -> Corners:
    """For writing that stands upright in the box."""
    x, y, width, height = map(float, box)
    return (x, y), (x + width, y), (x + width, y + height), (x, y + height)
