import numpy as np
import pytest

from model.errors import MissingData
from model.experiments import backprop_exercise
from model.experiments.by_name import EXPERIMENTS
from model.experiments.lab import Lab
from model.experiments.plane import COURSE_FILES, course_points
from model.progress import finish
from model.training.sources import Sources


@pytest.fixture
def rows_of(tmp_path):
    lab = Lab(Sources(mnist_dir=tmp_path), tmp_path, quick=True)
    return lambda name: finish(EXPERIMENTS[name].run(lab)).tables[0].rows


def test_one_vote_draws_and_and_or_but_xor_takes_another_layer(rows_of):
    drawn = {row["Target"]: row["Drawn rightly"] for row in rows_of("votes")}
    for target in ("NOT g₁", "g₁ AND g₂", "g₁ OR g₂", "XOR: another layer"):
        assert drawn[target] > 0.999
    assert drawn["XOR: one vote's best"] == pytest.approx(0.75, abs=0.01)
    for sides in (4, 8, 16):
        between_polygon_and_circle = 0.7**2 * (sides * np.tan(np.pi / sides) - np.pi) / 4
        assert 1 - drawn[f"Circle: {sides} votes"] == pytest.approx(
            between_polygon_and_circle, abs=0.004
        )


def test_one_hidden_unit_cannot_draw_what_several_can(rows_of):
    one, *several = rows_of("boundaries")
    assert one["Training error"] > 0.1 > min(row["Training error"] for row in several)


def test_a_large_initial_range_saturates_and_stops_learning(rows_of):
    small, *_, large = rows_of("saturation")
    assert small["Saturated"] == 0 and large["Saturated"] > 0.9
    assert small["Test error"] < 0.1 < large["Test error"]


def test_weight_elimination_removes_weights_and_spares_large_ones(rows_of):
    none, l2, l1, elimination = rows_of("regularisers")
    assert (
        none["Weights removed"] < 5
        and min(l1["Weights removed"], elimination["Weights removed"]) > 100
    )
    assert l2["Largest"] < min(none["Largest"], elimination["Largest"])


def test_stopping_early_beats_running_to_the_end_on_noisy_labels(rows_of):
    early, late = rows_of("early-stopping")
    assert early["Training error"] > late["Training error"]
    assert early["Test error"] < late["Test error"]


def test_the_exercises_runs_each_get_their_own_start_and_rate():
    settings = [
        backprop_exercise.Setting((3,), r, rate) for r, rate in ((0.1, 0.1), (0, 0.1), (0.1, 1e-6))
    ]
    good, symmetric, slow = backprop_exercise.errors_of_runs(
        settings, *course_points(None), 4, steps=5000
    )
    assert good.max() < 0.25 < min(symmetric.min(), slow.mean())
    assert len(set(slow)) > 1


def test_generated_points_are_not_set_against_the_reference(rows_of, monkeypatch):
    def errors(settings, training, test, runs):
        return np.array([[setting.rate] * runs for setting in settings])

    monkeypatch.setattr(backprop_exercise, "errors_of_runs", errors)
    rows = rows_of("course")
    assert len(rows) == 16
    for row in rows:
        assert row["Ours"] == pytest.approx(float(row["η"]))
        assert "Difference" not in row


def test_the_courses_files_are_read(tmp_path):
    for name in COURSE_FILES:
        (tmp_path / name).write_bytes(b"0.5 -0.25 1\r\n 0 1\t-1\r\n \r\n")
    training, _ = course_points(tmp_path)
    assert (training.frames.tolist(), training.labels.tolist()) == ([[0.5, -0.25], [0, 1]], [1, 0])


@pytest.mark.parametrize("content", [None, b"", b"1 2", b"1 2 0", b"1 2 1\n3", b"nan 1 1", b"\xff"])
def test_a_missing_or_wrong_course_file_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / COURSE_FILES[0]).write_bytes(content)
    with pytest.raises(MissingData, match=COURSE_FILES[0]):
        course_points(tmp_path)
