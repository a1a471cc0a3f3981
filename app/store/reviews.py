"""Claims on entries, so that two reviewers are handed different fields."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from app.store.database import Repository
from app.store.predictions import log, review_queue
from app.store.record import Scope
from app.store.tables import claims, predictions

CLAIM_SECONDS = 300


class Reviews(Repository):
    def claim(
        self,
        reviewer: str,
        batch: str | None,
        limit: int,
        scope: Scope,
        *,
        doubts_only: bool,
        no_batch: bool = False,
    ) -> list[str]:
        """The head of the review queue, less what others hold. It is held for this reviewer."""
        free = review_queue(_unclaimed(reviewer, scope), batch, doubts_only, no_batch).limit(limit)
        with self._claiming() as connection:
            ids = connection.scalars(free.with_for_update(read=True, skip_locked=True)).all()
            return self._hold(connection, reviewer, list(ids))

    def claim_among(self, reviewer: str, ids: Sequence[str], limit: int, scope: Scope) -> list[str]:
        """The first of these that no other reviewer holds, in place of all that this one held."""
        query = _unclaimed(reviewer, scope).where(log.id.in_(ids))
        visible = sa.exists().where(log.id == claims.c.id, scope.over(predictions))
        with self._claiming() as connection:
            connection.execute(claims.delete().where(claims.c.reviewer == reviewer, visible))
            # Only a deletion is kept waiting, so that a label on its way makes nobody lose a claim.
            locked = query.with_for_update(read=True, key_share=True, skip_locked=True)
            free = set(connection.scalars(locked))
            wanted = [id for id in dict.fromkeys(ids) if id in free]
            return self._hold(connection, reviewer, wanted[:limit])

    @contextmanager
    def _claiming(self) -> Iterator[sa.Connection]:
        with self._database.write() as connection:
            self._database.lock(connection, "claims")
            connection.execute(claims.delete().where(claims.c.expires < self._database.clock))
            yield connection

    def _hold(self, connection: sa.Connection, reviewer: str, ids: list[str]) -> list[str]:
        connection.execute(claims.delete().where(claims.c.id.in_(ids)))
        if ids:
            expires = self._database.clock + CLAIM_SECONDS
            claim = claims.insert().values(reviewer=reviewer, expires=expires)
            connection.execute(claim, [{"id": id} for id in ids])
        return ids


def _unclaimed(reviewer: str, scope: Scope) -> sa.Select[Any]:
    held = sa.exists().where(claims.c.id == log.id, claims.c.reviewer != reviewer)
    return sa.select(log.id).where(~held, scope.over(predictions))
