import io
from dataclasses import replace
from itertools import islice
from random import Random

import numpy as np
import pytest
from PIL import Image

from model.data.labelled import Example
from model.nets.alphabet import FULL, OBSCURED
from model.nets.reader_architecture import CHANNELS, STRIP_HEIGHT, ReaderNet
from model.nets.weights import Weights
from model.pretrained import shipped
from model.reading.network import Network
from model.synthesis.fields import blots, overviews, real
from model.synthesis.fields.crops import HEIGHT, Splicer
from model.synthesis.fields.samples import LabelledStrip
from model.synthesis.strings import fonts
from model.training.tasks import packing, real_ink


@pytest.fixture(scope="module")
def network():
    weights = Weights.from_bytes(shipped()["reader"].read_bytes())
    return Network(weights.card.architecture, weights.params, weights.card.calibration.temperature)


def example(shown, label):
    file = io.BytesIO()
    Image.fromarray(~fonts.typeset(shown, fonts.for_other_alphabets()[0])).save(file, "PNG")
    return Example("crop.png", label, "writer", file.getvalue())


@pytest.fixture(scope="module")
def crop(network):
    return real_ink.locate(example("2507", "2507"), network)


def test_transcriptions_are_put_in_the_readers_alphabet():
    labels = {"3 75": "375", "2,08": "2,08", ">12<": "#", "Dépôt": "a", '"': "?", "1er": ""}
    assert {label: real_ink.symbols_of(label) for label in labels} == labels


def test_alignment_needs_a_blank_between_repeats():
    penalties = np.where(np.eye(3)[[0, 1, 1, 1, 0, 2]], 0.0, 5.0)
    once, twice = (real_ink.align(penalties, classes, 0) for classes in ([1, 2], [1, 1, 2]))
    assert (once.penalty, once.middles.tolist()) == (0, [2, 5])
    assert (twice.penalty, twice.middles.tolist()) == (5, [1, 3, 5])


def test_seams_run_between_the_characters(crop):
    assert [seam.clean for seam in crop.seams] == [True] * 5
    assert np.diff([seam.x for seam in crop.seams]) == pytest.approx(0.85 * HEIGHT, rel=0.25)


def test_a_separator_that_cannot_be_seen_is_not_taught(network, crop):
    assert real_ink.locate(example("2507", "25.07"), network).unmarked
    assert not crop.unmarked


def test_spliced_numbers_show_their_labels(crop, network):
    splicer, rng = Splicer([crop]), Random(0)
    strips = [real.plain_strip(splicer.spliced(crop, rng)) for _ in range(20)]
    assert len({written.text for written in strips}) > 12
    for written, found in zip(strips, network.distances([w.strip for w in strips]), strict=True):
        best = [network.alphabet[i] for i in found.argmin(axis=1)]
        read = [b for a, b in zip([" ", *best], best, strict=False) if a != b and b.isdigit()]
        assert "".join(read) == written.text


def test_real_samples_have_the_networks_shapes(crop):
    pool = real.Pool([crop, replace(crop, writer="another")], ["2507"] * 2)
    strips = list(islice(real.of_strips(pool, Random(0)), 60))
    assert {w.strip.shape[::2] for w in strips} == {(STRIP_HEIGHT, CHANNELS)}
    assert {bool(w.strip[..., 4].any()) for w in strips} == {False, True}
    shown = list(islice(overviews.of_real(pool, Random(0)), 60))
    assert {bool(each.ink.any()) for each in shown} == {True, False}
    assert all((each.votes[..., 0] == 1).any() == each.ink.any() for each in shown)


def test_a_blotted_digit_is_labelled_obscured(crop):
    pool, rng = real.Pool([replace(crop, seams=())], ["2507"]), Random(0)
    texts = {blots.blotted(pool.render(rng)[0], rng).lines[0].text for _ in range(30)}
    assert texts == {"2507".replace(digit, OBSCURED) for digit in "2507"}


def test_marks_are_overlooked_only_in_the_strips_that_ask_for_it():
    strip = np.zeros((STRIP_HEIGHT, 180, CHANNELS), np.float32)
    supply = iter([LabelledStrip("1", strip, unmarked=True), *[LabelledStrip("2", strip)] * 5])
    rows = packing.pack(supply, 1, ReaderNet(alphabet=FULL, channels=CHANNELS), "strip", Random(0))
    assert np.array_equal(rows.unmarked, rows.owners == 1)
