from functools import partial
from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, Field

from app.api.guards import REVIEWER, Routes, TheService
from app.api.paging import Items, Paged, Paging, page_of
from app.names import Name
from app.store.entries import Entry
from app.store.tallies import VersionCounts

routes = Routes("/api/v1", "review")


class QueueFilters(BaseModel, frozen=True):
    batch: Name | None = None
    doubts: bool = Field(False, description="Only `unsure` and `not_a_digit`.")
    thumbnails: bool = Field(False, description="Add each entry's frame as a data URL.")


class QueueSearch(Paging, QueueFilters):
    cursor: str | None = Field(None, pattern=r"^[0-9](\.[0-9]+)?(e-[0-9]+)?_[0-9a-f]{32}$")


class Claim(QueueFilters, extra="forbid"):
    reviewer: Name = Field(description="Any name, so long as no other reviewer has it.")
    limit: int = Field(20, ge=1, le=200)


@routes.get("/review", REVIEWER)
async def review_queue(
    service: TheService, search: Annotated[QueueSearch, Query()]
) -> Paged[Entry]:
    """Unreviewed entries, least sure first: doubts, then blanks, then accepted answers."""
    log = service.store.predictions
    queue = partial(
        log.queue, search.batch, doubts_only=search.doubts, thumbnails=search.thumbnails
    )

    def find(limit: int, cursor: str | None) -> list[Entry]:
        rank, _, id = (cursor or "").partition("_")
        return queue(limit, (float(rank), id) if cursor else None)

    return await page_of(service.database, find, search, lambda e: f"{e.review_rank!r}_{e.id}")


@routes.post("/review/claims", REVIEWER)
async def claim_entries(service: TheService, body: Claim) -> Items[Entry]:
    """The head of the queue, less what other reviewers hold. It is held for five minutes."""
    claim = partial(
        service.store.reviews.claim, doubts_only=body.doubts, thumbnails=body.thumbnails
    )
    return Items(items=await service.database.run(claim, body.reviewer, body.batch, body.limit))


@routes.get("/statistics", REVIEWER)
async def statistics(service: TheService) -> Items[VersionCounts]:
    """For each model version in the log: volume, share accepted, and error among the reviewed."""
    return Items(items=await service.database.run(service.store.tallies.by_version))
