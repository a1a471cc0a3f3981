"""Who labelled what, and who is looking at what."""

from datetime import datetime

import sqlalchemy as sa

from app.store.database import Database
from app.store.entries import Entry
from app.store.predictions import Predictions, log, review_queue
from app.store.record import Record
from app.store.tables import claims, label_changes

CLAIM_SECONDS = 300


class LabelChange(Record):
    revision: int
    label: str | None
    """Null where it was withdrawn."""
    insisted: bool
    at: datetime
    key: str | None
    """The id or fingerprint of the key that sent it."""
    reviewer: str | None
    """The name that was sent with it."""


class Reviews:
    def __init__(self, database: Database, predictions: Predictions) -> None:
        self._database, self._predictions = database, predictions

    def history(self, id: str) -> list[LabelChange]:
        query = label_changes.select().where(label_changes.c.id == id)
        rows = self._database.rows(query.order_by(label_changes.c.revision))
        return [LabelChange.model_validate(row) for row in rows]

    def claim(
        self, reviewer: str, batch: str | None, limit: int, *, doubts_only: bool, thumbnails: bool
    ) -> list[Entry]:
        """The head of the review queue, less what others hold. It is held for this reviewer."""
        now = self._database.clock
        held = sa.exists().where(claims.c.id == log.id, claims.c.reviewer != reviewer)
        free = review_queue(sa.select(log.id).where(~held), batch, doubts_only).limit(limit)
        with self._database.write() as connection:
            self._database.lock(connection, "claims")
            connection.execute(claims.delete().where(claims.c.expires < now))
            ids = connection.scalars(free.with_for_update(read=True, skip_locked=True)).all()
            connection.execute(claims.delete().where(claims.c.id.in_(ids)))
            if ids:
                claim = claims.insert().values(reviewer=reviewer, expires=now + CLAIM_SECONDS)
                connection.execute(claim, [{"id": id} for id in ids])
        entries = self._predictions.matching(log.id.in_(ids), thumbnails=thumbnails)
        return sorted(entries, key=lambda entry: ids.index(entry.id))
