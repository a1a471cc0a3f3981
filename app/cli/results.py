"""An answer for each file, and the rows that show them."""

import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from app.cli import offline
from app.cli.destination import Destination
from app.cli.inputs import load_image, name_of
from app.cli.output import Row, percent, progress_bars, show
from app.cli.overlays import drawer
from app.exports.headings import field_headings
from app.serving.requests import PredictOptions, ReadOptions
from app.settings import load_settings
from app.store.entries import DOUBTFUL
from model.errors import BadInput

Reply = dict[str, Any]
Answerer = Callable[[bytes, str], Reply]
"""Takes an image and its name. `BadInput` blames that image; any other error ends the run."""


@dataclass(frozen=True)
class Layout:
    """The columns between `file` and `error`."""

    columns: Sequence[str]
    cells: Callable[[Reply], Row]

    @classmethod
    def of_field(cls, answer: str, format: str) -> "Layout":
        def cells(reply: Reply) -> Row:
            confidence = percent(reply["confidence"]) if format == "table" else reply["confidence"]
            return reply[answer], reply["verdict"], confidence, reply["reason"]

        return cls((answer, "verdict", "confidence", "reason"), cells)

    @classmethod
    def of_form(cls, regions: Sequence[str]) -> "Layout":
        def cells(reply: Reply) -> Row:
            fields = reply["regions"]
            doubts = [region for region in regions if fields[region]["verdict"] in DOUBTFUL]
            return *(fields[region]["text"] for region in regions), "; ".join(doubts)

        headings = field_headings(regions, ours=("file", "needs_review", "error"))
        return cls((*headings, "needs_review"), cells)


def answer_each(
    files: Sequence[Path],
    options: PredictOptions | ReadOptions,
    to: Destination,
    url: str | None,
    key: str | None,
) -> None:
    layout, page = Layout.of_field("digit", to.format), None
    if isinstance(options, ReadOptions):
        fields, page = list(options.regions or ()), options.page
        layout = Layout.of_form(fields) if fields else Layout.of_field("text", to.format)
    with ExitStack() as stack:
        draw = drawer(stack.enter_context(to.opened()), files, page)
        if url:
            from app.cli.remote import RemoteService

            service = stack.enter_context(RemoteService(url, key))
            answer: Answerer = partial(service.answer, options)
        else:
            answer = offline.answerer(load_settings(), options)
        replies = _answer_all(files, answer, layout, to.format)
        if to.overlay:
            _report_failures(replies)
            draw(replies[0].get("regions", {"": replies[0]}).values())
    if any(reply.get("reason") == "several_digits" for reply in replies):
        print("For an image of several digits, use `inkdigit read`.", file=sys.stderr)
    if url and not all("error" in reply for reply in replies):
        print(service.invitation(str(options.batch)), file=sys.stderr)
    _report_failures(replies)


def _answer_all(
    files: Sequence[Path], answer: Answerer, layout: Layout, format: str
) -> list[Reply]:
    """Print a row for each file. If the run is cut short, the rows so far are still printed."""
    replies: list[Reply] = []
    try:
        with progress_bars() as bars:
            for file in bars.track(files, description="reading"):
                replies.append(_attempt(answer, file))
    finally:
        lone_failure = len(files) == 1 and any("error" in reply for reply in replies)
        if replies and not (lone_failure and format == "table"):
            _show(replies, layout, format)
    return replies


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
        return {"file": name, **answer(load_image(file), name)}
    except BadInput as error:
        return {"file": name, "error": {"code": error.code, "detail": str(error)}}


def _show(replies: Sequence[Reply], layout: Layout, format: str) -> None:
    def row(reply: Reply) -> Row:
        if "error" in reply:
            return reply["file"], *[None] * len(layout.columns), reply["error"]["detail"]
        return reply["file"], *layout.cells(reply), None

    show(format, ("file", *layout.columns, "error"), map(row, replies), replies)
