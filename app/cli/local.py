"""Answers from a model in this process, shaped like the API's. Nothing is logged."""

from contextlib import closing
from typing import Any

from app.bootstrap import open_store
from app.cli.answers import Answerer, Reply
from app.serving.requests import HINTS, PredictOptions, ReadOptions
from app.serving.service import DEFAULT_READER
from app.settings import Settings
from app.store.models import parse_reference
from model.errors import BadInput
from model.intake.sample import from_image
from model.nets.architecture import Task
from model.nets.classifier import Classifier
from model.nets.weights import Weights
from model.reading.reader import Reader
from model.reading.result import Reading
from model.verdict import judge

USES = {
    "digit": "a model for `inkdigit predict`",
    "reader": "a model for `inkdigit read`",
    "ink": "an ink finder, which reads nothing by itself",
}


def predictor(settings: Settings, options: PredictOptions) -> Answerer:
    weights, identity = _load(settings, options.model or settings.default_model, "digit")
    classifier, calibration = Classifier(weights), weights.card.calibration

    def answer(image: bytes, name: str) -> Reply:
        sample = from_image(image)
        distances = None if sample.frame is None else classifier.distances(sample.frame[None])[0]
        judgement = judge(
            distances, calibration, doubt=sample.doubt, min_confidence=options.min_confidence
        )
        details = _fields(judgement, "digit", "distances", "probabilities") | {"box": sample.box}
        hint = {"hint": HINTS[judgement.reason]} if judgement.reason in HINTS else {}
        return _reply(details, judgement, identity) | hint

    return answer


def reader(settings: Settings, options: ReadOptions) -> Answerer:
    weights, identity = _load(settings, options.model or DEFAULT_READER, "reader")
    reader, how = Reader(weights), (options.method, options.min_confidence)

    def reply(reading: Reading) -> Reply:
        return _reply(_fields(reading, "text", "lines"), reading, identity)

    def answer(image: bytes, name: str) -> Reply:
        if not options.regions:
            return reply(reader.read_image(image, options.constraints, *how))
        readings = reader.read_regions(image, options.regions, *how)
        return {"regions": {region: reply(reading) for region, reading in readings.items()}}

    return answer


def _load(settings: Settings, reference: str, task: Task) -> tuple[Weights, Reply]:
    with closing(open_store(settings)) as store:
        version = store.models.find(*parse_reference(reference))
        if version.task != task:
            raise BadInput(f"{version} is {USES[version.task]}.")
        return store.models.weights(version), _fields(version, "name", "version", "digest")


def _reply(details: Reply, result: object, model: Reply) -> Reply:
    verdict = _fields(result, "verdict", "reason", "confidence")
    return {"id": None, **details, **verdict, "model": model}


def _fields(record: object, *names: str) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names}
