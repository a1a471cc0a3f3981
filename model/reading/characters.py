"""Where each character of a line's reading lies, and how well it was seen."""

import numpy as np

from model.arrays import Floats, Ints
from model.layout.baseline import Course
from model.layout.field_ink import FieldInk
from model.nets.reader_architecture import CLASSES, DIGITS, MARKS, OTHER, STRIP_HEIGHT
from model.reading.cuts import Pieces
from model.reading.graph import Path
from model.reading.network import Network
from model.reading.result import Character

_SHOWN = len(DIGITS + MARKS)


def locate(
    path: Path, pieces: Pieces, course: Course, field: FieldInk, network: Network
) -> tuple[Character, ...]:
    """Each piece of ink goes to the character that was sighted nearest to it."""
    symbols = [arc.symbol for arc in path.arcs if arc.symbol]
    if not symbols:
        return ()
    columns, distances = _sightings(path)
    nearest = np.abs(pieces.middles[:, None] - columns).argmin(axis=1)
    x, y = course.grid()

    characters = []
    for index, symbol in enumerate(symbols):
        if symbol == OTHER:
            continue
        left, top, right, bottom = _extent(
            pieces.boxes[nearest == index], columns[index], len(x[0])
        )
        half = float(course.step[left]) / 2
        box = field.box(
            x[0, left] - half,
            y[top, left:right].mean() - half,
            x[0, right - 1] + half,
            y[bottom - 1, left:right].mean() + half,
        )
        # The blank is left out: how sure it is that anything is here is the line's concern.
        share = np.exp(-network.penalties(distances[index][:-1]))[CLASSES.index(symbol)]
        shown = tuple(round(max(d, 0.0), 3) for d in distances[index][:_SHOWN].tolist())
        characters.append(Character(symbol, box, min(1.0, float(share)), shown))
    return tuple(characters)


def has_unread_point(path: Path, pieces: Pieces) -> bool:
    """Does a small blob lie low in the gap between two digits, with no mark read there?"""
    digit = np.array([arc.symbol in DIGITS for arc in path.arcs if arc.symbol], bool)
    columns, _ = _sightings(path)
    left, top, right, bottom = pieces.boxes.T
    whole = np.bincount(pieces.blobs)[pieces.blobs] == 1
    small = whole & (np.maximum(right - left, bottom - top) <= 6) & (top > 0.62 * STRIP_HEIGHT)
    for middle in pieces.middles[small & (top < STRIP_HEIGHT - 3)]:
        after = int(np.searchsorted(columns, middle))
        if 0 < after < len(columns) and digit[after - 1] and digit[after]:
            share = (middle - columns[after - 1]) / (columns[after] - columns[after - 1])
            if 0.25 < share < 0.75:
                return True
    return False


def _sightings(path: Path) -> tuple[Floats, list[Floats]]:
    """Each character's column and distances, from the output that saw it most clearly."""
    best = []
    label = None
    for arc in path.arcs:
        seen = arc.evidence
        if arc.symbol:
            best.append(seen)
            label = CLASSES.index(arc.symbol)
        elif seen is None or seen.distances.argmin() != label:
            label = None
        elif seen.distances[label] < best[-1].distances[label]:
            best[-1] = seen
    return np.array([seen.column for seen in best]), [seen.distances for seen in best]


def _extent(boxes: Ints, column: float, width: int) -> tuple[int, int, int, int]:
    if len(boxes):
        return *boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist()
    middle = min(int(column), width - 1)  # too faint to be a piece, or one with its neighbour
    return max(middle - 3, 0), 5, min(middle + 4, width), STRIP_HEIGHT - 5
