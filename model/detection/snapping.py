"""Fit the lines that were voted for to the ink that was found.

A block sees only its neighbourhood, so it can take half of a large digit for the whole. The ink
shows a character's true extent.
"""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from model.arrays import Floats, Ints, Mask
from model.detection.baseline import Baseline
from model.detection.overview import Overview
from model.detection.pieces import label_pieces

_MAX_UNCLAIMED = 50  # pieces without a vote that are tried against the lines


class _Claim(NamedTuple):
    line: Baseline
    pieces: Mask  # by label: the pieces that the line's middle runs through


def snap_to_ink(lines: list[Baseline], ink: Floats, overview: Overview) -> list[Baseline]:
    """The lines from top to bottom, fitted to their ink. Lines that share their ink merge."""
    labels = label_pieces(ink)
    rows, columns = np.nonzero(labels)
    owners = labels[rows, columns]
    masses = np.bincount(owners, ink[rows, columns] ** 2, 1)
    y, x = overview.to_window(np.array([rows, columns]) + 0.5)

    claims: list[_Claim] = []
    for line in sorted(lines, key=lambda line: -line.presence):
        pieces = np.zeros(len(masses), bool)
        pieces[owners[line.covers(x, y, across=0.3, down=0.3)]] = True
        for index, other in enumerate(claims):
            if masses[pieces & other.pieces].sum() > 0.6 * masses[pieces].sum():
                claims[index] = other._replace(pieces=pieces | other.pieces)
                break
        else:
            claims.append(_Claim(line, pieces))

    # A sure stroke that is level with a line extends it, even without a vote.
    sure = masses > 0.4 * np.bincount(owners, minlength=1)
    for label in np.flatnonzero(sure & ~np.any([c.pieces for c in claims], axis=0))[
        :_MAX_UNCLAIMED
    ]:
        own = owners == label
        for line, pieces in claims:
            level = abs((y[own] - line.middle_at(x[own])).mean()) < 0.3 * line.height
            pieces[label] |= level and np.ptp(y[own]) > 0.6 * line.height

    undisputed = np.sum([claim.pieces for claim in claims], axis=0) == 1
    fitted = []
    for line, pieces in claims:
        own = (pieces & undisputed)[owners] & (ink[rows, columns] > 0.3)
        fitted.append(
            _fitted(line, x[own], y[own], columns[own], overview.zoom) if own.any() else line
        )
    return sorted(_without_parts(fitted), key=lambda line: line.y.mean())


def _fitted(line: Baseline, x: Floats, y: Floats, columns: Ints, zoom: float) -> Baseline:
    """The line, with its height, level and ends moved towards the ink pixels at `x` and `y`."""
    is_one_character = np.ptp(x) < 1.3 * np.ptp(y)
    if is_one_character:  # one character shows no slope
        line = replace(line, y=np.full_like(line.y, line.y.mean()))
    columns, below = columns - columns.min(), y - line.middle_at(x)
    tops, bottoms = np.full((2, columns.max() + 1), [[np.inf], [-np.inf]])
    np.minimum.at(tops, columns, below)
    np.maximum.at(bottoms, columns, below)
    # A window about one digit wide sees a digit's full height wherever it stands.
    window = round(max(np.ptp(below) * (2 if is_one_character else 0.7) * zoom, 3))
    across = np.ones((1, window), np.uint8)
    top = cv2.erode(tops[None], across)[0, columns]
    bottom = cv2.dilate(bottoms[None], across)[0, columns]
    height = float(np.median(bottom - top))
    if height < 0.55 * line.height:  # a dash, or faint writing of which only fragments were found
        return line
    ink_weight = (1 if is_one_character else 0.7) if height > line.height else 0.4
    places = line.x.copy()
    places[[0, -1]] = (
        min(line.x[0], x.min() + 0.1 * height),
        max(line.x[-1], x.max() - 0.1 * height),
    )
    return replace(
        line,
        x=places,
        y=line.y + ink_weight * float(np.median(top + bottom)) / 2,
        height=line.height * (height / line.height) ** ink_weight,
    )


def _without_parts(lines: list[Baseline]) -> list[Baseline]:
    """Drop each line that lies within a taller one, as the loose bar of a 5 does."""
    kept: list[Baseline] = []
    for line in sorted(lines, key=lambda line: -line.height * line.presence):
        middle = line.x.mean(keepdims=True), line.y.mean(keepdims=True)
        if not any(other.covers(*middle, across=0.5, down=0.6).item() for other in kept):
            kept.append(line)
    return kept
