import numpy as np
import pytest

from model.data.digits import RUBBISH
from model.evaluation.comparison import Outcomes, compare
from model.verdict import Calibration

SAMPLES = np.arange(1000)


def outcomes(wrong, unsure):
    """The first so many of each."""
    return Outcomes(wrong > SAMPLES, unsure <= SAMPLES)


@pytest.mark.parametrize(
    ("new", "worse"),
    [
        (outcomes(23, 50), False),
        (outcomes(5, 20), False),
        (outcomes(30, 50), True),
        (outcomes(20, 10), True),  # the same mistakes, which are now accepted
        (outcomes(20, 100), True),  # the same answers, of which far fewer are accepted
    ],
)
def test_worse_is_more_than_chance_in_answers_or_in_verdicts(new, worse):
    assert compare(outcomes(20, 50), new).got_worse == worse


def test_one_more_mistake_on_the_users_own_is_worse():
    change = compare(outcomes(20, 19), outcomes(21, 18), strict=True)
    assert change.got_worse
    assert (change.old_accepted, change.new_accepted) == (981, 982)
    assert (change.old_wrongly_accepted, change.new_wrongly_accepted) == (1, 3)


def test_a_non_digit_is_wrong_only_where_it_is_accepted():
    sure, unsure = 50 - 50 * np.eye(10)[3], np.zeros(10)
    found = Outcomes.of_digits(np.full(2, RUBBISH), np.array([sure, unsure]), Calibration())
    assert found.wrong.tolist() == found.accepted.tolist() == [True, False]
