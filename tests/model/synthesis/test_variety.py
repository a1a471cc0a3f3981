"""Splits, distortions and generated samples."""

import numpy as np
import pytest

from model.data import mnist
from model.data.digits import RUBBISH, digit_label, held_out, writer_numbers
from model.data.labelled import Example
from model.intake.sample import Sample
from model.progress import finish
from model.synthesis import digit_mixture, framing
from model.synthesis.distortions import distort, elastic_warps, paper_warps
from model.synthesis.photos import photograph
from tests.support.handwriting import STROKES, answer

EXAMPLES = [
    Example(label, label, "", strokes=[np.array(stroke, float) for stroke in strokes])
    for label, strokes in STROKES.items()
]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_a_writer_is_never_on_both_sides_of_a_split():
    writers = writer_numbers([f"w{n % 20}" for n in range(1000)])
    held = held_out(writers, 0.2)
    assert held.sum() == 200
    assert not set(writers[held]) & set(writers[~held])


@pytest.mark.parametrize("name", ["", "only me"])
def test_without_enough_writers_single_samples_are_held_out(name):
    assert held_out(writer_numbers([name] * 100), 0.1).sum() == 10


def test_only_one_digit_is_a_digit_label():
    assert [digit_label(text) for text in ("0", "9", "07", "A", "٣", "")] == [0, 9, *[RUBBISH] * 4]


def test_a_pure_shift_moves_each_frame_and_never_shows_its_neighbour():
    frames = np.random.default_rng(0).integers(1, 256, (600, 28, 28), np.uint8)
    warps = np.zeros((600, 2, 3), np.float32)
    warps[:, :, 0] = (2, 3)
    expected = np.pad(frames[:, 3:, 2:], ((0, 0), (0, 3), (0, 2)))
    assert (distort(frames, warps) == expected).all()


@pytest.mark.parametrize("make_warps", [paper_warps, elastic_warps])
def test_distortions_change_frames_but_not_what_they_show(make_warps, rng):
    digits = mnist.sample()[:200]
    assert (distort(digits.frames, make_warps(200, 0, rng)) == digits.frames).all()
    distorted = distort(digits.frames, make_warps(200, 1, rng))
    assert np.abs(distorted - digits.frames.astype(float)).mean() > 8
    assert share_read(distorted, digits.labels) > 0.93


def share_read(frames, labels):
    return np.mean([answer(Sample("pixels", frame)).digit for frame in frames] == labels)


def test_rewritten_drawings_keep_their_meaning(rng):
    digits = finish(framing.rewritten("test", EXAMPLES[:6], 15, rng))
    assert len({frame.tobytes() for frame in digits.frames}) > 80
    assert share_read(digits.frames, digits.labels) > 0.93


def test_a_generated_photo_is_dark_where_its_truth_says_ink(rng):
    photos = [photograph([EXAMPLES[1].strokes], 50, 96, rng) for _ in range(20)]
    darker = [photo[truth > 0.5].mean() < photo[truth == 0].mean() for photo, truth in photos]
    assert np.mean(darker) > 0.7


def test_the_mixture_has_rubbish_and_cursive_forms_of_digits_that_its_examples_lack(rng):
    ones = mnist.sample()[mnist.sample().labels == 1][:8]
    mixture = finish(digit_mixture.varied(EXAMPLES * 2, ones, rng))
    assert set(mixture.labels) == {*range(10), RUBBISH}
    assert mixture.frames.any(axis=(1, 2)).all()
