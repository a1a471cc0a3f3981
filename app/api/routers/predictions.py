from collections.abc import Iterator
from functools import partial
from typing import Annotated, Literal

from fastapi import Header, Query, Request, Response
from pydantic import BaseModel, Field

from app.api.access import Caller
from app.api.guards import ADMIN, CLIENT, REVIEWER, Routes, TheCaller, TheService
from app.api.labelling import Checking, checked_label
from app.api.openapi import also, file_reply
from app.api.paging import Id, Items, Paged, Paging, download, page_of
from app.exports.csv_text import BOM, csv_lines
from app.names import Name
from app.serving.service import Service
from app.store import Store
from app.store.entries import Entry, Filters, Labeller, Text
from app.store.erasure import Erased
from app.store.labels import LabelChange
from app.store.predictions import no_entry
from model.errors import BadInput

routes = Routes("/api/v1/predictions", "log")

ENTRIES_AT_ONCE = 500
MOST_COUNTED = 10_000
CSV_COLUMNS = (
    *("id", "created_at", "route", "input", "model", "version", "batch", "reference", "region"),
    *("text", "verdict", "reason", "confidence", "label", "labelled_at", "latency_ms"),
)


class Search(Paging, Filters):
    thumbnails: bool = Field(False, description="Add each entry's frame as a data URL.")
    format: Literal["json", "csv"] = Field("json", description="CSV holds every match, unpaged.")


class Count(BaseModel):
    count: int
    more: bool = Field(description=f"Counting stopped at {MOST_COUNTED:,}.")


class Selection(BaseModel):
    reference: Name | None = None
    batch: Name | None = None


class Correction(Checking):
    label: Text = Field(description="What was really written; empty for nothing.", examples=["7"])
    reviewer: Name | None = Field(None, description="A name for the label's history.")


LastSeen = Annotated[
    str | None,
    Header(
        alias="If-Match",
        pattern=r'^(\*|(W/)?"?[0-9]{1,9}"?)$',
        description="The entry's `revision`, or its ETag. If it has changed since: 412.",
    ),
]


@routes.get("", REVIEWER, response_model=Paged[Entry], responses=also("text/csv"))
async def list_predictions(
    service: TheService, search: Annotated[Search, Query()]
) -> Paged[Entry] | Response:
    """The log, newest first."""
    if search.format == "csv":
        pieces = _as_csv(service.store, search)
        return await download(service, pieces, "text/csv", "predictions.csv")
    find = partial(service.store.predictions.history, search, thumbnails=search.thumbnails)
    return await page_of(service.bulk_database, find, search)


@routes.get("/count", REVIEWER)
async def count_predictions(service: TheService, filters: Annotated[Filters, Query()]) -> Count:
    """How many of the log's entries match."""
    found = await service.bulk_database.run(
        service.store.predictions.count, filters, MOST_COUNTED + 1
    )
    return Count(count=min(found, MOST_COUNTED), more=found > MOST_COUNTED)


@routes.delete("", CLIENT)
async def erase_predictions(
    service: TheService, caller: TheCaller, which: Annotated[Selection, Query()], request: Request
) -> Erased:
    """Delete the entries and pages that have this `reference`, this `batch`, or both.

    An admin's key deletes everyone's, and any other its own.
    """
    values = which.model_dump(exclude_none=True)
    if not values or await request.body():
        raise BadInput(
            "Say what to delete with `reference` or `batch` in the query, and send no body.",
            code="invalid_request",
        )
    return await service.bulk_database.run(
        service.store.erasure.matching, values, caller.write_scope
    )


@routes.get("/{id}", CLIENT)
async def get_prediction(
    service: TheService, caller: TheCaller, id: Id, response: Response
) -> Entry:
    return _tagged(await _own_entry(service, caller, id), response)


@routes.delete("/{id}", ADMIN, status_code=204)
async def delete_prediction(service: TheService, id: Id) -> None:
    """Delete the entry, with its frame and its ink."""
    await service.database.run(service.store.predictions.delete, id)


@routes.put("/{id}/label", CLIENT)
async def set_label(
    service: TheService,
    caller: TheCaller,
    id: Id,
    body: Correction,
    response: Response,
    last_seen: LastSeen = None,
) -> Entry:
    """Say what was really written. Giving the answer itself confirms it."""
    entry = await _own_entry(service, caller, id)
    label = await service.database.run(checked_label, service.store, entry, body.label, body)
    by = Labeller(caller.owner, body.reviewer, _revision(last_seen))
    store_label = service.store.predictions.set_label
    entry = await service.database.run(store_label, id, label, by, insisted=body.insist)
    return _tagged(entry, response)


@routes.delete("/{id}/label", CLIENT)
async def withdraw_label(
    service: TheService,
    caller: TheCaller,
    id: Id,
    response: Response,
    reviewer: Name | None = None,
    last_seen: LastSeen = None,
) -> Entry:
    """Put the entry back in the review queue."""
    await _own_entry(service, caller, id)
    by = Labeller(caller.owner, reviewer, _revision(last_seen))
    entry = await service.database.run(service.store.predictions.set_label, id, None, by)
    return _tagged(entry, response)


@routes.get("/{id}/labels", CLIENT)
async def list_labels(service: TheService, caller: TheCaller, id: Id) -> Items[LabelChange]:
    """Every change of the label, oldest first, with who made it and when."""
    await _own_entry(service, caller, id)
    return Items(items=await service.database.run(service.store.labels.history, id))


@routes.get("/{id}/frame", CLIENT, **file_reply("image/png"))
async def get_frame(service: TheService, caller: TheCaller, id: Id) -> Response:
    """What the net saw."""
    await _own_entry(service, caller, id)
    png = await service.database.run(service.store.predictions.frame, id)
    return Response(png, media_type="image/png")


@routes.get("/{id}/ink", CLIENT, **file_reply("image/png", "image/jpeg", "application/json"))
async def get_ink(service: TheService, caller: TheCaller, id: Id) -> Response:
    """What was written: the strokes, or a small grey crop of the image."""
    await _own_entry(service, caller, id)
    ink = await service.database.run(service.store.predictions.ink, id)
    return Response(ink.data, media_type=ink.media_type)


async def _own_entry(service: Service, caller: Caller, id: str) -> Entry:
    entry = await service.database.run(service.store.predictions.get, id)
    if not caller.read_scope.everyones and entry.key != caller.owner:
        raise no_entry(id)  # another key's entry is not even admitted to exist
    return entry


def _tagged(entry: Entry, response: Response) -> Entry:
    response.headers["ETag"] = f'"{entry.revision}"'
    return entry


def _revision(tag: str | None) -> int | None:
    return None if tag in (None, "*") else int(str(tag).strip('W/"'))


def _as_csv(store: Store, filters: Filters) -> Iterator[bytes]:
    """One row for each entry, newest first."""
    header, cursor = BOM + csv_lines([CSV_COLUMNS]), None
    while True:
        some = store.predictions.history(filters, ENTRIES_AT_ONCE, cursor)
        named = (vars(e) | {"model": e.model.name, "version": e.model.version} for e in some)
        yield (header + csv_lines([row[name] for name in CSV_COLUMNS] for row in named)).encode()
        if len(some) < ENTRIES_AT_ONCE:
            return
        header, cursor = "", some[-1].id
