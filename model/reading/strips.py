"""A line as the reader sees it: a strip of the picture 32 pixels high, with nothing taken out."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from model.arrays import Floats, Mask
from model.detection.baseline import Baseline
from model.detection.detector import Detection
from model.detection.window import Grid, Window
from model.reading.cuts import Cuts, cut_up

Look = tuple[float, float, float]  # how far the writing is stretched across and down, and sheared

_WIDEST_STROKE = 15
_FULL_INK, _DARKEST = 2.0, 3.0
_MOST_GAIN = 12


@dataclass(frozen=True)
class Strip:
    features: Floats
    grid: Grid
    ink: Floats  # the line finder's, which is coarser than the strip

    @classmethod
    def of(cls, survey: Detection, baseline: Baseline, look: Look = (1, 1, 0)) -> Self:
        grid = baseline.grid(*look)
        ink = survey.ink_at(grid)
        return cls(cut(survey.window, grid, ink), grid, ink)

    @property
    def x(self) -> Floats:
        """Where each column crosses the line's middle."""
        return np.asarray(self.grid[0].mean(axis=0))

    @property
    def dark(self) -> Mask:
        return np.asarray(self.features[..., 0] > 0.35 * _FULL_INK)

    @cached_property
    def cuts(self) -> Cuts:
        own = cv2.dilate(self.ink, np.ones((3, 3), np.uint8)) > 0.3
        return cut_up(own & self.dark)


def cut(window: Window, grid: Grid, ink: Floats) -> Floats:
    """[32, width, channels]. `ink` says roughly where the writing is, to set the contrast by it:
    pencil between black walls would otherwise be faint."""
    strip = window.features(grid, _WIDEST_STROKE)
    darkness = strip[..., 0]
    if len(written := darkness[ink > 0.5]):
        rank = int(0.85 * len(written))
        level = float(np.partition(written, rank)[rank])
        darkness *= _FULL_INK / max(level, _FULL_INK / _MOST_GAIN)
    darkness.clip(-1, _DARKEST, out=darkness)
    return strip
