"""Find the writing in the public sets' real crops, by aligning each with its label."""

import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from model.arrays import Floats, Pixels
from model.data import public_sets
from model.data.labelled import Example, iter_labelled
from model.detection.baseline import Baseline
from model.detection.detector import Detection, shipped_detector
from model.detection.window import Window
from model.files.images import decode
from model.imaging import resize, to_pixels
from model.nets.alphabet import BLANK, DIGITS, MARKS, OTHER, STRUCK, WORD
from model.nets.reader_architecture import STRIDE, ReaderNet
from model.nets.weights import Weights
from model.pretrained import shipped
from model.progress import Work, Working
from model.reading import strips
from model.reading.network import Network
from model.synthesis.fields.crops import HEIGHT, Crop, Seam
from model.synthesis.fields.real import Pool
from model.synthesis.strings.writers import is_held_out
from model.synthesis.strings.writing import Line

# The label's penalty for each of its characters, in nats:
_WELL_FOUND = 2.5  # above this, other places in the crop are tried too
_WELL_ALIGNED = 3.5  # up to this, its characters may be cut out
_MISLABELLED = 11.0  # above this, the label is taken to be another crop's
_DOUBTFUL_MARKS = 4.5  # what the whole label's separators may cost, beyond its digits
_SLANTS = np.linspace(-0.2, 1, 9)


class Alignment(NamedTuple):
    penalty: float
    middles: Floats  # of the characters, in outputs


def gather(train_dir: Path) -> Work[tuple[Pool, Pool]]:
    """The crops to train on, and those of the writers who are held out."""
    training, held_out = split(train_dir)
    return (yield from aligned(training)), (yield from aligned(held_out))


def split(train_dir: Path) -> tuple[list[Example], list[Example]]:
    """The real examples to train on, and those of the writers who are held out."""
    parts: tuple[list[Example], list[Example]] = [], []
    for name in public_sets.REAL_CREDITS:
        for example in iter_labelled(train_dir / name):
            parts[_is_held_out(example.writer)].append(example)
    return parts


def aligned(examples: list[Example]) -> Work[Pool]:
    reader = Weights.from_bytes(shipped()["reader"].read_bytes())
    assert isinstance(reader.card.architecture, ReaderNet)
    network = Network(reader.card.architecture, reader.params, reader.card.calibration.temperature)
    crops, labels = [], []
    for done, example in enumerate(examples):
        if done % 50 == 0:
            yield Working("aligning real strings", done, len(examples))
        if crop := locate(example, network):
            crops.append(crop)
            labels.append(example.label)
    return Pool(crops, labels)


def _is_held_out(writer: str) -> bool:
    """Whether a real writer is held out. Without the prefix, no modern writer would be."""
    return is_held_out(f"real {writer}")


def symbols_of(label: str) -> str:
    """A transcription in the reader's alphabet; empty if it is not one number, word or mark."""
    if re.fullmatch(r">.+<", label):
        return STRUCK
    if re.fullmatch(r"[0-9][0-9.,/ -]*", label):
        return label.replace(" ", "")
    if re.search(r"[^\W\d_]", label) and not re.search(r"\d", label):
        return WORD
    return {'"': OTHER, "-": "-"}.get(label, "")


