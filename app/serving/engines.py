"""A model version in memory, which turns handwriting into answers. Threads may share one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from app.serving.recording import Answer
from app.serving.replies import FieldReply, Prediction
from app.serving.requests import PredictOptions, ReaderOptions, ReadOptions, Submission
from app.serving.trial import try_classifier, try_reader
from app.store.models import Version
from app.store.uploads import Instructions
from model.arrays import Floats
from model.detection.detector import shipped_detector
from model.detection.strokes import parse_strokes
from model.errors import BadInput
from model.files.documents import Document, decode_page
from model.intake.sample import Sample, from_image, from_pixels, from_strokes
from model.limits import FIELD_SIDE
from model.nets.classifier import Classifier
from model.nets.weights import Weights
from model.pages.layouts import Layouts, WholePicture
from model.pages.reader import PageReader
from model.reading.recogniser import Recogniser
from model.schema import UNCONSTRAINED, Field, Page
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
        self.try_out()

    def try_out(self) -> None:
        try_classifier(self._classifier, self._calibration)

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
            choices=options.choices,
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
        self.reader = PageReader(shipped_detector(), Recogniser(weights))

    def warm(self) -> None:
        self.reader.detector.warm()
        self.reader.recogniser.warm()
        self.try_out()

    def try_out(self) -> None:
        try_reader(self.reader)

    def reader_for(self, options: ReaderOptions | Instructions) -> PageReader:
        return replace(self.reader, method=options.method, min_confidence=options.min_confidence)

    def read_field(self, sent: Submission, options: ReadOptions) -> Answer[FieldReply]:
        """A picture or a drawing of one field."""
        if sent.kind == "pixels":
            raise BadInput(
                "`pixels` is one prepared digit, for `predict`. Send `image` or `strokes`."
            )
        source = (
            decode_page(sent.content, options.page, FIELD_SIDE)
            if sent.kind == "image"
            else parse_strokes(sent.content)
        )
        page = self.reader_for(options).read(source, [WholePicture(options.constraints)])
        if page.failure:
            raise page.failure
        [answer] = self.answers(page.replace(reference=sent.reference), options.frame)
        rules = None if options.constraints == UNCONSTRAINED else options.constraints
        return replace(answer, input=sent.kind, constraints=rules)

    def read_page(self, data: bytes, page: Page, layouts: Layouts, options: ReaderOptions) -> Page:
        try:
            with Document(data) as document:
                return self.reader_for(options).read_page(document, page, layouts)
        except BadInput as error:
            return page.failed(error)

    def answers(self, page: Page, with_frames: bool = False) -> list[Answer[FieldReply]]:
        return [
            Answer(
                self.reply(field, with_frames),
                self.version.id,
                "image",
                field.reading.frame,
                field.reading.original,
                page.reference,
                field.name or None,
            )
            for field in page.fields
        ]

    def reply(self, field: Field, with_frame: bool = False) -> FieldReply:
        reading = {**vars(field.reading)}
        frame = reading.pop("frame")
        origin = {"id": None, "model": self.version, "detector": self.reader.detector.digest}
        reply = FieldReply.model_validate(reading | origin)
        if field.span:
            reply.span = field.span
        if with_frame:
            reply.frame = None if frame is None else frame.tolist()
        return reply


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
