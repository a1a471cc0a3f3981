"""The detector of writing: it runs the line finder over a field, at a zoom that suits the ink."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import accumulate, groupby, product
from operator import itemgetter

import cv2
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from model import allowance
from model.arrays import Floats
from model.detection.baseline import Baseline
from model.detection.features import may_be_light_on_dark
from model.detection.fractions import is_fraction
from model.detection.ink_finder import find_ink
from model.detection.lines import lines_from
from model.detection.lone_digit import ink_in_overview, lone_digit_lines, may_be_one_digit
from model.detection.overview import LOW_TILE, TILE, Overview, tile_for
from model.detection.pieces import find_pieces, rings_among
from model.detection.segmenter import Segmenter
from model.detection.snapping import snap_to_ink
from model.detection.tiles import Tiling
from model.detection.window import Grid, Window
from model.digests import digest_of
from model.files.images import Picture
from model.imaging import sigmoid
from model.nets import ink_net
from model.nets.architecture import InkNet, LineVotes
from model.nets.ink_net import BLOCK
from model.nets.layers import Params
from model.nets.reader_architecture import CHANNELS
from model.nets.weights import Weights
from model.pretrained import INK_FINDER, LINE_FINDER

_MAX_ZOOMS = 3  # zooms that are tried on one field
_GOOD_HEIGHTS, _BEST_HEIGHT = (11, 40), 20  # digit heights, in an overview's pixels
_SMALLEST_PRINT = 6  # print is regular, and so is placed well at a smaller height
_SURE_PRESENCE = 0.8  # a line with this presence needs no other zoom
_LIGHT_ON_DARK_ADVANTAGE = 1.5  # favours light writing where the bright marks stand out most
_ZOOM_STEP = 2.4
_LONE_DIGIT_HEIGHT = 32  # in an overview's pixels
_COARSEST = 4  # picture pixels per overview pixel; with more, small writing could be missed
_MAX_PIXELS, _LONGEST_SIDE, _MAX_ZOOM = 1_000_000, 30_000, 4
_BATCH = 8  # tiles in one call of the network; larger batches are no faster
_GROUP_PIXELS = 1_000_000  # of overviews whose features are held in memory together


@dataclass(frozen=True)
class Detection:
    """The writing of one field."""

    overview: Overview
    ink: Floats  # each pixel's probability of being the field's own writing
    lines: list[Baseline]  # the field's lines, from top to bottom

    @property
    def window(self) -> Window:
        return self.overview.window

    @property
    def evidence(self) -> float:
        """The presence of the likeliest line; 0 if there is none."""
        return max((line.presence for line in self.lines), default=0.0)

    @cached_property
    def is_fraction(self) -> bool:
        return is_fraction(self.window, self.lines)

    def ink_at(self, grid: Grid) -> Floats:
        x, y = ((self.overview.from_window(axis) - 0.5).astype(np.float32) for axis in grid)
        return np.asarray(cv2.remap(self.ink, x, y, cv2.INTER_LINEAR), np.float32)

    def is_one_dash(self) -> bool:
        """Whether the ink is one flat stroke. It has no digit height to cut a strip at."""
        pieces, _ = find_pieces(self.ink)
        heavy = [piece for piece in pieces if piece.mass > 0.1 * pieces[0].mass]
        return len(heavy) == 1 and heavy[0].width > 3.5 * heavy[0].height

    def has_ink_outside(self, lines: list[Baseline]) -> bool:
        """Is there writing that the strips of these lines do not show?"""
        rows, columns = np.nonzero(self.ink > 0.7)
        y, x = self.overview.to_window(np.array([rows, columns]) + 0.5)
        outside = np.ones(len(x), bool)
        for line in lines:
            outside &= ~line.covers(x, y, across=0.7, down=1.1)
        height = max((line.height * self.overview.zoom for line in lines), default=0)
        return bool(outside.sum() > max(8, 0.04 * height**2))


class Detector:
    """Finds the ink and the lines of fields, from two weights files. Threads may share one."""

    def __init__(self, line_finder: bytes, ink_finder: bytes) -> None:
        self.digest, self._files = digest_of(line_finder + ink_finder), (line_finder, ink_finder)
        weights = Weights.from_bytes(line_finder)
        self._by_block = partial(_by_block, weights.card.architecture, weights.on_device())
        self._segmenter = Segmenter(Weights.from_bytes(ink_finder))

    def __reduce__(self) -> tuple[type["Detector"], tuple[bytes, bytes]]:
        """It travels to another process as its two files."""
        return Detector, self._files

    def warm(self) -> None:
        for tile, count in product((LOW_TILE, TILE), (1, _BATCH)):
            self._run(np.zeros((count, *tile, CHANNELS), np.float32))

    def detect(self, windows: Sequence[Window]) -> list[Detection]:
        """The writing in each window. Their tiles go through the network together."""
        first = [_overview(w, Overview.first_zoom(w.width, w.height, w.boxed)) for w in windows]
        found = self._at_best_zoom(first)
        inverted = {
            index: Overview(replace(overview.window, light_on_dark=True), overview.zoom)
            for index, overview in enumerate(first)
            if may_be_light_on_dark(overview.window.sample(overview.grid())[0])
        }
        for index, light in zip(inverted, self._at_best_zoom([*inverted.values()]), strict=True):
            if _LIGHT_ON_DARK_ADVANTAGE * _prominence(light) > _prominence(found[index]):
                found[index] = light
        return [self._as_lone_digit(each) or each for each in found]

    def _as_lone_digit(self, found: Detection) -> Detection | None:
        if not may_be_one_digit(found.window, found.lines):
            return None
        ink = find_ink(Picture(found.window.pixels, 1), self._segmenter)
        if not (lines := lone_digit_lines(ink, found.lines)):
            return None
        overview = _overview(found.window, _LONE_DIGIT_HEIGHT / max(line.height for line in lines))
        return Detection(overview, ink_in_overview(overview, ink), lines)

    def _at_best_zoom(self, overviews: list[Overview]) -> list[Detection]:
        """Detect in all overviews, then again in those whose writing calls for another zoom."""
        best = self._locate_lines(overviews)
        latest = dict(enumerate(best))
        for _ in range(_MAX_ZOOMS - 1):
            again = {i: better for i, found in latest.items() if (better := _better_zoom(found))}
            latest = dict(zip(again, self._locate_lines([*again.values()]), strict=True))
            for index, found in latest.items():
                if found.evidence > min(best[index].evidence, _SURE_PRESENCE):
                    best[index] = found
        return best

    def _locate_lines(self, overviews: list[Overview]) -> list[Detection]:
        found: dict[int, Detection] = {}
        for tile, group in _groups(overviews):
            allowance.check()
            features = [overviews[index].features() for index in group]
            tilings = [Tiling(each.shape, tile, BLOCK) for each in features]
            outputs = iter(self._run(np.concatenate(list(map(Tiling.cut, tilings, features)))))
            for index, tiling, each in zip(group, tilings, features, strict=True):
                found[index] = _detection(overviews[index], tiling.join(outputs), each[..., 0])
        return [found[index] for index in range(len(overviews))]

    def _run(self, tiles: Floats) -> Floats:
        """The network's outputs. It is compiled for full batches and single tiles only."""
        full = len(tiles) - len(tiles) % _BATCH
        batches = np.split(tiles, [*range(0, full, _BATCH), *range(full, len(tiles))][1:])
        return np.concatenate([np.asarray(self._by_block(batch)) for batch in batches])


