"""Where each character of a line's reading lies, and whether any ink is left over."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from model.arrays import Box, Floats
from model.detection.window import Window
from model.nets.alphabet import BLANK, DIGITS, MARKS, RUNS, TEXT
from model.nets.reader_architecture import DIGIT_HEIGHT, STRIP_HEIGHT
from model.reading.cuts import Cuts
from model.reading.graph import Path
from model.reading.network import Network
from model.reading.sdnn import CharacterPosition
from model.reading.strips import Strip
from model.schema import Character

# In digit heights, from one digit's middle to the next's.
_FAR_APART, _APART = 2.4, 1.6
_FAINT_STROKE = 0.45  # in a strip, where full ink is 2
_BORDER_REACH = 3  # pixels of a strip
_SIGNS = [sign for sign in TEXT if sign not in DIGITS + MARKS]
_OUTWARDS = np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)])

Extent = tuple[int, int, int, int]  # left, top, right and bottom, in a strip


class Located(NamedTuple):
    characters: tuple[Character, ...]
    box: Box
    several: bool = False  # the digits stand in groups that are too far apart to be one number
    distances: tuple[float, ...] = ()  # of each symbol, to its own code
    stray_ink: bool = False  # a tall piece of ink has no character near it
    unread_one: bool = False
    unread_point: bool = False


def locate(
    path: Path | None, strip: Strip, window: Window, network: Network, in_comb: bool
) -> Located:
    """The path's characters with their boxes. Each piece of ink goes to the nearest symbol.

    In a comb, wide gaps and dots between digits are normal, and raise no doubt.
    """
    width = len(strip.x)
    symbols = path.text if path else ""
    if path is None or not set(symbols) & set(TEXT):
        [whole] = _boxes(strip, window, [(0, 5, width, STRIP_HEIGHT - 5)])
        return Located((), whole)
    positions, cuts = _positions(path, network.alphabet), strip.cuts
    columns = np.interp([each.x for each in positions], strip.x, np.arange(width) + 0.5)
    nearest = np.abs(cuts.middles[:, None] - columns).argmin(axis=1)

    spelt = [index for index, symbol in enumerate(symbols) if symbol in TEXT]
    extents = [_extent(cuts.boxes[nearest == i].tolist(), columns[i], width) for i in spelt]
    boxes = _boxes(strip, window, extents)
    distances = np.array([positions[index].distances for index in spelt])
    has_run = bool(set(symbols) & set(RUNS))  # a run's ink may lie far from its position
    classes = map(network.alphabet.index, symbols)
    return Located(
        tuple(_characters([symbols[index] for index in spelt], boxes, distances, network)),
        union(boxes),
        several=not in_comb and _are_several(symbols, columns),
        distances=tuple(float(p.distances[c]) for p, c in zip(positions, classes, strict=True)),
        stray_ink=not has_run and _has_stray_ink(columns, cuts),
        unread_one=not has_run and _has_unread_one(columns, strip),
        unread_point=not in_comb and _has_unread_point(symbols, columns, strip),
    )


def union(boxes: list[Box]) -> Box:
    left, top = min(box[0] for box in boxes), min(box[1] for box in boxes)
    right, bottom = max(box[0] + box[2] for box in boxes), max(box[1] + box[3] for box in boxes)
    return left, top, right - left, bottom - top


def _characters(
    symbols: list[str], boxes: list[Box], distances: Floats, network: Network
) -> Iterator[Character]:
    # Leave out the blank class: the line's confidence already says whether a character is here.
    others = distances.copy()
    others[:, network.alphabet.index(BLANK)] = np.inf
    shares = np.exp(-network.penalties(others)).tolist()
    rounded = distances.clip(0).astype(float).round(3).tolist()
    for symbol, box, share, row in zip(symbols, boxes, shares, rounded, strict=True):
        shown = dict(zip(network.alphabet, row, strict=True))
        signs = {sign: shown[sign] for sign in _SIGNS if sign in shown}
        confidence = min(1.0, share[network.alphabet.index(symbol)])
        yield Character(symbol, box, confidence, (*map(shown.__getitem__, DIGITS + MARKS),), signs)


def _are_several(symbols: str, columns: Floats) -> bool:
    digits = [index for index, symbol in enumerate(symbols) if symbol in DIGITS]
    if len(digits) < 2:
        return False
    *others, widest = np.sort(np.diff(columns[digits[0] : digits[-1] + 1])) / DIGIT_HEIGHT
    return bool(widest > max(_APART, 2.1 * np.median(others)) if others else widest > _FAR_APART)


def _has_stray_ink(columns: Floats, cuts: Cuts) -> bool:
    _, top, _, bottom = cuts.boxes.T
    far = np.abs(cuts.middles[:, None] - columns).min(axis=1) > 0.75 * DIGIT_HEIGHT
    return bool((far & (bottom - top > 0.5 * DIGIT_HEIGHT)).any())


def _has_unread_one(columns: Floats, strip: Strip) -> bool:
    """Whether an unread upright stroke stands free. A cell's border would cross the whole strip."""
    marked = strip.features[..., 0] > _FAINT_STROKE
    _, _, blobs, middles = cv2.connectedComponentsWithStats(marked.view(np.uint8))
    x, y = np.asarray(middles[1:], int).T
    # A border that is broken at the rows stands free too, but at the box's side.
    in_box = cv2.erode(strip.features[..., -1], np.ones((1, 2 * _BORDER_REACH + 1)))[y, x] >= 0
    _, top, width, height, _ = np.transpose(blobs[1:])
    free = (top > 1) & (top + height < STRIP_HEIGHT - 1)
    upright = (height > 0.7 * DIGIT_HEIGHT) & (width < 0.3 * height)
    far = np.abs(x[:, None] - columns).min(axis=1) > 0.35 * DIGIT_HEIGHT
    return bool((in_box & free & upright & far).any())


