"""From walls to cells: which are merged, and which cannot be trusted to be in their place."""

from collections.abc import Sequence

import numpy as np
import scipy

from model.arrays import Floats, Ints, Mask
from model.pages.tables.borders import Wall
from model.pages.tables.flattening import Flattening
from model.pages.tables.grid import CellGrid
from model.pages.tables.ruled import Lattice, crossings, drawn_edges
from model.pages.tables.rules import AXES
from model.pages.tables.view import View
from model.pages.tables.words import Words

_NEAR_EDGE = 12
_MAY_LACK = 0.12  # of a cell's height or width, beyond the picture's edge


def grid_of(
    view: View, flattening: Flattening, lattice: Lattice, walls: Sequence[list[Wall]], words: Words
) -> CellGrid:
    x = crossings(walls[0], walls[1])
    y = np.array([wall.course.at(row) for wall, row in zip(walls[0], x, strict=True)])
    junctions = flattening.bent(np.dstack([x, y]))
    inked, astride = _writing_in(walls, words)

    # Each pair holds the edges between one row and the next, then between columns.
    absent = [_absent_edges(lattice, walls, axis) for axis in AXES]
    owners, unsure = _merge(absent, [astride[0][1:-1], astride[1][1:-1]], inked)
    doubtful = unsure | _cut_off(view, junctions)
    doubtful |= _runs_off(view, junctions, walls[0])
    doubtful |= _runs_off(view, junctions.swapaxes(0, 1), walls[1]).T
    for axis in AXES:
        bases = np.array([[wall.basis] for wall in walls[axis]])
        suspect = (bases == "missed") | (bases != "ruled") & astride[axis]
        beside = suspect[:-1] | suspect[1:]
        if axis == words.axis:  # unruled rows that could not be told apart
            sizes = np.diff([wall.level for wall in walls[axis]])[:, None]
            guessed = bases == "gutter"
            beside |= (guessed[:-1] | guessed[1:]) & (sizes > 1.7 * np.median(sizes))
        doubtful |= beside.T if axis else beside
    doubtful, inked = (np.isin(owners, owners[flags]) for flags in (doubtful, inked))
    return CellGrid(view.in_caller(junctions), owners, doubtful, inked)


def _writing_in(walls: Sequence[list[Wall]], words: Words) -> tuple[Mask, list[Mask]]:
    """The places that hold a word's middle, and for each axis the edges that a word lies across."""
    middles = words.boxes.mean(axis=2)
    levels = [np.array([wall.course.at(middles[:, a]) for wall in walls[a]]) for a in AXES]
    bands = np.array([(levels[axis] < middles[:, 1 - axis]).sum(axis=0) for axis in AXES])
    # These have a margin of one band, for the words outside the table.
    inked = np.zeros([len(each) + 1 for each in walls], bool)
    inked[tuple(bands)] = True
    astride = []
    for axis in AXES:
        edges = np.zeros((len(walls[axis]), len(walls[1 - axis]) + 1), bool)
        wall, word = np.nonzero(words.astride(1 - axis, levels[axis]))
        edges[wall, bands[1 - axis, word]] = True
        astride.append(edges[:, 1:-1])
    return inked[1:-1, 1:-1], astride


def _absent_edges(lattice: Lattice, walls: Sequence[list[Wall]], axis: int) -> Mask:
    absent = np.zeros((len(walls[axis]), len(walls[1 - axis]) - 1), bool)
    ruled = [wall.basis == "ruled" for wall in walls[axis]]
    absent[ruled] = ~drawn_edges(lattice.walls[axis], walls[1 - axis])
    return absent[1:-1]


def _merge(absent: list[Mask], astride: list[Mask], inked: Mask) -> tuple[Ints, Mask]:
    """A rule that is absent may only have faded, so the writing has the last word."""
    rows, columns = inked.shape
    joined, crossed = np.zeros((2, 2 * rows - 1, 2 * columns - 1), bool)
    joined[::2, ::2] = True
    joined[1::2, ::2], joined[::2, 1::2] = absent[0], absent[1].T
    crossed[1::2, ::2], crossed[::2, 1::2] = astride[0], astride[1].T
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


def _runs_off(view: View, junctions: Floats, walls: list[Wall]) -> Mask:
    """A cell that only the picture's edge closes is whole if it is its neighbour's size."""
    cut = np.zeros(np.subtract(junctions.shape[:2], 1), bool)
    for end, inner, next_inner in ((0, 1, 2), (-1, -2, -3)):
        if walls[end].basis == "open":
            outward = junctions[end] - junctions[inner]
            size = np.linalg.norm(outward, axis=1)
            beyond = ~view.shows(junctions[end] + _NEAR_EDGE * outward / size[:, None])
            usual = np.linalg.norm(junctions[inner] - junctions[next_inner], axis=1)
            short = beyond & (np.abs(size / usual - 1) > _MAY_LACK)
            cut[end] = short[:-1] | short[1:]
    return cut


def _cut_off(view: View, junctions: Floats) -> Mask:
    corners = np.array(
        [junctions[:-1, :-1], junctions[:-1, 1:], junctions[1:, 1:], junctions[1:, :-1]]
    )
    inset = corners + 2 * _MAY_LACK * (corners.mean(axis=0) - corners)
    return np.asarray(~view.shows(inset).all(axis=0))
