"""Other ways in which the same character might have been written."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from model.arrays import Floats, Frame, Pixels
from model.detection.strokes import bounds, draw
from model.imaging import resize
from model.synthesis.strings.pen import swung

Paths = list[Floats]


def normalised(strokes: Sequence[Floats]) -> Paths:
    """The strokes with their box's corner at the origin and its longer side 1."""
    left, top, width, height = bounds(strokes)
    return [(stroke - (left, top)) / max(width, height, 1e-9) for stroke in strokes]


def rewritten(strokes: Sequence[Floats], label: int, rng: Generator) -> Paths:
    paths = normalised(strokes)
    if rng.random() < 0.5:
        paths = _continental(paths, label, rng)
    if rng.random() < 0.4:
        paths = _scrawled(paths, rng)
    if rng.random() < 0.25:
        paths = [_shaky(path, rng) for path in paths]
    if len(paths) > 1:  # a lifted pen seldom comes down just where it should
        paths = [path + rng.normal(0, 0.02, 2) for path in paths]
    slant = np.array([[np.exp(rng.normal(0, 0.18)), rng.normal(0, 0.05)], [rng.normal(0, 0.12), 1]])
    return normalised([path @ slant for path in paths])


def drawn(paths: Paths, rng: Generator) -> Pixels:
    """The paths as a picture, with any pen from a hairline to a marker."""
    pen = int(rng.choice([1, 2, 4, 5, 6, 8, 10]))
    if rng.random() < 0.1:
        paths = [*paths, _leftover_line(paths, rng)]
    placed = [path * 56 + 12 for path in normalised(paths)]
    picture = draw(placed, (80, 80), pen)
    if rng.random() < 0.15:  # the pen skips
        points = np.concatenate(placed)
        picture &= ~draw([points[rng.integers(len(points))][None]], (80, 80), pen + 4)
    if rng.random() < 0.08:  # a careless crop shaves one side
        left, _, width, _ = bounds(placed)
        cut = rng.uniform(0, 0.2) * width
        sides = np.s_[: int(left + cut)], np.s_[int(left + width - cut) + 1 :]
        picture[:, sides[0] if rng.random() < 0.5 else sides[1]] = 0
    return picture


def coarsely_scanned(frame: Frame, rng: Generator) -> Pixels:
    """The frame cropped, widened and reduced to a few pixels, as postal scanners store digits."""
    rows, columns = np.nonzero(frame)
    crop = resize(frame[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1], 3)
    wider = np.linspace(0, crop.shape[1] - 1, round(crop.shape[1] * rng.uniform(1, 1.35)))
    crop = crop[:, wider.round().astype(int)]
    crop = np.pad(crop, ((0, 0), (max((len(crop) - crop.shape[1]) // 2, 2),) * 2))
    return resize(crop, rng.integers(14, 20) / max(crop.shape))


def _continental(paths: Paths, label: int, rng: Generator) -> Paths:
    """A 1 with an upstroke or a base, a 4 with a foot, a 7 with a bar, a curled 2 or 9."""
    points = np.concatenate([_evenly(path, 0.03) for path in paths])
    top, foot = points[points[:, 1].argmin()], points[points[:, 1].argmax()]
    ends_straight = np.ptp(points[points[:, 1] >= 0.82 * foot[1] - 0.01, 0]) < 0.12
    if label == 1 and len(paths) == 1:
        is_plain = (
            np.ptp(points[:, 0] - np.interp(points[:, 1], *np.array([top, foot]).T[::-1])) < 0.12
        )
        reach = rng.uniform(0.15, 0.7)
        upstroke = _bowed(
            top, top + reach * np.array([-rng.uniform(0.5, 1), rng.uniform(0.5, 1)]), rng
        )
        base = _bar(foot, rng.uniform(0.15, 0.4), rng)
        if is_plain:
            return [*paths, upstroke, *([base] if rng.random() < 0.5 else [])]
        return [*paths, base] if ends_straight else paths
    if label == 4 and rng.random() < 0.3:
        return [*paths, _bar(foot, rng.uniform(0.1, 0.25), rng)]
    if label == 7 and len(paths) == 1:
        stem = points[len(points) // 2 :]
        waist = stem[np.abs(stem[:, 1] - rng.uniform(0.45, 0.6)).argmin()]
        bar = _bar(waist, rng.uniform(0.12, 0.35), rng)
        unlifted = [_bowed(foot, bar[0], rng)] if rng.random() < 0.25 else []
        serif = [_bowed(points[0], points[0] + rng.normal((0, -0.05), (0.03, 0.15)), rng)]
        return [*paths, bar, *unlifted, *serif[: rng.integers(2)]]
    if label == 2 and rng.random() < 0.4:
        turn = np.linspace(0, rng.uniform(1.5, 3.5), 10)
        curl = np.stack([1 - np.cos(turn), np.sin(turn)], axis=1)
        return [*paths, points[0] + curl * rng.uniform(0.06, 0.16)]
    if label == 9 and ends_straight:
        turn = np.linspace(0, rng.uniform(1.5, 2.9), 10)
        curl = np.stack([np.cos(turn) - 1, np.sin(turn) * rng.uniform(0.3, 0.8)], axis=1)
        return [*paths, foot + curl * rng.uniform(0.15, 0.28)]
    return paths


def _bar(middle: Floats, half: float, rng: Generator) -> Floats:
    along = half * np.array([1, rng.normal(-0.05, 0.1)])
    return _bowed(middle - along * rng.uniform(0.7, 1.2), middle + along, rng)


def _bowed(start: Floats, end: Floats, rng: Generator) -> Floats:
    t = np.linspace(0, 1, 8)[:, None]
    return start + t * (end - start) + t * (1 - t) * rng.normal(0, 0.07, 2)


def _scrawled(paths: Paths, rng: Generator) -> Paths:
    """The paths with corners cut, and the top or foot squeezed so that a loop there shrinks."""
    lag, rounding, squeeze = rng.normal(0, 0.025), rng.uniform(0, 0.2), rng.normal(0, 0.35)
    hurried = normalised([swung(path, lag, rounding) for path in paths])
    return [np.column_stack([x, y + squeeze * y * (1 - y)]) for x, y in (p.T for p in hurried)]


def _shaky(path: Floats, rng: Generator) -> Floats:
    """The path as a mouse draws it: fewer points, each a little astray."""
    coarse = _evenly(path, rng.uniform(0.04, 0.16))
    return coarse + rng.normal(0, rng.uniform(0.005, 0.022), coarse.shape)


def _evenly(path: Floats, step: float) -> Floats:
    travelled = np.concatenate([[0], np.hypot(*np.diff(path, axis=0).T).cumsum()])
    stops = np.linspace(0, travelled[-1], int(travelled[-1] / step) + 2)
    return np.stack([np.interp(stops, travelled, axis) for axis in path.T], axis=1)


def _leftover_line(paths: Paths, rng: Generator) -> Floats:
    """An underline, or a stub of ruling that the ink finder let through."""
    _, _, width, height = bounds(paths)
    if rng.random() < 0.5:
        under = np.array([width / 2, height * rng.uniform(1.02, 1.2)])
        return _bar(under, rng.uniform(0.25, 0.5), rng)
    points = np.concatenate(paths)
    start = points[rng.integers(len(points))]
    return np.array([start, start + np.eye(2)[rng.integers(2)] * rng.uniform(-0.2, 0.2)])
