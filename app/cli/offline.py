"""Reading in this process, with no service. Nothing is logged."""

from collections.abc import Callable
from contextlib import closing
from typing import Any

from pydantic import BaseModel

from app.bootstrap import open_store
from app.compilation_cache import keep_compiled_networks
from app.serving.engines import DEFAULT_READER, Engine, for_digits, for_numbers, make_engine
from app.serving.requests import PredictOptions, ReadOptions, Submission
from app.settings import Settings
from app.store.models import parse_reference


def answerer(
    settings: Settings, options: PredictOptions | ReadOptions
) -> Callable[[bytes, str], dict[str, Any]]:
    default = DEFAULT_READER if isinstance(options, ReadOptions) else None
    engine = load_engine(settings, options.model or default)
    check_task = for_numbers if isinstance(options, ReadOptions) else for_digits
    check_task(engine)  # now, not for each file

    def reply_to(sent: Submission) -> BaseModel:
        if isinstance(options, PredictOptions):
            [answer] = for_digits(engine).predict([(sent, options)])
            if isinstance(answer, Exception):
                raise answer
            return answer.reply
        if not options.regions:
            return for_numbers(engine).read(sent, options).reply
        from app.serving.pages import PageReader  # it brings all of the layout

        page = PageReader.of_file(for_numbers(engine), sent, options)
        return page.regions(options.regions).reply

    return lambda image, name: reply_to(Submission("image", image, name)).model_dump(
        mode="json", exclude_unset=True
    )


def load_engine(settings: Settings, reference: str | None) -> Engine:
    keep_compiled_networks(settings)
    with closing(open_store(settings)) as store:
        reference = reference or store.models.default() or settings.default_model
        version = store.models.find(*parse_reference(reference))
        return make_engine(version, store.models.weights(version))
