"""Endless labelled samples for the reader's networks, cut out by the code that serves."""

from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from model.arrays import Floats
from model.detection.baseline import Baseline
from model.detection.window import Grid, sample
from model.nets.alphabet import DIGITS
from model.reading import strips
from model.reading.trace import unroll
from model.synthesis.fields import blots, entries, scenes
from model.synthesis.fields.rendering import Shot, shoot
from model.synthesis.stationery import smooth_noise
from model.synthesis.strings.hand import Hand
from model.synthesis.strings.movement import move_pen
from model.synthesis.strings.writers import Writers
from model.synthesis.strings.writing import Line

Sample = TypeVar("Sample")

_LOOKS = 2  # augmented views of each field, which costs nearly as much to render as to learn from
_REPEATS = 3  # of each view, for the same reason
_BLOTTED_SHARE = 0.04  # of the fields on paper
_SHUFFLE_BUFFER = 800  # samples in the shuffle buffer, so that one field's are seldom in one batch


class Written(NamedTuple):
    text: str
    strip: Floats  # [height, a multiple of four, channels]; or a trace
    spans: Floats | None = None  # each symbol's first and last column, if those are known
    unmarked: bool = False  # the text leaves out any separators and dashes


def of_strips(writers: Writers, dice: Random) -> Iterator[Written]:
    def of_one_field() -> list[Written]:
        scene = scenes.anywhere(Hand.at_random(writers, dice), most_margin=1)
        shot = perhaps_blotted(shoot(scene, dice.triangular(10, 32, 26), dice), scene, dice)
        lines = dice.sample(shot.lines, min(len(shot.lines), 3)) or [_false_line(shot, dice)]
        looks = [strip_of(shot, line, dice) for line in lines for _ in range(_LOOKS)]
        return [*filter(None, looks)] * _REPEATS

    return (_varied(written, dice) for written in shuffled(iter(of_one_field, None), dice))


def shuffled(
    groups: Iterable[list[Sample]], dice: Random, buffer: int = _SHUFFLE_BUFFER
) -> Iterator[Sample]:
    waiting: list[Sample] = []
    for done, group in enumerate(groups):
        waiting += group
        while len(waiting) > min(done, buffer):
            yield waiting.pop(dice.randrange(len(waiting)))


def of_traces(writers: Writers, dice: Random) -> Iterator[Written]:
    """Labelled pen traces; none if no writer's strokes are known."""
    writers = writers.with_pens()
    kinds = entries.number, entries.lone_digit, entries.raised_cents, entries.sign, entries.dash
    while writers.groups:
        hand = Hand.at_random(writers, dice)
        writing = dice.choices(kinds, (88, 6, 2.5, 2.5, 1))[0](hand)
        [line] = writing.lines
        yield Written(line.text, unroll(move_pen(writing, hand.style, dice)).features)


def perhaps_blotted(shot: Shot, scene: scenes.Scene, dice: Random) -> Shot:
    on_paper = scene.setting != "drawing"
    return blots.blotted(shot, dice) if on_paper and dice.random() < _BLOTTED_SHARE else shot


def _varied(written: Written, dice: Random) -> Written:
    """The strip with a cheap random warp, so that no two repeats are the same."""
    height, width, _ = written.strip.shape
    scale, shear = dice.gauss(1, 0.04), dice.gauss(0, 0.06)
    middle = (height - 1) / 2
    mapping = [(1, shear, -shear * middle), (0, scale, (1 - scale) * middle + dice.gauss(0, 0.5))]
    y, x = np.indices((height, width), np.float32)
    x, y = (a * x + b * y + c for a, b, c in mapping)
    moved = cv2.remap(written.strip, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    strip = np.asarray(moved, np.float32)
    strip[..., 0] *= dice.lognormvariate(0, 0.1)
    return written._replace(strip=strip)


def strip_of(shot: Shot, line: Line, dice: Random, distortion: float = 0) -> Written | None:
    """The line's strip, with errors like the line finder's; None if it is illegible.

    `distortion` stretches, shears and bends the writing further; 1 makes it another hand's.
    """
    error = dice.choice((0.5, 1, 1, 1.5))
    ends = np.array([line.left, line.right])
    ends += [side * dice.triangular(-0.35, 0.35, -0.1) * line.height for side in (-1, 1)]
    if shot.window.boxed and dice.random() < 0.35:  # clutter was taken for more of the line
        side = dice.randrange(2)
        ends[side] += dice.random() * ((0, shot.window.width)[side] - ends[side])
    ends[1] = max(ends[1], ends[0])
    offset = dice.gauss(0, 0.04 * error) + np.array([-1, 1]) * dice.gauss(0, 0.03 * error)
    height = line.height * dice.lognormvariate(0.03, 0.09 * error)
    baseline = Baseline(ends, line.y + line.rise * ends + offset * line.height, height)
    stretch = dice.lognormvariate(0.02, 0.12 + 0.05 * distortion)
    grid = baseline.grid(stretch, 1, dice.gauss(0, 0.08 + 0.12 * distortion))
    x = grid[0][len(grid[0]) // 2]
    if distortion:
        grid = _bent(grid, distortion * dice.uniform(0, 0.062) * height, dice)
    ink = true_ink(shot, grid)
    strip = strips.cut(shot.window, grid, ink if line.text else _darkest(shot, grid))
    if set(line.text) & set(DIGITS) and not _is_legible(strip, ink):
        return None
    strip[..., 0] *= dice.lognormvariate(0, 0.15)
    return Written(line.text, strip, np.interp(line.spans, x, np.arange(len(x)) + 0.5))


def _bent(grid: Grid, reach: float, dice: Random) -> Grid:
    """An elastic distortion, which moves each place by about `reach`."""
    rng, grain = np.random.default_rng(dice.getrandbits(32)), dice.uniform(11, 22)
    x, y = (axis + reach * smooth_noise(rng, axis.shape, grain) for axis in grid)
    return x, y


def _is_legible(strip: Floats, ink: Floats) -> bool:
    written, paper = strip[ink > 0.5], np.abs(strip[::2, ::2, 0][ink[::2, ::2] < 0.1])
    if len(written) < 8 or not len(paper):
        return False
    darkness, contrast = written[:, :2].mean(axis=0)
    return bool(darkness > 6 * np.median(paper) and contrast > 0.26)


def _false_line(shot: Shot, dice: Random) -> Line:
    """A random line with no text, such as the line finder gives by mistake."""
    window = shot.window
    height = max(min(window.height, window.width) * dice.uniform(0.35, 1), 9)
    left = dice.uniform(0, window.width * 0.8)
    right = min(left + height * dice.uniform(0.4, 3), window.width)
    return Line("", np.array([[left, right]]), window.height * dice.uniform(0.1, 0.9), height)


def _darkest(shot: Shot, grid: Grid) -> Floats:
    darkness = shot.window.features(grid, widest_stroke=15)[..., 0]
    return np.asarray(darkness > np.quantile(darkness, 0.9), np.float32)


def true_ink(shot: Shot, grid: Grid) -> Floats:
    ink, _ = sample(shot.ink, shot.window.in_picture(np.stack(grid, axis=-1, dtype=np.float32)))
    return np.asarray(np.minimum(ink * np.float32(1.4 / max(int(ink.max()), 40)), 1))
