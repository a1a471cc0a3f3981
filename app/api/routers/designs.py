"""Forms that inkdigit lays out and prints."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from app.api.bodies import Body
from app.api.guards import CLIENT, Routes, TheCaller, TheService
from app.api.openapi import file_reply
from app.api.paging import attachment
from app.api.routers.drafts import Preview
from app.api.routers.templates import MAX_ROSTER_BYTES, Reference, get_template
from app.names import TEMPLATE_NAME
from app.store.templates import TemplateVersion
from model.limits import MAX_PAGES_PER_SHEET
from model.pages.design.description import Design

routes = Routes("/api/v1", "templates")

# `publishing` is imported where it is used: it is slow to load, and most services never need it.


class DesignBody(Design, Body, frozen=True):
    """A title, and a list of fields."""


class NamedDesign(DesignBody, frozen=True):
    name: str = Field(
        pattern=f"^{TEMPLATE_NAME}$", description="Up to 100 characters, with no `:` or `/`."
    )


@routes.post("/drafts/design", CLIENT.up_to(MAX_ROSTER_BYTES))
async def preview_design(
    service: TheService,
    body: DesignBody,
    page: Annotated[int, Query(ge=1, le=MAX_PAGES_PER_SHEET, description="From 1.")] = 1,
) -> Preview:
    """A page of a design's first copy; its last, if it has fewer. Nothing is stored."""

    def preview() -> Preview:
        from model.pages.design.publishing import preview_of

        return Preview.of(*preview_of(body, page))

    return await service.large_images.run(preview)


@routes.post("/templates/designs", CLIENT.up_to(MAX_ROSTER_BYTES), status_code=201)
async def add_design(service: TheService, caller: TheCaller, body: NamedDesign) -> TemplateVersion:
    """Lay a form out, and store its template. `/templates/{name}/pdf` then prints it."""

    def add() -> TemplateVersion:
        from model.pages.design.publishing import template_of

        template = template_of(body)
        return service.store.templates.add(body.name, caller.owner, template, template.to_bytes())

    return await service.long_work.run(add)


@routes.get("/templates/{name}/pdf", CLIENT, **file_reply("application/pdf"))
async def print_template(service: TheService, caller: TheCaller, name: Reference) -> Response:
    """Every copy of a form that inkdigit laid out."""
    version = await get_template(service, caller, name)

    def draw() -> bytes:
        from model.pages.design.publishing import reprint

        return reprint(service.templates.get(version.id))

    pdf = await service.long_work.run(draw)
    return Response(pdf, headers=attachment(f"{version.name}.pdf"), media_type="application/pdf")
