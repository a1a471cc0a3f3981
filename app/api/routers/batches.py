"""What can be done to a batch, or to one of its pages, after it has been read."""

from functools import partial
from typing import Annotated, ClassVar

from fastapi import Path, Request
from pydantic import BeforeValidator, Field

from app.api.guards import CLIENT, Routes, TheCaller, TheService
from app.api.paging import Id, Items
from app.api.request_context import context_of
from app.api.routers.recognition import MAX_REQUEST_BYTES
from app.api.routers.templates import PageRequest
from app.api.spot_checks import draw_sample
from app.api.submissions import OptionsBody
from app.errors import Conflict, NotFound
from app.jobs.replacing import read_in_place
from app.names import Name
from app.serving.requests import OneOrMore, TemplateReference
from app.store.batches import template_for
from app.store.rereads import Reread, RereadOptions
from model.errors import BadInput
from model.limits import MAX_PAGES_PER_SHEET
from model.pages.form import Form
from model.pages.orientation import Turn
from model.schema import Page

routes = Routes("/api/v1", "documents")

BatchName = Annotated[Name, Path()]


class SpotCheckRequest(OptionsBody, extra="forbid"):
    size: int = Field(50, ge=1, le=1000, description="How many fields to draw; by default 50.")


class RereadRequest(OptionsBody, extra="forbid", use_attribute_docstrings=True):
    lists: ClassVar = ("template",)

    template: Annotated[list[TemplateReference], OneOrMore] = Field(
        [], max_length=MAX_PAGES_PER_SHEET
    )
    """As for an upload, and the batch's own may have been deleted. Without it, each page is read
    with the template that it has."""
    pages_per_sheet: int | None = Field(None, ge=1, le=MAX_PAGES_PER_SHEET)
    """With `template`; by default, as many as before."""
    learn: bool = False
    """First adapt the reader to the batch's labels, and use it if it does better on unseen ones."""


class PageRereadRequest(OptionsBody, extra="forbid", use_attribute_docstrings=True):
    part: int | None = Field(None, ge=0)
    """Which page of its form it is, from 0. If it does not match that, its fields are typed."""
    turn: Annotated[Turn, BeforeValidator(str)] = "auto"
    """The degrees clockwise by which a page of tables lies turned."""


@routes.post("/batches/{name:path}/reread", CLIENT, status_code=202)
async def reread_batch(
    service: TheService, caller: TheCaller, name: BatchName, body: RereadRequest
) -> Reread:
    """Queue the batch's pages to be read again from their pictures.

    Each entry keeps its id, and one that has a label stays as it is.
    """
    if body.pages_per_sheet and not body.template:
        raise BadInput("`pages_per_sheet` goes with `template`.", code="invalid_request")
    store = service.store

    def start() -> Reread:
        ids = tuple(template_for(store, name, each, caller.write_scope) for each in body.template)
        if ids:  # any fault in them is for the caller to hear of, and not for each page
            Form.of([service.templates.get(id) for id in ids])
        options = RereadOptions(templates=ids, **body.model_dump(exclude={"template"}))
        # A reviewer may have anyone's pages read again, but not change their fields.
        return store.rereads.start(name, caller.write_scope if ids else caller.read_scope, options)

    return await service.bulk_database.run(start)


@routes.get("/batches/{name:path}/reread", CLIENT)
async def get_reread(service: TheService, caller: TheCaller, name: BatchName) -> Reread:
    """The batch's latest, and how far it has come."""
    latest = service.store.rereads.latest
    if reread := await service.bulk_database.run(latest, name, caller.read_scope):
        return reread
    raise NotFound("No batch of that name has been read again.")


@routes.post("/pages/{id}/reread", CLIENT, status_code=202)
async def reread_page(
    service: TheService, caller: TheCaller, id: Id, body: PageRereadRequest
) -> Reread:
    """Queue one page of a batch to be read again. What you say of it holds for later readings."""
    store, scope = service.store, caller.read_scope

    def start() -> Reread:
        parts = len(store.pages.form(store.pages.get(id, scope).form).parts)
        if body.part is not None and body.part >= parts:
            raise BadInput(f"The page's form has {parts} parts, which count from 0.")
        if not (batch := store.uploads.job(id).batch):
            raise Conflict("Only a page of a batch can be read again.")
        options = RereadOptions(changes=body.model_dump(exclude_unset=True))
        return store.rereads.start(batch, scope, options, id)

    return await service.bulk_database.run(start)


@routes.post("/pages/{id}/replace", CLIENT.up_to(MAX_REQUEST_BYTES))
async def replace_page(
    service: TheService, caller: TheCaller, request: Request, id: Id, body: PageRequest
) -> Page:
    """Read this file now, and only if it is the same page of the form, put it in the page's place.

    The old page's entries and labels are then deleted.
    """
    get = partial(service.database.run, service.store.pages.get, id, caller.write_scope)
    await get()
    await read_in_place(service, id, body.submission(), body.page, context_of(request).requester)
    return await get()


@routes.post("/batches/{name:path}/spot-check", CLIENT)
async def start_spot_check(
    service: TheService, caller: TheCaller, name: BatchName, body: SpotCheckRequest
) -> Items[str]:
    """Draw a random sample of the fields that have no doubt and no label, in place of any other.

    Label each of these entries. The download's summary then has the result, as `spot_check`.
    """
    ids = await service.bulk_database.run(
        draw_sample, service.store, name, caller.read_scope, body.size
    )
    return Items(items=ids)
