"""An answer for each file, and the rows that show them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from app.cli.inputs import load_image
from app.cli.output import Format, Row, percent, printable, progress_bars, show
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
    def of_field(cls, answer: str, format: Format) -> "Layout":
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

        return cls((*regions, "needs_review"), cells)


def answer_all(
    files: Sequence[Path], answer: Answerer, layout: Layout, format: Format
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


def report_failures(replies: Sequence[Reply]) -> None:
    match [reply for reply in replies if "error" in reply]:
        case [only]:
            raise BadInput(f"{only['file']}: {only['error']['detail']}")
        case [_, *_] as failed:
            raise BadInput(
                f"{len(failed)} of {len(replies)} files could not be read. Their rows say why."
            )


def _attempt(answer: Answerer, file: Path) -> Reply:
    name = printable(str(file)).replace("\n", r"\n")
    try:
        return {"file": name, **answer(load_image(file), name)}
    except BadInput as error:
        return {"file": name, "error": {"code": error.code, "detail": str(error)}}


def _show(replies: Sequence[Reply], layout: Layout, format: Format) -> None:
    def row(reply: Reply) -> Row:
        if "error" in reply:
            return reply["file"], *[None] * len(layout.columns), reply["error"]["detail"]
        return reply["file"], *layout.cells(reply), None

    show(format, ("file", *layout.columns, "error"), map(row, replies), replies)
