"""Answers from an engine in this process. Nothing is logged."""

from collections.abc import Callable
from contextlib import closing

from pydantic import BaseModel

from app.bootstrap import open_store
from app.cli.results import Answerer
from app.serving.engines import DEFAULT_READER, Engine, for_digits, for_numbers, make_engine
from app.serving.requests import PredictOptions, ReadOptions, Submission
from app.settings import Settings
from app.store.models import parse_reference


def answerer(settings: Settings, options: PredictOptions | ReadOptions) -> Answerer:
    if isinstance(options, ReadOptions):
        reader = for_numbers(load_engine(settings, options.model or DEFAULT_READER))
        return _as_json(lambda image: reader.read(image, options)[0])

    engine = for_digits(load_engine(settings, options.model or settings.default_model))

    def predict(image: Submission) -> BaseModel:
        [answer] = engine.predict([(image, options)])
        if isinstance(answer, Exception):
            raise answer
        return answer.reply

    return _as_json(predict)


def load_engine(settings: Settings, reference: str) -> Engine:
    with closing(open_store(settings)) as store:
        version = store.models.find(*parse_reference(reference))
        return make_engine(version, store.models.weights(version))


def _as_json(reply_to: Callable[[Submission], BaseModel]) -> Answerer:
    return lambda image, name: reply_to(Submission("image", image, name)).model_dump(
        mode="json", exclude_unset=True
    )
