"""Every page that was sent to be read as a form or as tables, whatever became of it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import sqlalchemy as sa
from pydantic_core import to_jsonable_python

from app.errors import Conflict, NotFound
from app.store.database import Condition, Database
from app.store.encodings import decode_picture, encode_picture
from app.store.entries import Entry, NewEntry
from app.store.predictions import Predictions, log
from app.store.record import Scope
from app.store.tables import forms, jobs, pages, pictures, repeats
from model.digests import digest_of
from model.files.images import Picture
from model.pages.batch import RepeatedFile
from model.pages.form import Form
from model.schema import UNREAD, Field, Page, Table


class NewPages(NamedTuple):
    """The pages of one request, which have one owner."""

    batch: str | None
    form: Form
    pages: Sequence[Page]
    upload: str | None = None
    files: Mapping[str, str] = {}  # the stored file that a worker is to read, by its digest
    options: Mapping[str, Any] | None = None  # their `Instructions`, if they have no upload


# While a page has a job to be done, it is in that job's state. If the job of reading it again
# fails, it is as it was before.
_NEVER_READ = pages.c.state == "waiting"
STATE = sa.case(
    (jobs.c.state == "queued", "waiting"),
    (jobs.c.state == "running", "reading"),
    (_NEVER_READ, "failed"),
    else_=pages.c.state,
)
_WITH_JOBS = pages.outerjoin(jobs, jobs.c.id == pages.c.id)
COUNT_PAGES = sa.select(sa.func.count().label("total")).select_from(_WITH_JOBS)
_PAGES = sa.select(
    *(column for column in pages.c if column.name not in ("state", "error")),
    STATE.label("state"),
    sa.case((_NEVER_READ, jobs.c.error), else_=pages.c.error).label("error"),
).select_from(_WITH_JOBS)

_STORED_APART = {"fields", "tables", "picture", "failure"}
_DETAILS = Page.model_fields.keys() - _STORED_APART - set(pages.c.keys())


class Pages:
    def __init__(self, database: Database, predictions: Predictions) -> None:
        self._database, self._predictions = database, predictions
        self.form = lru_cache(maxsize=16)(self._load_form)

    def insert(self, connection: sa.Connection, sent: NewPages) -> list[tuple[str, bool]]:
        """Returns each id, and whether it is new. A page replaces an earlier try that failed."""
        batch, form = sent.batch, sent.form
        self._database.lock(connection, "forms", shared=True)
        if batch:
            self._database.lock(connection, f"batch {batch}")
        identities = [_identity(batch, page) for page in sent.pages]
        earlier = _PAGES.where(pages.c.identity.in_(identities))
        known = {old.identity: old for old in connection.execute(earlier)}

        placed, rows, replaced, seen = [], [], [], dict[str | None, str]()
        for page, identity in zip(sent.pages, identities, strict=True):
            old = known.get(identity)
            if identity in seen or (old and _stands(old, page, sent)):
                placed.append((seen.get(identity) or known[identity].id, False))
                continue
            id = seen[identity] = old.id if old and old.number == page.number else page.id
            replaced += [old.id] if old else []
            placed.append((id, True))
            origin = {"id": id, "batch": batch, "identity": identity, "form": form.digest}
            origin |= {"document": sent.upload, "file": sent.files.get(page.digest)}
            rows.append(_row(page) | origin | {"options": sent.options})
        if not rows:
            return placed

        for table in (jobs, pages) if replaced else ():
            connection.execute(table.delete().where(table.c.id.in_(replaced)))
        self._add_form(connection, form)
        connection.execute(pages.insert(), rows)
        return placed

    def fill(self, connection: sa.Connection, page: Page, entries: Sequence[NewEntry]) -> None:
        """Store what was read of a page."""
        _write(connection, page)
        if entries:
            self._predictions.insert(connection, [replace(e, sheet=page.id) for e in entries])

    def revise(
        self, connection: sa.Connection, page: Page, form: Form, changes: Mapping[str, Any]
    ) -> None:
        """Store what a further reading made of a page, but for its fields. Its picture stays."""
        self._database.lock(connection, "forms", shared=True)
        self._add_form(connection, form)
        options = connection.scalar(sa.select(pages.c.options).where(pages.c.id == page.id))
        options = {**(options or {}), **changes}
        _write(connection, page.replace(picture=None), form=form.digest, options=options)

    def overwrite(self, connection: sa.Connection, page: Page) -> None:
        """Give a stored page another file's picture and outcome. Its entries stay."""
        this = pages.c.id == page.id
        if not (old := connection.execute(pages.select().where(this)).first()):
            raise NotFound("The page has just been deleted.")
        self._database.lock(connection, f"batch {old.batch}")
        if old.form != page.form:
            raise Conflict("The page has just been read again. Send the file once more.")
        if identity := _identity(old.batch, page):
            same = (pages.c.identity == identity) & (~this | (pages.c.state == "read"))
            if connection.scalar(sa.select(sa.exists().where(same))):
                raise Conflict("The batch has this very file already.", code="already_read")
        for table in (jobs, pictures, repeats):
            connection.execute(table.delete().where(table.c.id == page.id))
        options = for_any_picture(old.options)
        _write(connection, page, identity=identity, file=None, reread=None, options=options)

    def list_batch(self, connection: sa.Connection, sent: NewPages) -> None:
        """After any entries, so that every transaction locks the tallies in one order."""
        if sent.batch:
            self._predictions.counting.open_batch(connection, sent.batch, sent.pages[0].id)

    def get(self, id: str, scope: Scope) -> Page:
        for page in self.matching((pages.c.id == id) & scope.over(pages)):
            return page
        raise NotFound(f"There is no page {id}. It may have been deleted, or have expired.")

    def of_batch(self, batch: str, scope: Scope) -> list[Page]:
        return self.matching((pages.c.batch == batch) & scope.over(pages))

    def newest(self, batch: str, scope: Scope) -> Page | None:
        """A page that has fields, or is to have them, comes before one that has none."""
        has_fields = STATE.in_(("read", *UNREAD))
        query = _PAGES.where(pages.c.batch == batch, scope.over(pages))
        rows = self._database.rows(query.order_by(has_fields.desc(), pages.c.id.desc()).limit(1))
        return _page(rows[0]) if rows else None

    def repeated_files(self, batch: str, scope: Scope) -> list[RepeatedFile]:
        query = sa.select(repeats.c.reference, pages.c.reference.label("same_as"))
        query = query.join_from(repeats, pages).where(pages.c.batch == batch, scope.over(pages))
        rows = self._database.rows(query.order_by(*repeats.primary_key))
        return [RepeatedFile(**row._asdict()) for row in rows]

    def matching(self, which: Condition) -> list[Page]:
        return [_page(row) for row in self._database.rows(_PAGES.where(which).order_by(pages.c.id))]

    def with_fields(self, some: Sequence[Page]) -> list[Page]:
        """A field whose entry has been deleted has no reading."""
        logged = self._predictions.matching(log.sheet.in_([page.id for page in some]))
        entries = {(entry.sheet, entry.region): entry for entry in logged}

        def fields(page: Page) -> list[Field]:
            return [
                entry.as_field(place) if (entry := entries.get((page.id, place.name))) else place
                for place in self.form(page.form).fields_of(page)
            ]

        return [page.replace(fields=fields(page)) for page in some]

    def page_of(self, entry: Entry) -> tuple[Page, Form]:
        """An entry that has no page stands alone on one that has no id."""
        for page in self.matching(pages.c.id == entry.sheet):
            return page, self.form(page.form)
        return Page(fields=[entry.as_field()]), Form()

    def picture(self, id: str) -> bytes:
        """The page as a JPEG, whose pixels need not be those of its `size`."""
        for row in self._database.rows(sa.select(pictures.c.data).where(pictures.c.id == id)):
            return bytes(row.data)
        raise NotFound(f"No picture is stored for page {id}.")

    def picture_of(self, page: Page) -> Picture:
        """The page's stored picture, to be read again."""
        pixels = decode_picture(self.picture(page.id))
        return Picture(pixels, max(page.size or pixels.shape) / max(pixels.shape))

    def _add_form(self, connection: sa.Connection, form: Form) -> None:
        if not connection.scalar(sa.select(sa.exists().where(forms.c.digest == form.digest))):
            description = {"digest": form.digest, "description": form.description}
            connection.execute(self._database.upsert(forms).on_conflict_do_nothing(), description)

    def _load_form(self, digest: str) -> Form:
        for row in self._database.rows(forms.select().where(forms.c.digest == digest)):
            return Form.model_validate_json(row.description)
        raise NotFound("The pages have just been deleted.")


