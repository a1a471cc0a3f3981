"""The log as CSV, streamed a page at a time: no long transaction, and no more memory for more."""

from collections.abc import AsyncIterator, Callable, Iterable
from itertools import groupby

from app.errors import NotFound
from app.serving.service import Service
from app.spreadsheet import BOM, csv_lines
from app.store.entries import DOUBTFUL, Entry, Filters

PAGE = 500
WHOLE_IMAGE = "text"  # the column of entries that are not regions of a form

COLUMNS = (
    *("id", "created_at", "route", "input", "model", "version", "batch", "reference", "region"),
    *("text", "verdict", "reason", "confidence", "label", "labelled_at", "latency_ms"),
)

Rows = Iterable[Iterable[object]]


async def entries_csv(service: Service, filters: Filters) -> AsyncIterator[str]:
    """One row for each entry, newest first."""
    header = BOM + csv_lines([COLUMNS])
    async for page in _pages(service, filters, oldest_first=False):
        yield header + await _render(service, _entry_rows, page)
        header = ""


async def sheets_csv(service: Service, batch: str) -> AsyncIterator[str]:
    """One row for each sheet and a column for each region, with corrections applied."""
    regions = await service.bulk_database.run(service.store.predictions.regions, batch)
    if not regions:
        raise NotFound("The log has no such batch. GET /api/v1/batches lists them.")

    def rows(entries: list[Entry]) -> Rows:
        return (_sheet_row(list(fields), regions) for _, fields in groupby(entries, _sheet_of))

    names = [region or WHOLE_IMAGE for region in regions]
    yield BOM + csv_lines([["reference", *names, "needs_review"]])
    unfinished: list[Entry] = []
    async for page in _pages(service, Filters(batch=batch), oldest_first=True):
        entries = unfinished + page
        unfinished = [entry for entry in entries if _sheet_of(entry) == _sheet_of(entries[-1])]
        yield await _render(service, rows, entries[: len(entries) - len(unfinished)])
    yield csv_lines(rows(unfinished))


async def _pages(
    service: Service, filters: Filters, *, oldest_first: bool
) -> AsyncIterator[list[Entry]]:
    history, cursor = service.store.predictions.history, None
    while True:
        page = await service.bulk_database.run(
            history, filters, PAGE, cursor, oldest_first=oldest_first
        )
        yield page
        if len(page) < PAGE:
            return
        cursor = page[-1].id


async def _render(service: Service, rows: Callable[[list[Entry]], Rows], page: list[Entry]) -> str:
    # On the executor that waits its turn: a refusal for overload would cut the download short.
    return await service.bulk_database.run(lambda: csv_lines(rows(page)))


def _entry_rows(entries: list[Entry]) -> Rows:
    for entry in entries:
        values = vars(entry) | {"model": entry.model.name, "version": entry.model.version}
        yield [values[column] for column in COLUMNS]


def _sheet_of(entry: Entry) -> str:
    return entry.sheet or entry.id


def _sheet_row(fields: list[Entry], regions: list[str | None]) -> list[str | None]:
    values = {field.region: field.text if field.label is None else field.label for field in fields}
    doubts = [
        field.region or WHOLE_IMAGE
        for field in fields
        if field.label is None and field.verdict in DOUBTFUL
    ]
    return [fields[0].reference, *map(values.get, regions), "; ".join(doubts)]
