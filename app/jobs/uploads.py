"""From uploaded files to a job for each of their pages."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from app.errors import NotFound
from app.jobs.layouts import layouts_of
from app.serving.engines import DEFAULT_READER
from app.serving.requests import Submission, UploadOptions
from app.serving.template_cache import TemplateCache
from app.store import Store
from app.store.ids import new_ids
from app.store.pages import NewPages
from app.store.record import Scope
from app.store.uploads import Instructions, PageJob, Upload
from model.digests import digest_of
from model.errors import BadInput, TooLarge
from model.limits import MAX_PAGES
from model.pages.files import File, open_files
from model.pages.form import Form
from model.schema import Page


def submit(
    store: Store,
    templates: TemplateCache,
    sent: Sequence[Submission],
    options: UploadOptions,
    batch: str,
    scope: Scope,
    visible: Scope,
    expected: Sequence[str] = (),
) -> Upload:
    """A file that cannot be opened becomes one failed page. One that the batch has adds nothing.

    `visible` takes in the pages that the caller may see, which for a reviewer are anyone's.
    """
    before = _newest_job(store, batch, visible)
    if options.as_before:
        if not before:
            raise NotFound("There is no such batch of pages. GET /api/v1/piles lists yours.")
        how, layouts = before.how, layouts_of(before, store, templates)
        form = Form.of(layouts, store.pages.form(before.page.form).pages)
    else:
        how = _instructions(store, options, scope)
        layouts = [templates.get(id) for id in how.templates] or [options.layout]
        form = Form.of(layouts, options.pages_per_sheet)
    how = how.model_copy(update={"pages_per_sheet": form.pages})
    differs = _differences(store, before, form, how) if before else []
    files = (File(each.reference, partial(_content, each, options)) for each in sent)
    pages = list(_expected_pages(expected))
    stored: dict[str, str] = {}
    try:
        for file in open_files(files, options.page):
            if file.document and file.pages[0].digest not in stored:
                stored[file.pages[0].digest] = store.uploads.add_file(file.data)
            pages += file.pages
            if len(pages) > MAX_PAGES:
                raise TooLarge(f"An upload may have {MAX_PAGES:,} pages. Send them in parts.")
        ids = new_ids(len(pages))
        pages = [p.replace(id=id, owner=scope.owner) for id, p in zip(ids, pages, strict=True)]
        arrived = [each.reference for each in sent]
        id, duplicates = store.uploads.add(NewPages(batch, form, pages, files=stored), how, arrived)
    finally:
        store.uploads.release_files(list(stored.values()))
    upload = store.uploads.get(id, scope, with_pages=True)
    return upload.model_copy(update={"duplicates": duplicates, "differs_in": differs})


def _newest_job(store: Store, batch: str, scope: Scope) -> PageJob | None:
    """How the batch is read, without the turn or the part that a person gave to that one page."""
    if not (page := store.pages.newest(batch, scope)):
        return None
    job = store.uploads.job(page.id)
    return store.uploads.job(page.id, new_picture=bool(job.reread and not job.how.regions))


def _differences(store: Store, before: PageJob, form: Form, how: Instructions) -> list[str]:
    """Of tables, whose options are easily left out. A template or a region holds its own."""
    old = store.pages.form(before.page.form)
    if old.parts or form.parts:
        return []
    pairs = {
        "constraints": (old.cells, form.cells),
        "columns": (old.columns, form.columns),
        "rosters": (old.rosters, form.rosters),
        "turn": (before.how.turn, how.turn),
    }
    return [name for name, (then, now) in pairs.items() if then != now]


def _expected_pages(names: Sequence[str]) -> Iterator[Page]:
    """Several may have one name, as a phone's photos do."""
    uses = Counter[str]()
    for name in names:
        uses[name] += 1
        yield Page(
            reference=name,
            digest=digest_of(name, uses[name]),
            state="expected",
            error="the file has not arrived; if its upload was cut off, send it again",
        )


def _content(sent: Submission, options: UploadOptions) -> bytes:
    if options.unreadable:
        raise BadInput(options.unreadable)
    return bytes(sent.content)


def _instructions(store: Store, options: UploadOptions, scope: Scope) -> Instructions:
    """The versions are fixed now, so that every page is read alike."""
    model = store.models.named(options.model or DEFAULT_READER)
    if model.task != "reader":
        raise BadInput(f"{model} is no reader. Name another model.", code="wrong_task")
    return Instructions(
        templates=tuple(
            store.templates.find(each, scope, even_deleted=True).id for each in options.template
        ),
        model=str(model),
        method=options.method,
        min_confidence=options.min_confidence,
        regions=options.regions,
        turn=options.turn,
    )
