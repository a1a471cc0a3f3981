"""inkdigit's side of compare.py: `ours.py TASK SCRATCH IMAGES` prints one JSON object."""

import json
import os
import statistics
import sys
import timeit
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any

import jax
import numpy as np

from app.jobs.planning import files_at_hand
from app.settings import load_settings
from model.arrays import Floats, Frames
from model.data import mnist
from model.data.digits import Digits
from model.nets.architecture import LeNet5
from model.nets.classifier import Classifier
from model.nets.codes import digit_codes
from model.nets.lenet5 import published
from model.nets.weights import Weights
from model.pretrained import shipped
from model.progress import finish
from model.training.catalogue import resolve
from model.training.events import Finished, PassDone
from model.training.loop import fit
from model.training.run import train
from model.training.tasks.classify import Classify

Json = dict[str, Any]

# What on_torch.py does too.
SETTINGS = {"optimiser": "adamw", "rate": 1e-3, "batch_size": 128, "temperature": 8, "j": 100}


class TrainOnly(Classify):
    def training_error(self, params: Any) -> None:
        """PyTorch is not asked to measure itself either."""


def export(scratch: Path, _: int) -> Json:
    """The data, and a network with its distances, by which a peer checks that it has the same."""
    net, weights, training, test = LeNet5(), _shipped(), _mnist("train"), _mnist("test")
    kernels = published.c3_kernels(net, weights.on_device()["C3.weights"])
    np.savez(
        scratch / "lenet5.npz",
        **weights.params | {"C3.weights": kernels},
        links=[[s2 in sources for s2 in range(6)] for sources in net.c3_table()],
        codes=digit_codes(),
        distances=Classifier(weights).distances(training.frames[:8]),
    )
    np.savez(scratch / "train.npz", frames=training.frames, labels=training.labels)
    np.savez(scratch / "test.npz", frames=test.frames, labels=test.labels)
    return {}


def training(_: Path, images: int) -> Json:
    """The real loop, shuffling and checkpoints included. The runs take turns, pass by pass."""
    digits, runs = _mnist("train"), {}
    for distortion in ("none", "paper", "elastic"):
        options = {"distortion": distortion, "plain_share": 0, "passes": 4, "pass_size": images}
        recipe = resolve("lenet5-mnist", SETTINGS | options)
        events = fit(TrainOnly(recipe, digits, digits[:0]), recipe)
        runs[distortion] = (event.seconds for event in events if isinstance(event, PassDone))
    _warm_up, *timed = zip(*runs.values(), strict=True)
    rates = dict(zip(runs, (images / np.median(timed, axis=0)).tolist(), strict=True))
    return {"rates": rates, "version": f"JAX {jax.__version__} on {jax.default_backend()}"}


def to_99(scratch: Path, images: int) -> Json:
    smoke = {"passes": 1, "training_size": images} if images < 1000 else {}
    *_, last = train(resolve("lenet5-fast", smoke), files_at_hand(load_settings()))
    assert isinstance(last, Finished)
    (scratch / "fast.safetensors").write_bytes(last.weights.to_bytes())
    return {"error": last.weights.card.errors["mnist_test"]}


def inference(_: Path, images: int) -> Json:
    """Frames of bytes in, distances out. Threads, where there are several, share out the frames."""
    import onnxruntime

    from model.nets.onnx_export import to_onnx

    weights, frames = _shipped(), _mnist("test").frames[:images]
    classifier, cores = Classifier(weights), len(os.sched_getaffinity(0))
    expected = classifier.distances(frames)

    def rate(answer: Callable[[Frames], Floats], batch: int, threads: int) -> float:
        batches = [frames[start : start + batch] for start in range(0, len(frames), batch)]
        with ThreadPoolExecutor(threads) as pool:
            answers = np.concatenate(list(pool.map(answer, batches)))
            np.testing.assert_allclose(answers, expected, rtol=1e-3, atol=1e-2)
            times = timeit.repeat(lambda: list(pool.map(answer, batches)), number=1, repeat=3)
        return len(frames) / statistics.median(times)

    def session(threads: int) -> Callable[[Frames], Floats]:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        running = onnxruntime.InferenceSession(to_onnx(weights), options)
        return lambda batch: running.run(["distances"], {"pixels": batch})[0]

    ours = {
        f"batches of 1,024, callers: {callers}": rate(classifier.distances, 1024, callers)
        for callers in {1, cores}
    }
    theirs = {
        f"batches of {batch:,}, callers: {callers}, threads each: {inner}": rate(
            session(inner), batch, callers
        )
        for batch, (callers, inner) in product((16, 64, 1000), {(1, cores), (cores, 1)})
    }
    return {"ours": ours, "theirs": theirs, "version": f"ONNX Runtime {onnxruntime.__version__}"}


def _mnist(split: Any) -> Digits:
    sources = files_at_hand(load_settings())
    finish(mnist.download(sources.mnist_dir, sources.mnist_mirrors))
    return mnist.load(sources.mnist_dir, split)


def _shipped() -> Weights:
    return Weights.from_bytes(shipped()["lenet5"].read_bytes())


if __name__ == "__main__":
    task = {each.__name__: each for each in (export, training, to_99, inference)}[sys.argv[1]]
    print(json.dumps(task(Path(sys.argv[2]), int(sys.argv[3]))))
