"""Running the ink finder over a picture of any size."""

from collections.abc import Iterable
from functools import cache, partial
from itertools import product

import cv2
import jax
import numpy as np
from jaxtyping import Array

from model.arrays import Floats, Pixels
from model.imaging import rim_of
from model.ink.features import paper_features
from model.nets import ink_net
from model.nets.architecture import InkNet
from model.nets.layers import Params
from model.nets.weights import Weights
from model.pretrained import INK_FINDER

SMALL_TILE, TILE = 96, 192
# The only shapes that are compiled. A strip is rare but for whole numbers.
SQUARES, STRIP = ((SMALL_TILE, SMALL_TILE), (TILE, TILE)), (SMALL_TILE, TILE)
_OVERLAP = 32


def segment(pixels: Pixels, reach: int) -> Floats:
    """Each pixel's probability of being handwriting. `reach` is wider than any stroke."""
    features = paper_features(pixels, reach)
    height, width, channels = features.shape
    down = SMALL_TILE if height <= SMALL_TILE else TILE
    across = SMALL_TILE if max(height, width) <= SMALL_TILE else TILE
    total, weight = np.zeros((2, height, width), np.float32)
    for top, left in product(_tile_starts(height), _tile_starts(width)):
        window = np.s_[top : top + down, left : left + across]
        rows, columns, _ = features[window].shape
        tile = np.zeros((1, down, across, channels), np.float32)
        tile[0, :rows, :columns] = features[window]
        trust = np.outer(_taper(rows), _taper(columns))
        total[window] += trust * np.asarray(_probabilities(*_finder(), tile))[0, :rows, :columns]
        weight[window] += trust
    return _with_straight_strokes(total / weight, darkness=features[..., 0] / 2)


def _with_straight_strokes(probabilities: Floats, darkness: Floats) -> Floats:
    """The finder doubts a very straight stroke. But ruling runs off the picture, so where a dark
    mark ends within it and is largely ink, its doubtful parts are ink too."""
    dark = darkness > 0.3
    count, found = cv2.connectedComponents(dark.view(np.uint8))
    marks = np.asarray(found, np.int32)
    area = np.bincount(marks[dark], minlength=count)
    is_writing = np.bincount(marks[dark], probabilities[dark], count) > 0.3 * area
    is_writing[rim_of(marks)] = False
    restored = np.minimum(20 * probabilities, 1.3 * darkness).clip(max=1) * is_writing[marks]
    return np.asarray(np.maximum(probabilities, restored))


def warm(shapes: Iterable[tuple[int, int]] = SQUARES) -> None:
    for shape in shapes:
        segment(np.zeros(shape, np.uint8), reach=3)


def _tile_starts(length: int) -> list[int]:
    count = max(-(-(length - _OVERLAP) // (TILE - _OVERLAP)), 1)
    return [round(start) for start in np.linspace(0, max(length - TILE, 0), count)]


def _taper(length: int) -> Floats:
    """Where tiles overlap, believe the one that sees more of the surroundings."""
    steps = np.arange(1, length + 1, dtype=np.float32)
    return np.minimum(steps, steps[::-1]) ** 2


@cache
def _finder() -> tuple[InkNet, Params]:
    weights = Weights.from_bytes(INK_FINDER.read_bytes())
    assert isinstance(weights.card.architecture, InkNet)
    return weights.card.architecture, weights.on_device()


@partial(jax.jit, static_argnums=0)
def _probabilities(net: InkNet, params: Params, tiles: Array) -> Array:
    return jax.nn.sigmoid(ink_net.logits(net, params, tiles))