def _has_unread_point(symbols: str, columns: Floats, strip: Strip) -> bool:
    """Whether a small blob of the field's own ink lies low in the gap between two digits."""
    if set(symbols) & set(".,"):
        return False
    cuts = strip.cuts
    left, top, right, bottom = cuts.boxes.T
    size = np.maximum(right - left, bottom - top)
    whole = np.bincount(cuts.blobs)[cuts.blobs] == 1
    low = (top > 0.62 * STRIP_HEIGHT) & (top < STRIP_HEIGHT - 3)
    for piece in np.flatnonzero(whole & low & (size >= 2) & (size <= 6)):
        after = int(np.searchsorted(columns, middle := cuts.middles[piece]))
        if 0 < after < len(columns) and set(symbols[after - 1 : after + 1]) <= set(DIGITS):
            share = (middle - columns[after - 1]) / (columns[after] - columns[after - 1])
            if 0.3 < share < 0.7 and strip.ink[cuts.labels == piece + 1].max() > 0.5:
                return True
    return False


def _positions(path: Path, alphabet: str) -> list[CharacterPosition]:
    """Each symbol's position: that of the output which is nearest to the symbol's code."""
    best: list[CharacterPosition] = []
    label = None
    for arc in path.arcs:
        position = arc.evidence
        if arc.symbol:
            best.append(position)
            label = alphabet.index(arc.symbol)
        elif position is None or position.distances.argmin() != label:
            label = None
        elif position.distances[label] < best[-1].distances[label]:
            best[-1] = position
    return best


def _extent(pieces: list[Extent], column: float, width: int) -> Extent:
    if pieces:
        left, top, right, bottom = zip(*pieces, strict=True)
        return min(left), min(top), max(right), max(bottom)
    # The character has no piece of its own: it is too faint, or joined to its neighbour.
    middle = min(int(column), width - 1)
    return max(middle - 3, 0), 5, min(middle + 4, width), STRIP_HEIGHT - 5


def _boxes(strip: Strip, window: Window, extents: list[Extent]) -> list[Box]:
    inclusive, (x, y) = np.subtract(extents, (0, 0, 1, 1)), strip.grid
    corners = inclusive[:, [1, 1, 3, 3]], inclusive[:, [0, 2, 0, 2]]
    outwards = _OUTWARDS * (y[1, 0] - y[0, 0]) / 2
    return window.boxes(np.stack([x[corners], y[corners]], axis=-1) + outwards)
