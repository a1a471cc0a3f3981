from functools import partial
from typing import Annotated

from fastapi import Path, Query, Response

from app.api.access import Caller
from app.api.guards import ADMIN, CLIENT, REVIEWER, Routes, TheCaller, TheService
from app.api.openapi import file_reply
from app.api.paging import Id, Paged, Paging, download, page_of
from app.exports.downloads import MEDIA_TYPES, Sheets, Style, sheets_file
from app.exports.summary import BatchSummary
from app.names import Name
from app.serving.service import Service
from app.store.batches import StoredBatch
from app.store.tallies import Batch

routes = Routes("/api/v1", "sheets")


class BatchSearch(Paging):
    search: Name | None = None


class BatchStyle(Style):
    batch: Name


DOWNLOAD = file_reply(MEDIA_TYPES["csv"], MEDIA_TYPES["xlsx"], json=Sheets | BatchSummary)


@routes.get("/batches", REVIEWER)
async def list_batches(service: TheService, asked: Annotated[BatchSearch, Query()]) -> Paged[Batch]:
    """Batches, newest first, with how far their reading and their review have come.

    `search` is any part of the name.
    """
    find = partial(service.store.tallies.by_batch, search=asked.search)
    return await page_of(service.bulk_database, find, asked, lambda batch: batch.first_id)


@routes.delete("/batches/{name:path}", ADMIN, status_code=204)
async def delete_batch(service: TheService, name: Annotated[Name, Path()]) -> None:
    """Delete its uploads, pages, entries and labels."""
    await service.bulk_database.run(service.store.erasure.batch, name)


@routes.get("/sheets", REVIEWER, **DOWNLOAD)
async def export_sheets(
    service: TheService, caller: TheCaller, asked: Annotated[BatchStyle, Query()]
) -> Response:
    """A batch with a row for each sheet and a column for each field, corrections applied.

    The last column, `needs_review`, names the doubts that nobody has reviewed.
    """
    return await _download(service, caller, asked.batch, asked)


@routes.get("/documents/{id}/sheets", CLIENT, **DOWNLOAD)
async def export_own_sheets(
    service: TheService, caller: TheCaller, id: Id, style: Annotated[Style, Query()]
) -> Response:
    """As `/sheets`, for this upload's batch. A client's key gets only the pages that it sent."""
    upload = await service.bulk_database.run(service.store.uploads.get, id, caller.read_scope)
    return await _download(service, caller, upload.batch, style)


async def _download(service: Service, caller: Caller, batch: str, style: Style) -> Response:
    filename = f"{batch}.{style.format}" if style.format in ("csv", "xlsx") else None
    stored = await service.bulk_database.run(StoredBatch, service.store, batch, caller.read_scope)
    pieces = sheets_file(stored, style)
    return await download(service, pieces, MEDIA_TYPES[style.format], filename)
