"""`predict` and `read`."""

import sys
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

import typer

from app.cli.output import AsCsv, AsJson, Format, choose_format

if TYPE_CHECKING:
    from app.cli.results import Answerer, Layout
    from app.serving.requests import PredictOptions, ReadOptions

KNOWN, SERVICE = "What is known beforehand", "Through a running service"

Files = Annotated[list[Path], typer.Argument(readable=False, help="Images, or folders of them.")]
Model = Annotated[str | None, typer.Option(help="NAME for its live version, or NAME:VERSION.")]
MinConfidence = Annotated[
    float | None, typer.Option(help="From 0 to 1: the confidence that `accepted` takes.")
]
Url = Annotated[
    str | None,
    typer.Option(help="Send the files there, to be logged for review.", rich_help_panel=SERVICE),
]
Key = Annotated[
    str | None, typer.Option(envvar="INKDIGIT_KEY", help="Its key.", rich_help_panel=SERVICE)
]
Batch = Annotated[
    str | None,
    typer.Option(help="Their name in its log.", show_default="the time", rich_help_panel=SERVICE),
]


def predict(
    files: Files,
    model: Model = None,
    min_confidence: MinConfidence = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    url: Url = None,
    key: Key = None,
    batch: Batch = None,
) -> None:
    """Read one digit from each image."""
    from app.cli.flags import checked
    from app.cli.inputs import find_images
    from app.cli.results import Layout
    from app.serving.requests import PredictOptions

    output = choose_format(as_json, as_csv)
    options = checked(
        PredictOptions, model=model, min_confidence=min_confidence, batch=_batch(batch, url)
    )
    _run(find_images(files), options, Layout.of_field("digit", output), output, url, key)


def read(
    files: Files,
    format: Annotated[
        str | None, typer.Option(help="digits, integer or decimal.", rich_help_panel=KNOWN)
    ] = None,
    length: Annotated[
        str | None, typer.Option(help="How many digits: 5, or 4-6.", rich_help_panel=KNOWN)
    ] = None,
    choice: Annotated[
        list[str] | None, typer.Option(help="A possible answer. Repeatable.", rich_help_panel=KNOWN)
    ] = None,
    choices: Annotated[
        Path | None, typer.Option(help="A file of them, one to a line.", rich_help_panel=KNOWN)
    ] = None,
    checksum: Annotated[
        str | None, typer.Option(help="The digits' check: luhn.", rich_help_panel=KNOWN)
    ] = None,
    regions: Annotated[
        Path | None,
        typer.Option(help="A form's fields, as JSON. For aligned scans.", rich_help_panel=KNOWN),
    ] = None,
    method: Annotated[
        str | None, typer.Option(help="The reader: sdnn, segmentation or combined.")
    ] = None,
    model: Model = None,
    min_confidence: MinConfidence = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    url: Url = None,
    key: Key = None,
    batch: Batch = None,
) -> None:
    """Read whole numbers, or the fields of filled forms."""
    from app.cli.flags import checked, read_choices, read_form
    from app.cli.inputs import find_images
    from app.cli.results import Layout
    from app.serving.requests import ReadOptions

    output = choose_format(as_json, as_csv)
    options = checked(
        ReadOptions,
        format=format,
        length=length,
        choices=[*(choice or ()), *(read_choices(choices) if choices else ())] or None,
        checksum=checksum,
        regions=read_form(regions) if regions else None,
        method=method,
        model=model,
        min_confidence=min_confidence,
        batch=_batch(batch, url),
    )
    fields = list(options.regions or ())
    layout = Layout.of_form(fields) if fields else Layout.of_field("text", output)
    _run(find_images(files, besides=(regions, choices)), options, layout, output, url, key)


def _batch(name: str | None, url: str | None) -> str | None:
    if name and not url:
        raise typer.BadParameter("only a service keeps a log, so add --url.", param_hint="--batch")
    return name or (f"{datetime.now():%Y-%m-%d-%H%M%S}" if url else None)


def _run(
    files: list[Path],
    options: "PredictOptions | ReadOptions",
    layout: "Layout",
    output: Format,
    url: str | None,
    key: str | None,
) -> None:
    from app.cli.results import answer_all, report_failures

    with _answerer(options, url, key) as answer:
        replies = answer_all(files, answer, layout, output)
    if any(reply.get("reason") == "several_digits" for reply in replies):
        print("For an image of several digits, use `inkdigit read`.", file=sys.stderr)
    if url and not all("error" in reply for reply in replies):
        page = f"{url.partition('#')[0].rstrip('/')}/#history/review"
        batch = quote(str(options.batch), safe="")
        print(f"Review and export this batch at {page}?batch={batch}", file=sys.stderr)
    report_failures(replies)


def _answerer(
    options: "PredictOptions | ReadOptions", url: str | None, key: str | None
) -> AbstractContextManager["Answerer"]:
    from app.serving.requests import ReadOptions

    if url:
        from app.cli.remote import connect

        return connect(url, key, "read" if isinstance(options, ReadOptions) else "predict", options)

    from app.cli import offline
    from app.settings import load_settings

    return nullcontext(offline.answerer(load_settings(), options))
