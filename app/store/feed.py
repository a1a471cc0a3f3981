"""The feed of changes: every entry and deletion, in an order that a cursor can follow.

Neither times nor sequences give such an order, since transactions commit out of turn. So a new or
relabelled entry has no `position`, which costs its writer nothing, and those who read the feed
hand out the next positions to whatever has been committed, one reader at a time.
"""

from datetime import UTC, datetime, timedelta
from typing import Literal

import sqlalchemy as sa

from app.errors import Conflict
from app.store.database import Database
from app.store.entries import Entry
from app.store.predictions import Predictions, log
from app.store.record import Record, Scope
from app.store.tables import deletions, feed, predictions

PLACED_AT_ONCE = 1000
DELETIONS_KEPT = timedelta(days=30)

_LAST = sa.select(sa.func.coalesce(sa.func.max(feed.c.last_position), 0))


class EntryChange(Record):
    id: str
    kind: Literal["logged", "labelled", "deleted"]
    """`labelled` also where a label was withdrawn."""
    entry: Entry | None
    """As it is now; null if it is deleted."""


class Changes(Record):
    items: list[EntryChange]
    next_cursor: str
    """Keep it, and pass it as `cursor` next time."""
    more: bool
    """Ask again at once, even if there were no items."""


class Feed:
    def __init__(self, database: Database, entries: Predictions) -> None:
        self._database, self._entries = database, entries

    def after(self, cursor: int, limit: int, scope: Scope) -> Changes:
        more = any([self._place(predictions), self._place(deletions)])
        if cursor > (last := self._database.scalar(_LAST)):
            raise Conflict(
                "This cursor is ahead of the log, which may have been restored from a backup. "
                "Start again with no cursor.",
                code="cursor_ahead",
            )
        changed = (
            sa.select(table.c.position, table.c.id, sa.literal(table is deletions)).where(
                table.c.position.between(cursor + 1, last), scope.over(table)
            )
            for table in (predictions, deletions)
        )
        rows = self._database.rows(sa.union_all(*changed).order_by("position").limit(limit))
        now = {e.id: e for e in self._entries.matching(log.id.in_([row.id for row in rows]))}
        items = [_change(id, now.get(id)) for _, id, deleted in rows if deleted or id in now]
        reached = rows[-1].position if len(rows) == limit else last
        return Changes(items=items, next_cursor=str(reached), more=more or reached < last)

    def forget_old_deletions(self) -> None:
        with self._database.write() as connection:
            old = deletions.c.at < datetime.now(UTC) - DELETIONS_KEPT
            connection.execute(deletions.delete().where(old))

    def _place(self, table: sa.Table) -> bool:
        """Returns whether rows may still be waiting."""
        waiting = sa.select(table.c.id).where(table.c.position.is_(None))
        waiting = waiting.order_by(table.c.id).limit(PLACED_AT_ONCE)
        if not self._database.scalar(waiting.limit(1)):
            return False
        with self._database.write() as connection:
            self._database.lock(connection, "feed")
            last = connection.execute(_LAST).scalar_one()
            ids = connection.scalars(waiting.with_for_update(skip_locked=True)).all()
            if places := [{"row": id, "position": n} for n, id in enumerate(ids, last + 1)]:
                connection.execute(table.update().where(table.c.id == sa.bindparam("row")), places)
                connection.execute(feed.delete())
                connection.execute(feed.insert(), {"last_position": last + len(ids)})
        return len(ids) == PLACED_AT_ONCE


def _change(id: str, entry: Entry | None) -> EntryChange:
    if entry is None:
        return EntryChange(id=id, kind="deleted", entry=None)
    return EntryChange(id=id, kind="labelled" if entry.revision else "logged", entry=entry)
