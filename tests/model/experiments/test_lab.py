from dataclasses import replace

import numpy as np
import pytest

from model.errors import MissingData
from model.experiments.lab import Lab
from model.progress import finish
from model.training.sources import Sources

TINY = {"architecture": {"layers": [784, 10]}, "passes": 2}


@pytest.fixture
def lab(tmp_path):
    return Lab(Sources(mnist_dir=tmp_path / "none"), tmp_path / "runs", quick=True)


def trains(lab, **options):
    """Only a run that is not kept has progress to report."""
    return next(lab.run("label", "nnet-16-5", **TINY | options), None) is not None


def test_a_finished_run_is_kept_by_its_options(lab):
    first = finish(lab.run("label", "nnet-16-5", **TINY))
    assert (first.report.samples, len(first.history)) == (500, 2)
    assert first.report.error < 0.3

    kept = finish(lab.run("another label", "nnet-16-5", **TINY))
    np.testing.assert_equal(kept.weights.params, first.weights.params)
    assert (kept.history, kept.report) == (first.history, first.report)
    assert not trains(lab) and not trains(lab, model="another-name")
    assert trains(lab, seed=1)

    with pytest.raises(MissingData, match="INKDIGIT_MNIST_DIR"):
        trains(replace(lab, quick=False))

    [file] = lab.runs_dir.iterdir()
    file.write_bytes(file.read_bytes()[:100])
    assert trains(lab)
