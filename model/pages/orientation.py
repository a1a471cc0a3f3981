"""How a page lies in its picture: setting it upright, and mapping what was read there back."""

from dataclasses import replace
from typing import Literal, NamedTuple, Self

import numpy as np

from model.arrays import Box, Corners, Floats, as_corners, corners_of
from model.files.images import Picture
from model.schema import Field, Line, Page, Table

Turn = Literal["auto", "0", "90", "180", "270"]  # degrees clockwise


class Orientation(NamedTuple):
    quarters: int = 0  # the clockwise quarter turns by which the page lies turned
    mirrored: bool = False  # once it is turned upright, its left and right are swapped

    @classmethod
    def of(cls, turn: Turn) -> Self:
        return cls() if turn == "auto" else cls(int(turn) // 90)

    def upright(self, picture: Picture) -> Picture:
        """The same pixels however the page lay, and so the same readings."""
        if self == AS_SENT:
            return picture
        pixels = np.rot90(picture.pixels, self.quarters)[:, :: -1 if self.mirrored else 1]
        return Picture(np.ascontiguousarray(pixels), picture.scale)

    def reordered(self, corners: Corners) -> Corners:
        """The corners of a box in the picture, starting from the top left of its writing."""
        a, b, c, d = (*corners[self.quarters :], *corners[: self.quarters])
        return (b, a, d, c) if self.mirrored else (a, b, c, d)

    def as_sent(self, page: Page, upright: Picture) -> Page:
        """A page that was read on the `upright` picture, in the coordinates of the one sent."""
        if self == AS_SENT:
            return page
        back = _MapBack(self, upright)
        fields, tables = map(back.field, page.fields), map(back.table, page.tables)
        return page.replace(fields=list(fields), tables=list(tables))


AS_SENT = Orientation()


class _MapBack(NamedTuple):
    orientation: Orientation
    upright: Picture

    def field(self, field: Field) -> Field:
        read = field.reading
        read = replace(
            read, corners=self.corners(read.corners), lines=tuple(map(self.line, read.lines))
        )
        return replace(field, corners=self.corners(field.corners), reading=read)

    def table(self, table: Table) -> Table:
        covered = {place: self.corners(corners) for place, corners in table.covered.items()}
        return replace(table, corners=self.corners(table.corners), covered=covered)

    def line(self, line: Line) -> Line:
        characters = tuple(replace(each, box=self.box(each.box)) for each in line.characters)
        return replace(line, box=self.box(line.box), characters=characters)

    def box(self, box: Box) -> Box:
        points = self.points(corners_of(box))
        x, y, width, height = np.round([*points.min(axis=0), *np.ptp(points, axis=0)], 2).tolist()
        return x, y, width, height

    def corners(self, corners: Corners | None) -> Corners | None:
        return corners and as_corners(self.points(corners))

    def points(self, corners: Corners) -> Floats:
        x, y = np.transpose(corners)
        height, width = np.multiply(self.upright.pixels.shape[:2], self.upright.scale)
        if self.orientation.mirrored:
            x = width - x
        for _ in range(self.orientation.quarters):
            x, y, width, height = height - y, x, height, width
        return np.column_stack([x, y])
