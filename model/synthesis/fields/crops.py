"""Real writing, cut out of a page, and new numbers spliced from one writer's characters."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from model.arrays import Floats, Pixels
from model.imaging import blur, to_pixels
from model.nets.alphabet import DIGITS
from model.synthesis.strings.pen import hyphen, mark
from model.synthesis.strings.writing import Line

HEIGHT = 28  # the height of a crop's digits, in pixels
_LOG = np.log((np.arange(256, dtype=np.float32) + 1) / 256)


class Seam(NamedTuple):
    """A straight cut beside a character."""

    x: float  # where it crosses the line's middle
    slant: float
    clean: bool  # it crosses no more ink than a join between two digits


@dataclass(frozen=True)
class Crop:
    pixels: Pixels  # RGB
    paper: Floats  # its usual colour, from 0 to 1
    ink: Pixels  # the line's own writing, bright on black
    line: Line
    writer: str
    unmarked: bool = False  # the line's separators and dashes are not to be trusted
    seams: tuple[Seam, ...] = ()  # one more than the characters, where those are surely placed

    def density(self) -> Floats:
        """Optical density against the paper, [rows, columns, 3]."""
        return np.asarray(np.log(self.paper) - cv2.LUT(self.pixels, _LOG), np.float32)

    def level(self, x: float) -> float:
        return self.line.y + self.line.rise * x


class _Piece(NamedTuple):
    layers: Floats  # density and own ink, [rows, columns, 4]
    x: float  # where it starts on the line
    y: float
    width: float


class Splicer:
    """Splices numbers with evenly drawn digits, as real ones are mostly years, days and fees."""

    def __init__(self, crops: Iterable[Crop]) -> None:
        self._digits: dict[str, dict[str, list[tuple[Crop, int]]]] = defaultdict(dict)
        for crop in crops:
            if not crop.seams:
                continue
            # A piece of a cell's border would be a 1 that the spliced number's label lacks.
            darkness = crop.density()[..., 1]
            borders = np.quantile(darkness, 0.3, axis=0) > 0.2 * darkness[crop.ink > 0].mean()
            for index, symbol in enumerate(crop.line.text):
                left, right = crop.seams[index : index + 2]
                fits = 0.25 < (right.x - left.x) / HEIGHT < 1.5
                has_border = borders[max(round(left.x) - 5, 0) : round(right.x) + 5].any()
                if symbol in DIGITS and left.clean and right.clean and fits and not has_border:
                    self._digits[crop.writer].setdefault(symbol, []).append((crop, index))

    def spliced(self, host: Crop, rng: Random) -> Crop:
        """Another number between the host's margins; the host itself if there are no parts."""
        digits = self._digits.get(host.writer, {})
        if len(digits) < 3 or not (host.seams and host.seams[0].clean and host.seams[-1].clean):
            return host
        symbols = rng.choices(list(digits), k=rng.choice((1, 2, 2, 3, 3, 3, 4, 5, 6, 7)))
        pieces = []
        for symbol in symbols:
            crop, index = rng.choice(digits[symbol])
            pieces.append(_between(crop, *crop.seams[index : index + 2]))
        if len(symbols) > 1 and rng.random() < 0.4:
            place = len(symbols) - rng.choice((1, 1, 2))
            symbols.insert(place, rng.choice("....,,,,-" if place else "."))
            pieces.insert(place, _separator(symbols[place], host, rng))

        rows, columns = host.ink.shape
        first, last = host.seams[0], host.seams[-1]
        before = _between(host, first._replace(x=-HEIGHT), first)
        after = _between(host, last, last._replace(x=columns + HEIGHT))
        tightness = rng.uniform(0.82, 1.05)
        widths = [piece.width * rng.gauss(tightness, 0.04) for piece in pieces]
        edges = max(first.x, 3) + np.cumsum([0, *widths])
        layers = np.zeros((rows, round(edges[-1] + max(columns - last.x, 5)), 4), np.float32)
        level = host.level((first.x + last.x) / 2)
        for piece, x in zip((before, *pieces, after), (-HEIGHT, *edges), strict=True):
            add_at(layers, piece.layers, x - piece.x, level - piece.y + rng.gauss(0, 0.4))
        line = Line("".join(symbols), np.column_stack([edges[:-1], edges[1:]]), level, HEIGHT)
        pixels, ink = to_pixels(np.exp(-layers[..., :3]) * host.paper), to_pixels(layers[..., 3])
        return replace(host, pixels=pixels, ink=ink, line=line, unmarked=False, seams=())


def add_at(target: Floats, part: Floats, x: float, y: float) -> None:
    """Add as much of `part` as falls on `target`, with its top left at (x, y)."""
    left, top = round(x), round(y)
    part = part[max(-top, 0) :, max(-left, 0) :]
    window = target[max(top, 0) :, max(left, 0) :][: len(part), : part.shape[1]]
    window += part[: len(window), : window.shape[1]]


def _between(crop: Crop, left: Seam, right: Seam) -> _Piece:
    start = max(round(left.x) - HEIGHT, 0)
    columns = np.s_[:, start : max(round(right.x), 0) + HEIGHT]
    part = replace(crop, pixels=crop.pixels[columns])
    layers = np.dstack([part.density(), crop.ink[columns] * np.float32(1 / 255)])
    level = crop.level((left.x + right.x) / 2)
    x = np.arange(layers.shape[1], dtype=np.float32) + start + 0.5
    up = level - np.arange(len(layers), dtype=np.float32)[:, None]
    inside = np.minimum(x - left.x - left.slant * up, right.x + right.slant * up - x)
    layers *= (inside / 2 + 0.5).clip(0, 1)[..., None]
    return _Piece(layers, left.x - start, level, right.x - left.x)


def _separator(symbol: str, host: Crop, rng: Random) -> _Piece:
    """A separator drawn in the host's ink, as real ones are too small to cut out reliably."""
    large = np.zeros((6 * HEIGHT, 4 * HEIGHT), np.uint8)
    shear = np.array([[1, 0], [-np.mean([seam.slant for seam in host.seams]), 1]])
    shape = hyphen(rng) if symbol == "-" else mark(symbol, False, rng)
    drawn = (stroke @ shear + (1, 1.5) for stroke in shape)
    strokes = [(stroke * 2 * HEIGHT).astype(np.int32) for stroke in drawn]
    cv2.polylines(large, strokes, False, 255, rng.randint(4, 7) - 2 * (symbol == ","))
    cover = blur(large * np.float32(1 / 255), 1.2)[::2, ::2, None]
    ink = np.quantile(host.density()[host.ink >= host.ink.max() / 2], 0.8, axis=0)
    length = float(np.ptp(np.asarray(shape[0])[:, 0])) if symbol == "-" else 0
    width = HEIGHT * (rng.uniform(0.24, 0.55) + length)
    layers = (cover * np.append(ink * rng.uniform(0.9, 1.4), 1)).astype(np.float32)
    return _Piece(layers, HEIGHT - width / 2, 1.5 * HEIGHT, width)
