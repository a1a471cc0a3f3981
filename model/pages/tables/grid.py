"""A table's cells and where they lie, with nothing read yet."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from model.arrays import Corners, Floats, Ints, Mask


@dataclass(frozen=True)
class Place:
    row: int
    column: int
    span: tuple[int, int]  # rows, columns
    corners: Corners
    covered: bool  # by a merged cell that starts elsewhere
    doubtful: bool
    inked: bool


@dataclass(frozen=True)
class Grid:
    junctions: Floats  # [rows + 1, columns + 1, 2], in the caller's picture
    owners: Ints  # [rows, columns]; the places of a merged cell, a rectangle, share a number
    doubtful: Mask  # cut off, or not surely where its writing belongs
    inked: Mask

    @property
    def shape(self) -> tuple[int, int]:
        return self.owners.shape[0], self.owners.shape[1]

    @property
    def corners(self) -> Corners:
        return self._corners(0, 0, self.shape)

    @property
    def outline(self) -> Floats:
        """All the junctions round it, which follow the paper's curl."""
        points = self.junctions
        sides = points[0], points[:, -1], points[-1, ::-1], points[::-1, 0]
        return np.concatenate(sides, dtype=np.float32)

    @property
    def area(self) -> float:
        return cv2.contourArea(np.array(self.corners, np.float32))

    @property
    def pitch(self) -> float:
        """The usual height of its rows, or width of its columns if that is less."""
        steps = (np.linalg.norm(np.diff(self.junctions, axis=axis), axis=2) for axis in (0, 1))
        return min(float(np.median(each)) for each in steps)

    def shared_area(self, other: "Grid") -> float:
        outlines = np.array([self.corners, other.corners], np.float32)
        return cv2.intersectConvexConvex(*outlines)[0]

    def turned(self, quarters: int) -> "Grid":
        """As it would be found if the picture were first turned anticlockwise."""
        return replace(
            self, **{name: np.rot90(each, quarters) for name, each in vars(self).items()}
        )

    def places(self) -> list[Place]:
        """Row by row."""
        last = {owner: place for place, owner in np.ndenumerate(self.owners)}
        places = []
        for (row, column), owner in np.ndenumerate(self.owners):
            covered = owner not in last
            bottom, right = last.pop(owner, (row, column))
            span = bottom - row + 1, right - column + 1
            corners = self._corners(row, column, span)
            doubtful, inked = bool(self.doubtful[row, column]), bool(self.inked[row, column])
            places.append(Place(row, column, span, corners, covered, doubtful, inked))
        return places

    def _corners(self, row: int, column: int, span: tuple[int, int]) -> Corners:
        bottom, right = row + span[0], column + span[1]
        return as_corners(
            self.junctions[[row, row, bottom, bottom], [column, right, right, column]]
        )


def as_corners(points: Floats) -> Corners:
    a, b, c, d = ((x, y) for x, y in points.astype(float).round(2).tolist())
    return a, b, c, d
