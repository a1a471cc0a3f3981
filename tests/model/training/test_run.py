"""From a recipe to a weights file, on small NNets and the bundled sample."""

import json
from dataclasses import replace

import numpy as np
import pytest

from model.data import mnist
from model.data.digits import Digits
from model.errors import BadInput, MissingData
from model.nets.architecture import InkNet
from model.nets.classifier import Classifier
from model.nets.weights import Card, Weights
from model.pretrained import shipped
from model.training.catalogue import resolve
from model.training.run import train
from model.training.sources import Sources
from tests.support.samples import ONE, SEVEN

SAMPLE = mnist.sample()
SMALL = {"architecture": {"layers": [784, 30, 10]}, "passes": 3}
BRIEF = {"passes": 5, "pass_size": 4_000, "batch_size": 50, "rate": 5e-3, "distortion": "none"}


@pytest.fixture(scope="module")
def no_mnist(tmp_path_factory):
    return Sources(mnist_dir=tmp_path_factory.mktemp("empty"))


def trained(name, overrides, sources):
    *_, finished = train(resolve(name, overrides), sources)
    return Weights.from_bytes(finished.weights.to_bytes())


@pytest.fixture(scope="module")
def start(no_mnist):
    return trained("nnet-lecture", SMALL | {"seed": 3}, no_mnist)


def error(weights, digits):
    return np.mean(Classifier(weights).distances(digits.frames).argmin(axis=1) != digits.labels)


def test_the_card_tells_the_truth_about_the_weights(start):
    training, validation = SAMPLE.split(start.card.recipe["validation_share"])
    errors = {"training": error(start, training), "validation": error(start, validation)}
    assert start.card.errors == errors and errors["validation"] < 0.25
    assert (start.card.seed, start.card.data) == (3, [mnist.SAMPLE_CREDIT])
    assert start.card.evaluation["samples"] == len(validation)
    assert (start.card.comparison, start.card.weights_removed) == (None, None)


def test_a_regularised_run_counts_the_weights_that_it_removed(no_mnist):
    weights = trained("nnet-lecture", SMALL | {"regulariser": "l1", "strength": 0.01}, no_mnist)
    small = sum((abs(weights.params[f"L{n}.weights"]) < 1e-3).sum() for n in (1, 2))
    assert weights.card.weights_removed == small > 784 * 30 / 2


def test_corrections_teach_a_new_habit_and_are_compared_on_those_held_back(no_mnist, start):
    # This writer's sevens are upside down.
    sevens = SAMPLE.frames[SAMPLE.labels == 7][:, ::-1]
    corrections = Digits(sevens[:100], np.full(100, 7, np.int32))
    sources = replace(no_mnist, start=start, corrections=corrections)
    tuned = trained("corrections", BRIEF | {"seed": 1}, sources)

    unseen = Digits(sevens[100:], np.full(len(sevens) - 100, 7))
    assert error(start, unseen) > 0.8 and error(tuned, unseen) < 0.2
    assert tuned.card.architecture == start.card.architecture
    assert tuned.card.recipe["loss"] == start.card.recipe["loss"]
    sets = tuned.card.comparison.sets
    held_back, older = sets["held_back"], sets["mnist_sample"]
    assert {"generated_drawings", "generated_photos", "generated_non_digits"} < sets.keys()
    assert held_back.samples == 25 and held_back.new_error < held_back.old_error
    _, left_out = SAMPLE.split(0.25)
    assert (older.old_error, older.new_error) == (error(start, left_out), error(tuned, left_out))
    assert not tuned.card.comparison.got_worse


def test_fine_tuning_that_does_harm_says_so(no_mnist, start):
    mislabelled = Digits(SAMPLE.frames[:40], (SAMPLE.labels[:40] + 1) % 10)
    sources = replace(no_mnist, start=start, corrections=mislabelled)
    comparison = trained("corrections", BRIEF | {"rate": 5}, sources).card.comparison
    assert comparison.got_worse and comparison.sets["mnist_sample"].got_worse


def test_a_few_corrections_leave_the_shipped_model_as_it_was_on_other_ink(no_mnist):
    old = Weights.from_bytes(shipped()["lenet5"].read_bytes())
    ones = SAMPLE[SAMPLE.labels == 1][:30]
    sources = replace(no_mnist, start=old, corrections=ones)
    comparison = trained("corrections", {"passes": 1, "pass_size": 3000}, sources).card.comparison
    letters, drawn = (comparison.sets[f"generated_{kind}"] for kind in ("non_digits", "drawings"))
    assert not comparison.got_worse
    assert letters.new_wrongly_accepted <= letters.old_wrongly_accepted + 2
    assert drawn.new_accepted >= drawn.old_accepted - 4 > 0.8 * drawn.samples


def drawings(*labelled):
    rng, lines = np.random.default_rng(0), []
    for number in range(20):
        for label, strokes in labelled:
            shaken = [(stroke + rng.normal(0, 2, np.shape(stroke))).tolist() for stroke in strokes]
            lines.append(json.dumps({"label": label, "writer": number % 5, "strokes": shaken}))
    return "\n".join(lines).encode()


def test_a_labelled_set_is_learnt_and_a_whole_writer_is_held_back(no_mnist, start):
    dataset = drawings(("4", [[[0, 0], [0, 60], [60, 60], [60, 0], [0, 0], [60, 60]]]), ("1", ONE))
    tuned = trained("custom", BRIEF, replace(no_mnist, start=start, dataset=dataset))
    held_back = tuned.card.comparison.sets["held_back"]
    assert held_back.samples == 8
    assert held_back.new_error == 0 < held_back.old_error
    assert tuned.card.data[0] == "a labelled set of 40 examples"


def test_a_set_without_digits_is_refused(no_mnist, start):
    with pytest.raises(BadInput, match="no single digit"):
        trained("custom", BRIEF, replace(no_mnist, start=start, dataset=drawings(("x", SEVEN))))


def test_a_model_of_another_task_is_not_fine_tuned(no_mnist):
    ink = Weights(Card(architecture=InkNet()), {})
    with pytest.raises(BadInput, match="fine-tunes a digit model"):
        trained("corrections", {}, replace(no_mnist, start=ink, corrections=SAMPLE))


@pytest.mark.parametrize(
    ("name", "at_hand", "remedy"),
    [
        ("lenet5-paper", {}, "INKDIGIT_MNIST_DIR"),
        ("lenet5", {}, "INKDIGIT_TRAIN_DIR"),
        ("custom", {}, "--dataset"),
        ("corrections", {"corrections": SAMPLE[:19]}, "20 labelled predictions"),
        ("corrections", {"corrections": SAMPLE[:20]}, "no live version"),
    ],
)
def test_missing_data_comes_with_its_remedy(no_mnist, name, at_hand, remedy):
    with pytest.raises(MissingData, match=remedy):
        trained(name, {}, replace(no_mnist, **at_hand))
