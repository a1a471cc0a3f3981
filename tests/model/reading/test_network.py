import jax
import numpy as np
import pytest

from model.nets import reader
from model.nets.reader_architecture import CLASSES, HEIGHTS, ReaderNet
from model.reading.network import Network

NET = ReaderNet(maps=(4, 6, 6, 8, 12, 12))


@pytest.fixture(scope="module")
def params():
    return reader.initial(NET, np.random.default_rng(0))


def test_every_two_codes_differ_in_many_bits():
    codes = reader.codes()
    differences = (codes[:, None] != codes).sum(axis=-1) + 84 * np.eye(len(CLASSES))
    assert differences.min() >= 12


@pytest.mark.parametrize("view", HEIGHTS)
def test_a_long_strip_read_in_parts_equals_one_pass(view):
    params = reader.initial(NET, np.random.default_rng(0), view)
    strip = np.random.default_rng(1).integers(0, 256, (HEIGHTS[view], 2000), np.uint8)
    [found] = Network(NET, params, 8.0, view).distances([strip])
    inputs = jax.device_put((params, np.pad(strip, ((0, 0), (16, 64)))[None]))
    whole = reader.distances(NET, *inputs, view)[0, 4:-16]
    assert found.shape == (500, len(CLASSES))
    np.testing.assert_allclose(found, whole, atol=1e-3)


def test_each_strip_gets_one_output_for_every_four_columns(params):
    strips = [np.zeros((32, width), np.uint8) for width in (1, 4, 5, 801)]
    assert [len(each) for each in Network(NET, params, 8.0).distances(strips)] == [1, 1, 2, 201]
