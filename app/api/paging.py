"""Lists, and the parameters that several routers share."""

from collections.abc import AsyncIterator, Callable
from typing import Annotated, Generic, TypeVar
from urllib.parse import quote

from fastapi import Path
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from app.store.ids import ID_PATTERN

T = TypeVar("T")

Id = Annotated[str, Path(pattern=r"^[\w-]{1,64}$")]


class Items(BaseModel, Generic[T]):
    items: list[T]


class Page(Items[T], Generic[T]):
    next_cursor: str | None = Field(description="Pass it as `cursor`; null on the last page.")


class Paging(BaseModel, frozen=True):
    limit: int = Field(50, ge=1, le=1000)
    cursor: str | None = Field(None, pattern=ID_PATTERN, description="A page's `next_cursor`.")


def page_of(found: list[T], limit: int, cursor: Callable[[T], str]) -> Page[T]:
    """`found` is the result of asking for one more than `limit`."""
    more = len(found) > limit
    return Page(items=found[:limit], next_cursor=cursor(found[limit - 1]) if more else None)


async def csv_download(name: str, chunks: AsyncIterator[str]) -> StreamingResponse:
    first = await anext(chunks)  # while a failure can still be answered with a status

    async def whole() -> AsyncIterator[str]:
        yield first
        async for chunk in chunks:
            yield chunk

    return StreamingResponse(whole(), headers=attachment(f"{name}.csv"), media_type="text/csv")


def attachment(filename: str) -> dict[str, str]:
    quoted = quote(filename, safe="")
    named = f'filename="{filename}"' if quoted == filename else f"filename*=UTF-8''{quoted}"
    return {"Content-Disposition": f"attachment; {named}"}
