import json

import numpy as np
import pytest

from model.errors import BadInput
from model.nets.alphabet import BASIC
from model.nets.reader import initial
from model.nets.reader_architecture import CHANNELS, ReaderNet
from model.nets.weights import Card, Weights
from model.reading.network import Network
from model.reading.reader import Reader
from model.training.catalogue import resolve
from model.training.events import PassDone
from model.training.run import train
from model.training.sources import Sources

pytestmark = pytest.mark.usefixtures("hasty_compiler", "sample_writers")

SMALL = {"maps": [8, 16, 16, 16, 32, 32]}


def labelled(labels):
    zigzag = [[0, 0], [30, 0], [10, 50]]
    return "\n".join(
        json.dumps(
            {"label": label, "strokes": [[[x + 45 * i, y] for x, y in zigzag] for i in (0, 1)]}
        )
        for label in labels
    ).encode()


@pytest.fixture(scope="module")
def from_scratch(tmp_path_factory):
    changes = {"architecture": SMALL, "passes": 2, "pass_size": 120}
    recipe = resolve("reader", changes | {"batch_size": 2, "rate": 0.02})
    recipe = recipe.model_copy(update={"source": "sample"})
    return list(train(recipe, Sources(tmp_path_factory.mktemp("mnist"))))


def test_training_from_scratch_learns_and_gives_a_reader(from_scratch):
    first, second = (event for event in from_scratch if isinstance(event, PassDone))
    assert second.loss < 0.9 * first.loss
    weights = Weights.from_bytes(from_scratch[-1].weights.to_bytes())
    assert (weights.card.task, weights.card.data) == ("reader", ["the bundled MNIST sample"])
    assert Reader(weights).read_strokes([]).verdict == "blank"


def test_global_training_learns_a_set_from_its_labels_alone(from_scratch, tmp_path):
    # Two sevens labelled 44: only the labels can have taught it that.
    sources = Sources(tmp_path, dataset=labelled(["44"] * 20), start=from_scratch[-1].weights)
    changes = {"passes": 1, "pass_size": 160, "batch_size": 2, "rate": 0.02}
    *_, finished = train(resolve("reader-finetune", changes), sources)
    change = finished.weights.card.comparison.sets["your set"]
    assert (change.old_error, change.new_error) == (1, 0)
    assert finished.weights.card.verdict.reliability["your set"][-1].right == 1


def test_global_training_on_generated_strings_reports_before_and_after(from_scratch, tmp_path):
    start = from_scratch[-1].weights
    recipe = resolve("reader-global", {"passes": 1, "pass_size": 120, "batch_size": 2})
    recipe = recipe.model_copy(update={"source": "sample"})
    *_, finished = train(recipe, Sources(tmp_path, start=start))
    card = finished.weights.card
    change = card.comparison.sets["generated strings"]
    assert change.old_error == start.card.errors["generated strings"]
    assert change.new_error == card.errors["generated strings"]
    assert (card.architecture, card.recipe["loss"]) == (start.card.architecture, "forward")
    assert (finished.weights.params["C1.weights"] != start.params["C1.weights"]).any()


def test_each_of_the_readers_networks_learns_while_the_other_is_kept(from_scratch, tmp_path):
    def trained(name, start, passes):
        recipe = resolve(name, {"passes": passes, "pass_size": 40, "batch_size": 2})
        recipe = recipe.model_copy(update={"source": "sample"})
        *events, finished = train(recipe, Sources(tmp_path, start=start))
        weights = Weights.from_bytes(finished.weights.to_bytes())
        same = {
            name[0] for name, old in start.params.items() if (weights.params[name] == old).all()
        }
        return weights, same, [event.loss for event in events if isinstance(event, PassDone)]

    with_pen, same, (first, second) = trained("reader-pen", from_scratch[-1].weights, 2)
    assert with_pen.card.architecture.follows_pen
    assert same == {"C", "F"}
    assert second < 0.9 * first
    assert trained("reader-global", with_pen, 1)[1] == {"P"}


@pytest.mark.parametrize("name", ["reader", "reader-finetune", "lenet5"])
def test_only_generated_strings_teach_the_pen_network(name):
    with pytest.raises(BadInput, match="reader-pen"):
        resolve(name, {"view": "trace"})


def test_a_reader_grows_without_forgetting(from_scratch, tmp_path):
    plain = ReaderNet(**SMALL)
    start = Weights(
        Card(architecture=plain, framing="strip"), initial(plain, np.random.default_rng(0))
    )
    changes = {"architecture": SMALL, "passes": 1, "pass_size": 2, "batch_size": 2, "rate": 1e-9}
    recipe = resolve("reader-global", changes | {"grows": True})
    *_, finished = train(
        recipe.model_copy(update={"source": "sample"}), Sources(tmp_path, start=start)
    )
    grown = Weights.from_bytes(finished.weights.to_bytes())
    assert grown.card.architecture == from_scratch[-1].weights.card.architecture
    strip = np.random.default_rng(0).random((32, 80, CHANNELS), np.float32)
    [before], [after] = (
        Network(w.card.architecture, w.params, 8).distances([strip]) for w in (start, grown)
    )
    np.testing.assert_allclose(after[:, : len(BASIC)], before, rtol=0.02)


def test_the_line_finder_learns_from_the_ink_finders_weights(tmp_path):
    recipe = resolve("lines", {"passes": 2, "pass_size": 40, "batch_size": 2})
    *events, finished = train(recipe.model_copy(update={"source": "sample"}), Sources(tmp_path))
    first, second = (event.loss for event in events if isinstance(event, PassDone))
    assert second < 0.9 * first
    assert Weights.from_bytes(finished.weights.to_bytes()).card.architecture.finds_lines


def test_a_set_without_numbers_is_refused(from_scratch, tmp_path):
    sources = Sources(tmp_path, dataset=labelled(["cat"] * 20), start=from_scratch[-1].weights)
    with pytest.raises(BadInput, match="Only 0 examples"):
        list(train(resolve("reader-finetune", {}), sources))
