from functools import partial
from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, Field

from app.api.guards import CLIENT, MIB, REVIEWER, Routes, TheCaller, TheService
from app.api.labelling import NewLabel, UndoneLabel, change_labels
from app.api.paging import Items, Paged, Paging, page_of
from app.names import Name
from app.store.entries import Entry, Labeller
from app.store.ids import ID_PATTERN
from app.store.labels import Outcome
from app.store.tallies import VersionCounts

routes = Routes("/api/v1", "review")


class QueueFilters(BaseModel, frozen=True):
    batch: Name | None = None
    no_batch: bool = Field(False, description="Only entries that are in no batch.")
    doubts: bool = Field(False, description="Only `unsure` and `not_a_digit`.")
    thumbnails: bool = Field(False, description="Add each entry's frame as a data URL.")


class QueueSearch(Paging, QueueFilters):
    cursor: str | None = Field(None, pattern=r"^[0-9](\.[0-9]+)?(e-[0-9]+)?_[0-9a-f]{32}$")


class Claim(QueueFilters, extra="forbid"):
    reviewer: Name = Field(description="Any name, so long as no other reviewer has it.")
    limit: int = Field(20, ge=1, le=200)
    ids: list[Annotated[str, Field(pattern=ID_PATTERN)]] | None = Field(
        None,
        max_length=1000,
        description="Claim the first of these that are free, in place of the head of the queue, "
        "and give back whatever else this reviewer holds.",
    )


class LabelChanges(BaseModel, extra="forbid"):
    reviewer: Name = Field(description="Any name, so long as no other reviewer has it.")
    changes: list[NewLabel | UndoneLabel] = Field(max_length=500)


@routes.get("/review", REVIEWER)
async def review_queue(
    service: TheService, search: Annotated[QueueSearch, Query()]
) -> Paged[Entry]:
    """Unreviewed entries, least sure first: doubts, then blanks, then accepted answers."""
    log = service.store.predictions
    queue = partial(
        log.queue,
        search.batch,
        doubts_only=search.doubts,
        no_batch=search.no_batch,
        thumbnails=search.thumbnails,
    )

    def find(limit: int, cursor: str | None) -> list[Entry]:
        rank, _, id = (cursor or "").partition("_")
        return queue(limit, (float(rank), id) if cursor else None)

    return await page_of(service.database, find, search, lambda e: f"{e.review_rank!r}_{e.id}")


@routes.post("/review/claims", CLIENT)
async def claim_entries(service: TheService, caller: TheCaller, body: Claim) -> Items[Entry]:
    """The head of the queue, less what other reviewers hold. It is held for five minutes."""
    store, scope = service.store, caller.read_scope

    def claim() -> list[Entry]:
        if body.ids is None:
            ids = store.reviews.claim(
                body.reviewer,
                body.batch,
                body.limit,
                scope,
                doubts_only=body.doubts,
                no_batch=body.no_batch,
            )
        else:
            ids = store.reviews.claim_among(body.reviewer, body.ids, body.limit, scope)
        return store.predictions.some(ids, scope, thumbnails=body.thumbnails)

    return Items(items=await service.database.run(claim))


@routes.post("/labels", CLIENT.up_to(MIB))
async def set_labels(service: TheService, caller: TheCaller, body: LabelChanges) -> Items[Outcome]:
    """Save or undo many labels. Each has its own outcome, and may safely be sent twice.

    An undo takes back only your own change, so another reviewer's equal label stays.
    """
    by = Labeller(caller.owner, body.reviewer)
    outcomes = await service.bulk_database.run(
        change_labels, service.store, body.changes, by, caller.read_scope
    )
    return Items(items=outcomes)


@routes.get("/statistics", REVIEWER)
async def statistics(service: TheService) -> Items[VersionCounts]:
    """For each model version in the log: volume, share accepted, and error among the reviewed."""
    return Items(items=await service.database.run(service.store.tallies.by_version))
