from typing import Annotated

from fastapi import Path, Query, Request, Response
from pydantic import BaseModel, Field

from app.api.bodies import uploaded_file
from app.api.guards import CLIENT, MIB, Routes, TheCaller, TheService
from app.api.openapi import file_body, file_reply
from app.api.paging import Items, attachment
from app.api.routers.recognition import MAX_REQUEST_BYTES
from app.api.submissions import InkBody
from app.names import TEMPLATE_NAME, TEMPLATE_REFERENCE, Name
from app.serving.requests import SheetOptions, TemplateOptions
from app.serving.service import Service
from app.store.templates import TemplateVersion
from model.arrays import Box, Corners, box_of
from model.errors import BadInput
from model.files.archives import is_zip
from model.files.documents import decode_page
from model.files.png import encode_png
from model.files.roster import Roster, read_roster
from model.limits import PAGE_SIDE
from model.pages.templates.proposals import propose_fields
from model.pages.templates.table import TemplateTable
from model.pages.templates.table_proposals import propose_tables
from model.pages.templates.template import Template
from model.schema import Constraints

routes = Routes("/api/v1/templates", "templates")

MAX_ROSTER_BYTES = 16 * MIB

Reference = Annotated[
    str,
    Path(pattern=TEMPLATE_REFERENCE, description="NAME for its newest version, or NAME:VERSION."),
]
IdColumn = Annotated[Name | None, Query(description="Its heading, or its number from 1.")]


class TemplateRequest(TemplateOptions, InkBody):
    """The `image` of a sheet with its regions, or of a template's file."""

    name: str = Field(
        pattern=f"^{TEMPLATE_NAME}$", description="Up to 100 characters, with no `:` or `/`."
    )


class PageRequest(SheetOptions, InkBody):
    """An `image`, and which of its pages."""


class ProposedField(BaseModel):
    kind: str = Field(description="`box`, `cell`, `comb`, `underline`, `tick` or `bubbles`.")
    box: Box
    corners: Corners
    boxes: int | None = Field(description="Of a comb, or of a grid of bubbles.")
    constraints: Constraints = Field(description="For its region. Any `choices` are a guess.")


class Proposals(Items[ProposedField]):
    tables: list[TemplateTable] = Field(
        description="For a template's `tables`. `items` has their cells too, as single fields."
    )


@routes.post("", CLIENT.up_to(MAX_REQUEST_BYTES), status_code=201)
async def add_template(
    service: TheService, caller: TheCaller, body: TemplateRequest
) -> TemplateVersion:
    """Store a picture of one sheet with its `regions` and `tables`, or else an exported file."""
    template, file = await service.large_images.run(_made, body.submission().content, body)
    add = service.store.templates.add
    return await service.bulk_database.run(add, body.name, caller.owner, template, file)


@routes.post("/proposals", CLIENT.up_to(MAX_REQUEST_BYTES))
async def propose(service: TheService, body: PageRequest) -> Proposals:
    """Find the tables, spaces, check boxes and bubbles of an upright sheet. Nothing is stored."""
    data = body.submission().content
    reader = (await service.reader_engine(None)).reader
    picture = await service.large_images.run(decode_page, data, body.page, PAGE_SIDE)
    found = await service.large_images.run(propose_fields, reader, picture)
    return Proposals(
        tables=await service.large_images.run(propose_tables, reader, picture),
        items=[
            ProposedField(
                kind=f.name,
                box=box_of(f.quad),
                corners=f.corners,
                boxes=f.constraints.boxes,
                constraints=f.constraints,
            )
            for f in found
        ],
    )


@routes.get("", CLIENT)
async def list_templates(service: TheService, caller: TheCaller) -> Items[TemplateVersion]:
    """Every version, by name and then newest first."""
    return Items(
        items=await service.bulk_database.run(service.store.templates.all, caller.write_scope)
    )


@routes.get("/{name}", CLIENT)
async def get_template(service: TheService, caller: TheCaller, name: Reference) -> TemplateVersion:
    return await service.database.run(service.store.templates.find, name, caller.write_scope)


@routes.delete("/{name}", CLIENT, status_code=204)
async def delete_template(service: TheService, caller: TheCaller, name: Reference) -> None:
    """A bare name deletes all its versions. Sheets that have been read stay as they are."""
    await service.bulk_database.run(service.store.templates.delete, name, caller.write_scope)


@routes.get("/{name}/file", CLIENT, **file_reply("application/zip"))
async def export_template(service: TheService, caller: TheCaller, name: Reference) -> Response:
    """The one file that `inkdigit read --template` takes, and that can be posted elsewhere."""
    version = await get_template(service, caller, name)
    # Not the stored bytes: a file from an earlier release has handwriting in its fields.
    file = await service.long_work.run((await _loaded(service, version)).to_bytes)
    return Response(file, headers=attachment(f"{version.name}.ink"), media_type="application/zip")


@routes.get("/{name}/picture", CLIENT, **file_reply("image/png"))
async def get_template_picture(service: TheService, caller: TheCaller, name: Reference) -> Response:
    """In grey, with its fields blanked. It may be smaller than the template's `size`."""
    template = await _loaded(service, await get_template(service, caller, name))
    png = await service.long_work.run(encode_png, template.picture.grey)
    return Response(png, media_type="image/png")


@routes.get("/{name}/rosters", CLIENT)
async def get_rosters(service: TheService, caller: TheCaller, name: Reference) -> dict[str, Roster]:
    """By region or TABLE.COLUMN, with their rows."""
    return dict((await _loaded(service, await get_template(service, caller, name))).rosters)


@routes.post(
    "/{name}/rosters", CLIENT.up_to(MAX_ROSTER_BYTES), status_code=201, openapi_extra=file_body()
)
async def add_roster(
    service: TheService,
    caller: TheCaller,
    request: Request,
    name: Reference,
    region: Annotated[Name, Query(description="The field that holds the ids, or TABLE.COLUMN.")],
    column: IdColumn = None,
) -> TemplateVersion:
    """Make a new version, in which a field's choices are the ids of this CSV or xlsx file."""
    data = (await uploaded_file(request)).content
    version = await get_template(service, caller, name)
    roster = await service.long_work.run(read_roster, data, column)
    template = (await _loaded(service, version)).with_roster(region, roster)
    file = await service.long_work.run(template.to_bytes)
    add = service.store.templates.add
    return await service.bulk_database.run(add, version.name, version.owner, template, file)


async def _loaded(service: Service, version: TemplateVersion) -> Template:
    return await service.long_work.run(service.templates.get, version.id)


def _made(data: bytes, options: TemplateOptions) -> tuple[Template, bytes]:
    if not is_zip(data):
        template = options.template_of(data)
        return template, template.to_bytes()
    described = options.regions or options.tables or options.sums or options.rosters
    if described or options.pages_per_sheet > 1:
        raise BadInput(
            "A template's file has its own fields, sums and pages. Send only a `name` with it."
        )
    return Template.from_bytes(data), data
