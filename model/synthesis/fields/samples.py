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
from model.synthesis.fields.rendering import RenderedField, render
from model.synthesis.stationery import smooth_noise
from model.synthesis.strings.hand import Hand
from model.synthesis.strings.movement import move_pen
from model.synthesis.strings.writers import Writers
from model.synthesis.strings.writing import Line

Sample = TypeVar("Sample")

_VIEWS = 2  # augmented views of each field, which costs nearly as much to render as to learn from
_REPEATS = 3  # of each view, for the same reason
_PLAIN_SHARE = 0.75  # of the fields; they are cheap to render, and so are seen only twice
_LONG_LINE_SHARE = 0.55  # of those. With more, the reader takes brackets and strikes for digits.
_BLOTTED_SHARE = 0.04  # of the fields on paper
_SHUFFLE_BUFFER = 3000  # samples that wait, so that one field's are seldom in one batch


class LabelledStrip(NamedTuple):
    text: str
    strip: Floats  # [height, a multiple of four, channels]; or a trace
    spans: Floats | None = None  # each symbol's first and last column, if those are known
    unmarked: bool = False  # the text leaves out any separators and dashes


def of_strips(writers: Writers, rng: Random) -> Iterator[LabelledStrip]:
    def of_one_field() -> list[LabelledStrip]:
        hand = Hand.at_random(writers, rng)
        if rng.random() < _PLAIN_SHARE:
            plain = scenes.long_line if rng.random() < _LONG_LINE_SHARE else scenes.more_than_digits
            rendered = render(plain(hand), rng.triangular(13, 28, 24), rng)
            return [*filter(None, [strip_of(rendered, rendered.lines[0], rng)])] * 2
        scene = scenes.anywhere(hand, most_margin=1)
        rendered = perhaps_blotted(render(scene, rng.triangular(10, 32, 26), rng), scene, rng)
        lines = rng.sample(rendered.lines, min(len(rendered.lines), 3)) or [
            _false_line(rendered, rng)
        ]
        views = [strip_of(rendered, line, rng) for line in lines for _ in range(_VIEWS)]
        return [*filter(None, views)] * _REPEATS

    return (varied(written, rng) for written in shuffled(iter(of_one_field, None), rng))


def shuffled(
    groups: Iterable[list[Sample]], rng: Random, buffer: int | None = None
) -> Iterator[Sample]:
    waiting: list[Sample] = []
    for done, group in enumerate(groups):
        waiting += group
        while len(waiting) > min(done, buffer or _SHUFFLE_BUFFER):
            yield waiting.pop(rng.randrange(len(waiting)))


def of_traces(writers: Writers, rng: Random) -> Iterator[LabelledStrip]:
    """Labelled pen traces; none if no writer's strokes are known."""
    writers = writers.with_pens()
    kinds = entries.number, entries.lone_digit, entries.raised_cents, entries.sign, entries.dash
    while writers.groups:
        hand = Hand.at_random(writers, rng)
        writing = rng.choices(kinds, (88, 6, 2.5, 2.5, 1))[0](hand)
        [line] = writing.lines
        yield LabelledStrip(line.text, unroll(move_pen(writing, hand.style, rng)).features)


def perhaps_blotted(rendered: RenderedField, scene: scenes.Scene, rng: Random) -> RenderedField:
    on_paper = scene.setting != "drawing"
    return blots.blotted(rendered, rng) if on_paper and rng.random() < _BLOTTED_SHARE else rendered


