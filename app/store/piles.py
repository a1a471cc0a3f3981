"""A pile is the documents of one batch: what a person uploads, waits for and checks as a whole."""

from datetime import datetime

import sqlalchemy as sa

from app.store.database import Database
from app.store.pages import STATE, WITH_JOBS
from app.store.record import Record, Scope
from app.store.tables import documents, pages
from app.store.uploads import Instructions
from model.schema import UNREAD


class Pile(Record):
    batch: str
    document: str
    """The id of its newest document, which says how further pages should be read."""
    created_at: datetime
    """Of that document."""
    templates: tuple[str, ...]
    """Their ids. There are none where tables are read."""
    pages_per_sheet: int
    total: int
    done: int


class Piles:
    def __init__(self, database: Database) -> None:
        self._database = database

    def page(self, batch: str | None, limit: int, cursor: str | None, scope: Scope) -> list[Pile]:
        """The one that was added to last comes first."""
        newest = sa.func.max(documents.c.id)
        ids = sa.select(newest).where(scope.over(documents)).group_by(documents.c.batch)
        ids = ids.where(sa.exists().where(pages.c.document == documents.c.id))
        if batch:
            ids = ids.where(documents.c.batch == batch)
        if cursor:
            ids = ids.having(newest < cursor)
        counts = sa.select(
            sa.func.count(), sa.func.count().filter(STATE.not_in(UNREAD))
        ).select_from(WITH_JOBS)
        found = []
        with self._database.read() as connection:
            wanted = connection.scalars(ids.order_by(newest.desc()).limit(limit)).all()
            rows = documents.select().where(documents.c.id.in_(wanted))
            for row in connection.execute(rows.order_by(documents.c.id.desc())).all():
                own = counts.where(pages.c.batch == row.batch, scope.over(pages))
                total, done = connection.execute(own).one()
                how = Instructions.model_validate(row.options)
                found.append(
                    Pile(
                        batch=row.batch,
                        document=row.id,
                        created_at=row.created_at,
                        templates=how.templates,
                        pages_per_sheet=how.pages_per_sheet,
                        total=total,
                        done=done,
                    )
                )
        return found
