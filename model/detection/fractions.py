"""Tell a stacked fraction from two lines that merely stand one above the other."""

import numpy as np

from model.detection.baseline import Baseline
from model.detection.window import Window
from model.nets.reader_architecture import DIGIT_HEIGHT

_RULING_OVERHANG = 1.2  # digit heights; a bar that runs this far past the numbers is ruling


def is_fraction(window: Window, lines: list[Baseline]) -> bool:
    """Are there just two lines, with a bar between them that is about as long as they are?"""
    if len(lines) != 2:
        return False
    above, below = lines
    if not 0.55 < above.height / below.height < 1.8 or min(above.presence, below.presence) < 0.5:
        return False
    height = (above.height + below.height) / 2
    shared = max(above.x[0], below.x[0]), min(above.x[-1], below.x[-1])
    top, bottom = above.y.mean() + 0.4 * above.height, below.y.mean() - 0.4 * below.height
    if shared[1] - shared[0] < -0.3 * height or not 0 < bottom - top < 1.5 * height:
        return False

    step = height / DIGIT_HEIGHT
    left, right = min(above.x[0], below.x[0]), max(above.x[-1], below.x[-1])
    across = np.arange(left - _RULING_OVERHANG * height, right + _RULING_OVERHANG * height, step)
    down = np.arange(top - height, bottom + height, step)
    x, y = np.meshgrid(across, down)
    darkness = window.features((x, y), widest_stroke=15)[..., 0]
    level = 0.35 * np.quantile(darkness, 0.98)
    dark = np.pad(darkness[(down >= top) & (down <= bottom)].max(axis=0, initial=0) > level, 1)
    starts, ends = np.flatnonzero(np.diff(dark)).reshape(-1, 2).T
    if not len(starts):
        return False
    longest = (ends - starts).argmax()
    start, end = across[starts[longest]], across[ends[longest] - 1]
    first, last = max(across[0], 0) + 2 * step, min(across[-1], window.width) - 2 * step
    is_ruling = start < first and end > last
    return bool(end - start > max(0.6 * (shared[1] - shared[0]), 0.6 * height) and not is_ruling)
