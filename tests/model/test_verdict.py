import math

import numpy as np
import pytest
from scipy.special import softmax

from model.verdict import Calibration, judge

PLAIN = Calibration(temperature=2, min_confidence=0.9)
WARY = Calibration(temperature=2, min_confidence=0.9, rubbish_distance=40)


def distances(seven, one=200.0):
    return np.array([200, one, *[200] * 5, seven, 200, 200], np.float32)


@pytest.mark.parametrize(
    ("values", "calibration", "options", "expected"),
    [
        (distances(5), WARY, {}, (7, "accepted", None)),
        (distances(5, one=7), WARY, {}, (7, "unsure", "low_confidence")),
        (distances(5, one=7), WARY, {"min_confidence": 0}, (7, "accepted", None)),
        (distances(5), WARY, {"doubt": "several_digits"}, (7, "unsure", "several_digits")),
        (distances(41), WARY, {}, (7, "unsure", "low_confidence")),
        (distances(90), WARY, {}, (None, "not_a_digit", "unlike_any_digit")),
        (distances(90), WARY, {"prepared": True}, (7, "accepted", None)),
        (distances(90), PLAIN, {}, (7, "accepted", None)),
        (None, WARY, {}, (None, "blank", "no_ink")),
    ],
)
def test_verdicts(values, calibration, options, expected):
    judgement = judge(values, calibration, **options)
    assert (judgement.digit, judgement.verdict, judgement.reason) == expected


def test_probabilities_cover_the_digits_and_confidence_allows_for_rubbish():
    values = distances(36, one=39)
    judgement = judge(values, WARY)
    assert judgement.probabilities == pytest.approx(softmax(-values / 2), abs=1e-6)
    assert judgement.confidence == pytest.approx(softmax(-np.append(values, 40) / 2)[7])


def test_huge_distances_do_not_overflow():
    judgement = judge(np.full(10, 1e30), WARY)
    assert judgement.verdict == "not_a_digit" and math.isfinite(judgement.confidence)


def test_choices_settle_a_near_call():
    distances = np.array([9, 0, 9, 9, 9, 9, 9, 0.3, 9, 9])
    free, chosen = (judge(distances, Calibration(), choices=each) for each in (None, [4, 7]))
    assert (free.digit, free.verdict) == (1, "unsure")
    assert (chosen.digit, chosen.verdict) == (7, "accepted")
