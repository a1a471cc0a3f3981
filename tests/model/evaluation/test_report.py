import base64
import io

import numpy as np
import pytest
from PIL import Image
from scipy.stats import binomtest

from model.data import mnist
from model.data.digits import RUBBISH, Digits
from model.evaluation.report import Report, rejection_curve, wilson_interval


@pytest.mark.parametrize(("errors", "samples"), [(0, 1), (0, 50), (95, 10_000), (7, 7)])
def test_the_interval_is_wilsons(errors, samples):
    expected = binomtest(errors, samples).proportion_ci(method="wilson")
    assert wilson_interval(errors, samples) == pytest.approx(tuple(expected), abs=1e-4)


def test_a_report_counts_digits_only_and_puts_the_surest_mistake_first():
    digits = Digits(mnist.sample().frames[:5], np.array([3, RUBBISH, 3, 9, 9]))
    distances = np.full((5, 10), 50.0)
    distances[range(5), [3, 0, 8, 9, 4]] = [1, 1, 45, 1, 10]
    report = Report.of("five", digits, distances)

    assert (report.samples, report.error) == (4, 0.5)
    assert np.argwhere(report.confusion).tolist() == [[3, 3], [3, 8], [9, 4], [9, 9]]
    mistakes = [(m.position, m.label, m.answer, m.gap) for m in report.mistakes]
    assert mistakes == [(4, 9, 4, 40), (2, 3, 8, 5)]
    png = base64.b64decode(report.mistakes[0].frame.removeprefix("data:image/png;base64,"))
    np.testing.assert_equal(np.asarray(Image.open(io.BytesIO(png))), digits.frames[4])


@pytest.mark.parametrize("count", [1, 7, 1000])
def test_rejection_drops_the_closest_calls_first(count):
    rng = np.random.default_rng(0)
    gaps = rng.random(count)
    wrong = rng.random(count) > gaps
    curve = rejection_curve(gaps, wrong)
    assert curve[0].rejected == 0 and curve[-1].rejected == (count // 5) / count
    for point in curve:
        kept = gaps >= np.sort(gaps)[round(point.rejected * count)]
        assert point.error == pytest.approx(wrong[kept].mean())
