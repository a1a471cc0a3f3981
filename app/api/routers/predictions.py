from typing import Annotated, Literal

from fastapi import Query, Response
from pydantic import BaseModel, Field

from app.api.access import Caller, Role
from app.api.guards import TheCaller, TheService, allow, guarded_router
from app.api.openapi import files
from app.api.paging import Id, Page, Paging, csv_download, page_of
from app.serving.exports import entries_csv
from app.serving.service import Service
from app.store.entries import Entry, Filters, Text
from app.store.predictions import no_entry

router = guarded_router("/api/v1/predictions", "log")


class Search(Paging, Filters):
    thumbnails: bool = Field(False, description="Add each entry's frame as a data URL.")
    format: Literal["json", "csv"] = Field("json", description="CSV holds every match, unpaged.")


class Correction(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    label: Text = Field(description="What was really written; empty for nothing.", examples=["7"])


@router.get("", response_model=Page[Entry], responses=files("text/csv"))
@allow(Role.ADMIN)
async def list_predictions(
    service: TheService, search: Annotated[Search, Query()]
) -> Page[Entry] | Response:
    """The log, newest first."""
    if search.format == "csv":
        return await csv_download("predictions", entries_csv(service, search))
    history = service.store.predictions.history
    found = await service.bulk_database.run(
        history, search, search.limit + 1, search.cursor, thumbnails=search.thumbnails
    )
    return page_of(found, search.limit, lambda entry: entry.id)


@router.get("/{id}")
@allow(Role.CLIENT)
async def get_prediction(service: TheService, caller: TheCaller, id: Id) -> Entry:
    return await _own_entry(service, caller, id)


@router.delete("/{id}", status_code=204)
@allow(Role.ADMIN)
async def delete_prediction(service: TheService, id: Id) -> None:
    """Delete the entry, with its frame and its ink."""
    await service.database.run(service.store.predictions.delete, id)


@router.put("/{id}/label")
@allow(Role.CLIENT)
async def set_label(service: TheService, caller: TheCaller, id: Id, body: Correction) -> Entry:
    """Say what was really written. Giving the answer itself confirms it."""
    await _own_entry(service, caller, id)
    return await service.database.run(service.store.predictions.set_label, id, body.label.strip())


@router.delete("/{id}/label")
@allow(Role.CLIENT)
async def withdraw_label(service: TheService, caller: TheCaller, id: Id) -> Entry:
    """Put the entry back in the review queue."""
    await _own_entry(service, caller, id)
    return await service.database.run(service.store.predictions.set_label, id, None)


@router.get("/{id}/frame", response_class=Response, responses=files("image/png"))
@allow(Role.CLIENT)
async def get_frame(service: TheService, caller: TheCaller, id: Id) -> Response:
    """What the net saw."""
    await _own_entry(service, caller, id)
    png = await service.database.run(service.store.predictions.frame, id)
    return Response(png, media_type="image/png")


@router.get(
    "/{id}/ink",
    response_class=Response,
    responses=files("image/png", "image/jpeg", "application/json"),
)
@allow(Role.CLIENT)
async def get_ink(service: TheService, caller: TheCaller, id: Id) -> Response:
    """What was written: the strokes, or a small grey crop of the image."""
    await _own_entry(service, caller, id)
    ink = await service.database.run(service.store.predictions.ink, id)
    return Response(ink.data, media_type=ink.media_type)


async def _own_entry(service: Service, caller: Caller, id: str) -> Entry:
    entry = await service.database.run(service.store.predictions.get, id)
    if caller.role is not Role.ADMIN and entry.owner != caller.owner:
        raise no_entry(id)  # another key's entry is not even admitted to exist
    return entry
