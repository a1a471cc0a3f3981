"""Where a line of writing runs in its field, and how tall its digits are."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from model.arrays import Floats, Mask
from model.detection.window import Grid
from model.nets.reader_architecture import DIGIT_HEIGHT, STRIDE, STRIP_HEIGHT

_MARGIN = 0.7  # digit heights of paper that a strip shows at either end
_MOST_COLUMNS = 30_000  # OpenCV's coordinates are 16-bit


@dataclass(frozen=True)
class Baseline:
    """A path through the middle of the digits, from the first ink to the last, in a `Window`."""

    x: Floats
    y: Floats
    height: float
    printed: float = 0.0  # the probability that the line is print
    presence: float = 1.0  # the probability that there is a line here at all

    @property
    def length(self) -> float:
        """The line's length, in digit heights."""
        return float(self.x[-1] - self.x[0]) / self.height

    def middle_at(self, x: Floats) -> Floats:
        return np.asarray(np.interp(x, self.x, self.y))

    def reaching(self, left: float, right: float) -> Self:
        """The line, lengthened until its strip shows these two x coordinates."""
        inset = _MARGIN * self.height / 2
        x = np.array([min(left + inset, self.x[0]), *self.x, max(right - inset, self.x[-1])])
        return replace(self, x=x, y=self.middle_at(x))

    def covers(self, x: Floats, y: Floats, across: float, down: float) -> Mask:
        """Which points lie within `across` digit heights of its ends and `down` of its middle."""
        past_ends, off_middle = (
            np.maximum(self.x[0] - x, x - self.x[-1]),
            np.abs(y - self.middle_at(x)),
        )
        return np.asarray((past_ends < across * self.height) & (off_middle < down * self.height))

    def grid(self, across: float = 1, down: float = 1, slant: float = 0) -> Grid:
        """Where to sample the line's strip, with the writing stretched and sheared as given."""
        step = self.height / DIGIT_HEIGHT
        outputs = round((self.length + 2 * _MARGIN) * DIGIT_HEIGHT * across / STRIDE)
        width = min(outputs * STRIDE, _MOST_COLUMNS)
        x = (self.x[0] + self.x[-1]) / 2 + (np.arange(width) - (width - 1) / 2) * step / across
        rows = (np.arange(STRIP_HEIGHT)[:, None] - (STRIP_HEIGHT - 1) / 2) * step / down
        return x - slant * rows, self.middle_at(x) + rows
