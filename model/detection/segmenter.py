"""Run the ink finder over a picture of any size."""

from functools import cache, partial

import cv2
import jax
import numpy as np
from jaxtyping import Array

from model.arrays import Floats, Pixels
from model.detection.features import paper_features
from model.detection.tiles import Tiling
from model.imaging import rim_of
from model.nets import ink_net
from model.nets.architecture import InkNet
from model.nets.layers import Params
from model.nets.weights import Weights
from model.pretrained import INK_FINDER

SMALL_TILE, TILE = 96, 192  # the only squares that are compiled


class Segmenter:
    """The ink finder's network."""

    def __init__(self, weights: Weights) -> None:
        self._run = partial(_probabilities, weights.card.architecture, weights.on_device())

    def __call__(self, pixels: Pixels, widest_stroke: int) -> Floats:
        """Each pixel's probability of being handwriting."""
        features = paper_features(pixels, widest_stroke)
        tile = (SMALL_TILE,) * 2 if max(features.shape[:2]) <= SMALL_TILE else (TILE, TILE)
        tiling = Tiling(features.shape, tile)
        found = tiling.join(np.asarray(self._run(part)) for part in tiling.cut(features))
        return _with_straight_strokes(found[..., 0], darkness=features[..., 0] / 2)

    def warm(self) -> None:
        for side in (SMALL_TILE, TILE):
            self(np.zeros((side, side), np.uint8), widest_stroke=3)


@cache
def shipped_segmenter() -> Segmenter:
    return Segmenter(Weights.from_bytes(INK_FINDER.read_bytes()))


def _with_straight_strokes(probabilities: Floats, darkness: Floats) -> Floats:
    """The probabilities, raised over very straight strokes that the network took for ruling.

    Ruling runs off the picture, so a dark mark that ends within it and is largely ink is all ink.
    """
    dark = darkness > 0.3
    count, found = cv2.connectedComponents(dark.view(np.uint8))
    marks = np.asarray(found, np.int32)
    area = np.bincount(marks[dark], minlength=count)
    is_writing = np.bincount(marks[dark], probabilities[dark], count) > 0.3 * area
    is_writing[rim_of(marks)] = False
    restored = np.minimum(20 * probabilities, 1.3 * darkness).clip(max=1) * is_writing[marks]
    return np.asarray(np.maximum(probabilities, restored))


@partial(jax.jit, static_argnums=0)
def _probabilities(net: InkNet, params: Params, tile: Array) -> Array:
    return jax.nn.sigmoid(ink_net.outputs(net, params, tile[None])[0][0, ..., None])
