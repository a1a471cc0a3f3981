"""A batch in the log, as far as a caller may see it."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from app.errors import NotFound
from app.store import Store
from app.store.entries import Entry, Filters
from app.store.record import Scope
from app.store.rereads import Reread
from app.store.templates import UsedTemplate
from app.store.uploads import UploadedBatch
from model.pages.batch import Batch, FieldText
from model.schema import Page

ENTRIES_AT_ONCE = 500


class StoredBatch(Batch):
    def __init__(self, store: Store, name: str, scope: Scope) -> None:
        self._store, self.name = store, name
        self.pages = store.pages.of_batch(name, scope)
        self.loose_names = store.predictions.loose_regions(name) if scope.everyones else {}
        if not self.pages and not self.loose_names:
            raise NotFound("The log has no such batch. GET /api/v1/batches lists them.")
        if self.loose_names:
            self.entry_count = store.predictions.count(Filters(batch=name), limit=10**9)
        self.forms = {digest: store.pages.form(digest) for digest in {p.form for p in self.pages}}
        self.repeated_files = store.pages.repeated_files(name, scope)
        self.spot_check = store.spot_checks.of_batch(name, scope)

    def with_fields(self, pages: Sequence[Page]) -> list[Page]:
        return self._store.pages.with_fields(pages)

    def texts(self, pages: Sequence[Page]) -> Iterator[FieldText]:
        return map(FieldText._make, self._store.predictions.texts([page.id for page in pages]))

    def loose_pages(self) -> Iterator[Page]:
        for id, group in groupby(self._loose_entries(), lambda entry: entry.sheet or entry.id):
            entries = list(group)
            yield Page(
                id=id, reference=entries[0].reference, fields=[e.as_field() for e in entries]
            )

    def _loose_entries(self) -> Iterator[Entry]:
        after, loose = "", self._store.predictions.loose
        while self.loose_names and (some := loose(self.name, ENTRIES_AT_ONCE, after)):
            yield from some
            after = some[-1].id


class DescribedBatch(UploadedBatch):
    read_with: list[UsedTemplate]
    """The templates that `templates` names."""
    reread: Reread | None
    """The latest."""


def describe_batches(
    store: Store, name: str | None, scope: Scope, limit: int, cursor: str | None
) -> list[DescribedBatch]:
    """A batch's templates are those of its newest page, which may have been read again."""
    described = []
    for batch in store.uploads.batches(name, scope, limit, cursor):
        known, used = vars(batch), []
        if page := store.pages.newest(batch.batch, scope):
            form = store.pages.form(page.form)
            if used := store.templates.used_by(form, page.owner):
                known = known | {"templates": [template.id for template in used]}
                # An earlier release stored 1 for "as many as the templates have".
                if form.pages != max(batch.pages_per_sheet, len(form.parts)):
                    known["pages_per_sheet"] = form.pages
        reread = store.rereads.latest(batch.batch, scope)
        described.append(DescribedBatch(**known, read_with=used, reread=reread))
    return described


def template_for(store: Store, batch: str, reference: str, scope: Scope) -> str:
    """The template's id. A name that no other has taken still finds the batch's deleted one."""
    try:
        return store.templates.find(reference, scope, even_deleted=True).id
    except NotFound:
        if page := store.pages.newest(batch, scope):
            for used in store.templates.used_by(store.pages.form(page.form), page.owner):
                if reference in (used.name, f"{used.name}:{used.version}"):
                    return used.id
        raise
