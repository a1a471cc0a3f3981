"""Logging a request at most once, however often it is sent."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from app.store.database import Condition, Database
from app.store.entries import Entry, NewEntry
from app.store.ids import ids_beside
from app.store.pages import NewPages, Pages
from app.store.predictions import Predictions, log
from app.store.tables import receipts
from model.errors import BadInput


class Receipt(NamedTuple):
    """It lasts as long as the request's first entry does."""

    key: str  # a digest of the caller's key and its Idempotency-Key
    request: str  # a digest of what was asked


class Receipts:
    def __init__(self, database: Database, predictions: Predictions, pages: Pages) -> None:
        self._database, self._predictions, self._pages = database, predictions, pages

    def add_once(
        self, entries: Sequence[NewEntry], receipt: Receipt | None, page: NewPages | None
    ) -> list[Entry] | None:
        """None if they are now logged. For a repeat, what was logged the first time."""
        with self._database.write() as connection:
            earlier = self._add(connection, entries, receipt, page)
        return None if earlier is None else self._predictions.matching(earlier)

    def _add(
        self,
        connection: sa.Connection,
        entries: Sequence[NewEntry],
        receipt: Receipt | None,
        page: NewPages | None,
    ) -> Condition | None:
        """For a repeat, adds nothing and returns which entries were logged the first time."""
        if receipt:
            self._database.lock(connection, f"receipt {receipt.key}")
            query = receipts.select().where(receipts.c.key == receipt.key)
            if seen := connection.execute(query).first():
                if seen.request == receipt.request:
                    return log.id.between(*ids_beside(seen.id))
                raise BadInput(
                    "This Idempotency-Key came before with another request. "
                    "Give each request its own.",
                    code="idempotency_key_reused",
                )
        if page:
            [(id, is_new)] = self._pages.insert(connection, page)
            if not is_new:
                return log.sheet == id
            self._pages.fill(connection, page.pages[0].replace(id=id), entries)
            self._pages.list_batch(connection, page)
        else:
            self._predictions.insert(connection, entries)
        if receipt and entries:
            connection.execute(receipts.insert(), {"id": entries[0].id, **receipt._asdict()})
        return None
