"""Fitting a model's confidence, and its threshold, to validation data."""

import numpy as np
from scipy.special import log_softmax

from model.arrays import Floats, Ints
from model.data.digits import RUBBISH
from model.verdict import Calibration

# The threshold is the lowest of these at which both targets are met.
_THRESHOLDS = (0.9, 0.92, 0.94, 0.95, 0.96, 0.97, 0.98, 0.99)
_WRONG_AMONG_ACCEPTED = 0.004
_RUBBISH_ACCEPTED = 0.03
_SMOOTHING = 1e-3  # keeps a set with no mistakes from driving the temperature to zero


def calibrate(distances: Floats, labels: Ints, rubbish_distance: float | None) -> Calibration:
    """Temperature scaling (Guo et al., 2017): the temperature that makes the labels likeliest."""
    if rubbish_distance is None:
        distances, labels = distances[labels != RUBBISH], labels[labels != RUBBISH]
    else:
        distances = np.pad(distances, ((0, 0), (0, 1)), constant_values=rubbish_distance)
    rows = np.arange(len(labels))

    def surprise(temperature: float) -> float:
        logs = log_softmax(-distances / temperature, axis=1)
        runner_up = np.sort(logs, axis=1)[:, -2]
        return -float(logs[rows, labels].mean() + _SMOOTHING * runner_up.mean())

    temperature = min(np.geomspace(0.01, 100, 120).tolist(), key=surprise)
    probabilities = np.exp(log_softmax(-distances / temperature, axis=1))[:, :RUBBISH]
    confidence, wrong = probabilities.max(axis=1), probabilities.argmax(axis=1) != labels
    is_digit = labels != RUBBISH

    def is_safe(threshold: float) -> bool:
        accepted = confidence >= threshold
        digits = accepted & is_digit
        return bool(
            wrong[digits].sum() <= _WRONG_AMONG_ACCEPTED * digits.sum()
            and accepted[~is_digit].sum() <= _RUBBISH_ACCEPTED * (~is_digit).sum()
        )

    threshold = next(filter(is_safe, _THRESHOLDS), _THRESHOLDS[-1])
    return Calibration(
        temperature=temperature, rubbish_distance=rubbish_distance, min_confidence=threshold
    )
