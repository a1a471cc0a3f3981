"""A whole field at low resolution, which is what the line finder is shown."""

from dataclasses import dataclass

import numpy as np

from model.arrays import Floats
from model.detection.window import Grid, Window

# The only shapes that the line finder is compiled for. A cell with its margin fills the first.
LOW_TILE, TILE = (64, 128), (96, 128)
BOX_SIDE, MARGIN = 36, 14  # pixels: the shorter side of a box, and the paper around it
_PICTURE_SIDES = 44, 96  # pixels: the minimum of a whole picture's shorter and longer side
_WIDEST_STROKE = 25
_RIM = 2  # pixels, at the top and at the bottom


def tile_for(shape: tuple[int, ...]) -> tuple[int, int]:
    return LOW_TILE if shape[0] <= LOW_TILE[0] else TILE


@dataclass(frozen=True)
class Overview:
    window: Window
    zoom: float  # overview pixels per window pixel

    @staticmethod
    def first_zoom(width: float, height: float, boxed: bool) -> float:
        """The zoom to start with, before the writing's size is known."""
        shorter, longer = sorted((width, height))
        if boxed:
            return BOX_SIDE / shorter
        return max(_PICTURE_SIDES[0] / shorter, _PICTURE_SIDES[1] / longer)

    @property
    def margin(self) -> int:
        return MARGIN * self.window.boxed

    @property
    def shape(self) -> tuple[int, int]:
        height, width = (
            max(round(side * self.zoom), 1) + 2 * self.margin
            for side in (self.window.height, self.window.width)
        )
        return height, width

    def grid(self) -> Grid:
        y, x = self.to_window(np.indices(self.shape, np.float32) + 0.5)
        return x, y

    def features(self) -> Floats:
        """The window's features. A whole picture's rim counts as outside its box.

        Otherwise nothing would show that an edge cuts through a neighbouring line.
        """
        features = self.window.features(self.grid(), _WIDEST_STROKE)
        if not self.window.boxed:
            features[:_RIM, :, -1] = features[-_RIM:, :, -1] = -1
        return features

    def to_window(self, places: Floats) -> Floats:
        return (places - self.margin) / self.zoom

    def from_window(self, places: Floats) -> Floats:
        return places * self.zoom + self.margin
