from typing import Annotated

from fastapi import Query
from pydantic import Field

from app.api.guards import CLIENT, Routes, TheCaller, TheService
from app.api.paging import Paging
from app.store.feed import Changes

routes = Routes("/api/v1", "log")


class FeedPaging(Paging):
    cursor: str | None = Field(None, pattern="^[0-9]{1,18}$", description="The last `next_cursor`.")


@routes.get("/changes", CLIENT)
async def list_changes(
    service: TheService, caller: TheCaller, paging: Annotated[FeedPaging, Query()]
) -> Changes:
    """Entries that were logged, labelled or deleted since the cursor. A client gets its own."""
    after = service.store.feed.after
    return await service.bulk_database.run(
        after, int(paging.cursor or 0), paging.limit, caller.read_scope
    )
