"""A digit model on a whole set, through the intake and verdicts that serve requests."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import BaseModel

from model.arrays import FRAME_SIZE
from model.data.digits import RUBBISH, Digits, digit_label
from model.data.labelled import Example
from model.errors import BadInput
from model.evaluation.report import Mistake, Report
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
    """A report, with how many digits and non-digits the verdicts accept."""

    mistakes: list[NamedMistake]  # type: ignore[assignment]
    no_ink: list[str]
    accepted: float
    wrong_among_accepted: float | None
    non_digits: NonDigits


def assess(classifier: Classifier, calibration: Calibration, exam: Exam) -> Assessment:
    distances = classifier.distances(exam.digits.frames)
    labels, inked = exam.digits.labels, exam.digits.frames.any(axis=(1, 2))
    is_digit, wrong = labels != RUBBISH, distances.argmin(axis=1) != labels
    verdicts = [
        judge(row, calibration, doubt=doubt, prepared=exam.prepared).verdict
        for row, doubt in zip(distances, exam.doubts, strict=True)
    ]
    accepted = inked & (np.array(verdicts) == "accepted")
    kept, others = wrong[accepted & is_digit], accepted[~is_digit]
    report = Report.of(exam.name, exam.digits, distances, _MAX_MISTAKES)
    return Assessment(
        **report.model_dump(exclude={"mistakes"}),
        mistakes=[NamedMistake(name=exam.names[m.position], **dict(m)) for m in report.mistakes],
        no_ink=[exam.names[index] for index in np.flatnonzero(is_digit & ~inked).tolist()],
        accepted=float(accepted[is_digit].mean()),
        wrong_among_accepted=float(kept.mean()) if len(kept) else None,
        non_digits=NonDigits(samples=len(others), accepted=int(others.sum())),
    )
