"""Endless labelled samples for the reader's networks, cut out by the code that serves."""

import math
from collections.abc import Iterator, Sequence
from itertools import count
from random import Random
from typing import NamedTuple

import numpy as np

from model.arrays import Floats
from model.detection.baseline import Baseline
from model.detection.overview import Overview
from model.detection.window import Grid, sample
from model.nets.alphabet import DIGITS
from model.nets.ink_net import BLOCK, USUAL_HEIGHT
from model.reading import strips
from model.reading.trace import unroll
from model.synthesis.fields import entries, scenes
from model.synthesis.fields.rendering import Shot, shoot
from model.synthesis.strings.hand import Hand
from model.synthesis.strings.movement import move_pen
from model.synthesis.strings.writers import Writers
from model.synthesis.strings.writing import Line

_LOOKS = 2  # at each shot, which costs nearly as much to make as to learn from
_SHOWINGS = 2  # of each look, for the same reason
_SHUFFLED = 2400  # samples are held back, so that those of one shot are seldom in one batch


class Written(NamedTuple):
    text: str
    strip: Floats  # [height, a multiple of four, channels]; or a trace
    spans: Floats | None = None  # each symbol's first and last column, if those are known


class Surveyed(NamedTuple):
    features: Floats
    ink: Floats
    votes: Floats  # `LineVotes` for each block; −1 for `on_line` where it could be either


def of_strips(writers: Writers, dice: Random) -> Iterator[Written]:
    waiting: list[Written] = []
    for shots in count():
        scene = scenes.anywhere(Hand.at_random(writers, dice), most_margin=1)
        shot = shoot(scene, dice.triangular(10, 32, 26), dice)
        for line in dice.sample(shot.lines, min(len(shot.lines), 3)) or [_false_line(shot, dice)]:
            looks = (_strip(shot, line, dice) for _ in range(_LOOKS))
            waiting += [*filter(None, looks)] * _SHOWINGS
        while len(waiting) > min(2 * shots, _SHUFFLED):
            yield waiting.pop(dice.randrange(len(waiting)))


def of_traces(writers: Writers, dice: Random) -> Iterator[Written]:
    """There are none if no writer's strokes are known."""
    writers = writers.with_pens()
    kinds = entries.number, entries.lone_digit, entries.raised_cents, entries.sign, entries.dash
    while writers.groups:
        hand = Hand.at_random(writers, dice)
        writing = dice.choices(kinds, (88, 6, 2.5, 2.5, 1))[0](hand)
        [line] = writing.lines
        yield Written(line.text, unroll(move_pen(writing, hand.style, dice)).features)


def of_overviews(writers: Writers, dice: Random) -> Iterator[Surveyed]:
    while True:
        hand, margin = Hand.at_random(writers, dice), dice.uniform(1, 8)
        if (kind := dice.random()) < 0.13:  # a photo of one digit, which may fill it
            scene = scenes.loose(entries.lone_digit(hand), hand, "paper", margin / 2)
        elif kind < 0.24:
            scene = scenes.column(hand)
        elif kind < 0.44:
            scene = scenes.nearly_empty(hand)
        else:
            scene = scenes.anywhere(hand, margin)
        left, top, right, bottom = scene.box
        height = Overview.first_zoom(right - left, bottom - top, scene.boxed)
        if (right - left) * (bottom - top) < 45 and dice.random() < 0.3:  # a second look
            height = dice.lognormvariate(math.log(20), 0.25)
        finer = max(dice.uniform(0.9, 1.3), min(12 / height, 1.8)) if height < 45 else 0.8
        shot = shoot(scene, height * finer, dice)
        overview = Overview(shot.window, 1 / finer)
        ink = _true_ink(shot, overview.grid())
        yield Surveyed(overview.features(), ink, true_votes(overview, shot.lines))


def _strip(shot: Shot, line: Line, dice: Random) -> Written | None:
    """Cut as the line finder would have it cut, which is a little off. None if it is illegible."""
    error = dice.choice((0.5, 1, 1, 1.5))
    ends = np.array([line.left, line.right])
    ends += [side * dice.triangular(-0.35, 0.35, -0.1) * line.height for side in (-1, 1)]
    if shot.window.boxed and dice.random() < 0.35:  # it took some clutter for more of the line
        side = dice.randrange(2)
        ends[side] += dice.random() * ((0, shot.window.width)[side] - ends[side])
    ends[1] = max(ends[1], ends[0])
    astray = dice.gauss(0, 0.04 * error) + np.array([-1, 1]) * dice.gauss(0, 0.03 * error)
    height = line.height * dice.lognormvariate(0.03, 0.09 * error)
    baseline = Baseline(ends, line.y + line.rise * ends + astray * line.height, height)
    grid = baseline.grid(dice.lognormvariate(0.02, 0.12), 1, dice.gauss(0, 0.08))
    ink = _true_ink(shot, grid)
    strip = strips.cut(shot.window, grid, ink if line.text else _darkest(shot, grid))
    if set(line.text) & set(DIGITS) and not _is_legible(strip, ink):
        return None
    strip[..., 0] *= dice.lognormvariate(0, 0.15)
    x = grid[0][len(strip) // 2]
    return Written(line.text, strip, np.interp(line.spans, x, np.arange(len(x)) + 0.5))


def _is_legible(strip: Floats, ink: Floats) -> bool:
    written, paper = strip[ink > 0.5], np.abs(strip[::2, ::2, 0][ink[::2, ::2] < 0.1])
    if len(written) < 8 or not len(paper):
        return False
    darkness, contrast = written[:, :2].mean(axis=0)
    return bool(darkness > 6 * np.median(paper) and contrast > 0.26)


def _false_line(shot: Shot, dice: Random) -> Line:
    """Where the line finder might mistake something for writing."""
    window = shot.window
    height = max(min(window.height, window.width) * dice.uniform(0.35, 1), 9)
    left = dice.uniform(0, window.width * 0.8)
    right = min(left + height * dice.uniform(0.4, 3), window.width)
    return Line("", np.array([[left, right]]), window.height * dice.uniform(0.1, 0.9), height)


def _darkest(shot: Shot, grid: Grid) -> Floats:
    darkness = shot.window.features(grid, widest_stroke=15)[..., 0]
    return np.asarray(darkness > np.quantile(darkness, 0.9), np.float32)


def _true_ink(shot: Shot, grid: Grid) -> Floats:
    ink, _ = sample(shot.ink, shot.window.in_picture(np.stack(grid, axis=-1, dtype=np.float32)))
    return np.asarray(np.minimum(ink * np.float32(1.4 / max(int(ink.max()), 40)), 1))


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
