"""Training runs for experiments. Finished runs are kept on disk, for experiments to share."""

import json
import tempfile
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, TypeAdapter

from model.data import mnist
from model.data.digits import Digits
from model.digests import digest_of
from model.errors import BadWeights
from model.evaluation.report import Report
from model.experiments.outcome import Row
from model.nets.weights import Weights, pack, unpack
from model.progress import Work, Working
from model.training.catalogue import resolve
from model.training.events import Finished, PassDone
from model.training.recipe import Recipe
from model.training.run import train
from model.training.sources import Sources

_QUICK_HELD_OUT = 0.25
_QUICK_PASS = 4500  # one showing of the sample is too few steps for a recipe that takes batches
_IGNORED = {"name", "summary", "data", "duration", "model"}  # these do not change what is learnt


class Pass(BaseModel, from_attributes=True):
    number: int
    loss: float
    training_error: float | None
    validation_error: float | None


_HISTORY = TypeAdapter(list[Pass])


@dataclass(frozen=True)
class Run:
    weights: Weights
    history: list[Pass]

    @property
    def recipe(self) -> Recipe:
        return Recipe.model_validate(self.weights.card.recipe)

    @property
    def report(self) -> Report:
        return Report.model_validate(self.weights.card.evaluation)

    @property
    def training_error(self) -> float:
        return self.weights.card.errors["training"]

    def to_bytes(self) -> bytes:
        file = np.frombuffer(self.weights.to_bytes(), np.uint8)
        return pack({"weights": file}, _HISTORY.dump_json(self.history).decode())

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self:
        arrays, history = unpack(blob)
        return cls(Weights.from_bytes(arrays["weights"].tobytes()), _HISTORY.validate_json(history))


@dataclass(frozen=True)
class Lab:
    """Where experiments train and test. When `quick`, both are on parts of the bundled sample."""

    sources: Sources
    runs_dir: Path
    quick: bool = False
    course_dir: Path | None = None

    @property
    def test_set(self) -> str:
        if self.quick:
            return "a quarter of the bundled MNIST sample"
        return "MNIST's 10,000 test images"

    def digits(self) -> Work[tuple[Digits, Digits]]:
        """The training and test splits."""
        if self.quick:
            return mnist.sample().split(_QUICK_HELD_OUT)
        folder = self.sources.mnist_dir
        yield from mnist.download(folder, self.sources.mnist_mirrors)
        return mnist.load(folder, "train"), mnist.load(folder, "test")

    def run(self, label: str, name: str, **overrides: Any) -> Work[Run]:
        """Train the named recipe with some options changed, unless that has been done before."""
        recipe = self._fitted(resolve(name, overrides))
        options = recipe.model_dump(mode="json", exclude=_IGNORED)
        key = digest_of(json.dumps([version("inkdigit"), self.quick, options]).encode())[:16]
        path = self.runs_dir / f"{key}.safetensors"
        try:
            return Run.from_bytes(path.read_bytes())
        except (FileNotFoundError, BadWeights):
            self.runs_dir.mkdir(parents=True, exist_ok=True)
        run = yield from self._train(label, recipe)
        with tempfile.TemporaryDirectory(dir=self.runs_dir) as scratch:
            Path(scratch, key).write_bytes(run.to_bytes())
            Path(scratch, key).replace(path)
        return run

    def compare(self, name: str, variants: dict[str, dict[str, Any]]) -> Work[dict[str, Run]]:
        runs = {}
        for label, overrides in variants.items():
            runs[label] = yield from self.run(label, name, **overrides)
        return runs

    def _fitted(self, recipe: Recipe) -> Recipe:
        if not self.quick:
            return recipe
        changes = {"source": "sample", "validation_share": _QUICK_HELD_OUT}
        if recipe.batch_size > 1:
            changes["pass_size"] = _QUICK_PASS
        return recipe.model_copy(update=changes)

    def _train(self, label: str, recipe: Recipe) -> Work[Run]:
        # A run is measured on MNIST's test split if that is at hand, else on its validation part.
        if self.quick:
            sources = Sources(mnist_dir=self.runs_dir)
        else:
            sources = self.sources
            yield from mnist.download(sources.mnist_dir, sources.mnist_mirrors)
        history = []
        for event in train(recipe, sources):
            match event:
                case Working():
                    yield replace(event, stage=f"{label}: {event.stage}")
                case PassDone():
                    history.append(Pass.model_validate(event))
                case Finished():
                    weights = event.weights
        return Run(weights, history)


def measured(report: Report) -> Row:
    return {"Test error": report.error, "95% interval": report.interval}
