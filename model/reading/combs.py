"""What a comb's cells say of a reading: each one that is written in holds a character."""

import numpy as np

from model.nets.alphabet import PADDING, TEXT
from model.nets.reader_architecture import DIGIT_HEIGHT, STRIP_HEIGHT
from model.reading.interpretation import Candidate
from model.reading.strips import Strip
from model.verdict import BROKEN_RULE

_ROWS = slice((STRIP_HEIGHT - DIGIT_HEIGHT) // 2, (STRIP_HEIGHT + DIGIT_HEIGHT) // 2)
_CLEAR_OF_WALLS = 0.3  # of a cell's width, to either side of its middle
_TALL = 0.4  # of a digit's height: more than a dash, and no more than a small 0


def written_cells(strip: Strip, width: float, boxes: int) -> int:
    """How many cells have tall ink in their middle. `width` is the comb's, in the window."""
    aside = np.abs(strip.x * boxes / width - 0.5 - np.arange(boxes)[:, None])
    ink = strip.dark[_ROWS]
    return sum(ink[:, middle].any(axis=1).mean() >= _TALL for middle in aside < _CLEAR_OF_WALLS)


def filling(candidates: list[Candidate], cells: int) -> list[Candidate]:
    """The networks can take a straight 1 for a wall, since nobody tells them where the walls are.

    A fuller reading comes first with its own low probability, so that a person looks at it.
    """
    best = candidates[0]
    if not 0 < _characters(best) < cells:
        return candidates
    floor = best.probability * BROKEN_RULE
    fuller = [c for c in candidates if _characters(c) == cells and c.probability > floor][:1]
    return fuller + [c for c in candidates if c not in fuller]


def _characters(candidate: Candidate) -> int:
    return sum(symbol in TEXT + PADDING for symbol in candidate.text)
