"""A pile of pages to one file, here or through a service."""

import json
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from app.cli.destination import Destination
from app.cli.flags import checked
from app.cli.inputs import load_image, name_of
from app.cli.output import follow, print_bytes, print_table, printable
from app.cli.overlays import drawer
from app.cli.remote import RemoteService
from app.cli.scratch_service import ScratchService
from app.exports.downloads import Style
from app.exports.headings import field_headings
from app.exports.summary import BatchSummary
from app.serving.requests import DocumentOptions, Submission
from app.settings import load_settings
from app.store.ids import digest_of
from model.errors import BadInput

Download = Callable[[Style], Iterator[bytes]]
Json = dict[str, Any]

PROBLEMS_SHOWN = 10
IDS_SHOWN = 25


def read_pile(
    files: Sequence[Path],
    templates: Sequence[str],
    options: DocumentOptions,
    to: Destination,
    url: str | None,
    key: str | None,
) -> None:
    style = _style(to)
    # The same files make the same batch, so that a second run finds the first one's corrections.
    digest = digest_of([digest_of(each.content) for each in _loaded(files)])
    batch = options.batch or f"{name_of(Path(files[0].name))[:200]} {digest[:6]}"
    service = RemoteService(url, key) if url else ScratchService(load_settings())
    with service, to.opened() as overlay:
        draw = drawer(overlay, files, options.page)
        references = [_template(service, each) for each in templates]
        options = options.model_copy(update={"template": references})
        if duplicates := follow(service.read(_loaded(files), options, batch)):
            _tell(f"Already in the batch, and not added again: {', '.join(duplicates)}")
        summary = _deliver(service.download, style, to)
        if overlay:
            draw(cell for sheet in _json(service.download)["sheets"] for cell in _cells(sheet))
    if isinstance(service, RemoteService):
        _tell(service.invitation(batch))
        _tell(f"Or: inkdigit fetch {shlex.quote(batch)} --url {url} -o corrected.xlsx")
    if failed := summary.pages.get("failed"):
        raise BadInput(f"{failed} of the files or pages could not be read. Their rows say why.")
    if not summary.pages.get("read"):
        raise BadInput("No page could be read. The rows say why.")


def fetch_pile(batch: str, to: Destination, url: str, key: str | None) -> None:
    style = _style(to)
    with RemoteService(url, key) as service, to.opened():
        _deliver(partial(service.download, batch=batch), style, to)


def _style(to: Destination) -> Style:
    return checked(Style, format="json" if to.format == "table" else to.format, **to.style)


def _loaded(files: Sequence[Path]) -> Iterator[Submission]:
    for file in files:
        try:
            yield Submission("image", load_image(file), name_of(file))
        except BadInput as error:
            raise BadInput(f"{name_of(file)}: {error}") from None


def _template(service: RemoteService | ScratchService, given: str) -> str:
    if isinstance(service, RemoteService) and not Path(given).is_file():
        return given
    try:
        name = re.sub("[:/]", "-", name_of(Path(Path(given).stem)))[:100]
        return service.add_template(name, Path(given).read_bytes())
    except BadInput as error:
        raise BadInput(f"{given}: {error} `inkdigit templates make` writes such files.") from None


def _deliver(download: Download, style: Style, to: Destination) -> BatchSummary:
    if to.format == "table":
        _print_sheets(_json(download))
    else:
        for piece in download(style):
            print_bytes(piece)
    summary = BatchSummary.model_validate_json(b"".join(download(Style(format="summary"))))
    for each in summary.problems[:PROBLEMS_SHOWN]:
        _tell(f"{each.sheet}: {each.problem}")
    if (more := len(summary.problems) - PROBLEMS_SHOWN) > 0:
        _tell(f"…and {more} more problems.")
    _tell(" ".join(f"{fact}: {_briefly(value)}." for fact, value in summary.facts()))
    return summary


def _briefly(value: int | list[str]) -> str:
    if isinstance(value, int):
        return str(value)
    more = f" and {len(value) - IDS_SHOWN:,} more" if len(value) > IDS_SHOWN else ""
    return ", ".join(value[:IDS_SHOWN]) + more


def _json(download: Download) -> Json:
    return dict(json.loads(b"".join(download(Style(format="json")))))


def _cells(sheet: Json) -> list[Json]:
    in_tables = (cell for table in sheet["tables"] for row in table for cell in row if cell)
    return [*sheet["fields"].values(), *in_tables]


def _print_sheets(batch: Json) -> None:
    """A question mark follows whatever a person should look at."""

    def shown(cell: Json | None) -> str:
        return cell["text"] + "?" * bool(cell["doubt"]) if cell else ""

    def row(sheet: Json) -> list[str]:
        texts = sheet["details"] | {name: shown(cell) for name, cell in sheet["fields"].items()}
        return [sheet["reference"], *map(texts.get, batch["columns"])]

    if batch["columns"]:
        print_table(
            ["file", *field_headings(batch["columns"], ours=["file"])], map(row, batch["sheets"])
        )
    for sheet in batch["sheets"]:
        for number, table in enumerate(sheet["tables"], start=1):
            print(printable(f"{sheet['reference']}, table {number}"), flush=True)
            numbers = [str(column + 1) for column in range(len(table[0]))]
            print_table(numbers, ([shown(cell) for cell in cells] for cells in table))
            print()


def _tell(news: str) -> None:
    print(printable(news), file=sys.stderr)
