"""The named recipes, and changing their options."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from model.errors import BadInput, finding
from model.nets.architecture import InkNet, MarkNet, NNet
from model.training.reader_recipes import READER_RECIPES
from model.training.recipe import Recipe

_FIXED = ("name", "summary", "data", "duration", "source")
_MNIST = "MNIST's training split, downloaded if need be"

_ELASTIC_MAP: dict[str, Any] = {
    "distortion": "elastic",
    "temperature": 8,
    "plain_share": 1e-3,
    "optimiser": "muon",
    "rate": 1e-2,
    "weight_decay": 0.01,
}
# At the paper's opening η this network saturates for good, so its schedule is followed only from
# pass 6, where it reaches the limit. The first pass needs less still: its curvature is measured at
# the small starting weights, and soon falls far short.
# Which loss gave its figures is not stated; benchmarks/results/README.md shows both.
_AS_PUBLISHED: dict[str, Any] = {
    "data": _MNIST,
    "duration": "4 minutes",
    "passes": 20,
    "batch_size": 1,
    "validation_share": 0,
    "j": 4,
    "optimiser": "sdlm",
    "rate": 5e-4,
    "rate_limit": 1e-4,
    "first_rate": 2e-5,
    "schedule": "paper",
    "initialisation": "paper",
}
_FINE_TUNING: dict[str, Any] = {
    "model": "lenet5",
    "starts_from": "lenet5",
    "distortion": "elastic",
    "distortion_size": 0.7,
    "rate": 5e-4,
    "pass_size": 30_000,
}

_RECIPES = (
    Recipe(
        name="quick",
        summary="A first LeNet-5, to see training work.",
        data="The bundled sample of 2,000 MNIST images",
        duration="20 seconds",
        source="sample",
        model="quick",
        passes=10,
        batch_size=32,
        validation_share=0.1,
        distortion="elastic",
        distortion_size=0.7,
        temperature=16,
        plain_share=1e-3,
    ),
    Recipe(
        name="lenet5",
        summary="The default model: LeNet-5 for real handwriting, able to say 'not a digit'.",
        data="MNIST and the public handwriting sets, in many variants",
        duration="30 minutes",
        source="handwriting",
        model="lenet5",
        passes=28,
        **_ELASTIC_MAP,
    ),
    Recipe(
        name="lenet5-mnist",
        summary="LeNet-5 at its best on MNIST alone.",
        data=_MNIST,
        duration="8 minutes",
        model="lenet5-mnist",
        passes=60,
        **_ELASTIC_MAP,
    ),
    Recipe(
        name="lenet5-fast",
        summary="LeNet-5 to 99% on MNIST, soon.",
        data=_MNIST,
        duration="20 seconds",
        model="lenet5-fast",
        passes=3,
        distortion_size=0.6,
        **_ELASTIC_MAP,
    ),
    Recipe(
        name="lenet5-paper",
        summary="The paper's training: Levenberg–Marquardt steps, one sample at a time.",
        model="lenet5-paper",
        **_AS_PUBLISHED,
    ),
    Recipe(
        name="lenet5-paper-distorted",
        summary="The paper's training, with its nine distorted copies of each image.",
        model="lenet5-paper-distorted",
        distortion="paper",
        **_AS_PUBLISHED,
    ),
    Recipe(
        name="nnet",
        summary="The 784-500-150-10 tanh NNet at its best.",
        data=_MNIST,
        duration="4 minutes",
        model="nnet",
        architecture=NNet(),
        passes=40,
        batch_size=1024,
        distortion="elastic",
        temperature=0.5,
        j=20,
        plain_share=0.01,
        optimiser="muon",
        rate=6e-3,
        weight_decay=0.02,
    ),
    Recipe(
        name="nnet-16-5",
        summary="The lecture notes' 784-16-5-10, set up as scikit-learn's MLPClassifier does it.",
        data=_MNIST,
        duration="15 seconds",
        model="nnet-16-5",
        architecture=NNet(layers=(784, 16, 5, 10), output="softmax"),
        passes=10,
        batch_size=200,
        loss="plain",
        regulariser="l2",
        strength=0.5 * 1e-4 / 200,  # its penalty is ½α·Σw² over the batch size
        optimiser="sgd",
        rate=0.1,
        momentum=0.9,
        schedule="constant",
        initialisation="glorot",
    ),
    Recipe(
        name="nnet-lecture",
        summary="The lecture's algorithm: squared error, the δ recursion, one sample at a time.",
        data="The bundled sample of 2,000 MNIST images",
        duration="10 seconds",
        source="sample",
        model="nnet-lecture",
        architecture=NNet(layers=(784, 30, 10)),
        passes=30,
        batch_size=1,
        validation_share=0.1,
        loss="plain",
        gradient="by_hand",
        optimiser="sgd",
        rate=0.003,
        schedule="constant",
        initial_range=0.1,
    ),
    Recipe(
        name="custom",
        summary="Fine-tune a digit model on a labelled set of your own.",
        data="Your labelled set, among invented ink that it is to read as before",
        duration="1 minute",
        source="dataset",
        passes=8,
        validation_share=0.2,
        **_FINE_TUNING,
    ),
    Recipe(
        name="corrections",
        summary="Fine-tune a digit model on the labels that people gave in review.",
        data="Reviewed predictions, among invented ink that it is to read as before",
        duration="1 minute",
        source="corrections",
        passes=4,
        validation_share=0.25,
        **_FINE_TUNING,
    ),
    Recipe(
        name="ink",
        summary="The ink finder, which tells handwriting from paper. It ships as part of intake.",
        data="Strokes from the public handwriting sets, on generated paper",
        duration="20 minutes",
        source="paper",
        model="ink",
        architecture=InkNet(),
        passes=14,
        pass_size=9_000,
        batch_size=16,
        optimiser="muon",
        rate=6e-3,
        weight_decay=0.02,
    ),
    Recipe(
        name="marks",
        summary="The network that reads check boxes and bubbles. It ships with the code.",
        data="Generated pages of marks, and the real marks of ODK Scan",
        duration="4 minutes",
        source="marks",
        model="marks",
        architecture=MarkNet(),
        passes=16,
        pass_size=512,
        batch_size=8,
        validation_share=0.2,
        optimiser="muon",
        rate=8e-3,
        weight_decay=0.05,
    ),
    *READER_RECIPES,
)
RECIPES = {recipe.name: recipe for recipe in _RECIPES}


def resolve(name: str, overrides: Mapping[str, Any] | None = None) -> Recipe:
    """The named recipe with some options changed. `architecture` may be given in part."""
    if name not in RECIPES:
        raise BadInput(
            f"There is no recipe {name!r}. Choose from: {', '.join(RECIPES)}.",
            code="unknown_recipe",
        )
    options, changes = RECIPES[name].model_dump(), dict(overrides or {})
    if fixed := [option for option in _FIXED if option in changes]:
        raise _bad(f"{fixed[0]} belongs to the recipe, and cannot be changed")
    old, new = options["architecture"], changes.get("architecture")
    if isinstance(new, Mapping) and new.get("kind", old["kind"]) == old["kind"]:
        changes["architecture"] = old | dict(new)
    elif isinstance(new, Mapping) and not {old["kind"], str(new["kind"])} <= {"lenet5", "nnet"}:
        task = RECIPES[name].architecture.task
        raise _bad(f"{name} trains a {task} model, and {new['kind']} is not one")
    try:
        recipe = Recipe.model_validate(options | changes)
    except ValidationError as error:
        raise _bad("; ".join(map(finding, error.errors()))) from error

    net = recipe.architecture
    if isinstance(net, NNet) and not net.reads_digits:
        raise _bad("an NNet's layers must start with 784 pixels and end with 10 classes")
    return recipe


def _bad(problem: str) -> BadInput:
    return BadInput(f"The recipe's options are wrong: {problem}.", code="bad_recipe")