def locate(example: Example, network: Network) -> Crop | None:
    if example.image is None or not (text := symbols_of(example.label)):
        return None
    pixels = decode(example.image, 1600).pixels
    window = Window.whole(pixels if pixels.ndim == 3 else np.dstack([pixels] * 3))
    [found] = shipped_detector().detect([window])
    # The lines at a crop's top and bottom are scraps of its neighbours.
    lines = [line for line in found.lines if abs(line.y.mean() / len(pixels) - 0.5) < 0.3]
    if text[0] not in DIGITS:
        if not lines:
            return None
        best = max(lines, key=lambda line: line.presence * np.ptp(line.x))
        return _crop(found, best, text, best.x[None, [0, -1]], example.writer)

    tried = _aligned_lines(found, lines, text, network)
    if not tried or tried[0].penalty > _WELL_FOUND:
        others = _aligned_lines(found, _fallback_lines(found, lines), text, network)
        # The finder judges height better than the penalty does, so its line gives way slowly.
        if others and (not tried or others[0].penalty < tried[0].penalty - 1.5):
            tried = others
    if not tried or (chosen := tried[0]).penalty > _MISLABELLED:
        return None
    line, middles = chosen.line, chosen.middles
    ends = np.clip(
        line.x[[0, -1]],
        middles[[0, -1]] + np.array([-0.5, 0.2]) * line.height,
        middles[[0, -1]] + np.array([-0.2, 0.5]) * line.height,
    )
    edges = np.concatenate([ends[:1], (middles[1:] + middles[:-1]) / 2, ends[1:]])
    spans = np.column_stack([edges[:-1], edges[1:]])
    # A space in a label is a gap or a column's rule, and a separator may stand there as well.
    unmarked = " " in example.label or chosen.doubtful_marks
    sure = chosen.penalty < _WELL_ALIGNED and not unmarked
    return _crop(found, line, text, spans, example.writer, unmarked, middles if sure else None)


def align(penalties: Floats, classes: list[int], blank: int) -> Alignment:
    """The cheapest path that spells these classes, by Viterbi's algorithm."""
    states = np.full(2 * len(classes) + 1, blank)
    states[1::2] = classes
    no_skip = np.where(np.append([True, True], states[2:] == states[:-2]), np.inf, 0)
    best = np.full(len(states) + 2, np.inf)
    best[2], moves = 0, []
    for costs in penalties[:, states]:
        ways = np.array([best[2:], best[1:-1], best[:-2] + no_skip])
        moves.append(ways.argmin(axis=0))
        best[2:] = ways.min(axis=0) + costs
    state = len(states) - 1 - int(best[-2] < best[-1])
    penalty, path = float(best[state + 2]), np.zeros(len(moves), int)
    for output in reversed(range(len(moves))):
        path[output] = state
        state -= moves[output][state]
    outputs = np.bincount(path, np.arange(len(path)), len(states))[1::2]
    return Alignment(penalty, outputs / np.bincount(path, None, len(states))[1::2].clip(1))


class _AlignedLine(NamedTuple):
    penalty: float  # per character
    line: Baseline
    middles: Floats  # in the crop's pixels
    doubtful_marks: bool


def _aligned_lines(
    found: Detection, lines: list[Baseline], text: str, network: Network
) -> list[_AlignedLine]:
    """The label aligned with each line, the best first."""
    grids = [line.grid() for line in lines]
    cut = [strips.cut(found.window, grid, found.ink_at(grid)) for grid in grids]
    index, tries = network.alphabet.index, []
    blank, marks = index(BLANK), [index(mark) for mark in MARKS]
    for line, (x, _), distances in zip(lines, grids, network.distances(cut), strict=True):
        penalties = network.penalties(distances)
        penalties[:, marks[:2]] = penalties[:, marks[:2]].min(axis=1, keepdims=True)
        strict = align(penalties, list(map(index, text)), blank)
        penalties[:, blank] = penalties[:, [blank, *marks]].min(axis=1)
        digits = align(penalties, [index(symbol) for symbol in text if symbol not in MARKS], blank)
        middles = np.interp((strict.middles + 0.5) * STRIDE - 0.5, np.arange(x.shape[1]), x[0])
        doubtful = strict.penalty - digits.penalty > _DOUBTFUL_MARKS
        if np.isfinite(strict.penalty):
            tries.append(
                _AlignedLine(digits.penalty / len(digits.middles), line, middles, doubtful)
            )
    return sorted(tries, key=lambda each: each.penalty)


def _fallback_lines(found: Detection, lines: list[Baseline]) -> list[Baseline]:
    """More lines to try: the finder's at full width, and two through the crop's middle."""
    rows, columns = found.window.height, found.window.width
    darkness = _darkness(found.window.pixels, rows / 2.4).sum(axis=1)
    y = np.arange(rows) + 0.5
    weights = darkness * np.exp(-0.5 * ((y / rows - 0.53) / 0.22) ** 2) + 1e-6
    level, ends = np.full(2, np.average(y, weights=weights)), np.array([0.1, 0.9]) * columns
    guesses = [Baseline(ends, level, share * rows) for share in (0.33, 0.48)]
    return [line.reaching(0, columns) for line in lines] + guesses


