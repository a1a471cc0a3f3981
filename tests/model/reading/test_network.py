import jax
import numpy as np
import pytest
from pydantic import ValidationError

from model.nets import reader
from model.nets.alphabet import BASIC, FULL
from model.nets.reader_architecture import CHANNELS, HEIGHTS, ReaderNet
from model.reading.network import Network

pytestmark = pytest.mark.usefixtures("hasty_compiler")

NET = ReaderNet(maps=(4, 6, 6, 8, 12, 12), alphabet=FULL, channels=CHANNELS, context=(3, 7))


def random_params(view="strip"):
    rng = np.random.default_rng(0)
    shapes = NET.shapes_of(view).items()
    return {name: rng.normal(0, 0.2, shape).astype(np.float32) for name, shape in shapes}


def noise(width, view="strip"):
    shape = HEIGHTS[view], width, NET.channels_of(view)
    return np.random.default_rng(width).random(shape, np.float32)


def test_every_two_codes_differ_in_many_bits():
    codes = reader.codes(FULL)
    differences = (codes[:, None] != codes).sum(axis=-1) + 84 * np.eye(len(FULL))
    assert differences.min() >= 12


@pytest.mark.parametrize("alphabet", ["0123456789", BASIC + "//", BASIC + "€", FULL[::-1]])
def test_a_card_cannot_name_symbols_that_have_no_code_or_no_place(alphabet):
    with pytest.raises(ValidationError, match="and then any of"):
        ReaderNet(alphabet=alphabet)


@pytest.mark.parametrize("view", HEIGHTS)
def test_a_long_strip_read_in_parts_equals_one_pass(view):
    params, strip = random_params(view), noise(2000, view)
    [found] = Network(NET, params, 8.0, view).distances([strip])
    packed = np.pad(strip, ((0, 0), (36, 64), (0, 0)))
    owners = np.pad(np.ones(500, int), (9, 16))
    whole = reader.distances(NET, *jax.device_put((params, packed[None], owners[None])), view)
    assert found.shape == (500, len(FULL))
    np.testing.assert_allclose(found, whole[0, 9:-16], atol=1e-2)


def test_a_strip_is_read_alike_in_any_company():
    network = Network(NET, random_params(), 8.0)
    [alone] = network.distances([noise(80)])
    for company in ([noise(40)], [noise(500), noise(456)]):
        among = network.distances([*company, noise(80), noise(60)])[len(company)]
        np.testing.assert_allclose(among, alone, atol=1e-2)


def test_each_strip_gets_one_output_for_every_four_columns():
    found = Network(NET, random_params(), 8.0).distances([noise(w) for w in (1, 4, 5, 801)])
    assert [len(each) for each in found] == [1, 1, 2, 201]
