import numpy as np
import pytest

from model.detection.baseline import Baseline
from model.nets.reader_architecture import TRACE_HEIGHT
from model.reading import trace

SEVEN = np.array([[0, -0.5], [0.6, -0.5], [0.2, 0.5]])
CROSSBAR = np.array([[0.1, 0.0], [0.7, 0.0]])
POINT = np.array([[0.85, 0.45]])
ONE = np.array([[1.1, -0.5], [1.1, 0.5]])


def unroll(strokes):
    return trace.unroll(strokes).features


def trace_of(strokes, height=1.0, level=0.0):
    line = Baseline(np.array([0, 1.1]) * height, np.full(2, level), height)
    return trace.of_line([stroke * height + (0, level) for stroke in strokes], line)


@pytest.mark.parametrize(
    "strokes",
    [[SEVEN, CROSSBAR, ONE, POINT], [ONE, POINT, SEVEN, CROSSBAR], [SEVEN, POINT, ONE, CROSSBAR]],
)
def test_strokes_that_were_added_later_move_to_their_place(strokes):
    assert np.array_equal(unroll(strokes), unroll([SEVEN, CROSSBAR, POINT, ONE]))


def test_the_order_and_direction_of_a_characters_strokes_are_kept():
    usual = unroll([SEVEN, CROSSBAR])
    assert not np.array_equal(usual, unroll([CROSSBAR, SEVEN]))
    assert not np.array_equal(usual, unroll([SEVEN[::-1], CROSSBAR]))


def test_the_rate_of_sampling_and_a_skipping_pen_make_no_difference():
    dense = np.vstack([np.linspace(a, b, 40) for a, b in (SEVEN[:2], SEVEN[1:])])
    for strokes in ([dense], np.split(dense, 8)):
        np.testing.assert_allclose(unroll(strokes), unroll([SEVEN]), atol=0.01)


def test_a_tap_is_seen():
    unrolled = unroll([POINT])
    assert len(unrolled) == TRACE_HEIGHT
    assert unrolled.any(axis=0).sum() >= 2


def test_a_trace_is_the_same_wherever_its_line_lies_and_however_large():
    found = trace_of([SEVEN, ONE], height=40, level=300)
    np.testing.assert_allclose(found.features, unroll([SEVEN, ONE]), atol=1e-3)
    assert found.x[[0, -1]] == pytest.approx([0, 44])


def test_shading_is_not_followed():
    assert trace_of([np.tile(SEVEN, (200, 1))]) is None
