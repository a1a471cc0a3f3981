"""The detector of writing: it runs the line finder over a field, at a zoom that suits the ink."""

import math
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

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
from model.detection.lost_rows import with_lost_rows
from model.detection.overview import LOW_TILE, TILE, Overview, tile_for
from model.detection.pieces import find_pieces, rings_among
from model.detection.segmenter import Segmenter
from model.detection.snapping import snap_to_ink
from model.detection.tiles import in_tiles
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
_SURE_PRESENCE = 0.8  # a line with this presence needs no other zoom
_LIGHT_ON_DARK_ADVANTAGE = 1.5  # favours light writing where the bright marks stand out most
_ZOOM_STEP = 2.4
_LONE_DIGIT_HEIGHT = 32  # in an overview's pixels
_COARSEST = 4  # picture pixels per overview pixel; with more, small writing could be missed
_MAX_PIXELS, _LONGEST_SIDE, _MAX_ZOOM = 1_000_000, 30_000, 4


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
        self.digest = digest_of(line_finder + ink_finder)
        weights = Weights.from_bytes(line_finder)
        self._by_block = partial(_by_block, weights.card.architecture, weights.on_device())
        self._segmenter = Segmenter(Weights.from_bytes(ink_finder))

    def warm(self) -> None:
        for tile in (LOW_TILE, TILE):
            self._run(np.zeros((*tile, CHANNELS), np.float32))

    def detect(self, window: Window) -> Detection:
        allowance.check()
        zoom = Overview.first_zoom(window.width, window.height, window.boxed)
        found = self._at_best_zoom(window, zoom)
        thumbnail, _ = window.sample(_overview(window, zoom).grid())
        if may_be_light_on_dark(thumbnail):
            light = self._at_best_zoom(replace(window, light_on_dark=True), zoom)
            if _LIGHT_ON_DARK_ADVANTAGE * _prominence(light) > _prominence(found):
                found = light
        if may_be_one_digit(window, found.lines):
            ink = find_ink(Picture(window.pixels, 1), self._segmenter)
            if lines := lone_digit_lines(ink, found.lines):
                zoom = _LONE_DIGIT_HEIGHT / max(line.height for line in lines)
                overview = _overview(found.window, zoom)
                return Detection(overview, ink_in_overview(overview, ink), lines)
        return found

    def _at_best_zoom(self, window: Window, zoom: float) -> Detection:
        found = best = self._locate_lines(_overview(window, zoom))
        for _ in range(_MAX_ZOOMS - 1):
            zoom = found.overview.zoom
            height, unsure = _height(found) * zoom, found.evidence < _SURE_PRESENCE
            if unsure and height < _BEST_HEIGHT and zoom < 1 / _COARSEST:
                wanted = _ZOOM_STEP * zoom
            elif height and (unsure or not _GOOD_HEIGHTS[0] < height < _GOOD_HEIGHTS[1]):
                wanted = zoom * _BEST_HEIGHT / height
            else:
                break
            if 0.8 < (overview := _overview(window, wanted)).zoom / zoom < 1.25:
                break
            found = self._locate_lines(overview)
            if found.evidence > min(best.evidence, _SURE_PRESENCE):
                best = found
        return best

    def _locate_lines(self, overview: Overview) -> Detection:
        height, width = overview.shape
        features = overview.features()
        blocks = in_tiles(features, tile_for(overview.shape), self._run, BLOCK)
        rows, columns, _ = blocks.shape
        ink = blocks[..., : BLOCK**2].reshape(rows, columns, BLOCK, BLOCK).transpose(0, 2, 1, 3)
        ink = sigmoid(ink.reshape(rows * BLOCK, -1)[:height, :width])
        if overview.window.drawn:
            ink = np.maximum(ink, _plain_strokes(features[..., 0].clip(0, 1)))
        pieces, labels = find_pieces(ink)
        ink[np.isin(labels, [ring.labels for ring in rings_among(pieces)])] = 0
        votes = LineVotes(*np.moveaxis(blocks[..., BLOCK**2 :], -1, 0))
        lines = snap_to_ink(lines_from(votes, overview), ink, overview)
        return Detection(overview, ink, with_lost_rows(lines, features[..., 0], ink, overview))

    def _run(self, tile: Floats) -> Floats:
        return np.asarray(self._by_block(tile))


@cache
def shipped_detector() -> Detector:
    return Detector(LINE_FINDER.read_bytes(), INK_FINDER.read_bytes())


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
def _by_block(net: InkNet, params: Params, tile: Array) -> Array:
    """For each block, its pixels' log-odds of being ink, and then its votes."""
    ink, votes = ink_net.outputs(net, params, tile[None])
    assert votes is not None
    rows, columns, _ = votes[0].shape
    pixels = ink.reshape(rows, BLOCK, columns, BLOCK).transpose(0, 2, 1, 3)
    return jnp.concatenate([pixels.reshape(rows, columns, -1), votes[0]], axis=-1)
