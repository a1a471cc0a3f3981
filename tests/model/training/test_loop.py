import jax
import numpy as np
import pytest

from model.data import mnist
from model.data.digits import Digits
from model.errors import TrainingFailed
from model.nets.architecture import NNet
from model.training.catalogue import RECIPES
from model.training.events import PassDone
from model.training.loop import fit
from model.training.recipe import Recipe
from model.training.tasks.classify import Classify

SAMPLE = mnist.sample()


def task_for(digits=SAMPLE[:200], validation=SAMPLE[200:300], kind=Classify, **options):
    defaults = {"architecture": NNet(layers=(784, 8, 10)), "passes": 3, "batch_size": 10}
    recipe = Recipe.model_validate(dict(RECIPES["nnet-lecture"]) | defaults | options)
    return kind(recipe, digits, validation)


def run(task, resume=None):
    """The final weights, and the passes."""
    events, passes = fit(task, task.recipe, resume), []
    while True:
        try:
            passes += [event for event in [next(events)] if isinstance(event, PassDone)]
        except StopIteration as stop:
            return jax.tree.map(np.asarray, stop.value), passes


def test_the_result_keeps_its_share_of_the_starting_weights():
    task = task_for(passes=1, parent_share=0.25)
    start = task.initial_params(np.random.default_rng([0, 0]))
    (kept, _), (trained, _) = run(task), run(task_for(passes=1))
    for name, weights in kept.items():
        assert np.allclose(weights, 0.25 * start[name] + 0.75 * trained[name], atol=1e-6)
        assert not np.allclose(weights, trained[name])


@pytest.mark.parametrize("gradient", ["by_hand", "autodiff"])
def test_training_is_the_lectures_update_with_its_penalty(gradient):
    points = np.random.default_rng(0).uniform(-1, 1, (12, 2)).astype(np.float32)
    digits = Digits(points, (points[:, 0] > 0).astype(np.int32))
    options = {"architecture": NNet(layers=(2, 3, 1)), "batch_size": 1, "passes": 1, "rate": 0.1}
    task = task_for(digits, digits, gradient=gradient, regulariser="l2", strength=0.05, **options)

    start = task.initial_params(np.random.default_rng([0, 0]))
    w1, b1, [w2], [b2] = (np.array(start[name]) for name in task.net.shapes())
    [(inputs, labels)] = task.batches(1, np.random.default_rng([0, 1]))
    for [x], [label] in zip(inputs, labels, strict=True):
        hidden = np.tanh(w1 @ x + b1)
        delta2 = -2 * (2 * label - 1 - (w2 @ hidden + b2))
        delta1 = (1 - hidden**2) * delta2 * w2
        w1, b1 = w1 - 0.1 * (np.outer(delta1, x) + 0.05 * 2 * w1), b1 - 0.1 * delta1
        w2, b2 = w2 - 0.1 * (delta2 * hidden + 0.05 * 2 * w2), b2 - 0.1 * delta2

    params, _ = run(task)
    for name, expected in zip(task.net.shapes(), (w1, b1, [w2], [b2]), strict=True):
        np.testing.assert_allclose(params[name], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("count", "batch_size"), [(200, 10), (57_000, 1), (57_000, 128), (57_000, 256), (60_000, 1024)]
)
def test_a_pass_shows_nearly_every_sample_once_in_stacks_of_one_shape(count, batch_size):
    numbered = Digits(np.zeros((count, 1), np.float32), np.arange(count))
    task = task_for(numbered, batch_size=batch_size)
    shown = np.stack([labels for _, labels in task.batches(1, np.random.default_rng(0))])
    assert shown.size == len(np.unique(shown)) == task.steps_per_pass * batch_size
    assert shown.size >= 0.95 * count


def test_the_papers_distortions_are_the_image_and_nine_fixed_copies():
    task = task_for(SAMPLE[:1], distortion="paper")
    shown = [next(task.batches(n, np.random.default_rng(n)))[0].tobytes() for n in range(1, 21)]
    assert shown[:10] == shown[10:] and len(set(shown)) == 10
    assert SAMPLE.frames[0].tobytes() in shown


def test_the_seed_alone_decides_a_run():
    first, again, other = (run(task_for(distortion="elastic", seed=s))[0] for s in (1, 1, 2))
    np.testing.assert_equal(first, again)
    assert not np.allclose(first["L1.weights"], other["L1.weights"], atol=1e-3)


@pytest.mark.parametrize(
    "options",
    [
        {"optimiser": "sgd", "momentum": 0.9, "patience": 5},
        {"optimiser": "adamw", "schedule": "cosine", "distortion": "elastic"},
        {"optimiser": "muon"},
        {"optimiser": "sdlm", "schedule": "paper", "distortion": "paper", "rate": 1e-4},
    ],
    ids=lambda options: options["optimiser"],
)
def test_a_run_resumed_from_a_checkpoint_ends_bit_for_bit_the_same(options):
    params, passes = run(task_for(**options))
    resumed, later_passes = run(task_for(**options), resume=passes[0].checkpoint)
    np.testing.assert_equal(resumed, params)
    assert [p.checkpoint for p in later_passes] == [p.checkpoint for p in passes[1:]]
    assert passes[-1].loss < passes[0].loss


@pytest.mark.parametrize(
    "other", [{"optimiser": "adamw"}, {"architecture": NNet(layers=(784, 9, 10))}]
)
def test_another_recipes_checkpoint_is_refused(other):
    _, [done] = run(task_for(passes=1))
    with pytest.raises(TrainingFailed, match="another recipe"):
        run(task_for(**other), resume=done.checkpoint)


def test_early_stopping_ends_after_its_patience_and_keeps_the_best_pass():
    errors, seen = iter([0.5, 0.3, 0.4, 0.2, 0.2, 0.6, 0.3, 0.1]), []

    class Scripted(Classify):
        def validation_error(self, params):
            seen.append(jax.tree.map(np.asarray, params))
            return next(errors)

    params, passes = run(task_for(kind=Scripted, passes=50, patience=3))
    assert len(passes) == 7
    np.testing.assert_equal(params, seen[3])


def test_divergence_is_reported_with_a_remedy():
    with pytest.raises(
        TrainingFailed, match=r"diverged in pass 1\. Try a rate below 100"
    ) as caught:
        run(task_for(rate=100))
    assert caught.value.code == "diverged"


def test_the_step_is_compiled_once_for_a_whole_run():
    traces = []

    class Watched(Classify):
        def loss(self, params, batch):
            traces.append(batch)
            return super().loss(params, batch)

    run(task_for(kind=Watched, pass_size=9001, batch_size=7, optimiser="sdlm", rate=1e-5))
    assert len(traces) == 1
