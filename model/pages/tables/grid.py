"""A table's cells and where they lie, with nothing read yet."""

from dataclasses import dataclass

import cv2
import numpy as np

from model.arrays import Corners, Floats, Ints, Mask, as_corners
from model.schema import POORLY_ALIGNED, Cell, Field, Table


@dataclass(frozen=True)
class CellGrid:
    junctions: Floats  # [rows + 1, columns + 1, 2], in the caller's picture
    owners: Ints  # [rows, columns]; the places of a merged cell, a rectangle, share a number
    doubtful: Mask  # the cells that are cut off, or may not hold their own writing
    inked: Mask

    @property
    def shape(self) -> tuple[int, int]:
        return self.owners.shape[0], self.owners.shape[1]

    @property
    def corners(self) -> Corners:
        return self._corners(0, 0, self.shape)

    @property
    def outline(self) -> Floats:
        """The junctions round the grid, which follow the paper's curl."""
        points = self.junctions
        sides = points[0], points[:, -1], points[-1, ::-1], points[::-1, 0]
        return np.concatenate(sides, dtype=np.float32)

    @property
    def area(self) -> float:
        return cv2.contourArea(np.array(self.corners, np.float32))

    @property
    def pitch(self) -> float:
        """The usual height of the rows, or the width of the columns if that is less."""
        steps = (np.linalg.norm(np.diff(self.junctions, axis=axis), axis=2) for axis in (0, 1))
        return min(float(np.median(each)) for each in steps)

    def shared_area(self, other: "CellGrid") -> float:
        outlines = np.array([self.corners, other.corners], np.float32)
        return cv2.intersectConvexConvex(*outlines)[0]

    @property
    def table(self) -> Table:
        starts = {(cell.row - 1, cell.column - 1) for cell in self.fields()}
        covered = {
            (row + 1, column + 1): self._corners(row, column, (1, 1))
            for row, column in np.ndindex(self.shape)
            if (row, column) not in starts
        }
        return Table(*self.shape, self.corners, {**covered})

    def fields(self, table: int = 1) -> dict[Cell, Field]:
        """A field for each cell, row by row. A merged cell stands in its first place."""
        last = {owner: place for place, owner in np.ndenumerate(self.owners)}
        fields = {}
        for (row, column), owner in np.ndenumerate(self.owners):
            if end := last.pop(owner, None):
                span = end[0] - row + 1, end[1] - column + 1
                cell = Cell(table, row + 1, column + 1)
                fields[cell] = Field(
                    cell.name,
                    self._corners(row, column, span),
                    doubt=POORLY_ALIGNED if self.doubtful[row, column] else None,
                    cell=cell,
                    span=None if span == (1, 1) else span,
                )
        return fields

    def _corners(self, row: int, column: int, span: tuple[int, int]) -> Corners:
        bottom, right = row + span[0], column + span[1]
        rows, columns = [row, row, bottom, bottom], [column, right, right, column]
        return as_corners(self.junctions[rows, columns])
