from functools import partial
from typing import Annotated

from fastapi import Query, Request, Response

from app.api.guards import CLIENT, MIB, Routes, TheCaller, TheService
from app.api.openapi import file_reply
from app.api.paging import Id, Paged, Paging, page_of
from app.api.request_context import context_of
from app.api.schemas import UploadRequest
from app.jobs.uploads import submit
from app.names import Name
from app.store.batches import DescribedBatch, describe_batches
from app.store.encodings import for_review
from app.store.uploads import Upload
from model.digests import digest_of
from model.errors import TooLarge
from model.files.archives import unpacked_size
from model.schema import Page

routes = Routes("/api/v1", "documents")

MAX_UPLOAD_BYTES = 200 * MIB  # below the default budget, so that it shuts out no other request


class UploadSearch(Paging):
    batch: Name | None = None


@routes.post("/documents", CLIENT.up_to(MAX_UPLOAD_BYTES), status_code=202)
async def post_document(
    service: TheService, caller: TheCaller, request: Request, body: UploadRequest
) -> Upload:
    """Queue the pages of images, PDFs, TIFFs and zips. What the batch has already adds nothing."""
    await service.database.run(service.store.database.check_room)
    sent = body.submissions()
    # A zip counts as the files in it, against the route's limit and the process's budget.
    size = await service.uploads.run(lambda: sum(unpacked_size(file.content) for file in sent))
    if size > MAX_UPLOAD_BYTES:
        raise TooLarge(
            f"The upload unpacks to over {MAX_UPLOAD_BYTES // MIB} MiB. Send less at a time."
        )
    context = context_of(request)
    context.hold(max(size - context.held, 0))
    batch = body.batch or f"document {(await service.uploads.run(digest_of, sent))[:8]}"
    return await service.uploads.run(
        submit,
        service.store,
        service.templates,
        sent,
        body,
        batch,
        caller.write_scope,
        caller.read_scope,
        body.expected,
    )


@routes.get("/documents", CLIENT)
async def list_documents(
    service: TheService, caller: TheCaller, search: Annotated[UploadSearch, Query()]
) -> Paged[Upload]:
    """Newest first, without their pages."""
    find = partial(service.store.uploads.page, search.batch, caller.read_scope)
    return await page_of(service.bulk_database, find, search)


@routes.get("/piles", CLIENT)
async def list_piles(
    service: TheService, caller: TheCaller, search: Annotated[UploadSearch, Query()]
) -> Paged[DescribedBatch]:
    """Each batch that has uploads, as far as your key sent it, and how it is read."""
    find = partial(describe_batches, service.store, search.batch, caller.read_scope)
    return await page_of(service.bulk_database, find, search, lambda batch: batch.document)


@routes.get("/documents/{id}", CLIENT)
async def get_document(
    service: TheService,
    caller: TheCaller,
    id: Id,
    pages: Annotated[bool, Query(description="False leaves out each page's state.")] = True,
) -> Upload:
    get = service.store.uploads.get
    return await service.bulk_database.run(get, id, caller.read_scope, with_pages=pages)


@routes.delete("/documents/{id}", CLIENT, status_code=204)
async def delete_document(service: TheService, caller: TheCaller, id: Id) -> None:
    """Cancel what is still unread, and delete its pages with their entries and labels."""
    await service.bulk_database.run(service.store.uploads.get, id, caller.write_scope)
    await service.bulk_database.run(service.store.erasure.upload, id)


@routes.get("/pages/{id}", CLIENT)
async def get_page(service: TheService, caller: TheCaller, id: Id) -> Page:
    """An entry's `sheet` is its page's id."""
    return await service.database.run(service.store.pages.get, id, caller.read_scope)


@routes.get("/pages/{id}/picture", CLIENT, **file_reply("image/jpeg"))
async def get_page_picture(service: TheService, caller: TheCaller, id: Id) -> Response:
    """In grey, and perhaps smaller than the `size` that its fields' corners are measured in."""
    await get_page(service, caller, id)
    stored = await service.database.run(service.store.pages.picture, id)
    return Response(await service.small_images.run(for_review, stored), media_type="image/jpeg")


@routes.delete("/pages/{id}", CLIENT, status_code=204)
async def delete_page(service: TheService, caller: TheCaller, id: Id) -> None:
    """Take it out of its batch, with its entries and labels."""
    await service.database.run(service.store.pages.get, id, caller.write_scope)
    await service.bulk_database.run(service.store.erasure.page, id)
