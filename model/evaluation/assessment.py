"""A digit model on a whole set, through the intake and verdicts that serve requests."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import BaseModel

from model.arrays import FRAME_SIZE, Floats, Mask
from model.data.digits import RUBBISH, Digits, digit_label
from model.data.labelled import Example
from model.errors import BadInput
from model.evaluation.report import Mistake, Report, rejection_curve, wilson_interval
from model.nets.classifier import Classifier
from model.progress import Work, Working
from model.synthesis.framing import sample_of
from model.verdict import Calibration, judge

_MAX_MISTAKES = 200


@dataclass(frozen=True)
class Exam:
    """A set with every sample kept. Where no ink was found, the frame is empty."""

    name: str
    digits: Digits
    names: Sequence[str]
    doubts: Sequence[str | None]
    prepared: bool = False  # the frames are given, as MNIST's are

    @classmethod
    def of_frames(cls, name: str, digits: Digits) -> Self:
        return cls(name, digits, [str(i) for i in range(len(digits))], [None] * len(digits), True)

    @classmethod
    def of_examples(cls, name: str, examples: Sequence[Example]) -> Work[Self]:
        labels = np.array([digit_label(example.label) for example in examples], np.int32)
        if (labels == RUBBISH).all():
            raise BadInput(
                "The set has no single digit, labelled 0 to 9, to measure an error on.",
                code="no_digits",
            )
        frames, doubts = np.zeros((len(examples), FRAME_SIZE, FRAME_SIZE), np.uint8), []
        for index, example in enumerate(examples):
            yield Working("finding the ink", index, len(examples))
            sample = sample_of(example)
            doubts.append(sample.doubt)
            if sample.frame is not None:
                frames[index] = sample.frame
        return cls(name, Digits(frames, labels), [example.name for example in examples], doubts)


class NamedMistake(Mistake):
    name: str  # its file, or its line


class NonDigits(BaseModel):
    samples: int
    accepted: int  # as a digit, which is wrong


class Assessment(Report):
    """A digit in which no ink was found counts as wrong, but has no answer to be confused with."""

    mistakes: list[NamedMistake]  # type: ignore[assignment]
    no_ink: list[str]
    accepted: float
    wrong_among_accepted: float | None
    non_digits: NonDigits


def assess(classifier: Classifier, calibration: Calibration, exam: Exam) -> Assessment:
    distances = classifier.distances(exam.digits.frames)
    labels, inked = exam.digits.labels, exam.digits.frames.any(axis=(1, 2))
    is_digit = labels != RUBBISH
    wrong = ~inked | (distances.argmin(axis=1) != labels)
    best, second = np.sort(distances, axis=1)[:, :2].T
    gaps = np.where(inked, second - best, -np.inf)
    accepted = inked & _accepted(calibration, exam, distances)
    accepted_digits = accepted & is_digit

    confusion, mistakes = [[0] * 10] * 10, []
    if (inked & is_digit).any():
        answered = Digits(exam.digits.frames, np.where(inked, labels, RUBBISH))
        report = Report.of(exam.name, answered, distances, _MAX_MISTAKES)
        confusion, mistakes = report.confusion, report.mistakes
    return Assessment(
        set=exam.name,
        samples=int(is_digit.sum()),
        error=float(wrong[is_digit].mean()),
        interval=wilson_interval(int(wrong[is_digit].sum()), int(is_digit.sum())),
        confusion=confusion,
        rejection=rejection_curve(gaps[is_digit], wrong[is_digit]),
        mistakes=[NamedMistake(name=exam.names[m.position], **dict(m)) for m in mistakes],
        no_ink=[exam.names[index] for index in np.flatnonzero(is_digit & ~inked).tolist()],
        accepted=float(accepted[is_digit].mean()),
        wrong_among_accepted=(
            float(wrong[accepted_digits].mean()) if accepted_digits.any() else None
        ),
        non_digits=NonDigits(
            samples=int((~is_digit).sum()), accepted=int(accepted[~is_digit].sum())
        ),
    )


def _accepted(calibration: Calibration, exam: Exam, distances: Floats) -> Mask:
    verdicts = (
        judge(row, calibration, doubt=doubt, prepared=exam.prepared).verdict
        for row, doubt in zip(distances, exam.doubts, strict=True)
    )
    return np.array([verdict == "accepted" for verdict in verdicts])
