import numpy as np
import pytest

from model.nets.alphabet import OTHER, PADDING
from model.reading.candidates import filling_comb
from model.reading.rescoring import Candidate
from model.reading.strips import Strip


def test_a_straight_1_is_writing_and_walls_and_dashes_are_not():
    darkness = np.zeros((32, 121, 1))
    darkness[:, ::30] = darkness[[1, 30]] = 2
    darkness[6:26, 15] = darkness[6:26, 108] = darkness[16, 38:52] = 2
    grid = np.meshgrid(np.arange(121.0), np.arange(32.0))
    assert Strip(darkness, grid, darkness[..., 0]).written_cells(120, 4) == 2


@pytest.mark.parametrize(
    ("shares", "cells", "first"),
    [
        ({"85": 0.9, "185": 0.1}, 3, "185"),
        ({f"{OTHER}85": 0.9, "185": 0.1}, 3, "185"),
        ({"85": 0.9, "185": 0.1}, 2, "85"),
        ({f"{PADDING}85": 0.9, "185": 0.1}, 3, f"{PADDING}85"),
        ({"85": 0.99, "185": 0.01}, 3, "85"),
        ({"": 0.9, "1": 0.1}, 1, ""),
    ],
)
def test_a_reading_that_skips_a_written_cell_yields_to_one_that_does_not(shares, cells, first):
    ranked = filling_comb([Candidate(*each) for each in shares.items()], cells)
    assert (ranked[0].text, dict(ranked)) == (first, shares)
