"""Lists, and the parameters that several routers share."""

from collections.abc import AsyncIterator, Callable, Iterator
from operator import attrgetter
from typing import Annotated, Any, Generic, TypeVar
from urllib.parse import quote

from fastapi import Path
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from app.serving.executors import DatabaseExecutor
from app.serving.service import Service
from app.store.ids import ID_PATTERN

T = TypeVar("T")

Id = Annotated[str, Path(pattern=r"^[\w-]{1,64}$")]


class Items(BaseModel, Generic[T]):
    items: list[T]


class Paged(Items[T], Generic[T]):
    next_cursor: str | None = Field(description="Pass it as `cursor`; null on the last page.")


class Paging(BaseModel, frozen=True):
    limit: int = Field(50, ge=1, le=1000)
    cursor: str | None = Field(None, pattern=ID_PATTERN, description="A page's `next_cursor`.")


async def page_of(
    database: DatabaseExecutor,
    find: Callable[[int, str | None], list[T]],
    paging: Paging,
    cursor: Callable[[Any], str] = attrgetter("id"),
) -> Paged[T]:
    """`find` takes a limit and a cursor. One more is asked for, to learn whether any follow."""
    found = await database.run(find, paging.limit + 1, paging.cursor)
    items = found[: paging.limit]
    return Paged(items=items, next_cursor=cursor(items[-1]) if found[paging.limit :] else None)


async def download(
    service: Service, pieces: Iterator[bytes], media_type: str, filename: str | None
) -> StreamingResponse:
    """Pieces are made on the executor that waits its turn: a refusal would cut the file short."""

    async def made() -> AsyncIterator[bytes]:
        while (piece := await service.bulk_database.run(lambda: next(pieces, None))) is not None:
            if piece:
                yield piece

    async def whole() -> AsyncIterator[bytes]:
        yield first
        async for piece in rest:
            yield piece

    first = await anext(rest := made())  # while a failure can still be answered with a status
    return StreamingResponse(whole(), 200, attachment(filename) if filename else None, media_type)


def attachment(filename: str) -> dict[str, str]:
    quoted = quote(filename, safe="")
    named = f'filename="{filename}"' if quoted == filename else f"filename*=UTF-8''{quoted}"
    return {"Content-Disposition": f"attachment; {named}"}
