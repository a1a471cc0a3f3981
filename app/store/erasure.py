"""Deleting pages with all that was read from them. One that is cut short can be asked for again."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

import sqlalchemy as sa

from app.errors import NotFound
from app.store.counting import DROP_EMPTY_BATCHES
from app.store.database import Condition, Database
from app.store.entries import NewEntry
from app.store.hands import drop_unused_hands
from app.store.ids import first_id_at
from app.store.pages import Pages
from app.store.predictions import Predictions, add_entries, delete_entries, log
from app.store.record import EVERYONES, Record, Scope
from app.store.rosters import trim_rosters
from app.store.tables import batches, documents, forms, jobs, pages, predictions, repeats, rereads
from app.store.templates import DROP_DELETED_TEMPLATES
from app.store.uploads import Uploads
from model.schema import Page

PER_COMMIT = 200  # SQLite has one writer, and answers come first
PAGES_PER_COMMIT = 50  # overwriting their pictures must fit in the disk's reserve


class Erased(Record):
    entries: int
    pages: int


class Erasure:
    def __init__(
        self, database: Database, predictions: Predictions, pages: Pages, uploads: Uploads
    ) -> None:
        self._database, self._predictions = database, predictions
        self._pages, self._uploads = pages, uploads

    def page(self, id: str) -> None:
        self._erase_all(pages.c.id == id)

    def replace_page(self, page: Page, entries: Sequence[NewEntry]) -> None:
        """Erase what is stored under the page's id, and store it there, all at once."""
        with self._database.write() as connection:
            self._database.require_room(connection)
            self._pages.overwrite(connection, page)
            gone = delete_entries(connection, log.sheet == page.id)
            rows = add_entries(connection, [replace(entry, sheet=page.id) for entry in entries])
            self._predictions.counting.count(connection, added=rows, removed=gone)
        trim_rosters(self._database, forms.c.digest == page.form)
        self._database.scrub()

    def upload(self, id: str) -> None:
        self._erase_all(pages.c.document == id)

    def batch(self, name: str) -> None:
        if not self._database.scalar(sa.select(sa.exists().where(batches.c.name == name))):
            raise NotFound("The log has no such batch. GET /api/v1/batches lists them.")
        self.matching({"batch": name}, EVERYONES)

    def matching(self, values: Mapping[str, str], scope: Scope) -> Erased:
        """The pages and entries whose columns have all these values."""
        of_pages, of_entries = (
            sa.and_(scope.over(table), *(_has(table, *pair) for pair in values.items()))
            for table in (pages, predictions)
        )
        if "reference" in values:
            self._forget_repeats(values, scope)
        return self._erase_all(of_pages, of_entries)

    def older_than(self, moment: datetime) -> int:
        """Some of the pages and entries from before then. Returns how many went."""
        old = pages.c.id < first_id_at(moment)
        return self._erase(old).pages + self._predictions.purge(moment, PER_COMMIT)

    def unused(self) -> None:
        """What only pages had a use for, before they were read again or replaced."""
        with self._database.write() as connection:
            self._database.lock(connection, "forms")
            _drop_unused(connection)

    def _forget_repeats(self, values: Mapping[str, str], scope: Scope) -> None:
        """A file that added nothing has left its name with another file's page."""
        named = _has(repeats, "reference", values["reference"])
        own = [pages.c.id == repeats.c.id, scope.over(pages)]
        if "batch" in values:
            own.append(pages.c.batch == values["batch"])
        with self._database.write() as connection:
            connection.execute(repeats.delete().where(sa.exists().where(*own, named)))

    def _erase_all(self, of_pages: Condition, of_entries: Condition | None = None) -> Erased:
        entries = erased_pages = 0
        while (some := self._erase(of_pages)).pages:
            entries, erased_pages = entries + some.entries, erased_pages + some.pages
        if of_entries is not None:
            entries += self._erase_entries(of_entries)
        self._database.scrub()
        return Erased(entries=entries, pages=erased_pages)

    def _erase_entries(self, which: Condition) -> int:
        return sum(iter(lambda: self._predictions.delete_some(which, PER_COMMIT), 0))

    def _erase(self, which: Condition) -> Erased:
        query = sa.select(*pages.c["id", "file", "form"]).where(which).limit(PAGES_PER_COMMIT)
        rows = self._database.rows(query)
        if not (ids := [row.id for row in rows]):
            return Erased(entries=0, pages=0)
        self._database.make_room()
        with self._database.write() as connection:  # first, to fence off their workers
            connection.execute(jobs.delete().where(jobs.c.id.in_(ids)))
        entries = self._erase_entries(log.sheet.in_(ids))
        self._uploads.release_files([row.file for row in rows if row.file])
        with self._database.write() as connection:
            self._database.lock(connection, "forms")  # which those who add pages share
            connection.execute(pages.delete().where(pages.c.id.in_(ids)))
            _drop_unused(connection)
        trim_rosters(self._database, forms.c.digest.in_({row.form for row in rows}))
        return Erased(entries=entries, pages=len(ids))


def _drop_unused(connection: sa.Connection) -> None:
    """Call it under the lock on the forms."""
    for table, link in ((documents, "document"), (forms, "form"), (rereads, "reread")):
        [key] = table.primary_key
        connection.execute(table.delete().where(~sa.exists().where(pages.c[link] == key)))
    drop_unused_hands(connection)
    connection.execute(DROP_DELETED_TEMPLATES)
    connection.execute(DROP_EMPTY_BATCHES)


def _has(table: sa.Table, column: str, value: str) -> Condition:
    """A zip's reference also stands for its files, whose own are REFERENCE/PATH."""
    same = table.c[column] == value
    if table is predictions or column != "reference":
        return same
    within = sa.func.substr(table.c.reference, 1, len(value) + 1) == f"{value}/"
    return same | (within & pages.c.document.is_not(None))