@cache
def shipped_detector() -> Detector:
    return Detector(LINE_FINDER.read_bytes(), INK_FINDER.read_bytes())


def _groups(overviews: list[Overview]) -> Iterator[tuple[tuple[int, int], list[int]]]:
    """The overviews' indices, in groups that share a tile's shape and fit in memory."""
    for tile in (LOW_TILE, TILE):
        indices = [i for i, overview in enumerate(overviews) if tile_for(overview.shape) == tile]
        totals = accumulate(max(math.prod(overviews[i].shape), math.prod(tile)) for i in indices)
        numbered = zip((total // _GROUP_PIXELS for total in totals), indices, strict=True)
        for _, group in groupby(numbered, key=itemgetter(0)):
            yield tile, [index for _, index in group]


def _detection(overview: Overview, blocks: Floats, darkness: Floats) -> Detection:
    """The ink and the lines that the network's outputs for an overview stand for."""
    (height, width), (rows, columns, _) = overview.shape, blocks.shape
    ink = blocks[..., : BLOCK**2].reshape(rows, columns, BLOCK, BLOCK).transpose(0, 2, 1, 3)
    ink = sigmoid(ink.reshape(rows * BLOCK, -1)[:height, :width])
    if overview.window.drawn:
        ink = np.maximum(ink, _plain_strokes(darkness.clip(0, 1)))
    pieces, labels = find_pieces(ink)
    for ring in rings_among(pieces):
        ink[np.isin(labels, ring.labels)] = 0
    lines = lines_from(LineVotes(*np.moveaxis(blocks[..., BLOCK**2 :], -1, 0)), overview)
    return Detection(overview, ink, snap_to_ink(lines, ink, overview) if lines else [])


def _better_zoom(found: Detection) -> Overview | None:
    """The overview to try next, if the writing is doubtful, very large or very small."""
    zoom = found.overview.zoom
    height, unsure = _height(found) * zoom, found.evidence < _SURE_PRESENCE
    is_print = all(line.printed > 0.5 for line in found.lines)
    smallest = _SMALLEST_PRINT if is_print else _GOOD_HEIGHTS[0]
    if unsure and height < _BEST_HEIGHT and zoom < 1 / _COARSEST:
        wanted = _ZOOM_STEP * zoom
    elif height and (unsure or not smallest < height < _GOOD_HEIGHTS[1]):
        wanted = zoom * _BEST_HEIGHT / height
    else:
        return None
    overview = _overview(found.window, wanted)
    return None if 0.8 < overview.zoom / zoom < 1.25 else overview


def _height(found: Detection) -> float:
    """The height of the smallest writing that is surely there, or else of the likeliest."""
    least = min(found.evidence, _SURE_PRESENCE)
    return min((line.height for line in found.lines if line.presence >= least), default=0)


def _prominence(found: Detection) -> float:
    """A score that grows with the certainty and the amount of the writing."""
    extent = np.square(found.ink).sum() ** 0.25 / found.overview.zoom**0.5
    return found.evidence**2 * float(extent)


def _overview(window: Window, zoom: float) -> Overview:
    """The window at this zoom, or at the nearest that keeps within the size limits."""
    most = math.sqrt(_MAX_PIXELS / (window.width * window.height))
    longest = _LONGEST_SIDE / max(window.width, window.height)
    return Overview(window, min(zoom, most, longest, _MAX_ZOOM))


def _plain_strokes(drawing: Floats) -> Floats:
    """The ink of a drawing's upright or lone strokes, which the finder may take for ruling."""
    pieces, labels = find_pieces(drawing)
    plain = [p.labels for p in pieces if p.width < 0.4 * p.height or len(pieces) == 1]
    return np.asarray(drawing * np.isin(labels, plain))


@partial(jax.jit, static_argnums=0)
def _by_block(net: InkNet, params: Params, tiles: Array) -> Array:
    """For each block, its pixels' log-odds of being ink, and then its votes."""
    ink, votes = ink_net.outputs(net, params, tiles)
    assert votes is not None
    count, rows, columns, _ = votes.shape
    pixels = ink.reshape(count, rows, BLOCK, columns, BLOCK).swapaxes(2, 3)
    return jnp.concatenate([pixels.reshape(count, rows, columns, -1), votes], axis=-1)
