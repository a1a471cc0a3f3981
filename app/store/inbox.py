"""Entries that are committed, but not yet indexed or counted.

In the log proper, one entry makes SQLite write about a dozen pages. A group shares that cost, but
an entry that is alone would bear it all while its caller waits, so it goes here, which takes a
third as many. Whatever reads or changes the log files the inbox first, and so misses nothing.
"""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

from app.store.counting import COUNTED, Counting
from app.store.database import Database, run
from app.store.entries import NewEntry
from app.store.tables import inbox, inks, predictions

DEPOSIT = inbox.insert()

_ANY = sa.select(sa.exists(inbox.select()))
# SQLite's grammar needs a WHERE between a SELECT and its ON CONFLICT.
_ENTRIES = sa.select(*(inbox.c[column.name] for column in predictions.c)).where(sa.true())
_INKS = sa.select(inbox.c.id, inbox.c.ink_type, inbox.c.ink).where(inbox.c.has_ink)
# An id that is already in the log must not jam the inbox, and with it every reader.
_FILE_ENTRIES = (
    sqlite.insert(predictions)
    .from_select(list(predictions.c), _ENTRIES)
    .on_conflict_do_nothing()
    .returning(*COUNTED)
)
_FILE_INKS = sqlite.insert(inks).from_select(list(inks.c), _INKS).on_conflict_do_nothing()


def inbox_row(entry: NewEntry) -> dict[str, Any]:
    row = entry.row()
    row["ink_type"] = entry.ink and entry.ink.media_type
    row["ink"] = entry.ink and entry.ink.data
    return row


class Inbox:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._counting = Counting(database)

    def filed(self) -> Database:
        """The database, for work that must see every entry."""
        self.file()
        return self._database

    def file(self) -> None:
        """Move all that has been committed so far, by any process, into the log proper."""
        if not self._database.is_sqlite:
            return
        with self._database.read() as connection:
            if not connection.scalar(_ANY):
                return
        with self._database.write() as connection:
            filed = connection.execute(_FILE_ENTRIES).mappings().all()
            connection.execute(_FILE_INKS)
            connection.execute(inbox.delete())
            run(connection, self._counting.changes(added=filed))
