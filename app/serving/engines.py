"""A model version in memory, which turns handwriting into answers. Threads may share one."""

from collections.abc import Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np

from app.serving.recording import Answer
from app.serving.replies import FormReading, Prediction, Reading
from app.serving.requests import PredictOptions, ReadOptions, Submission
from app.store.models import Version
from model.arrays import Floats
from model.errors import BadInput, BadWeights
from model.intake.sample import Sample, from_image, from_pixels, from_strokes
from model.nets.classifier import Classifier
from model.nets.weights import Weights
from model.reading import result
from model.reading.reader import Reader
from model.verdict import judge

DEFAULT_READER = "reader"
INTAKES = {"image": from_image, "strokes": from_strokes, "pixels": from_pixels}
SEVERAL_DIGITS = "This looks like several digits. Send it to POST /api/v1/read."

Question = tuple[Submission, PredictOptions]


class DigitEngine:
    def __init__(self, version: Version, weights: Weights) -> None:
        self.version = version
        self._classifier, self._calibration = Classifier(weights), weights.card.calibration

    @cached_property
    def blank_distances(self) -> list[float]:
        [distances] = self._classifier.distances(np.zeros((1, 28, 28), np.uint8))
        return list(map(float, distances))

    def warm(self) -> None:
        self._classifier.warm()
        if not np.isfinite(self.blank_distances).all():
            raise BadWeights(
                f"{self.version} gives distances that are not finite. Use another version."
            )

    def predict(self, questions: Sequence[Question]) -> list[Answer[Prediction] | Exception]:
        """They may be strangers' and share a pass of the net, so each fails in its own place."""
        samples = [_take_in(submission) for submission, _ in questions]
        frames = [s.frame for s in samples if isinstance(s, Sample) and s.frame is not None]
        rows = iter(self._classifier.distances(np.array(frames)) if frames else ())
        return [
            self._answer(sample, None if sample.frame is None else next(rows), *question)
            if isinstance(sample, Sample)
            else sample
            for sample, question in zip(samples, questions, strict=True)
        ]

    def _answer(
        self, sample: Sample, distances: Floats | None, sent: Submission, options: PredictOptions
    ) -> Answer[Prediction]:
        judgement = judge(
            distances,
            self._calibration,
            doubt=sample.doubt,
            prepared=sample.kind == "pixels",
            min_confidence=options.min_confidence,
        )
        reply = Prediction(
            id=None,
            digit=judgement.digit,
            verdict=judgement.verdict,
            reason=judgement.reason,
            confidence=judgement.confidence,
            distances=judgement.distances,
            probabilities=judgement.probabilities,
            box=sample.box,
            model=self.version,
        )
        frame = sample.frame
        if reply.reason == "several_digits":
            reply.hint = SEVERAL_DIGITS
        if options.frame:
            reply.frame = None if frame is None else frame.tolist()
        if options.explain:
            layers = {} if frame is None else self._classifier.explain(frame, options.target)
            reply.activations = {name: values.tolist() for name, values in layers.items()} or None
        reference = sent.reference or options.reference
        return Answer(reply, self.version.id, sample.kind, frame, sample.original, reference)


class ReaderEngine:
    def __init__(self, version: Version, weights: Weights) -> None:
        self.version = version
        self._reader = Reader(weights)

    def warm(self) -> None:
        self._reader.warm()

    def read(
        self, sent: Submission, options: ReadOptions
    ) -> tuple[Reading | FormReading, list[Answer[Reading]]]:
        """The reply, and an answer for each field in it."""
        if sent.kind == "pixels":
            raise BadInput(
                "`pixels` is one prepared digit, for `predict`. Send `image` or `strokes`."
            )
        reader, how = self._reader, (options.method, options.min_confidence)
        if not options.regions:
            read = reader.read_image if sent.kind == "image" else reader.read_strokes
            answer = self._answer(read(sent.content, options.constraints, *how), sent, options)
            return answer.reply, [answer]
        if sent.kind != "image":
            raise BadInput("`regions` are boxes on an image. Send one, or leave them out.")
        readings = reader.read_regions(sent.content, options.regions, *how)
        answers = {name: self._answer(each, sent, options, name) for name, each in readings.items()}
        regions = {name: answer.reply for name, answer in answers.items()}
        return FormReading(regions=regions), list(answers.values())

    def _answer(
        self,
        read: result.Reading,
        sent: Submission,
        options: ReadOptions,
        region: str | None = None,
    ) -> Answer[Reading]:
        reply = Reading(
            id=None,
            text=read.text,
            verdict=read.verdict,
            reason=read.reason,
            confidence=read.confidence,
            lines=list(read.lines),
            model=self.version,
        )
        if options.frame:
            reply.frame = None if read.frame is None else read.frame.tolist()
        return Answer(
            reply, self.version.id, sent.kind, read.frame, read.original, sent.reference, region
        )


Engine: TypeAlias = DigitEngine | ReaderEngine


def make_engine(version: Version, weights: Weights) -> Engine:
    if version.task == "ink":
        raise BadInput(
            f"{version} finds ink for the intake, which uses the file shipped with inkdigit. "
            "Name a digit model or a reader.",
            code="wrong_task",
        )
    return (ReaderEngine if version.task == "reader" else DigitEngine)(version, weights)


def for_digits(engine: Engine) -> DigitEngine:
    if isinstance(engine, DigitEngine):
        return engine
    raise _wrong_task(engine, "reads whole numbers", "read")


def for_numbers(engine: Engine) -> ReaderEngine:
    if isinstance(engine, ReaderEngine):
        return engine
    raise _wrong_task(engine, "reads single digits", "predict")


def _wrong_task(engine: Engine, does: str, use: str) -> BadInput:
    return BadInput(
        f"{engine.version} {does}. Use POST /api/v1/{use} or `inkdigit {use}`, "
        "or name another model.",
        code="wrong_task",
    )


def _take_in(submission: Submission) -> Sample | Exception:
    try:
        return INTAKES[submission.kind](submission.content)
    except BadInput as error:
        return error.with_traceback(None)  # which would keep the decoded image alive
    except Exception as error:
        return error
