from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from app.api.access import Role
from app.api.guards import TheService, allow, guarded_router
from app.api.openapi import files
from app.api.paging import Items, Page, Paging, csv_download, page_of
from app.serving.exports import sheets_csv
from app.store.entries import Entry, Name
from app.store.tallies import Batch, VersionCounts

router = guarded_router("/api/v1", "review")


class QueueSearch(Paging):
    cursor: str | None = Field(None, pattern=r"^[0-9](\.[0-9]+)?(e-[0-9]+)?_[0-9a-f]{32}$")
    batch: Name | None = None
    doubts: bool = Field(False, description="Only `unsure` and `not_a_digit`.")
    thumbnails: bool = Field(False, description="Add each entry's frame as a data URL.")


@router.get("/review")
@allow(Role.ADMIN)
async def review_queue(service: TheService, search: Annotated[QueueSearch, Query()]) -> Page[Entry]:
    """Unreviewed entries, least sure first: doubts, then blanks, then accepted answers."""
    rank, _, id = (search.cursor or "").partition("_")
    found = await service.database.run(
        service.store.predictions.queue,
        search.batch,
        search.limit + 1,
        (float(rank), id) if search.cursor else None,
        doubts_only=search.doubts,
        thumbnails=search.thumbnails,
    )
    return page_of(found, search.limit, lambda entry: f"{entry.review_rank!r}_{entry.id}")


@router.get("/batches")
@allow(Role.ADMIN)
async def list_batches(service: TheService, paging: Annotated[Paging, Query()]) -> Page[Batch]:
    """Batches, newest first, with how far their review has come."""
    by_batch = service.store.tallies.by_batch
    found = await service.database.run(by_batch, paging.limit + 1, paging.cursor)
    return page_of(found, paging.limit, lambda batch: batch.first_id)


@router.get("/sheets", response_class=Response, responses=files("text/csv"))
@allow(Role.ADMIN)
async def export_sheets(service: TheService, batch: Annotated[Name, Query()]) -> Response:
    """A batch as CSV: a row for each sheet, a column for each region, corrections applied.

    The last column, `needs_review`, names the doubtful fields that nobody has reviewed.
    """
    return await csv_download(batch, sheets_csv(service, batch))


@router.get("/statistics")
@allow(Role.ADMIN)
async def statistics(service: TheService) -> Items[VersionCounts]:
    """For each model version in the log: volume, share accepted, and error among the reviewed."""
    return Items(items=await service.database.run(service.store.tallies.by_version))
