"""Which way up a page of tables is: the way in which its cells read best."""

from collections.abc import Callable, Sequence

import numpy as np

from model.files.images import Picture
from model.pages.tables.grid import CellGrid
from model.schema import Field, Reading

ReadFields = Callable[[Picture, Sequence[Field]], list[Field]]

_AT_A_TIME, _MOST_CELLS = 5, 40
# Margins between two turns' scores, in cells that read clearly one way and not the other.
_DECISIVE, _ENOUGH, _NOTICEABLE = 4.0, 1.5, 0.7


def find_turn(
    read_fields: ReadFields, picture: Picture, grids: Sequence[CellGrid]
) -> tuple[int, bool]:
    """The anticlockwise quarter turns that set the page upright, and whether that is sure."""
    inked = [
        field.corners
        for grid in grids
        for cell, field in grid.fields().items()
        if field.corners and grid.inked[cell.row - 1, cell.column - 1]
    ]
    order = np.random.default_rng(0).permutation(len(inked))[:_MOST_CELLS]
    scores = dict.fromkeys(range(4), 0.0)
    for start in range(0, len(order), _AT_A_TIME):
        sample = [inked[index] for index in order[start : start + _AT_A_TIME]]
        trials = [(turn, (*each[turn:], *each[:turn])) for turn in scores for each in sample]
        fields = [Field(corners=(a, b, c, d)) for _, (a, b, c, d) in trials]
        for (turn, _), field in zip(trials, read_fields(picture, fields), strict=True):
            scores[turn] += _legibility(field.reading)
        least = max(scores.values()) - _DECISIVE
        scores = {turn: score for turn, score in scores.items() if score > least}
        if len(scores) == 1:
            break
    best, *others = sorted(scores, key=lambda turn: -scores[turn])
    # Most pages arrive upright, so a narrow margin goes to upright.
    if 0 in scores and (lead := scores[best] - scores[0]) < _ENOUGH:
        return 0, lead < _NOTICEABLE
    return best, not others or scores[best] - scores[others[0]] >= _ENOUGH


def _legibility(reading: Reading) -> float:
    """A score for how well a cell reads. Long numbers count more: upside down, a tick is a 2."""
    if reading.verdict == "not_a_digit":
        return 0.4
    if len(reading.lines) != 1 or reading.confidence is None:
        return 0.0
    # Upside down, 10 reads clearly as 01, and few numbers start with a zero.
    unusual = reading.text[0] == "0" and reading.text[1:2].isdigit()
    return reading.confidence**2 * (0.5 if unusual else min(0.6 + 0.4 * len(reading.text), 3))
