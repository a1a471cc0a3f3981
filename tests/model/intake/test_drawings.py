import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import center_of_mass

from model.data import mnist
from model.errors import BadInput, TooLarge
from model.intake.frame import centre
from model.intake.sample import from_pixels, from_strokes
from model.limits import MAX_POINTS, MAX_STROKES
from tests.support.handwriting import STROKES, answer


def moved(strokes, scale, offset):
    return [(np.array(stroke) * scale + offset).tolist() for stroke in strokes]


@pytest.mark.parametrize("digit", "123457")
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (0.001, 0.5), (300, -1e6)])
def test_strokes_are_read_at_any_origin_and_scale(digit, scale, offset):
    judgement = answer(from_strokes(moved(STROKES[digit], scale, offset)))
    assert (judgement.digit, judgement.verdict) == (int(digit), "accepted")


def test_the_frame_is_fitted_into_twenty_pixels_and_centred_by_mass():
    frame = from_strokes(STROKES["7"]).frame
    assert frame.any(axis=1).sum() == 20
    assert center_of_mass(frame) == pytest.approx((14, 14), abs=0.51)


def test_centring_puts_mnist_digits_where_mnist_has_them():
    frames = mnist.sample().frames[:100]
    crops = [frame[np.ix_(*(slice_of(frame, axis) for axis in (1, 0)))] for frame in frames]
    same = [
        ((centre(crop / np.float32(255)) > 0) == (frame > 0)).all()
        for crop, frame in zip(crops, frames, strict=True)
    ]
    assert np.mean(same) > 0.95


def slice_of(frame, axis):
    inked = np.flatnonzero(frame.any(axis=axis))
    return np.arange(inked[0], inked[-1] + 1)


def test_a_stray_dot_is_left_out_of_the_box():
    sample = from_strokes([*STROKES["7"], [[150, 120]]])
    assert sample.box == pytest.approx((0, 0, 62, 100), abs=10)
    assert answer(sample).digit == 7


@pytest.mark.parametrize("offset", [(90, 0), (0, 135)])
def test_two_digits_are_doubted(offset):
    assert from_strokes(STROKES["3"] + moved(STROKES["7"], 1, offset)).doubt == "several_digits"


def test_the_original_is_the_strokes_themselves():
    assert [stroke.tolist() for stroke in from_strokes(STROKES["2"]).original] == STROKES["2"]


@pytest.mark.parametrize("strokes", [[], [[]], [[], []]])
def test_no_points_is_blank(strokes):
    assert answer(from_strokes(strokes)).verdict == "blank"


def test_a_lone_dot_is_not_accepted():
    assert answer(from_strokes([[[5, 5]]])).verdict in ("unsure", "not_a_digit")


coordinates = st.floats(-1e15, 1e15)
points = st.lists(coordinates, min_size=2, max_size=2)


@settings(deadline=None, derandomize=True)
@given(st.lists(st.lists(points, min_size=1, max_size=5), min_size=1, max_size=4))
def test_any_finite_strokes_make_a_frame(strokes):
    sample = from_strokes(strokes)
    assert sample.frame.shape == (28, 28) and sample.frame.max() == 255
    assert np.isfinite(sample.box).all()


@pytest.mark.parametrize("bad", [math.nan, math.inf, None, "1", True, [1], 10**400])
def test_a_bad_coordinate_names_its_stroke(bad):
    with pytest.raises(BadInput, match="Stroke 2"):
        from_strokes([[[0, 0]], [[1, bad]]])


@pytest.mark.parametrize("strokes", [None, "7", [1, 2], [[1, 2]], [[[1, 2, 3]]], [[{"x": 1}]]])
def test_a_wrong_shape_is_explained(strokes):
    with pytest.raises(BadInput, match=r"\[x, y\] points"):
        from_strokes(strokes)


def test_too_much_drawing_is_refused():
    for strokes in ([[[0, 0]]] * (MAX_STROKES + 1), [[[0, 0]] * (MAX_POINTS + 1)]):
        with pytest.raises(TooLarge):
            from_strokes(strokes)


@pytest.mark.parametrize("dtype", [int, float])
def test_pixels_reach_the_network_unchanged(dtype):
    frame = mnist.sample().frames[0]
    assert (from_pixels(frame.astype(dtype).tolist()).frame == frame).all()


@pytest.mark.parametrize("value", [-1, 256, None, "9", math.nan, [0]])
def test_a_bad_pixel_is_refused(value):
    with pytest.raises(BadInput, match="0 to 255"):
        from_pixels([[value] * 28] * 28)


@pytest.mark.parametrize("pixels", [[0] * 784, [[0] * 28] * 27, [[0] * 29] * 28, [28] * 28, "x"])
def test_pixels_of_another_shape_are_refused(pixels):
    with pytest.raises(BadInput, match="28 rows of 28"):
        from_pixels(pixels)


def test_pixels_scaled_to_one_are_refused_rather_than_misread():
    with pytest.raises(BadInput, match="Multiply by 255"):
        from_pixels((mnist.sample().frames[0] / 255).tolist())
