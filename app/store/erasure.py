"""Deleting pages with all that was read from them. One that is cut short can be asked for again."""

from datetime import datetime

import sqlalchemy as sa

from app.errors import NotFound
from app.store.counting import DROP_EMPTY_BATCHES
from app.store.database import Database
from app.store.documents import Documents
from app.store.ids import first_id_at
from app.store.predictions import Predictions, log
from app.store.tables import batches, documents, forms, jobs, pages

PER_COMMIT = 200  # SQLite has one writer, and answers come first


class Erasure:
    def __init__(self, database: Database, predictions: Predictions, uploads: Documents) -> None:
        self._database, self._predictions, self._uploads = database, predictions, uploads

    def page(self, id: str) -> None:
        self._erase(pages.c.id == id)

    def document(self, id: str) -> None:
        self._erase_all(pages.c.document == id)

    def batch(self, name: str) -> None:
        with self._database.read() as connection:
            if not connection.scalar(sa.select(sa.exists().where(batches.c.name == name))):
                raise NotFound("The log has no such batch. GET /api/v1/batches lists them.")
        self._erase_all(pages.c.batch == name)
        while self._predictions.delete_some(log.batch == name, PER_COMMIT):
            pass

    def older_than(self, moment: datetime) -> int:
        """Some of the pages and entries from before then. Returns how many went."""
        old = pages.c.id < first_id_at(moment)
        return self._erase(old) + self._predictions.purge(moment, PER_COMMIT)

    def _erase_all(self, which: sa.ColumnElement[bool]) -> None:
        while self._erase(which):
            pass

    def _erase(self, which: sa.ColumnElement[bool]) -> int:
        with self._database.read() as connection:
            query = sa.select(pages.c.id, pages.c.file).where(which).limit(PER_COMMIT)
            files = dict(connection.execute(query).all())
        if not (ids := list(files)):
            return 0
        with self._database.write() as connection:  # first, to fence off their workers
            connection.execute(jobs.delete().where(jobs.c.id.in_(ids)))
        while self._predictions.delete_some(log.sheet.in_(ids), PER_COMMIT):
            pass
        self._uploads.release_files(list(filter(None, files.values())))
        with self._database.write() as connection:
            self._database.lock(connection, "forms")  # which those who add pages share
            connection.execute(pages.delete().where(pages.c.id.in_(ids)))
            for table, link in ((documents, "document"), (forms, "form")):
                [key] = table.primary_key
                connection.execute(table.delete().where(~sa.exists().where(pages.c[link] == key)))
            connection.execute(DROP_EMPTY_BATCHES)
        return len(ids)
