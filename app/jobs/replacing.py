"""Putting a new picture in the place of a page, once it has been read as the same form."""

from dataclasses import replace

from app.jobs.layouts import layouts_of
from app.serving.recording import Requester, kept_of, new_entries
from app.serving.requests import Submission
from app.serving.service import Service
from model.errors import BadInput, PageDoesNotMatch
from model.files.documents import Document
from model.pages.files import first_page
from model.schema import Page


async def read_in_place(
    service: Service, id: str, sent: Submission, number: int | None, requester: Requester
) -> None:
    """`number` is the page of the file. If this raises, nothing has changed."""
    store = service.store
    job = await service.database.run(store.uploads.job, id, new_picture=True)
    old, how = job.page, job.how
    layouts = await service.long_work.run(layouts_of, job, store, service.templates)
    engine = await service.reader_engine(how.model)
    reader = replace(engine.reader, method=how.method, min_confidence=how.min_confidence)

    def read() -> Page:
        page = first_page(sent.reference, sent.content)
        page = page.replace(id=id, number=number, owner=old.owner, form=old.form)
        with Document(sent.content) as document:
            return reader.read_page(document, page, layouts)

    page = await service.executor_for(sent, page=True).run(read)
    _check_fit(page, old)
    requester = replace(requester, scope=requester.scope._replace(owner=old.owner))
    entries = new_entries(engine.answers(page), job.batch, requester, service.settings)
    kept = kept_of(page, service.settings)
    await service.bulk_database.run(store.erasure.replace_page, kept, entries)


def _check_fit(page: Page, old: Page) -> None:
    if page.failure:
        raise page.failure
    if page.state != "read":
        raise BadInput("No table was found on the new page, so the old one was kept.")
    if old.part not in (None, page.part):
        raise PageDoesNotMatch("This is another page of the form, so the old one was kept.")
