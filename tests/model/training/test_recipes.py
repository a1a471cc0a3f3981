import pytest

from model.errors import BadInput
from model.nets.architecture import LeNet5
from model.training.catalogue import RECIPES, resolve
from model.training.recipe import Recipe


@pytest.mark.parametrize("name", RECIPES)
def test_every_recipe_survives_being_stored_as_json(name):
    assert Recipe.model_validate_json(resolve(name).model_dump_json()) == RECIPES[name]


def test_the_papers_recipes_differ_only_in_their_distortions():
    plain, distorted = RECIPES["lenet5-paper"], RECIPES["lenet5-paper-distorted"]
    for recipe in (plain, distorted):
        assert (recipe.passes, recipe.batch_size, recipe.architecture) == (20, 1, LeNet5())
        assert (recipe.optimiser, recipe.schedule, recipe.initialisation) == (
            "sdlm",
            "paper",
            "paper",
        )
    assert (plain.distortion, distorted.distortion) == ("none", "paper")


def test_part_of_an_architecture_can_be_changed():
    net = resolve("nnet-16-5", {"architecture": {"layers": [784, 3, 10]}}).architecture
    assert (net.layers, net.output) == ((784, 3, 10), "softmax")


@pytest.mark.parametrize(
    ("name", "overrides", "message"),
    [
        ("lenet6", {}, "no recipe 'lenet6'. Choose from: quick"),
        ("quick", {"epochs": 3}, "epochs: there is no such option"),
        ("quick", {"source": "mnist"}, "source belongs to the recipe"),
        ("quick", {"passes": 0}, "passes"),
        ("quick", {"passes": 10**6}, "passes"),
        ("quick", {"batch_size": 10**6}, "batch_size"),
        ("quick", {"pass_size": 10**9}, "pass_size"),
        ("quick", {"rate": 0}, "rate"),
        ("quick", {"rate": float("nan")}, "rate"),
        ("quick", {"seed": -1}, "seed"),
        ("quick", {"model": "../up"}, "model"),
        ("quick", {"architecture": 5}, "architecture"),
        ("quick", {"architecture": {"kind": "ink"}}, "trains a digit model"),
        ("quick", {"gradient": "by_hand"}, "for an NNet under the plain loss"),
        ("quick", {"loss": "forward"}, "for the reader"),
        ("quick", {"patience": 2, "validation_share": 0}, "needs a validation_share"),
        ("lenet5-paper", {"architecture": {"pooling": "max"}}, "without softmax or max-pooling"),
        ("nnet", {"architecture": {"layers": [784, 4096, 4096, 10]}}, "the limit is 5,000,000"),
        ("nnet", {"architecture": {"layers": [784, 0, 10]}}, "layers"),
        ("nnet", {"architecture": {"layers": [2, 3, 1]}}, "start with 784"),
    ],
)
def test_a_wrong_option_is_named(name, overrides, message):
    with pytest.raises(BadInput, match=message):
        resolve(name, overrides)
