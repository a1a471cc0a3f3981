"""Training is tested elsewhere. Here it is replaced, to check what experiments make of runs."""

import numpy as np
import pytest

from model.data import mnist
from model.errors import TrainingFailed
from model.evaluation.report import Report
from model.experiments import lecun1998
from model.experiments.by_name import EXPERIMENTS
from model.experiments.lab import Lab, Pass, Run
from model.nets.weights import Card, Weights
from model.progress import finish
from model.training.catalogue import RECIPES
from model.training.sources import Sources

TRAINING_ERROR = 0.01


@pytest.fixture
def trained(monkeypatch):
    """The recipes that were trained. Each run's test error exceeds its training error by 30/P."""
    recipes, digits = [], mnist.sample()[:1000]

    def pretend(self, label, recipe):
        yield from ()
        recipes.append(recipe)
        if (recipe.first_rate or recipe.rate) == lecun1998.PRINTED_RATE:
            raise TrainingFailed("Training diverged.")
        wrong = np.arange(1000) < round(
            1000 * TRAINING_ERROR + 30_000 / (recipe.training_size or 1500)
        )
        distances = 1 - np.eye(10)[(digits.labels + wrong) % 10] * np.where(wrong, 0.1, 1)[:, None]
        card = Card(
            architecture=recipe.architecture,
            recipe=recipe.model_dump(mode="json"),
            errors={"training": TRAINING_ERROR},
            evaluation=Report.of("validation", digits, distances, max_mistakes=0).model_dump(),
        )
        rng, shapes = np.random.default_rng(0), recipe.architecture.shapes()
        params = {name: rng.standard_normal(shape, np.float32) for name, shape in shapes.items()}
        history = [
            Pass(number=n, loss=1, training_error=0.1, validation_error=None) for n in (1, 2)
        ]
        return Run(Weights(card, params), history)

    monkeypatch.setattr(Lab, "_train", pretend)
    return recipes


@pytest.fixture
def rows_of(trained, tmp_path):
    def rows(name, table=0):
        lab = Lab(Sources(mnist_dir=tmp_path / "none"), tmp_path / "runs", quick=True)
        outcome = finish(EXPERIMENTS[name].run(lab))
        findings = outcome.save(tmp_path / f"{name}.json", tmp_path / f"{name}.png")
        assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        return findings.tables[table].rows

    return rows


def test_the_papers_figures_stand_beside_ours(rows_of, trained):
    plain, distorted, *_, printed = rows_of("paper")
    assert [recipe.loss for recipe in trained[:4]] == ["map", "map", "plain", "plain"]
    assert (plain["Published"], distorted["Published"]) == (0.0095, 0.008)
    assert plain["Test error"] == 0.03
    assert plain["η, pass 2"] == RECIPES["lenet5-paper"].rate_limit
    assert (printed["η, pass 1"], printed["η, pass 2"]) == (5e-4, 5e-4)
    assert printed["Test error"] == "diverged"


def test_the_gap_is_fitted_as_a_power_law(rows_of):
    ours, published = rows_of("training-size", table=1)
    assert (ours["α"], ours["c"]) == pytest.approx((1, 30))
    assert 0.5 < published["α"] < 1


def test_no_law_is_fitted_to_a_gap_that_is_not_positive():
    assert lecun1998.fit_power_law([10, 20, 40], [0.02, 0.01, 0]) is None


def test_experiments_share_the_papers_run(rows_of, trained):
    rows_of("rejection")
    assert len(trained) == 2
    rows_of("training-size")
    assert [recipe.training_size for recipe in trained[2:]] == [375, 750]


def test_rejection_costs_the_least_share_that_leaves_half_a_percent(rows_of):
    # The 30 mistakes in 1,000 are the closest calls: 4 of 974 is under 0.5%, and 5 of 975 is not.
    assert list(rows_of("rejection")[0].values()) == ["LeNet-5", 0.026]


def test_later_changes_each_alter_the_network(rows_of):
    sizes = [row["Parameters"] for row in rows_of("later-changes")]
    assert sizes[:3] == [60_000] * 3
    assert sizes[3:] == [60_850, 60_000 - 44, 60_900, 60_000 + 850 - 44 + 900]


@pytest.mark.parametrize(
    ("name", "option", "values"),
    [
        ("optimisers", "optimiser", {"sgd", "adamw", "muon", "sdlm"}),
        ("distortions", "distortion", {"none", "paper", "elastic"}),
        ("collapse", "loss", {"plain", "map"}),
        ("fully-connected", "distortion", {"none", "paper"}),
        ("descent", "gradient", {"by_hand", "autodiff"}),
    ],
)
def test_each_row_is_a_run_of_its_own(rows_of, trained, name, option, values):
    assert len(rows_of(name)) == len(set(trained))
    assert {getattr(recipe, option) for recipe in trained} == values


def test_the_notes_example_stands_beside_scikit_learns(rows_of, trained):
    assert [row["Test error"] for row in rows_of("notes-example")] == [0.03, 0.062]
    assert trained[0].architecture.layers == (784, 16, 5, 10)
