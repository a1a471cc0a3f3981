"""Sort the blobs of ink in a field into lines of writing."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from model.arrays import Floats, Ints, Mask
from model.errors import TooLarge
from model.reading.limits import MAX_PIECES

_SMALLEST_CHARACTER = 6  # pixels


class Blob(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int
    label: int
    area: int

    @property
    def height(self) -> int:
        return self.bottom - self.top


@dataclass(frozen=True)
class InkLine:
    """The masks cover the whole width of the line, from (left, top)."""

    left: int
    top: int
    body: Mask  # the blobs that are as tall as a digit
    own: Mask  # those, with the points, dashes and scraps among them


def find_blobs(coverage: Floats) -> tuple[list[Blob], Ints]:
    """The connected pieces of ink, and a map of their labels."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats((coverage > 0.35).view(np.uint8))
    real = np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] >= 3) + 1
    if len(real) > MAX_PIECES:
        raise TooLarge(
            f"The ink is in {len(real):,} pieces, and the limit is {MAX_PIECES:,}. "
            "Crop the picture to the numbers, or name them as regions.",
            code="too_much_ink",
        )
    blobs = [
        Blob(x, y, x + width, y + height, int(label), area)
        for label, (x, y, width, height, area) in zip(real, stats[real].tolist(), strict=True)
    ]
    return blobs, np.asarray(labels, np.int32)


def find_lines(coverage: Floats) -> list[InkLine]:
    """In reading order."""
    blobs, labels = find_blobs(coverage)
    if not blobs:
        return []
    usual = usual_height(blobs)
    bodies: list[list[Blob]] = []
    marks: list[list[Blob]] = []
    # The second round finds lines of smaller writing among the blobs that the first left over.
    for smallest in (0.5 * usual, 0.25 * usual):
        tall = [b for b in blobs if b.height >= max(smallest, _SMALLEST_CHARACTER)]
        rows = _merge_overlapping(_chain(tall))
        bodies += rows
        marks += [[] for _ in rows]
        blobs = _attach(sorted(set(blobs) - set(tall)), bodies, marks)
    found = sorted(zip(bodies, marks, strict=True), key=lambda line: _level(line[0]))
    found = [line for line in found if len(found) == 1 or not _cut_off(line[0], usual, labels)]
    return [_masks(body, small, labels) for body, small in found]


def usual_height(blobs: list[Blob]) -> float:
    """The height of the blob that holds the median ink; a rule or a dash hardly counts."""
    ordered = sorted(blobs, key=lambda blob: blob.height)
    weights = np.cumsum([b.area * min(1, 5 * b.height / (b.right - b.left)) ** 2 for b in ordered])
    return float(ordered[np.searchsorted(weights, weights[-1] / 2)].height)


def _overlap(one: tuple[float, float], other: tuple[float, float]) -> float:
    """The share of the shorter of two spans that lies within the longer."""
    shared = min(one[1], other[1]) - max(one[0], other[0])
    return shared / min(one[1] - one[0], other[1] - other[0])


def _band(blobs: list[Blob]) -> tuple[float, float]:
    total = sum(blob.area for blob in blobs)
    top = sum(blob.top * blob.area for blob in blobs)
    return top / total, sum(blob.bottom * blob.area for blob in blobs) / total


def _level(blobs: list[Blob]) -> float:
    return sum(_band(blobs))


def _chain(blobs: list[Blob]) -> list[list[Blob]]:
    """From left to right, each blob carries on the row whose end is most level with it."""
    rows: list[list[Blob]] = []
    ends: list[tuple[float, float]] = []
    for blob in sorted(blobs):
        overlaps = [_overlap(end, (blob.top, blob.bottom)) for end in ends]
        if max(overlaps, default=0) < 0.3:
            rows.append([])
            ends.append((0, 0))
            overlaps.append(1)
        row = overlaps.index(max(overlaps))
        rows[row].append(blob)
        ends[row] = _band(rows[row][-2:])
    return rows


def _merge_overlapping(rows: list[list[Blob]]) -> list[list[Blob]]:
    """A digit in two halves, or one out of step, starts a row that is really its neighbours'."""
    merged: list[list[Blob]] = []
    for row in sorted(rows, key=lambda row: -sum(blob.area for blob in row)):
        home = next((other for other in merged if _belongs(row, other)), None)
        if home is None:
            merged.append(row)
        else:
            home[:] = sorted(home + row)
    return merged


def _belongs(row: list[Blob], other: list[Blob]) -> bool:
    middle = (row[0].left + row[-1].right) / 2
    nearby = sorted(other, key=lambda blob: abs((blob.left + blob.right) / 2 - middle))[:3]
    extent = min(blob.top for blob in nearby), max(blob.bottom for blob in nearby)
    side_by_side = row[0].left >= other[-1].right or row[-1].right <= other[0].left
    least = -0.2 if _is_bar(row, extent) else 0.05 if side_by_side else 0.45
    return _overlap(_band(row), extent) > least


def _is_bar(row: list[Blob], extent: tuple[int, int]) -> bool:
    """The top of a 5 may fly off so steeply that it is as tall as a small digit."""
    blob = row[0]
    flat = blob.height < min(blob.right - blob.left, 0.9 * (extent[1] - extent[0]))
    return len(row) == 1 and flat and blob.top < extent[0]


def _attach(small: list[Blob], bodies: list[list[Blob]], marks: list[list[Blob]]) -> list[Blob]:
    """Give each small blob to the line that it lies in, and return those that lie in none."""
    if not bodies:
        return small
    line_of = [line for line, body in enumerate(bodies) for _ in body]
    heights = np.array([high - low for low, high in map(_band, bodies)])[line_of]
    left, top, right, bottom = np.array([blob[:4] for body in bodies for blob in body]).T
    strays = []
    for blob in small:
        across = np.maximum(np.maximum(left - blob.right, blob.left - right), 0) / heights
        middle = (blob.top + blob.bottom) / 2
        down = np.maximum(np.maximum(top - middle, middle - bottom), 0) / heights
        distance = np.maximum(across / 2.5, down / 0.4) + 0.1 * down
        if distance.min() <= 1:
            marks[line_of[distance.argmin()]].append(blob)
        else:
            strays.append(blob)
    return strays


def _cut_off(body: list[Blob], usual: float, labels: Ints) -> bool:
    """Is this only the edge of a line that lies outside the picture?"""
    at_edge = all(blob.top == 0 or blob.bottom == len(labels) for blob in body)
    return at_edge and max(blob.height for blob in body) < 0.6 * usual


def _masks(body: list[Blob], marks: list[Blob], labels: Ints) -> InkLine:
    corners = np.array([blob[:4] for blob in body + marks])
    (left, top), (right, bottom) = corners[:, :2].min(axis=0), corners[:, 2:].max(axis=0)
    window = labels[top:bottom, left:right]
    tall, own = (np.isin(window, [b.label for b in blobs]) for blobs in (body, body + marks))
    return InkLine(int(left), int(top), tall, own)
