"""Endless labelled overviews of fields, on which the line finder is trained."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np

from model.arrays import Floats
from model.detection.overview import Overview
from model.detection.window import Window
from model.nets.ink_net import BLOCK, USUAL_HEIGHT
from model.synthesis.fields import blots, clutter, crops, real, scenes
from model.synthesis.fields.rendering import RenderedField, render
from model.synthesis.fields.samples import perhaps_blotted, shuffled, true_ink
from model.synthesis.fields.scenes import Scene
from model.synthesis.strings.hand import Hand
from model.synthesis.strings.writers import Writers
from model.synthesis.strings.writing import Line

_ZOOMS = 2  # overviews of each field, which costs as much to render as to learn from
_SECOND_ZOOM_SHARE = 0.15  # of the overviews: zoomed as the detector does once it knows the size
_SHUFFLE_BUFFER = 100
_FAINTEST = 0.15  # absolute darkness; fainter writing is invisible, and would teach false alarms
_REAL_COLUMN_SHARE, _REAL_UNCHANGED_SHARE = 0.15, 0.3
_STAINS = clutter.highlighter, clutter.highlighter, clutter.coloured_row, clutter.streak


class LabelledOverview(NamedTuple):
    features: Floats
    ink: Floats
    votes: Floats  # `LineVotes` for each block; −1 for `on_line` where it could be either


def of_generated(writers: Writers, rng: Random) -> Iterator[LabelledOverview]:
    def of_one_field() -> list[LabelledOverview]:
        hand = Hand.at_random(writers, rng)
        if rng.random() < 0.12:  # a straight 1 is the hardest digit to tell from ruling
            hand = replace(hand, style=replace(hand.style, bare_ones=True))
        [make_scene] = rng.choices(list(_SCENE_SHARES), list(_SCENE_SHARES.values()))
        scene = make_scene(hand)
        left, top, right, bottom = scene.box
        height = Overview.first_zoom(right - left, bottom - top, scene.boxed)
        height = min(max(height * rng.uniform(0.9, 1.3), 11), max(45, 0.8 * height))
        stains = [rng.choice(_STAINS)] if rng.random() < 0.14 else []
        rendered = render(scene, height, rng, stains)
        if scene.boxed and not rendered.lines and rng.random() < 0.08:
            return _at_several_zooms(blots.in_empty_field(rendered, height, rng), height, rng)
        return _at_several_zooms(perhaps_blotted(rendered, scene, rng), height, rng)

    return shuffled(iter(of_one_field, None), rng, _SHUFFLE_BUFFER)


def of_real(pool: real.Pool, rng: Random) -> Iterator[LabelledOverview]:
    def of_one_field() -> list[LabelledOverview]:
        if (kind := rng.random()) < _REAL_COLUMN_SHARE:
            rendered = real.column(pool, rng)
        elif kind < _REAL_COLUMN_SHARE + _REAL_UNCHANGED_SHARE:  # with its real neighbours' scraps
            crop = pool.any(rng)
            rendered = RenderedField(Window.whole(crop.pixels), (crop.line,), crop.ink)
        else:
            rendered = pool.render(rng, crowding=0.5)[0]
        return _at_several_zooms(rendered, crops.HEIGHT, rng)

    return shuffled(iter(of_one_field, None), rng, _SHUFFLE_BUFFER)


_SCENE_SHARES: dict[Callable[[Hand], Scene], float] = {
    lambda hand: scenes.anywhere(hand, hand.rng.uniform(1, 8)): 34,
    scenes.nearly_empty: 19,
    scenes.photo_of_a_digit: 13,
    scenes.column: 10,
    scenes.pale: 11,
    scenes.printed: 7,
    scenes.drawn_strokes: 4,
    scenes.cut_from_text: 7,
}


def _at_several_zooms(
    rendered: RenderedField, height: float, rng: Random
) -> list[LabelledOverview]:
    """The legible overviews of a field whose digits are `height` pixels tall."""
    window, overviews = rendered.window, []
    for _ in range(_ZOOMS):
        zoom = Overview.first_zoom(window.width, window.height, window.boxed)
        # A speck cannot be placed at the first zoom, so more of its overviews are closer.
        if rng.random() < (_SECOND_ZOOM_SHARE if zoom * height > 7 else 0.5):
            zoom = rng.lognormvariate(0, 0.25) * 20 / height
        overview = Overview(window, zoom * rng.lognormvariate(0, 0.08))
        ink, votes = true_ink(rendered, overview.grid()), true_votes(overview, rendered.lines)
        features = overview.features()
        if np.sum((features[..., 1] - _FAINTEST) * ink**2) >= 0:
            overviews.append(LabelledOverview(features, ink, votes))
    return overviews


def true_votes(overview: Overview, lines: Sequence[Line]) -> Floats:
    rows, columns = (-(-side // BLOCK) for side in overview.shape)
    y, x = overview.to_window((np.indices((rows, columns)) + 0.5) * BLOCK)
    votes, block = np.zeros((rows, columns, 4), np.float32), BLOCK / overview.zoom
    for line in lines:
        drop = line.y + line.rise * x - y
        gaps = line.spans[1:, 0] - line.spans[:-1, 1]
        beyond = np.maximum(line.spans[:, 0] - x[0, :, None], x[0, :, None] - line.spans[:, 1])
        bridged = min(gaps.max(initial=0) / 2, 0.6 * line.height)
        outside = np.maximum(line.left - x, x - line.right)
        across = np.maximum(beyond.min(axis=1) - bridged, outside) - 0.52 * block
        down = np.abs(drop) - max(0.18 * line.height, 0.52 * block)
        distance = np.maximum(across, down)
        near = (distance < 0.3 * block + 0.05 * line.height) & (votes[..., 0] < 1)
        size = math.log(line.height * overview.zoom / USUAL_HEIGHT)
        votes[near] = -1, 0, size, line.kind == "printed"
        votes[near, 1] = drop[near] / block
        votes[distance < 0, 0] = 1
    return np.asarray(votes)
