"""What it takes to make a template by eye. Nothing here is stored."""

import base64
from functools import cache
from typing import Literal, Self

from fastapi import Request, Response
from pydantic import BaseModel

from app.api.bodies import uploaded_file
from app.api.guards import CLIENT, Routes, TheService
from app.api.openapi import AS_SET, file_body, file_reply
from app.api.paging import attachment
from app.api.routers.recognition import MAX_REQUEST_BYTES
from app.api.routers.templates import MAX_ROSTER_BYTES, IdColumn, PageRequest
from app.api.submissions import InkBody
from app.serving.answering import form_reply
from app.serving.replies import FormReply
from app.serving.requests import PageNumber, TemplateOptions
from app.store.encodings import encode_page
from model.errors import BadInput
from model.files.documents import Document, decode_page
from model.files.images import Picture
from model.files.roster import Roster, read_roster
from model.limits import PAGE_SIDE

routes = Routes("/api/v1", "templates")

SampleName = Literal["form.png", "form.json", "form.ink", "roster.csv", "scans.pdf", "table.jpg"]


class Preview(BaseModel, use_attribute_docstrings=True):
    picture: str
    """A grey JPEG, as a data URL. It may be smaller than `size`."""
    size: tuple[int, int]
    """The width and height that boxes and corners are measured in."""
    pages: int
    """How many the file has."""

    @classmethod
    def of(cls, picture: Picture, pages: int) -> Self:
        jpeg = base64.b64encode(encode_page(picture.grey)).decode()
        return cls(picture=f"data:image/jpeg;base64,{jpeg}", size=picture.size, pages=pages)


class TrialRequest(TemplateOptions, InkBody):
    """It needs two files, and so a form."""

    max_files = 2
    other_page: PageNumber | None = None


@routes.post("/drafts/preview", CLIENT.up_to(MAX_REQUEST_BYTES))
async def preview_page(service: TheService, body: PageRequest) -> Preview:
    """A page of any file as the service sees it: by default, the first."""
    return await service.large_images.run(_preview, body.submission().content, body.page or 1)


@routes.post("/drafts/roster", CLIENT.up_to(MAX_ROSTER_BYTES), openapi_extra=file_body())
async def parse_roster(service: TheService, request: Request, column: IdColumn = None) -> Roster:
    """A CSV or xlsx file, as a template's `rosters` take it."""
    data = (await uploaded_file(request)).content
    return await service.long_work.run(read_roster, data, column)


@routes.post("/drafts/trial", CLIENT.up_to(MAX_REQUEST_BYTES), **AS_SET)
async def try_template(service: TheService, body: TrialRequest) -> FormReply:
    """Make a template of the first `file`, and read the second by it.

    The options are those of `POST /templates` without a `name`, and the second's `other_page`.
    """
    if len(sent := body.submissions()) != 2:
        raise BadInput("Send two files: the template's sheet, and then the sheet to read.")
    engine = await service.reader_engine(None)

    def read() -> FormReply:
        template = body.template_of(sent[0].content)
        picture = decode_page(sent[1].content, body.other_page, PAGE_SIDE)
        if (page := engine.reader.read(picture, [template])).failure:
            raise page.failure
        return form_reply(page, engine.answers(page), template)

    return await service.large_images.run(read)


@routes.get("/samples/{name}", CLIENT, **file_reply())
async def get_sample(service: TheService, name: SampleName) -> Response:
    """The generated files of `inkdigit sample`."""
    file = (await service.large_images.run(_samples))[name]
    return Response(file, headers=attachment(name), media_type="application/octet-stream")


def _preview(data: bytes, page: int) -> Preview:
    with Document(data) as document:
        return Preview.of(document.page(page, PAGE_SIDE), len(document))


@cache
def _samples() -> dict[str, bytes]:
    from model.synthesis.sample_files import sample_files  # slow, and most services never need it

    return sample_files()
