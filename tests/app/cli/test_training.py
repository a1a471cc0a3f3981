from pathlib import Path

import pytest

from app.cli.flags import parse_changes
from model.digests import digest_of
from model.nets.weights import Weights
from model.training.catalogue import RECIPES, resolve

SMALL = "train nnet-lecture --set passes=2 --set batch-size=50 --set architecture.layers=784,8,10"


def test_training_shows_its_passes_and_makes_a_version(inkdigit):
    first = inkdigit(f"{SMALL} --output small.safetensors")
    assert "Pass 2 of 2: loss" in first.err
    assert "nnet-lecture:1, which is live" in first.out
    card = Weights.from_bytes(Path("small.safetensors").read_bytes()).card
    assert card.architecture.layers == (784, 8, 10)

    second = inkdigit(
        f"{SMALL} --set seed=1 --promote --json --output small.safetensors --overwrite"
    )
    made = second.json["model"]
    assert (made["version"], made["live"]) == (2, True)
    assert made["digest"] == digest_of(Path("small.safetensors").read_bytes())


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("train quick --set passes", "OPTION=VALUE"),
        ("train quick --set pases=2", "pases: there is no such option"),
        ("train quick --set passes=2 --set passes.more=3", "passes has no options"),
        ("train quick --output absent/quick.safetensors", "cannot be written"),
        ("train custom", "--dataset"),
        ("train custom --dataset absent.zip", "does not exist"),
        ("train lenet5-mnist --output out.safetensors", "MNIST is not there"),
    ],
)
def test_a_mistake_is_caught_before_any_training(line, words, inkdigit):
    assert words in inkdigit(line).failure
    assert not list(Path().glob("*safetensors*"))


def test_values_are_json_where_they_can_be():
    changes = ["rate=1e-3", "patience=null", "a.b=max", "a.c=[1,2]", "a.d=1,2", "model=5-b"]
    assert parse_changes(changes) == {
        "rate": 0.001,
        "patience": None,
        "a": {"b": "max", "c": [1, 2], "d": [1, 2]},
        "model": "5-b",
    }


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_shows_its_options_as_set_takes_them(name, inkdigit):
    options = parse_changes(map("=".join, inkdigit(f"recipes {name} --csv").rows[1:]))
    for fixed in ("name", "summary", "data", "duration", "source"):
        del options[fixed]
    assert resolve(name, options) == RECIPES[name]


def test_recipes_say_what_they_lack(inkdigit):
    missing = {recipe["name"]: recipe["missing"] for recipe in inkdigit("recipes --json").json}
    assert missing["quick"] is None
    assert "MNIST" in missing["lenet5-mnist"]
