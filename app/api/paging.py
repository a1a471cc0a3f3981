"""Lists, and the parameters that several routers share."""

from collections.abc import AsyncIterator, Callable, Iterator
from typing import Annotated, Generic, TypeVar
from urllib.parse import quote

from fastapi import Path
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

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


def page_of(found: list[T], limit: int, cursor: Callable[[T], str]) -> Paged[T]:
    """`found` is the result of asking for one more than `limit`."""
    more = len(found) > limit
    return Paged(items=found[:limit], next_cursor=cursor(found[limit - 1]) if more else None)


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
