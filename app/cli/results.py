"""One digit or one number from each file, with a row for each."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from app.cli import offline
from app.cli.destination import Destination
from app.cli.inputs import load_image, name_of
from app.cli.output import Row, percent, progress_bars, show, tell
from app.cores import compute_on_the_calling_thread, usable_cores
from app.serving.engines import DigitEngine, make_engine, of_kind
from app.serving.replies import Answer
from app.serving.requests import PredictOptions, ReadOptions, Submission
from model.errors import BadInput
from model.schema import Reading

MOST_THREADS = 4  # more would wait for each other's Python

Reply = dict[str, Any]
Answerer = Callable[[Submission], Reply]
"""`BadInput` blames that one image; any other error ends the run."""


def answer_each(
    files: Sequence[Path],
    options: PredictOptions | ReadOptions,
    to: Destination,
    url: str | None,
    key: str | None,
) -> None:
    """If the run is cut short, the rows so far are still printed."""
    column, page = ("text", options.page) if isinstance(options, ReadOptions) else ("digit", None)
    replies: list[Reply] = []
    with ExitStack() as stack:
        draw = stack.enter_context(to.opened(files, page))
        if url:
            from app.cli.remote import RemoteService

            service = stack.enter_context(RemoteService(url, key))
        answer = partial(service.answer, options) if url else _answer_here(options)
        threads = ThreadPoolExecutor(min(usable_cores(), MOST_THREADS))
        stack.callback(threads.shutdown, cancel_futures=True)
        attempt = partial(_attempt, answer)
        try:
            with progress_bars() as bars:
                # A service is sent one file at a time, so that its log has them in order.
                attempts = map(attempt, files) if url else threads.map(attempt, files)
                for reply in bars.track(attempts, len(files), description="reading"):
                    replies.append(reply)
        finally:
            lone_failure = len(files) == 1 and any("error" in reply for reply in replies)
            if replies and not (lone_failure and to.format == "table"):
                _show(replies, column, to.format)
        if to.overlay:
            _report_failures(replies)
            draw(TypeAdapter(list[Reading]).validate_python(replies))
    if any(reply.get("reason") == "several_digits" for reply in replies):
        tell("For an image of several digits, use `inkdigit read`.")
    if url and not all("error" in reply for reply in replies):
        tell(service.invitation(str(options.batch)))
    _report_failures(replies)


def _answer_here(options: PredictOptions | ReadOptions) -> Answerer:
    compute_on_the_calling_thread()
    if isinstance(options, ReadOptions):
        reader = offline.reader_engine(options.model)
        return lambda sent: _dumped(reader.read_field(sent, options))
    classifier = of_kind(DigitEngine, make_engine(*offline.load_model(options.model)))
    return lambda sent: _dumped(*classifier.predict([(sent, options)]))


def _dumped(answer: Answer[Any] | Exception) -> Reply:
    if isinstance(answer, Exception):
        raise answer
    return dict(answer.reply.model_dump(mode="json", exclude_unset=True))


def _report_failures(replies: Sequence[Reply]) -> None:
    match [reply for reply in replies if "error" in reply]:
        case [only]:
            raise BadInput(f"{only['file']}: {only['error']['detail']}")
        case [_, *_] as failed:
            raise BadInput(
                f"{len(failed)} of {len(replies)} files could not be read. Their rows say why."
            )


def _attempt(answer: Answerer, file: Path) -> Reply:
    name = name_of(file)
    try:
        return {"file": name, **answer(Submission("image", load_image(file), name))}
    except BadInput as error:
        return {"file": name, "error": {"code": error.code, "detail": str(error)}}


def _show(replies: Sequence[Reply], column: str, format: str) -> None:
    def row(reply: Reply) -> Row:
        if "error" in reply:
            return reply["file"], None, None, None, None, reply["error"]["detail"]
        confidence = percent(reply["confidence"]) if format == "table" else reply["confidence"]
        return reply["file"], reply[column], reply["verdict"], confidence, reply["reason"], None

    columns = "file", column, "verdict", "confidence", "reason", "error"
    show(format, columns, map(row, replies), replies)
