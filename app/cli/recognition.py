"""`predict`, `read`, `tables` and `fetch`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli import parameters as p
from app.cli.destination import Destination

TEMPLATE_HELP = "A template's file or, with --url, its name there. Repeat it for further pages."
COLUMN_HELP = "For a column, from 1, or a range: 2-11.max=30, 1.skip=true. Repeatable."
ROSTER_HELP = "The ids that a column may hold, in CSV or xlsx. Repeatable."
AS_BEFORE_HELP = "Read them with the options of the --batch's earlier pages."

Turn = Annotated[
    str | None, p.option(p.KNOWN, "How far clockwise the page lies turned: 0, 90, 180 or 270.")
]


@p.with_flags(p.MODEL, p.PRINTING, p.REMOTE)
def predict(files: p.Files, choice: p.Choice = None, **flags: Any) -> None:
    """Read one digit from each image."""
    from app.cli.flags import checked
    from app.cli.inputs import find_images
    from app.cli.results import answer_each
    from app.serving.requests import PredictOptions

    given = _request_options(flags) | {"choices": choice, "batch": _dated_batch(flags)}
    options, to = checked(PredictOptions, **given), _destination(flags)
    answer_each(find_images(files), options, to, flags["url"], flags["key"])


@p.with_flags(p.CONSTRAINTS, p.MODEL, p.PRINTING, p.SAVING, p.STYLE, p.REMOTE)
def read(
    files: p.Files,
    template: Annotated[list[str] | None, p.option(p.KNOWN, TEMPLATE_HELP)] = None,
    pages_per_sheet: Annotated[
        int | None, p.option(p.KNOWN, "In all, if some have no template.")
    ] = None,
    regions: Annotated[
        Path | None, p.option(p.KNOWN, "A form's fields, as JSON. For aligned scans.")
    ] = None,
    boxes: Annotated[int | None, p.option(p.KNOWN, "It is a comb of so many cells.")] = None,
    choice: p.Choice = None,
    choices: Annotated[Path | None, p.option(p.KNOWN, "A roster of them: CSV or xlsx.")] = None,
    id_column: p.IdColumn = None,
    checksum: Annotated[str | None, p.option(p.KNOWN, "The digits' check: luhn.")] = None,
    page: p.Page = None,
    turn: Turn = None,
    method: p.Method = None,
    overlay: p.Overlay = None,
    **flags: Any,
) -> None:
    """Read whole numbers, or a batch of filled forms."""
    from app.cli.flags import checked, read_choices, read_form
    from app.cli.inputs import find_images
    from app.cli.results import answer_each
    from app.serving.requests import ReadOptions, UploadOptions

    to, url, key = _destination(flags, overlay), flags["url"], flags["key"]
    choice = [*(choice or ()), *(read_choices(choices, id_column) if choices else ())]
    given = _request_options(flags) | {"page": page, "turn": turn, "method": method}
    given |= {"boxes": boxes, "choices": choice or None, "checksum": checksum}
    own = (regions, choices, to.file, overlay, *map(Path, template or ()))
    if template and regions:
        raise typer.BadParameter("give --template or --regions, not both.")
    if template or regions:
        from app.cli.batches import read_batch

        how = {"regions": read_form(regions)} if regions else {"template": ["any"]}
        options = checked(UploadOptions, **given, **how, pages_per_sheet=pages_per_sheet)
        return read_batch(find_images(files, besides=own), template or (), options, to, url, key)
    if pages_per_sheet or to.format == "xlsx" or any(to.style.values()):
        raise typer.BadParameter(
            ".xlsx, --pages-per-sheet, --values, --decimal-comma, --date-order and --long need "
            "--template or --regions."
        )
    each = checked(ReadOptions, **given | {"batch": _dated_batch(flags)})
    return answer_each(find_images(files, besides=own), each, to, url, key)


@p.with_flags(p.CONSTRAINTS, p.MODEL, p.PRINTING, p.SAVING, p.STYLE, p.REMOTE)
def tables(
    files: p.Files,
    column: Annotated[
        list[str] | None, p.option(p.KNOWN, COLUMN_HELP, metavar="N.OPTION=VALUE")
    ] = None,
    roster: Annotated[list[str] | None, p.option(p.KNOWN, ROSTER_HELP, metavar="N=FILE")] = None,
    id_column: p.IdColumn = None,
    page: p.Page = None,
    turn: Turn = None,
    as_before: Annotated[bool, p.option(p.SERVICE, AS_BEFORE_HELP, "--as-before")] = False,
    overlay: p.Overlay = None,
    **flags: Any,
) -> None:
    """Find the ruled tables on each page, and read every cell."""
    from app.cli.batches import read_batch
    from app.cli.flags import checked, load_rosters, parse_changes
    from app.cli.inputs import find_images
    from app.serving.requests import UploadOptions

    to, columns = _destination(flags, overlay), parse_changes(column or (), "--column")
    given = _request_options(flags) | {"rosters": load_rosters(roster or (), id_column) or None}
    given |= {"as_before" if as_before else "tables": True}
    options = checked(UploadOptions, columns=columns, page=page, turn=turn, **given)
    rosters = (Path(each.partition("=")[2]) for each in roster or ())
    found = find_images(files, besides=(to.file, overlay, *rosters))
    read_batch(found, [], options, to, flags["url"], flags["key"])


@p.with_flags(p.PRINTING, p.SAVING, p.STYLE)
def fetch(
    batch: Annotated[str, typer.Argument(help="The batch's name.")],
    url: Annotated[str, typer.Option(help="The service.")] = "http://localhost:8000",
    key: p.Key = None,
    **flags: Any,
) -> None:
    """Download a batch's sheets from a service, with the corrections made so far."""
    from app.cli.batches import fetch_batch

    fetch_batch(batch, _destination(flags), url, key)


def _destination(flags: dict[str, Any], overlay: Path | None = None) -> Destination:
    style = {name: flags[name] for name in p.STYLE.keys() & flags}
    file, overwrite = flags.get("output"), flags.get("overwrite", False)
    return Destination(flags["as_json"], flags["as_csv"], file, overwrite, overlay, style)


def _request_options(flags: dict[str, Any]) -> dict[str, Any]:
    if flags["batch"] and not flags["url"]:
        raise typer.BadParameter("only a service keeps a log, so add --url.", param_hint="--batch")
    return {name: flags[name] for name in (*p.CONSTRAINTS, *p.MODEL, "batch") if name in flags}


def _dated_batch(flags: dict[str, Any]) -> str | None:
    return flags["batch"] or (f"{datetime.now():%Y-%m-%d-%H%M%S}" if flags["url"] else None)
