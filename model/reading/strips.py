"""A line as the reader sees it: a strip of the picture 32 pixels high, with nothing taken out."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from model.arrays import Floats, Mask
from model.detection.baseline import Baseline
from model.detection.detector import Detection
from model.detection.features import density_of
from model.detection.window import Grid, Window
from model.nets.reader_architecture import DIGIT_HEIGHT, STRIP_HEIGHT
from model.reading.cuts import Cuts, cut_up

Stretch = tuple[float, float, float]  # of the writing: across, down, and its shear

_WIDEST_STROKE = 15
_FULL_INK, _DARKEST = 2.0, 3.0
_MOST_GAIN = 12
_PLAINLY_VISIBLE = 1.4  # in the channel of absolute darkness: an optical density of about 0.27
_DIGIT_ROWS = slice((STRIP_HEIGHT - DIGIT_HEIGHT) // 2, (STRIP_HEIGHT + DIGIT_HEIGHT) // 2)
_CLEAR_OF_BORDERS = 0.3  # of a comb's cell's width, to either side of its middle
_TALL = 0.4  # of a digit's height: more than a dash, and no more than a small 0


@dataclass(frozen=True)
class Strip:
    features: Floats
    grid: Grid
    ink: Floats  # the detector's map of the field's own ink, which is coarser than the strip

    @classmethod
    def of(cls, detection: Detection, baseline: Baseline, stretch: Stretch = (1, 1, 0)) -> Self:
        grid = baseline.grid(*stretch)
        ink = detection.ink_at(grid)
        return cls(cut(detection.window, grid, ink), grid, ink)

    @property
    def x(self) -> Floats:
        """Where each column crosses the line's middle."""
        return np.asarray(self.grid[0].mean(axis=0))

    @property
    def dark(self) -> Mask:
        return np.asarray(self.features[..., 0] > 0.35 * _FULL_INK)

    @property
    def paleness(self) -> float:
        """0 for ink that is plainly visible, rising to 1 for ink that is no darker than paper."""
        return max(0, 1 - self._darkness / _PLAINLY_VISIBLE)

    @property
    def density(self) -> float:
        """The ink's optical density, against its paper."""
        return density_of(self._darkness)

    @cached_property
    def _darkness(self) -> float:
        darkness = self.features[..., 1][self.dark & (self.ink > 0.3)]
        return float(darkness.mean()) if len(darkness) else 0

    @cached_property
    def cuts(self) -> Cuts:
        own = cv2.dilate(self.ink, np.ones((3, 3), np.uint8)) > 0.3
        return cut_up(own & self.dark)

    def written_cells(self, width: float, boxes: int) -> int:
        """How many cells of a comb have tall ink in their middle. `width` is the whole comb's."""
        aside = np.abs(self.x * boxes / width - 0.5 - np.arange(boxes)[:, None])
        ink = self.dark[_DIGIT_ROWS]
        return sum(
            ink[:, middle].any(axis=1).mean() >= _TALL for middle in aside < _CLEAR_OF_BORDERS
        )


def cut(window: Window, grid: Grid, ink: Floats) -> Floats:
    """The strip's features, as [32, width, channels].

    The contrast is set by the writing that `ink` marks, or pencil in black ruling would be faint.
    """
    strip = window.features(grid, _WIDEST_STROKE)
    darkness = strip[..., 0]
    if len(written := darkness[ink > 0.5]):
        rank = int(0.85 * len(written))
        level = float(np.partition(written, rank)[rank])
        darkness *= _FULL_INK / max(level, _FULL_INK / _MOST_GAIN)
    darkness.clip(-1, _DARKEST, out=darkness)
    return strip
