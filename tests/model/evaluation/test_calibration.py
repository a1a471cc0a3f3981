import numpy as np
import pytest
from scipy.special import softmax

from model.data.digits import RUBBISH
from model.evaluation.calibration import calibrate


def drawn_at(temperature, spread, rubbish_distance=np.inf):
    """Distances, and labels drawn with the probabilities that this temperature gives them."""
    rng = np.random.default_rng(0)
    distances = rng.uniform(0, spread, (3000, 10))
    with_rubbish = np.pad(distances, ((0, 0), (0, 1)), constant_values=rubbish_distance)
    return distances, rng.multinomial(1, softmax(-with_rubbish / temperature, 1)).argmax(axis=1)


@pytest.mark.parametrize("temperature", [0.3, 8])
def test_the_temperature_that_drew_the_labels_is_found(temperature):
    calibration = calibrate(*drawn_at(temperature, 20 * temperature), None)
    assert calibration.temperature == pytest.approx(temperature, rel=0.12)
    assert calibration.rubbish_distance is None


def test_rubbish_is_an_eleventh_class():
    distances, labels = drawn_at(2, 60, rubbish_distance=6)
    assert (labels == RUBBISH).mean() > 0.2
    calibration = calibrate(distances, labels, 6)
    assert (calibration.temperature, calibration.rubbish_distance) == (pytest.approx(2, 0.12), 6)


def test_a_set_without_mistakes_does_not_make_every_answer_certain():
    labels = np.arange(100) % 10
    calibration = calibrate(50 * (1 - np.eye(10)[labels]), labels, None)
    assert calibration.temperature > 1
    assert calibration.min_confidence == 0.9


def test_the_threshold_rises_for_a_model_that_is_often_wrong():
    assert calibrate(*drawn_at(1, 100), None).min_confidence > 0.95
