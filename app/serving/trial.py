"""Trying a model before anybody relies on it. Weights can be well formed, and still overflow."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from model.arrays import FRAME_SIZE
from model.detection.detector import shipped_detector
from model.detection.strokes import parse_strokes
from model.errors import BadWeights
from model.nets.classifier import Classifier
from model.nets.weights import Weights
from model.pages.reader import PageReader
from model.reading.recogniser import Recogniser
from model.schema import Field
from model.verdict import Calibration, judge

SEVENTY_ONE = [[[10, 10], [70, 10], [35, 100]], [[110, 10], [110, 100]]]


def try_weights(weights: Weights) -> None:
    """Raises `BadWeights` unless they give answers. Whether those are right is not asked."""
    if weights.card.task == "reader":
        try_reader(PageReader(shipped_detector(), Recogniser(weights)))
    elif weights.card.task == "digit":
        try_classifier(Classifier(weights), weights.card.calibration)


def try_classifier(classifier: Classifier, calibration: Calibration) -> None:
    noise = np.random.default_rng(0).integers(0, 256, (FRAME_SIZE, FRAME_SIZE), np.uint8)
    frames = np.array([noise, noise.T, np.zeros_like(noise), np.full_like(noise, 255)])
    with _on_trial():
        for distances in classifier.distances(frames):
            _require_finite(*distances, judge(distances, calibration).confidence)


def try_reader(reader: PageReader) -> None:
    with _on_trial():
        for network in reader.recogniser.networks:
            _require_finite(float(network.penalties_on_noise().max()))
        [field] = reader.read_fields(parse_strokes(SEVENTY_ONE), [Field()])
        _require_finite(field.reading.confidence)


def _require_finite(*numbers: float | None) -> None:
    if not all(number is None or math.isfinite(number) for number in numbers):
        raise ArithmeticError("its numbers overflow")


@contextmanager
def _on_trial() -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):
            yield
    except Exception as error:
        raise BadWeights(
            f"The model fails on a trial input ({error}). Its weights or its temperature are out "
            "of range: use another version."
        ) from error
