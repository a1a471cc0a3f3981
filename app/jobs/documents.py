"""From uploaded files to a job for each of their pages."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from app.serving.engines import DEFAULT_READER
from app.serving.requests import DocumentOptions, Submission
from app.serving.template_cache import TemplateCache
from app.store import Store
from app.store.documents import Document, Instructions
from app.store.entries import printable_name
from app.store.forms import Form
from app.store.ids import new_ids
from app.store.models import parse_reference
from app.store.pages import NewPage, Outcome, file_digest
from app.store.record import Reach
from model.errors import BadInput, TooLarge
from model.files.archives import is_zip, unpacked
from model.files.documents import page_count
from model.files.input_limits import MAX_PAGES

WAITING = Outcome("waiting")


def submit(
    store: Store,
    templates: TemplateCache,
    files: Iterable[Submission],
    options: DocumentOptions,
    batch: str,
    reach: Reach,
) -> Document:
    """A file that cannot be opened becomes one failed page. One that the batch has adds nothing."""
    form, instructions = _plan(store, templates, options, reach)
    pages: list[tuple[NewPage, Outcome]] = []
    try:
        for name, data in _opened(files):
            blank = NewPage("", batch, reach.owner, printable_name(name), None, "", form)
            pages += _pages_of(store, blank, data, options.page)
            if len(pages) > MAX_PAGES:
                raise TooLarge(f"A document may have {MAX_PAGES:,} pages. Send them in parts.")
        ids = new_ids(len(pages))
        pages = [
            (replace(page, id=id), state) for id, (page, state) in zip(ids, pages, strict=True)
        ]
        id, added = store.documents.add(pages, instructions)
    finally:
        store.documents.release_files(list({page.file for page, _ in pages if page.file}))

    names = dict.fromkeys((page.reference, page.digest) for page, _ in pages)
    new = {(page.reference, page.digest) for page in added}
    duplicates = [name or "" for name, digest in names if (name, digest) not in new]
    document = store.documents.get(id, reach, with_pages=True)
    return document.model_copy(update={"duplicates": duplicates})


def _plan(
    store: Store, templates: TemplateCache, options: DocumentOptions, reach: Reach
) -> tuple[Form, Instructions]:
    """The versions are fixed now, so that every page is read alike."""
    model = store.models.find(*parse_reference(options.model or DEFAULT_READER))
    if model.task != "reader":
        raise BadInput(f"{model} is no reader. Name another model.", code="wrong_task")
    versions = [store.templates.find(reference, reach) for reference in options.template]
    if len({version.name for version in versions}) < len(versions):
        raise BadInput("Each page of a form needs a template of its own name.")
    instructions = Instructions(
        templates=tuple(version.id for version in versions),
        model=str(model),
        method=options.method,
        min_confidence=options.min_confidence,
        pages_per_sheet=options.pages_per_sheet,
    )
    if options.tables:
        return Form(cells=options.constraints, columns=options.by_column), instructions
    return templates.form(versions, options.pages_per_sheet), instructions


def _opened(files: Iterable[Submission]) -> Iterator[tuple[str | None, bytes | BadInput]]:
    for file in files:
        try:
            if is_zip(file.content):
                folder = f"{file.reference}/" if file.reference else ""
                yield from ((folder + path, data) for path, data in unpacked(file.content))
            else:
                yield file.reference, file.content
        except BadInput as error:
            yield file.reference, error


def _pages_of(
    store: Store, page: NewPage, data: bytes | BadInput, only: int | None
) -> list[tuple[NewPage, Outcome]]:
    content = data if isinstance(data, bytes) else b""
    page = replace(page, digest=file_digest(page.reference, content))
    try:
        if isinstance(data, BadInput):
            raise data
        count = page_count(data)
    except BadInput as error:
        return [(page, Outcome.of_error(error))]
    page = replace(page, file=store.documents.add_file(data))
    if count == 1 and only in (None, 1):
        return [(page, WAITING)]
    return [(replace(page, number=n), WAITING) for n in ([only] if only else range(1, count + 1))]
