"""How well a digit model does on a labelled set, as plain data."""

import math
from typing import Self

import numpy as np
from pydantic import BaseModel

from model.arrays import Floats, Mask
from model.data.digits import RUBBISH, Digits
from model.files.png import png_data_url


class Mistake(BaseModel):
    position: int  # in the set
    label: int
    answer: int
    gap: float  # between the two smallest distances
    frame: str  # a PNG data URL


class RejectionPoint(BaseModel):
    rejected: float
    error: float  # among the samples that are left


class Report(BaseModel):
    """Errors are shares, from 0 to 1. Samples that are not digits are left out."""

    set: str
    samples: int
    error: float
    interval: tuple[float, float]
    confusion: list[list[int]]  # a row for each label, a column for each answer
    rejection: list[RejectionPoint]
    mistakes: list[Mistake]  # the most confident first

    @classmethod
    def of(cls, name: str, digits: Digits, distances: Floats, max_mistakes: int = 60) -> Self:
        """An empty frame counts as wrong, but has no answer to be confused with."""
        positions = np.flatnonzero(digits.labels != RUBBISH)
        labels, distances = digits.labels[positions], distances[positions]
        answers = distances.argmin(axis=1)
        best, second = np.sort(distances, axis=1)[:, :2].T
        inked = digits.frames[positions].any(axis=(1, 2))
        gaps, wrong = np.where(inked, second - best, -np.inf), ~inked | (answers != labels)
        worst = np.flatnonzero(wrong & inked)[np.argsort(-gaps[wrong & inked])][:max_mistakes]
        pairs = 10 * labels[inked] + answers[inked]
        return cls(
            set=name,
            samples=len(labels),
            error=float(wrong.mean()),
            interval=wilson_interval(int(wrong.sum()), len(labels)),
            confusion=np.bincount(pairs, minlength=100).reshape(10, 10).tolist(),
            rejection=rejection_curve(gaps, wrong),
            mistakes=[
                Mistake(
                    position=int(positions[i]),
                    label=int(labels[i]),
                    answer=int(answers[i]),
                    gap=float(gaps[i]),
                    frame=png_data_url(digits.frames[positions[i]]),
                )
                for i in worst
            ],
        )


def wilson_interval(errors: int, samples: int) -> tuple[float, float]:
    """The error rate's 95% interval. Unlike the normal approximation, it holds for rare errors."""
    z = 1.96
    centre = errors + z**2 / 2
    reach = z * math.sqrt(errors * (samples - errors) / samples + z**2 / 4)
    return max(centre - reach, 0) / (samples + z**2), min((centre + reach) / (samples + z**2), 1)


def rejection_curve(gaps: Floats, wrong: Mask) -> list[RejectionPoint]:
    """The paper's rule: reject the samples whose two best classes are closest, up to 20% of all."""
    count = len(gaps)
    wrong_so_far = np.cumsum(wrong[np.argsort(-gaps, kind="stable")])
    shares = np.concatenate([np.arange(0, 0.05, 0.001), np.linspace(0.05, 0.2, 31)])
    rejected = np.unique((shares * count + 1e-6).astype(int)).tolist()
    return [
        RejectionPoint(rejected=n / count, error=float(wrong_so_far[count - n - 1]) / (count - n))
        for n in rejected
    ]