def _darkness(pixels: Pixels, height: float) -> Floats:
    """The strokes' darkness against the paper, without the ruling; about 1 for full ink."""
    grey, side = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), round(height / 2) | 1
    marks = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((side, side), np.uint8))
    for shape in ((1, round(1.6 * height) | 1), (round(2.2 * height) | 1, 1)):
        marks = cv2.morphologyEx(marks, cv2.MORPH_TOPHAT, np.ones(shape, np.uint8))
    return np.asarray(marks / max(float(np.quantile(marks, 0.99)), 10), np.float32)


def _crop(
    found: Detection,
    baseline: Baseline,
    text: str,
    spans: Floats,
    writer: str,
    unmarked: bool = False,
    middles: Floats | None = None,
) -> Crop | None:
    """The crop at the usual height, with seams if its characters' `middles` are given."""
    zoom = HEIGHT / baseline.height
    if not 1 < found.window.height / baseline.height < 7:
        return None
    pixels = resize(found.window.pixels, zoom)
    ends = np.array([spans[0, 0], spans[-1, 1]])
    first, last = baseline.middle_at(ends)
    rise = float((last - first) / max(np.ptp(ends), 1))
    line = Line(text, spans * zoom, float(first - rise * ends[0]) * zoom, HEIGHT, rise)

    y, x = np.indices(pixels.shape[:2], np.float32) + 0.5
    aside = np.abs(y - line.y - rise * x) / HEIGHT
    beyond = np.maximum(line.left - x, x - line.right) / HEIGHT
    seen = cv2.dilate(found.ink_at((x / zoom, y / zoom)), np.ones((3, 3), np.uint8)) > 0.4
    own = ((aside < 0.58) & (beyond < 0.05)) | (seen & (aside < 1.1) & (beyond < 0.45))
    darkness = _darkness(pixels, HEIGHT) if text != "-" else seen.astype(np.float32)
    if np.count_nonzero(darkness[own] > 0.2) < 12:
        return None
    darkness /= np.quantile(darkness[own & (darkness > 0.2)], 0.7)
    ink = to_pixels((darkness * 1.3 - 0.25) * own)
    paper = (np.median(pixels[::2, ::2], axis=(0, 1)).astype(np.float32) + 1) / 256
    seams = () if middles is None else _seams(darkness, line, middles * zoom)
    return Crop(pixels, paper, ink, line, writer, unmarked, seams)


def _seams(darkness: Floats, line: Line, middles: Floats) -> tuple[Seam, ...]:
    """The straight cuts before, between and after the characters that cross the least ink."""
    up = np.arange(-0.8 * HEIGHT, 0.7 * HEIGHT)[None, :, None]
    x = np.arange(-HEIGHT, darkness.shape[1] + HEIGHT)
    across, down = np.broadcast_arrays(x + _SLANTS[:, None, None] * up, line.y + line.rise * x - up)
    columns, rows = (axis.reshape(-1, len(x)).astype(np.float32) - 0.5 for axis in (across, down))
    sheared = cv2.remap((darkness - 0.15).clip(0, 1), columns, rows, cv2.INTER_LINEAR)
    crossed = sheared.reshape(across.shape).sum(axis=1)  # [slants, x]
    # At the writing's own slant, its ink gathers in the fewest columns.
    slant = _SLANTS[np.square(crossed).sum(axis=1).argmax()]
    bounds = np.concatenate([[middles[0] - HEIGHT], middles, [middles[-1] + HEIGHT]])
    seams = []
    for left, right in pairwise(bounds):
        off_middle = np.abs(x - (left + right) / 2) / max(right - left, 1)
        cost = crossed + 3 * np.abs(_SLANTS - slant)[:, None] + 3 * off_middle
        cost[:, off_middle > 0.33] = np.inf
        row, column = np.unravel_index(cost.argmin(), cost.shape)
        seams.append(Seam(float(x[column]), float(_SLANTS[row]), bool(cost[row, column] < 2.6)))
    return tuple(seams)
