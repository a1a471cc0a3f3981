import io

import numpy as np
import pytest
from PIL import Image

from app.store.encodings import encode, viewable
from tests.support.samples import SEVEN, picture


@pytest.mark.parametrize("first_pixel", [255, ord(" "), ord("#"), ord("7")])
def test_a_drawing_is_kept_without_loss_and_shown_as_a_png(first_pixel):
    grey = np.array(Image.open(io.BytesIO(picture(SEVEN, (160, 140), scale=1))))
    grey[0, 0] = first_pixel  # which follows the header's last space
    kept = encode(grey)
    assert len(kept.data) < grey.size / 4
    assert viewable(kept).media_type == "image/png"
    assert np.array_equal(Image.open(io.BytesIO(viewable(kept).data)), grey)


def test_a_photo_is_kept_as_a_jpeg():
    kept = encode(np.random.default_rng(0).normal(200, 4, (140, 160)).astype(np.uint8))
    assert viewable(kept) == kept
    assert (kept.media_type, Image.open(io.BytesIO(kept.data)).format) == ("image/jpeg", "JPEG")
