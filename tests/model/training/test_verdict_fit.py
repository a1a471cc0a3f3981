import numpy as np
import pytest

from model.errors import BadInput
from model.evaluation.reliability import reliability
from model.nets.weights import Weights
from model.pretrained import shipped
from model.reading.evidence import DEFAULT_MODEL
from model.reading.verdicts import Draft
from model.schema import Line, Reading
from model.training.catalogue import resolve
from model.training.run import train
from model.training.sources import Sources
from model.training.tasks.verdict import PULL_TO_PARENT, Case, choose_min_confidence, fit_logistic
from model.verdict import Logistic

START = Logistic(bias=0, weights={"blur": 0, "luck": 0})


def fields(truth, count, lines=1):
    rng, found = np.random.default_rng(0), []
    for _ in range(count):
        rows = [{"blur": rng.normal(), "luck": rng.normal()} for _ in range(lines)]
        found.append((rows, rng.random() < np.prod([truth.probability(row) for row in rows])))
    return found


@pytest.mark.parametrize("lines", [1, 3])
def test_a_fit_finds_the_model_that_made_the_cases(lines):
    truth = Logistic(bias=2, weights={"blur": -1.5, "luck": 0})
    fitted = fit_logistic(fields(truth, 3000, lines), START, pull=0.5)
    assert fitted.bias == pytest.approx(2, abs=0.2)
    assert fitted.weights == pytest.approx(truth.weights, abs=0.2)


def test_a_risk_never_raises_the_confidence():
    truth = Logistic(bias=0, weights={"blur": -1, "luck": 2})
    assert fit_logistic(fields(truth, 300), START, pull=0.5).weights["luck"] == 0


def test_few_fields_leave_a_model_near_its_parent_and_many_do_not():
    truth = Logistic(bias=0, weights={"blur": -3, "luck": 0})
    few, many = (fit_logistic(fields(truth, n), START, PULL_TO_PARENT) for n in (10, 3000))
    assert many.weights["blur"] < -2 < -0.2 < few.weights["blur"]


def test_the_threshold_is_the_lowest_that_leaves_three_fields_in_250_silent():
    model = DEFAULT_MODEL.model_copy(update={"number": Logistic(bias=0, weights={"x": 1})})
    reading = Reading("", "accepted", None, 0.0, (Line("7", (0, 0, 1, 1), 0.5, (), ()),))

    def case(confidence, is_right):
        draft = Draft(reading, [{"x": np.log(confidence / (1 - confidence))}])
        return Case(draft, is_right, is_empty=False, is_dash=False)

    wrong = 0.655, 0.835, 0.9, 0.95, 0.97
    cases = [case(0.99, True)] * 247 + [case(each, False) for each in wrong]
    assert choose_min_confidence(cases, model) == 0.84


def test_a_reliability_table_has_the_share_right_in_each_band():
    table = reliability([(0.5, True), (0.58, False), (1.0, True)])
    rows = [(band.least, band.readings, band.confidence, band.right) for band in table]
    assert rows == [(0.4, 2, 0.54, 0.5), (0.98, 1, 1, 1)]


def test_the_recipe_fits_a_verdict_and_leaves_the_networks_alone(tmp_path):
    start = Weights.from_bytes(shipped()["reader"].read_bytes())
    recipe = resolve("reader-verdict", {"pass_size": 60}).model_copy(update={"source": "sample"})
    *_, finished = train(recipe, Sources(tmp_path, start=start))
    fitted = Weights.from_bytes(finished.weights.to_bytes())
    assert all((fitted.params[name] == array).all() for name, array in start.params.items())
    assert (fitted.card.format_version, fitted.card.recipe) == (1, start.card.recipe)
    assert fitted.card.verdict.number not in (DEFAULT_MODEL.number, None)
    assert sum(band.readings for band in fitted.card.verdict.reliability["generated fields"]) > 5


@pytest.mark.parametrize("name", ["reader", "reader-finetune", "lenet5"])
def test_only_a_reader_that_exists_has_its_verdict_fitted(name):
    with pytest.raises(BadInput, match="reader-verdict"):
        resolve(name, {"learns": "verdict"})
