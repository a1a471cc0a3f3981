"""Reading a stored page again. If that goes badly, the page keeps the reading that it has."""

from dataclasses import replace

from app.errors import Conflict
from app.jobs.layouts import layouts_of
from app.serving.template_cache import TemplateCache
from app.store import Store
from app.store.rereads import RereadOptions
from app.store.uploads import PageJob
from model.errors import PageDoesNotMatch
from model.files.images import Picture
from model.pages.form import Form
from model.pages.layouts import Layouts
from model.pages.reader import PageReader
from model.schema import Page, Reading

TO_BE_TYPED = Reading("", "unsure", "to_be_typed", 0.0)


def new_layouts(
    job: PageJob, options: RereadOptions, store: Store, templates: TemplateCache
) -> tuple[Layouts, Form]:
    """How the page is to be read now, and the form that it then has."""
    form = store.pages.form(job.page.form)
    if job.how.regions and (options.templates or "turn" in options.changes):
        # The rest of its picture is plain paper, where any field would pass for blank.
        raise Conflict("Only its regions were kept. Send its file again.", code="nothing_kept")
    if not options.templates:
        return layouts_of(job, store, templates), form
    templates.forget_deleted()  # or one page would get a deleted roster, and so another form
    given = [templates.get(id) for id in options.templates]
    # The paper has not changed, so its sheets have as many pages as before.
    pages = options.pages_per_sheet or (form.pages if form.pages > 1 else None)
    return given, _with_rosters_of(form, Form.of(given, pages))


def _with_rosters_of(old: Form, new: Form) -> Form:
    """A deleted template has no rosters, so the rows that its sheets use are only in their form."""
    same = {part.digest for part in old.parts}
    fields = (
        name
        for part in new.parts
        if part.digest in same
        for name in (*part.fields, *(cell.name for cell in part.cells))
    )
    lost = {*map(new.roster_key, fields)} - new.rosters.keys()
    rosters = new.rosters | {key: each for key, each in old.rosters.items() if key in lost}
    trimmed = tuple(key for key in old.trimmed_rosters if key in lost)
    return new.model_copy(update={"rosters": rosters, "trimmed_rosters": trimmed})


def read_again(
    reader: PageReader, picture: Picture, job: PageJob, layouts: Layouts, form: Form
) -> Page:
    old, part = job.page, job.how.part
    page = reader.read(picture, layouts)
    if page.state == "failed" and page.failure:
        raise page.failure
    if part is not None and part != page.part and part < len(form.parts):
        page = _to_be_typed(form, part)
    if page.state != "read" and (old.part is not None or old.tables):
        raise PageDoesNotMatch(page.error or "the page seems to be blank")
    origin = ("id", "reference", "number", "digest", "owner", "size")
    return page.replace(**{name: getattr(old, name) for name in origin})


def _to_be_typed(form: Form, part: int) -> Page:
    """A page that only a person has recognised. Where its fields lie is unknown."""
    tables = [table.shape for table in form.parts[part].tables.values()]
    page = Page(state="read", part=part, tables=tables)
    return page.replace(fields=[replace(f, reading=TO_BE_TYPED) for f in form.fields_of(page)])
