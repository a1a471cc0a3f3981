"""A model version in memory, compiled and proven to run."""

from typing import TypeAlias

import numpy as np

from app.serving.batching import Batcher
from app.serving.metrics import Metrics
from app.store.models import Version
from model.arrays import Floats, Frame
from model.errors import BadInput, BadWeights
from model.nets.classifier import Classifier
from model.nets.weights import Weights


class _Engine:
    def __init__(self, version: Version) -> None:
        self.version = version
        self.identity = {"name": version.name, "version": version.version, "digest": version.digest}


class DigitEngine(_Engine):
    def __init__(self, version: Version, weights: Weights, metrics: Metrics) -> None:
        super().__init__(version)
        self.calibration = weights.card.calibration
        self.classifier = Classifier(weights)
        self.batcher = Batcher(self.classifier.distances, on_pass=metrics.count_pass)
        self._metrics = metrics
        self.classifier.warm()
        [self.blank_distances] = self.classifier.distances(np.zeros((1, 28, 28), np.uint8))
        if not np.isfinite(self.blank_distances).all():
            raise BadWeights(f"{version} gives distances that are not finite. Use another version.")

    def at_once(self, frame: Frame) -> Floats:
        """For a request that has the process to itself."""
        self._metrics.count_pass()
        return self.classifier.lone_distances(frame)


class ReaderEngine(_Engine):
    def __init__(self, version: Version, weights: Weights) -> None:
        from model.reading.reader import Reader  # late, so that readiness does not wait for it

        super().__init__(version)
        self.reader = Reader(weights)
        self.reader.warm()


Engine: TypeAlias = DigitEngine | ReaderEngine


def start_engine(version: Version, weights: Weights, metrics: Metrics) -> Engine:
    if version.task == "ink":
        raise BadInput(
            f"{version} finds ink for the intake, which uses the file shipped with inkdigit. "
            "Name a digit model or a reader.",
            code="wrong_task",
        )
    if version.task == "reader":
        return ReaderEngine(version, weights)
    return DigitEngine(version, weights, metrics)
