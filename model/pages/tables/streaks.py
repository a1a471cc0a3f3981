"""Streaks from dust on a sheet feeder's glass. A dark one looks like a rule, and either kind can
hide a stroke or a point. They follow the pixels exactly, from one edge of the scan to the other.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy

from model.arrays import Box, Floats, Ints, Pixels, runs_of
from model.files.images import Picture
from model.pages.tables.finder import find_ruling
from model.pages.tables.rules import AXES, swapped
from model.schema import Field

# Shares of the picture's side.
_WIDEST, _MARGIN = 0.01, 0.03
_RULE_BESIDE = 0.025  # of a rule that has to show on either side of a white streak

_CONTRAST = 30  # in grey levels
_LONG_RULE = 130  # in the pixels of a view; a stroke of handwriting is shorter
_REACH = 0.15  # in the writing's heights: a streak this near may have taken its end off


class Streak(NamedTuple):
    axis: int  # that it runs along, as for a rule
    start: float  # across that axis, in the caller's pixels
    stop: float
    is_dark: bool

    def touches(self, box: Box) -> bool:
        start, size, reach = box[1 - self.axis], box[3 - self.axis], _REACH * min(box[2:])
        return start - reach < self.stop and self.start < start + size + reach


def find_streaks(picture: Picture) -> list[Streak]:
    streaks = []
    for axis in AXES:
        lines = picture.grey.swapaxes(0, axis)
        dark = _dark_lines(lines)
        if len(dark) and not _rules_stop_short(picture, axis):
            dark = dark[:0]
        for runs, is_dark in ((dark, True), (_white_lines(lines), False)):
            ends = (runs * picture.scale).tolist()
            streaks += [Streak(axis, start, stop, is_dark) for start, stop in ends]
    return streaks


def paint_out(picture: Picture, streaks: Sequence[Streak]) -> Picture:
    """Blend each dark streak from the pixels on either side, so that strokes carry across it."""
    if not (dark := [streak for streak in streaks if streak.is_dark]):
        return picture
    pixels = picture.pixels.copy()
    for streak in dark:
        lines = pixels.swapaxes(0, streak.axis)
        start, stop = round(streak.start / picture.scale), round(streak.stop / picture.scale)
        lines[start:stop] = np.linspace(lines[start - 1], lines[stop], stop - start + 2)[1:-1]
    return Picture(pixels, picture.scale)


def flag_streaked(fields: Sequence[Field], streaks: Sequence[Streak]) -> list[Field]:
    """The fields, with those whose numbers a streak runs through `obscured`."""

    def is_streaked(field: Field) -> bool:
        lines = () if field.doubt else field.reading.lines
        return any(streak.touches(line.box) for line in lines for streak in streaks)

    return [
        replace(field, doubt="obscured", reading=field.reading.doubted("obscured"))
        if is_streaked(field)
        else field
        for field in fields
    ]


def _dark_lines(lines: Pixels) -> Ints:
    """The narrow runs of pixel lines that are darker than their neighbours all the way along."""
    every = lines.shape[1] // 200 + 1
    lightest = np.percentile(lines[:, ::every], 97, axis=1)
    depth = scipy.ndimage.black_tophat(lightest, (_widest(lines),))
    return _narrow_runs(depth)


def _white_lines(lines: Pixels) -> Ints:
    """The narrow runs of pixel lines that have no ink, and cut through at least two rules."""
    darkest, paper = lines.min(axis=1).astype(float), np.median(lines[::8, ::8])
    height = scipy.ndimage.white_tophat(darkest, (_widest(lines),)) * (darkest > paper - _CONTRAST)

    def cuts_rules(start: int, stop: int) -> bool:
        reach = round(_RULE_BESIDE * len(lines)) + 10
        beside = np.r_[start - reach : start - 1, stop + 1 : stop + reach].clip(0, len(lines) - 1)
        inked = scipy.ndimage.minimum_filter1d(lines[beside], 3) < paper - _CONTRAST
        return len(runs_of(np.asarray(inked.all(axis=0)))) >= 2

    runs = _narrow_runs(height)
    return runs[[cuts_rules(*run) for run in runs]]


def _widest(lines: Pixels) -> int:
    return max(round(_WIDEST * len(lines)), 5) | 1


def _narrow_runs(contrast: Floats) -> Ints:
    """Where the contrast is high, with a line to either side for the blur, away from the edges."""
    runs = runs_of(scipy.ndimage.binary_dilation(contrast > _CONTRAST))
    return runs[(runs[:, 0] > 0) & (runs[:, 1] < len(contrast))]


def _rules_stop_short(picture: Picture, axis: int) -> bool:
    """Whether the ruling has a margin at both ends, as it has not in a crop or on lined paper."""
    ruling, side = find_ruling(picture), picture.size[axis]
    own, crossing = ([r for r in ruling.rules[a] if r.drawn > _LONG_RULE] for a in (axis, 1 - axis))
    whole = [rule for rule in own if rule.length * ruling.view.scale > 0.9 * side]
    places = [ruling.view.in_caller(swapped(rule.middle, 1 - axis))[axis] for rule in crossing]
    return 2 * len(whole) < len(own) and all(_MARGIN < at / side < 1 - _MARGIN for at in places)
