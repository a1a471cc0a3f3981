"""`predict`, `read`, `tables` and `fetch`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from app.cli import parameters as p
from app.cli.destination import Destination, Overwrite
from app.cli.output import AsCsv, AsJson


def predict(
    files: p.Files,
    choice: p.Choice = None,
    model: p.Model = None,
    min_confidence: p.MinConfidence = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    url: p.Url = None,
    key: p.Key = None,
    batch: p.Batch = None,
) -> None:
    """Read one digit from each image."""
    from app.cli.flags import checked
    from app.cli.inputs import find_images
    from app.cli.results import answer_each
    from app.serving.requests import PredictOptions

    options = checked(
        PredictOptions,
        choices=choice,
        model=model,
        min_confidence=min_confidence,
        batch=_batch(batch, url) or _now(url),
    )
    answer_each(find_images(files), options, Destination.of(as_json, as_csv), url, key)


def read(
    files: p.Files,
    template: Annotated[
        list[str] | None,
        typer.Option(
            help="A template's file or, with --url, its name there. Repeat it for further pages.",
            rich_help_panel=p.KNOWN,
        ),
    ] = None,
    pages_per_sheet: Annotated[
        int | None,
        typer.Option(help="In all, if some have no template.", rich_help_panel=p.KNOWN),
    ] = None,
    regions: Annotated[
        Path | None,
        typer.Option(help="A form's fields, as JSON. For aligned scans.", rich_help_panel=p.KNOWN),
    ] = None,
    format: p.Format = None,
    length: p.Length = None,
    min: p.Min = None,
    max: p.Max = None,
    decimals: p.Decimals = None,
    years: p.Years = None,
    boxes: Annotated[
        int | None, typer.Option(help="It is a comb of so many cells.", rich_help_panel=p.KNOWN)
    ] = None,
    choice: p.Choice = None,
    choices: Annotated[
        Path | None, typer.Option(help="A roster of them: CSV or xlsx.", rich_help_panel=p.KNOWN)
    ] = None,
    id_column: p.IdColumn = None,
    checksum: Annotated[
        str | None, typer.Option(help="The digits' check: luhn.", rich_help_panel=p.KNOWN)
    ] = None,
    page: p.Page = None,
    method: p.Method = None,
    model: p.Model = None,
    min_confidence: p.MinConfidence = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    output: p.Output = None,
    overwrite: Overwrite = False,
    overlay: p.Overlay = None,
    values: p.Values = False,
    decimal_comma: p.DecimalComma = False,
    date_order: p.DateOrder = None,
    url: p.Url = None,
    key: p.Key = None,
    batch: p.Batch = None,
) -> None:
    """Read whole numbers, or a batch of filled forms."""
    from app.cli.flags import checked, read_choices, read_form
    from app.cli.inputs import find_images
    from app.cli.results import answer_each
    from app.serving.requests import ReadOptions, UploadOptions

    style = {"values": values, "decimal_comma": decimal_comma, "date_order": date_order}
    to = Destination.of(as_json, as_csv, output, overwrite, overlay, style)
    given = {
        "format": format,
        "length": length,
        "min": min,
        "max": max,
        "decimals": decimals,
        "years": years,
        "boxes": boxes,
        "choices": [*(choice or ()), *(read_choices(choices, id_column) if choices else ())]
        or None,
        "checksum": checksum,
        "page": page,
        "method": method,
        "model": model,
        "min_confidence": min_confidence,
    }
    own = (regions, choices, output, overlay, *map(Path, template or ()))
    if template and regions:
        raise typer.BadParameter("give --template or --regions, not both.")
    if template or regions:
        from app.cli.batches import read_batch

        how = {"regions": read_form(regions)} if regions else {"template": ["any"]}
        options = checked(
            UploadOptions,
            **given,
            **how,
            pages_per_sheet=pages_per_sheet,
            batch=_batch(batch, url),
        )
        return read_batch(find_images(files, besides=own), template or (), options, to, url, key)
    if pages_per_sheet or to.format == "xlsx" or any(style.values()):
        raise typer.BadParameter(
            ".xlsx, --pages-per-sheet, --values, --decimal-comma and --date-order need --template "
            "or --regions."
        )
    each = checked(ReadOptions, **given, batch=_batch(batch, url) or _now(url))
    return answer_each(find_images(files, besides=own), each, to, url, key)


def tables(
    files: p.Files,
    format: p.Format = None,
    length: p.Length = None,
    min: p.Min = None,
    max: p.Max = None,
    decimals: p.Decimals = None,
    years: p.Years = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="N.OPTION=VALUE",
            help="For a column, from 1, or a range: 3.max=20, 2-11.max=30. Repeatable.",
            rich_help_panel=p.KNOWN,
        ),
    ] = None,
    page: p.Page = None,
    model: p.Model = None,
    min_confidence: p.MinConfidence = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    output: p.Output = None,
    overwrite: Overwrite = False,
    overlay: p.Overlay = None,
    values: p.Values = False,
    decimal_comma: p.DecimalComma = False,
    date_order: p.DateOrder = None,
    url: p.Url = None,
    key: p.Key = None,
    batch: p.Batch = None,
) -> None:
    """Find the ruled tables on each page, and read every cell."""
    from app.cli.batches import read_batch
    from app.cli.flags import checked, parse_changes
    from app.cli.inputs import find_images
    from app.serving.requests import UploadOptions

    style = {"values": values, "decimal_comma": decimal_comma, "date_order": date_order}
    to = Destination.of(as_json, as_csv, output, overwrite, overlay, style)
    options = checked(
        UploadOptions,
        tables=True,
        format=format,
        length=length,
        min=min,
        max=max,
        decimals=decimals,
        years=years,
        columns=parse_changes(column or (), "--column"),
        page=page,
        model=model,
        min_confidence=min_confidence,
        batch=_batch(batch, url),
    )
    read_batch(find_images(files, besides=(output, overlay)), [], options, to, url, key)


def fetch(
    batch: Annotated[str, typer.Argument(help="The batch's name.")],
    url: Annotated[str, typer.Option(help="The service.")] = "http://localhost:8000",
    key: p.Key = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    output: p.Output = None,
    overwrite: Overwrite = False,
    values: p.Values = False,
    decimal_comma: p.DecimalComma = False,
    date_order: p.DateOrder = None,
) -> None:
    """Download a batch's sheets from a service, with the corrections made so far."""
    from app.cli.batches import fetch_batch

    style = {"values": values, "decimal_comma": decimal_comma, "date_order": date_order}
    fetch_batch(batch, Destination.of(as_json, as_csv, output, overwrite, None, style), url, key)


def _batch(name: str | None, url: str | None) -> str | None:
    if name and not url:
        raise typer.BadParameter("only a service keeps a log, so add --url.", param_hint="--batch")
    return name


def _now(url: str | None) -> str | None:
    return f"{datetime.now():%Y-%m-%d-%H%M%S}" if url else None
