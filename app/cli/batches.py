"""A batch of pages to one file, read here or through a service."""

import re
import shlex
import sys
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from app.cli.destination import Destination
from app.cli.flags import checked
from app.cli.inputs import files_at, name_of
from app.cli.offline import reader_engine
from app.cli.output import follow, print_bytes, print_table, printable, tell
from app.compilation_cache import keep_compiled_networks
from app.cores import compute_on_the_calling_thread, usable_cores
from app.exports.cells import SheetField
from app.exports.downloads import Sheets, Style, sheets_file
from app.exports.headings import field_headings
from app.exports.sheets import Sheet
from app.exports.summary import BatchSummary
from app.serving.requests import UploadOptions
from app.settings import load_settings
from model.digests import digest_of
from model.errors import BadInput
from model.pages.batch import LocalBatch
from model.pages.dispatch import OwnCores
from model.pages.files import File
from model.pages.layouts import Layouts
from model.pages.templates.template import Template
from model.progress import finish
from model.schema import Reading

if TYPE_CHECKING:
    from app.cli.remote import RemoteService

Download = Callable[[Style], Generator[bytes, None, BatchSummary]]

PROBLEMS_SHOWN = 10
IDS_SHOWN = 25


def read_batch(
    paths: Sequence[Path],
    templates: Sequence[str],
    options: UploadOptions,
    to: Destination,
    url: str | None,
    key: str | None,
) -> None:
    style = _style(to)
    files = files_at(paths)
    name = options.batch or f"{name_of(Path(paths[0].name))[:200]} {_digest(files)[:6]}"
    with ExitStack() as stack:
        draw = stack.enter_context(to.opened(paths, options.page))
        if url:
            from app.cli.remote import RemoteService

            service = stack.enter_context(RemoteService(url, key))
            stored = stored_templates(service, templates)
            work = service.read(files, options.model_copy(update={"template": stored}), name)
            download: Download = service.download
        else:
            _prepare_to_read()
            layouts: Layouts = [_template(each) for each in templates] or [options.layout]
            batch = LocalBatch(name, layouts, options.pages_per_sheet)
            reader = reader_engine(options.model).reader_for(options)
            work = batch.read(
                reader, files, options.page, OwnCores(usable_cores(), _prepare_to_read)
            )
            download = partial(sheets_file, batch)
        if repeats := follow(work):
            tell(f"Already in the batch, and not added again: {', '.join(repeats)}")
        summary = _deliver(download, style, to, draw)
    if url:
        tell(service.invitation(name))
        tell(f"Or: inkdigit fetch {shlex.quote(name)} --url {url} -o corrected.xlsx")
    if failed := summary.pages.get("failed"):
        raise BadInput(f"{failed} of the files or pages could not be read. Their rows say why.")
    if not summary.pages.get("read"):
        raise BadInput("No page could be read. The rows say why.")


def _prepare_to_read() -> None:
    compute_on_the_calling_thread()
    keep_compiled_networks(load_settings())
    # A thread that has been in OpenCV for microseconds would wait 5 ms for Python's lock.
    sys.setswitchinterval(1e-4)


def fetch_batch(batch: str, to: Destination, url: str, key: str | None) -> None:
    from app.cli.remote import RemoteService

    style = _style(to)
    with RemoteService(url, key) as service, to.opened() as draw:
        _deliver(partial(service.download, batch=batch), style, to, draw)


def stored_templates(service: "RemoteService", templates: Sequence[str]) -> list[str]:
    """What the service calls them. Those that are files are sent to it."""
    return [
        service.add_template(_template(each)) if Path(each).is_file() else each
        for each in templates
    ]


def _style(to: Destination) -> Style:
    return checked(Style, format="json" if to.format == "table" else to.format, **to.style)


def _digest(files: Sequence[File]) -> str:
    """The same files make the same batch, so that a second run finds the first's corrections."""
    digests = []
    for file in files:
        with suppress(BadInput):  # the file's row will say why
            digests.append(digest_of(file.load()))
    return digest_of(digests)


def _template(path: str) -> Template:
    name = re.sub("[:/]", "-", name_of(Path(Path(path).stem)))[:100]
    try:
        return Template.from_bytes(Path(path).read_bytes(), name)
    except BadInput as error:
        raise BadInput(f"{path}: {error} `inkdigit templates make` writes such files.") from None


def _deliver(
    download: Download, style: Style, to: Destination, draw: Callable[[Iterable[Reading]], object]
) -> BatchSummary:
    if to.format != "table":
        summary = finish(download(style), print_bytes)
    if to.format == "table" or to.overlay:
        batch = Sheets.model_validate_json(b"".join(download(Style(format="json"))))
        summary = batch.summary
        draw(
            Reading(f.text, f.verdict, f.doubt, None, corners=f.corners, printed=f.printed)
            for sheet in batch.sheets
            for _, f in sheet.named_fields()
            if f.verdict
        )
        if to.format == "table":
            _print_sheets(batch)
    for each in summary.problems[:PROBLEMS_SHOWN]:
        tell(f"{each.sheet}: {each.problem}")
    if (more := len(summary.problems) - PROBLEMS_SHOWN) > 0:
        tell(f"…and {more} more problems.")
    tell(" ".join(f"{fact}: {_briefly(value)}." for fact, value in summary.facts()))
    return summary


def _briefly(value: int | list[str]) -> str:
    if isinstance(value, int):
        return str(value)
    more = f" and {len(value) - IDS_SHOWN:,} more" if len(value) > IDS_SHOWN else ""
    return ", ".join(value[:IDS_SHOWN]) + more


def _print_sheets(batch: Sheets) -> None:
    """A question mark follows whatever a person should look at."""

    def shown(cell: SheetField | None) -> str:
        return cell.text + ("?" if cell.doubt else "") if cell else ""

    def row(sheet: Sheet) -> list[str | None]:
        texts = sheet.details | {name: shown(cell) for name, cell in sheet.fields.items()}
        return [sheet.reference, *map(texts.get, batch.columns)]

    if batch.columns:
        print_table(["file", *field_headings(batch.columns, ["file"])], map(row, batch.sheets))
    for sheet in batch.sheets:
        for number, table in enumerate(sheet.tables):
            name, columns = f"table {number + 1}", [str(n + 1) for n in range(len(table[0]))]
            rows = [[shown(cell) for cell in cells] for cells in table]
            if sheet.headings:
                named = sheet.headings[number]
                name, columns = named.name, ["", *named.columns]
                rows = [[row, *texts] for row, texts in zip(named.rows, rows, strict=True)]
            print(printable(f"{sheet.reference}, {name}"), flush=True)
            print_table(columns, rows)
            print()