def varied(written: LabelledStrip, rng: Random) -> LabelledStrip:
    """The strip with a cheap random warp, so that no two repeats are the same."""
    height, width, _ = written.strip.shape
    scale, shear = rng.gauss(1, 0.04), rng.gauss(0, 0.06)
    middle = (height - 1) / 2
    mapping = [(1, shear, -shear * middle), (0, scale, (1 - scale) * middle + rng.gauss(0, 0.5))]
    y, x = np.indices((height, width), np.float32)
    x, y = _bent((x, y), rng.uniform(0, 0.7), rng)
    x, y = (a * x + b * y + c for a, b, c in mapping)
    moved = cv2.remap(written.strip, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    strip = np.asarray(moved, np.float32)
    strip[..., 0] *= rng.lognormvariate(0, 0.1)
    return written._replace(strip=strip)


def strip_of(
    rendered: RenderedField, line: Line, rng: Random, distortion: float = 0
) -> LabelledStrip | None:
    """The line's strip, with errors like the line finder's; None if it is illegible.

    `distortion` stretches, shears and bends the writing further; 1 makes it another hand's.
    """
    error = rng.choice((0.5, 1, 1, 1.5))
    ends = np.array([line.left, line.right])
    ends += [side * rng.triangular(-0.35, 0.35, -0.1) * line.height for side in (-1, 1)]
    if rendered.window.boxed and rng.random() < 0.35:  # clutter was taken for more of the line
        side = rng.randrange(2)
        ends[side] += rng.random() * ((0, rendered.window.width)[side] - ends[side])
    ends[1] = max(ends[1], ends[0])
    offset = rng.gauss(0, 0.04 * error) + np.array([-1, 1]) * rng.gauss(0, 0.03 * error)
    height = line.height * rng.lognormvariate(0.03, 0.09 * error)
    baseline = Baseline(ends, line.y + line.rise * ends + offset * line.height, height)
    stretch = rng.lognormvariate(0.02, 0.12 + 0.05 * distortion)
    grid = baseline.grid(stretch, 1, rng.gauss(0, 0.08 + 0.12 * distortion))
    x = grid[0][len(grid[0]) // 2]
    if distortion:
        grid = _bent(grid, distortion * rng.uniform(0, 0.062) * height, rng)
    ink = true_ink(rendered, grid)
    strip = strips.cut(rendered.window, grid, ink if line.text else _darkest(rendered, grid))
    if set(line.text) & set(DIGITS) and not _is_legible(strip, ink):
        return None
    strip[..., 0] *= rng.lognormvariate(0, 0.15)
    return LabelledStrip(line.text, strip, np.interp(line.spans, x, np.arange(len(x)) + 0.5))


def _bent(grid: Grid, reach: float, rng: Random) -> Grid:
    """An elastic distortion, which moves each place by about `reach`."""
    np_rng, grain = np.random.default_rng(rng.getrandbits(32)), rng.uniform(11, 22)
    x, y = (axis + reach * smooth_noise(np_rng, axis.shape, grain) for axis in grid)
    return x, y


def _is_legible(strip: Floats, ink: Floats) -> bool:
    written, paper = strip[ink > 0.5], np.abs(strip[::2, ::2, 0][ink[::2, ::2] < 0.1])
    if len(written) < 8 or not len(paper):
        return False
    darkness, contrast = written[:, :2].mean(axis=0)
    return bool(darkness > 6 * np.median(paper) and contrast > 0.26)


def _false_line(rendered: RenderedField, rng: Random) -> Line:
    """A random line with no text, such as the line finder gives by mistake."""
    window = rendered.window
    height = max(min(window.height, window.width) * rng.uniform(0.35, 1), 9)
    left = rng.uniform(0, window.width * 0.8)
    right = min(left + height * rng.uniform(0.4, 3), window.width)
    return Line("", np.array([[left, right]]), window.height * rng.uniform(0.1, 0.9), height)


def _darkest(rendered: RenderedField, grid: Grid) -> Floats:
    darkness = rendered.window.features(grid, widest_stroke=15)[..., 0]
    return np.asarray(darkness > np.quantile(darkness, 0.9), np.float32)


def true_ink(rendered: RenderedField, grid: Grid) -> Floats:
    ink, _ = sample(
        rendered.ink, rendered.window.in_picture(np.stack(grid, axis=-1, dtype=np.float32))
    )
    return np.asarray(np.minimum(ink * np.float32(1.4 / max(int(ink.max()), 40)), 1))
