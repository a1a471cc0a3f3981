"""A model version in memory, which turns handwriting into answers. Threads may share one."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import TypeAlias, TypeVar

import numpy as np

from app.names import ModelId
from app.serving.replies import Answer, FieldReply, Prediction
from app.serving.requests import PredictOptions, ReaderOptions, ReadOptions, Submission
from model.arrays import FRAME_SIZE, Floats
from model.detection.detector import shipped_detector
from model.detection.strokes import parse_strokes
from model.errors import BadInput, BadWeights
from model.files.documents import decode_page
from model.intake.sample import Sample, from_image, from_pixels, from_strokes
from model.limits import FIELD_SIDE
from model.nets.classifier import Classifier
from model.nets.weights import Weights
from model.pages.layouts import WholePicture
from model.pages.reader import PageReader
from model.reading.recogniser import Recogniser
from model.schema import UNCONSTRAINED, Field, Page
from model.verdict import judge

DEFAULT_READER = "reader"
INTAKES = {"image": from_image, "strokes": from_strokes, "pixels": from_pixels}
SEVERAL_DIGITS = "This looks like several digits. Send it to POST /api/v1/read."
SEVENTY_ONE = [[[10, 10], [70, 10], [35, 100]], [[110, 10], [110, 100]]]

Question = tuple[Submission, PredictOptions]


class DigitEngine:
    def __init__(self, version: ModelId, weights: Weights) -> None:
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
        noise = np.random.default_rng(0).integers(0, 256, (FRAME_SIZE, FRAME_SIZE), np.uint8)
        frames = np.array([noise, noise.T, np.zeros_like(noise), np.full_like(noise, 255)])
        with _on_trial():
            for distances in self._classifier.distances(frames):
                _require_finite(*distances, judge(distances, self._calibration).confidence)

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
        return Answer(reply, sample.kind, frame, sample.original, reference)


class ReaderEngine:
    def __init__(self, version: ModelId, weights: Weights) -> None:
        self.version = version
        self.reader = PageReader(shipped_detector(), Recogniser(weights))

    def warm(self) -> None:
        self.reader.detector.warm()
        self.reader.recogniser.warm()
        self.try_out()

    def try_out(self) -> None:
        with _on_trial():
            for network in self.reader.recogniser.networks:
                _require_finite(float(network.penalties_on_noise().max()))
            [field] = self.reader.read_fields(parse_strokes(SEVENTY_ONE), [Field()])
            _require_finite(field.reading.confidence)

    def reader_for(self, options: ReaderOptions) -> PageReader:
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
        layout = WholePicture(options.constraints, options.turn)
        page = self.reader_for(options).read(source, [layout])
        if page.failure:
            raise page.failure
        [answer] = self.answers(page.replace(reference=sent.reference), options.frame)
        rules = None if options.constraints == UNCONSTRAINED else options.constraints
        return answer._replace(input=sent.kind, constraints=rules)

    def answers(self, page: Page, with_frames: bool = False) -> list[Answer[FieldReply]]:
        def answer(field: Field) -> Answer[FieldReply]:
            reply, read, name = self.reply(field, with_frames), field.reading, field.name or None
            return Answer(reply, "image", read.frame, read.original, page.reference, name)

        return [answer(field) for field in page.fields]

    def reply(self, field: Field, with_frame: bool = False) -> FieldReply:
        reading = {**vars(field.reading)}
        frame = reading.pop("frame")
        origin = {"id": None, "model": self.version, "detector": self.reader.detector.digest}
        reply = FieldReply.model_validate(reading | origin)
        if field.span:
            reply.span = field.span
        if not field.constraints.is_number:
            reply.format = field.constraints.format
        if with_frame:
            reply.frame = None if frame is None else frame.tolist()
        return reply


_BUILT_IN = "ink", "marks"  # these networks go with the code, and are not served

Engine: TypeAlias = DigitEngine | ReaderEngine
AnyEngine = TypeVar("AnyEngine", DigitEngine, ReaderEngine)


def make_engine(version: ModelId, weights: Weights) -> Engine:
    if weights.card.task in _BUILT_IN:
        raise BadInput(
            f"{version} finds {weights.card.task}, for which inkdigit uses its own file. "
            "Name a digit model or a reader.",
            code="wrong_task",
        )
    return (ReaderEngine if weights.card.task == "reader" else DigitEngine)(version, weights)


def try_weights(weights: Weights) -> None:
    """Raises `BadWeights` unless they give answers. Well-formed weights can still overflow."""
    if weights.card.task not in _BUILT_IN:
        make_engine(ModelId(name="trial", version=1, digest=""), weights).try_out()


def of_kind(kind: type[AnyEngine], engine: Engine) -> AnyEngine:
    if isinstance(engine, kind):
        return engine
    does, use = ("whole numbers", "read") if kind is DigitEngine else ("single digits", "predict")
    raise BadInput(
        f"{engine.version} reads {does}. Use POST /api/v1/{use} or `inkdigit {use}`, "
        "or name another model.",
        code="wrong_task",
    )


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


def _take_in(submission: Submission) -> Sample | Exception:
    try:
        return INTAKES[submission.kind](submission.content)
    except BadInput as error:
        return error.with_traceback(None)  # which would keep the decoded image alive
    except Exception as error:
        return error
