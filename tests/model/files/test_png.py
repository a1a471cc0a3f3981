"""The quick ways with a small PNG give what the general ways do."""

import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from model.files.png import decode_plain_png
from model.ink.pieces import find_pieces
from tests.support.handwriting import page, saved, write

THREE = write(page(), "3", pen=9)
SMALL = saved(THREE.resize((48, 42)))


@settings(deadline=None, derandomize=True)
@given(st.integers(1, 40), st.integers(1, 40), st.sampled_from([(), (3,), (4,)]), st.integers(0, 9))
def test_a_plain_png_gives_its_pixels(height, width, channels, seed):
    pixels = np.random.default_rng(seed).integers(0, 256, (height, width, *channels), np.uint8)
    assert np.array_equal(decode_plain_png(saved(Image.fromarray(pixels))), pixels)


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(THREE, exif=exif)


def with_rows_missing():
    chunk = b"IHDR" + SMALL[16:20] + (43).to_bytes(4) + SMALL[24:29]
    return SMALL[:12] + chunk + zlib.crc32(chunk).to_bytes(4) + SMALL[33:]


@pytest.mark.parametrize(
    "make",
    [
        pytest.param(lambda: saved(THREE, transparency=(255, 255, 255)), id="a clear colour"),
        pytest.param(lambda: saved(THREE, save_all=True, append_images=[page()]), id="animated"),
        pytest.param(lambda: saved(THREE.convert("P")), id="palette"),
        pytest.param(lambda: saved(THREE.convert("I;16")), id="16 bits"),
        pytest.param(lambda: saved(THREE.resize((513, 40))), id="large"),
        turned,
        with_rows_missing,
    ],
)
def test_any_other_png_is_left_to_pillow(make):
    assert decode_plain_png(make()) is None


def test_so_is_one_that_is_damaged_or_cut_short_anywhere():
    for place in range(len(SMALL) - 12):  # the closing chunk holds nothing
        flipped = SMALL[:place] + bytes([SMALL[place] ^ 1]) + SMALL[place + 1 :]
        assert decode_plain_png(flipped) is decode_plain_png(SMALL[:place]) is None


def test_a_lone_piece_is_measured_as_one_among_others():
    coverage = np.zeros((40, 30), np.float32)
    coverage[5:25, 8:12] = np.linspace(0.1, 1, 4)
    [alone], _ = find_pieces(coverage)
    coverage[35, 25] = 1
    [among_others, _], _ = find_pieces(coverage)
    assert vars(alone) == vars(among_others) | {"mass": pytest.approx(among_others.mass)}
