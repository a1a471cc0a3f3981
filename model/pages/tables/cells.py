"""From borders to cells: which are merged, and which may be misplaced."""

from collections.abc import Sequence

import numpy as np
import scipy

from model.arrays import Floats, Ints, Mask
from model.pages.tables.borders import Border, RuledBorder
from model.pages.tables.flattening import Flattening
from model.pages.tables.grid import CellGrid
from model.pages.tables.ruled import RuledTable, crossings, drawn_edges
from model.pages.tables.rules import AXES
from model.pages.tables.view import View
from model.pages.tables.words import Words

Borders = Sequence[Sequence[Border]]  # for each axis, in order

_NEAR_EDGE = 12
_OVERRUN = 80
_MAX_MISSING = 0.12  # the share of a cell's height or width that may be outside the picture


def grid_of(
    view: View, flattening: Flattening, table: RuledTable, borders: Borders, words: Words
) -> CellGrid:
    x = crossings(borders[0], borders[1])
    y = np.array([border.at(row) for border, row in zip(borders[0], x, strict=True)])
    junctions = flattening.bent(np.dstack([x, y]))
    inked, straddled = _writing_in(borders, words)

    # Each pair holds the edges between one row and the next, then between columns.
    absent = [_absent_edges(table, borders, axis) for axis in AXES]
    owners, unsure = _merge(absent, [straddled[0][1:-1], straddled[1][1:-1]], inked)
    doubtful = unsure | _cut_off(view, junctions)
    doubtful |= _short_at_edge(view, junctions, borders[0])
    doubtful |= _short_at_edge(view, junctions.swapaxes(0, 1), borders[1]).T
    for axis in AXES:
        bases = np.array([[border.basis] for border in borders[axis]])
        suspect = (bases == "missed") | (bases != "ruled") & straddled[axis]
        suspect |= _stray_lines(borders[axis], borders[1 - axis], straddled[axis])[:, None]
        beside = suspect[:-1] | suspect[1:]
        if axis == words.axis:  # unruled rows that could not be told apart
            sizes = np.diff([border.level for border in borders[axis]])[:, None]
            guessed = bases == "gutter"
            beside |= (guessed[:-1] | guessed[1:]) & (sizes > 1.7 * np.median(sizes))
        doubtful |= beside.T if axis else beside
    doubtful, inked = (np.isin(owners, owners[flags]) for flags in (doubtful, inked))
    return CellGrid(view.in_caller(junctions), owners, doubtful, inked)


def _writing_in(borders: Borders, words: Words) -> tuple[Mask, list[Mask]]:
    """The places that hold a word's middle, and for each axis the edges that a word lies across."""
    middles = words.boxes.mean(axis=2)
    levels = [np.array([border.at(middles[:, a]) for border in borders[a]]) for a in AXES]
    bands = np.array([(levels[axis] < middles[:, 1 - axis]).sum(axis=0) for axis in AXES])
    # These have a margin of one band, for the words outside the table.
    inked = np.zeros([len(each) + 1 for each in borders], bool)
    inked[tuple(bands)] = True
    straddled = []
    for axis in AXES:
        edges = np.zeros((len(borders[axis]), len(borders[1 - axis]) + 1), bool)
        border, word = np.nonzero(words.straddled(1 - axis, levels[axis]))
        edges[border, bands[1 - axis, word]] = True
        straddled.append(edges[:, 1:-1])
    return inked[1:-1, 1:-1], straddled


def _stray_lines(borders: Sequence[Border], others: Sequence[Border], straddled: Mask) -> Mask:
    """The inner borders that may be a crease, or a streak on a scan that was straightened.

    They run far past both ends of the table, and cut through writing or leave a narrow band.
    """
    first, last = others[0].level, others[-1].level
    starts, ends = np.array([first - _OVERRUN, last]), np.array([first, last + _OVERRUN])
    overruns = np.array(
        [isinstance(b, RuledBorder) and b.share(b.ruled, starts, ends).min() > 0.8 for b in borders]
    )
    sizes = np.diff([border.level for border in borders])
    narrow = np.minimum(sizes[:-1], sizes[1:]) < 0.6 * np.median(sizes)
    misplaced = np.pad(narrow | (straddled[1:-1].mean(axis=1) > 0.3), 1)
    return np.asarray(overruns & misplaced & (2 * overruns.sum() < len(borders)))


def _absent_edges(table: RuledTable, borders: Borders, axis: int) -> Mask:
    absent = np.zeros((len(borders[axis]), len(borders[1 - axis]) - 1), bool)
    ruled = [border.basis == "ruled" for border in borders[axis]]
    absent[ruled] = ~drawn_edges(table.borders[axis], borders[1 - axis])
    return absent[1:-1]


def _merge(absent: list[Mask], straddled: list[Mask], inked: Mask) -> tuple[Ints, Mask]:
    """Merge cells across absent rules, unless the writing shows that a rule has only faded."""
    rows, columns = inked.shape
    joined, crossed = np.zeros((2, 2 * rows - 1, 2 * columns - 1), bool)
    joined[::2, ::2] = True
    joined[1::2, ::2], joined[::2, 1::2] = absent[0], absent[1].T
    crossed[1::2, ::2], crossed[::2, 1::2] = straddled[0], straddled[1].T
    labels = scipy.ndimage.label(joined)[0]
    owners = np.arange(inked.size).reshape(inked.shape)
    unsure = np.zeros_like(inked)
    for label, area in enumerate(scipy.ndimage.find_objects(labels), 1):
        places = tuple(slice(side.start // 2, side.stop // 2 + 1) for side in area)
        if owners[places].size == 1 or (labels[area][::2, ::2] != label).any():
            continue
        spanning = crossed[area].any()
        if spanning or inked[places].sum() < 2:
            owners[places] = owners[places].min()
            unsure[places] = inked[places].any() and not spanning
    return owners, unsure


def _short_at_edge(view: View, junctions: Floats, borders: Sequence[Border]) -> Mask:
    """The cells that only the picture's edge closes, and that are not their neighbour's size."""
    cut = np.zeros(np.subtract(junctions.shape[:2], 1), bool)
    for end, inner, next_inner in ((0, 1, 2), (-1, -2, -3)):
        if borders[end].basis == "open" and len(borders) > 2:
            outward = junctions[end] - junctions[inner]
            size = np.linalg.norm(outward, axis=1)
            beyond = ~view.shows(junctions[end] + _NEAR_EDGE * outward / size[:, None])
            usual = np.linalg.norm(junctions[inner] - junctions[next_inner], axis=1)
            short = beyond & (np.abs(size / usual - 1) > _MAX_MISSING)
            cut[end] = short[:-1] | short[1:]
    return cut


def _cut_off(view: View, junctions: Floats) -> Mask:
    corners = np.array(
        [junctions[:-1, :-1], junctions[:-1, 1:], junctions[1:, 1:], junctions[1:, :-1]]
    )
    inset = corners + 2 * _MAX_MISSING * (corners.mean(axis=0) - corners)
    return np.asarray(~view.shows(inset).all(axis=0))
