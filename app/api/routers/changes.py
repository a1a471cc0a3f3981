from typing import Annotated

from fastapi import Query
from pydantic import Field

from app.api.access import Role
from app.api.guards import TheCaller, TheService, allow, guarded_router
from app.api.paging import Paging
from app.store.feed import Changes

router = guarded_router("/api/v1", "log")


class FeedPaging(Paging):
    cursor: str | None = Field(None, pattern="^[0-9]{1,18}$", description="The last `next_cursor`.")


@router.get("/changes")
@allow(Role.CLIENT)
async def list_changes(
    service: TheService, caller: TheCaller, paging: Annotated[FeedPaging, Query()]
) -> Changes:
    """Entries that were logged, labelled or deleted since the cursor. A client gets its own."""
    after = service.store.feed.after
    return await service.bulk_database.run(
        after, int(paging.cursor or 0), paging.limit, caller.read_scope
    )