def for_any_picture(options: Mapping[str, Any] | None) -> dict[str, Any]:
    """Those of a page's own instructions that pass to its replacement."""
    return {name: value for name, value in (options or {}).items() if name not in ("turn", "part")}


def _identity(batch: str | None, page: Page) -> str | None:
    """Each key has identities of its own, so that none learns what another has sent."""
    parts = batch, page.owner, page.digest, page.number or 1
    return batch and digest_of(*parts, True)  # stored identities end in True


def _write(connection: sa.Connection, page: Page, **columns: Any) -> None:
    connection.execute(pages.update().where(pages.c.id == page.id).values(_row(page) | columns))
    if page.picture is not None:
        connection.execute(pictures.insert(), {"id": page.id, "data": encode_picture(page.picture)})


def _row(page: Page) -> dict[str, Any]:
    grids = [{"rows": t.rows, "columns": t.columns, "covered": [*t.covered]} for t in page.tables]
    details = {name: to_jsonable_python(getattr(page, name)) for name in _DETAILS}
    columns = page.model_dump(exclude=_DETAILS) | {"owner": page.owner, "digest": page.digest}
    return columns | {"grids": grids, "details": details}


def _page(row: sa.Row[*tuple[Any, ...]]) -> Page:
    tables = [
        Table(grid["rows"], grid["columns"], covered=dict.fromkeys(map(tuple, grid["covered"])))
        for grid in row.grids
    ]
    return Page.model_validate({**row._asdict(), **(row.details or {}), "tables": tables})


def _stands(old: sa.Row[*tuple[Any, ...]], page: Page, sent: NewPages) -> bool:
    """Whether the batch's own page is left as it is, when the same is sent again."""
    if old.form == sent.form.digest:
        return bool(old.state != "failed" or page.state == "failed")
    if old.state in ("read", *UNREAD):
        raise Conflict(
            f"The batch {sent.batch!r} has {page.reference or 'this file'} already, read with "
            "another template, other regions or other constraints. "
            "Name a new batch, or delete the earlier one.",
            code="already_read",
        )
    return False
