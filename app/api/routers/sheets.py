from functools import partial
from typing import Annotated, Any

from fastapi import Path, Query, Response

from app.api.access import Caller, Role
from app.api.guards import TheCaller, TheService, allow, guarded_router
from app.api.openapi import files
from app.api.paging import Id, Paged, Paging, download, page_of
from app.exports.downloads import MEDIA_TYPES, Sheets, Style, sheets_file
from app.exports.summary import BatchSummary
from app.names import Name
from app.serving.service import Service
from app.store.batches import StoredBatch
from app.store.tallies import Batch

router = guarded_router("/api/v1", "sheets")


class BatchSearch(Paging):
    search: Name | None = None


class BatchStyle(Style):
    batch: Name


DOWNLOAD: dict[str, Any] = {
    "response_class": Response,
    "responses": files(MEDIA_TYPES["csv"], MEDIA_TYPES["xlsx"], json=Sheets | BatchSummary),
}


@router.get("/batches")
@allow(Role.REVIEWER)
async def list_batches(service: TheService, asked: Annotated[BatchSearch, Query()]) -> Paged[Batch]:
    """Batches, newest first, with how far their reading and their review have come.

    `search` is any part of the name.
    """
    find = partial(service.store.tallies.by_batch, search=asked.search)
    return await page_of(service.bulk_database, find, asked, lambda batch: batch.first_id)


@router.delete("/batches/{name:path}", status_code=204)
@allow(Role.ADMIN)
async def delete_batch(service: TheService, name: Annotated[Name, Path()]) -> None:
    """Delete its uploads, pages, entries and labels."""
    await service.bulk_database.run(service.store.erasure.batch, name)


@router.get("/sheets", **DOWNLOAD)
@allow(Role.REVIEWER)
async def export_sheets(
    service: TheService, caller: TheCaller, asked: Annotated[BatchStyle, Query()]
) -> Response:
    """A batch with a row for each sheet and a column for each field, corrections applied.

    The last column, `needs_review`, names the doubts that nobody has reviewed.
    """
    return await _download(service, caller, asked.batch, asked)


@router.get("/documents/{id}/sheets", **DOWNLOAD)
@allow(Role.CLIENT)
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
