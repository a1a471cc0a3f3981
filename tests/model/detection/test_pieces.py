import numpy as np
import pytest

from model.detection.pieces import find_pieces


def test_a_lone_piece_is_measured_as_one_among_others():
    coverage = np.zeros((40, 30), np.float32)
    coverage[5:25, 8:12] = np.linspace(0.1, 1, 4)
    [alone], _ = find_pieces(coverage)
    coverage[35, 25] = 1
    [among_others, _], _ = find_pieces(coverage)
    assert vars(alone) == vars(among_others) | {"mass": pytest.approx(among_others.mass)}
