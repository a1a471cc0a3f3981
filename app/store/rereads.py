"""Reading a batch's pages again from their stored pictures. Each page is a job, as at first."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import Field, computed_field

from app.errors import Conflict, NotFound
from app.store.database import Condition, Database
from app.store.entries import NewEntry
from app.store.ids import new_id
from app.store.jobs import UNFINISHED, Jobs, Lease, queue_jobs_again
from app.store.merging import merge_entries
from app.store.pages import COUNT_PAGES, STATE, Pages
from app.store.predictions import Predictions, log
from app.store.record import Record, Scope
from app.store.tables import jobs, pages, pictures, rereads, spot_checks
from model.pages.form import Form
from model.schema import UNREAD, Page

MOST_LISTED = 1000

_CAN_BE_READ_AGAIN = pages.c.state.in_(("read", "blank", "unmatched"))


class RereadOptions(Record):
    templates: tuple[str, ...] = ()  # their ids; with none, each page keeps its form
    pages_per_sheet: int | None = None
    learn: bool = False
    # Changes to the pages' `Instructions`. They hold for later readings too.
    changes: dict[str, Any] = {}


class Learning(Record):
    used: bool
    why: str
    """How it did on labels that it had not seen, in words."""
    model: str | None = None
    """NAME:VERSION of the reader that has learnt the hand, as the log's entries name it."""
    labels: int
    """How many of the batch's labels were numbers to learn from."""


class UnchangedPage(Record):
    page: str
    reference: str | None
    number: int | None
    why: str


class Reread(Record):
    id: str
    batch: str
    created_at: datetime
    total: int
    """How many pages it takes in."""
    done: int
    doubts_before: int
    """Unlabelled doubts in the log, on the pages that have been read again so far."""
    doubts_after: int
    labels_without_field: int
    """Labels whose fields are gone. They stay in the log, and return if their fields do."""
    unchanged: list[UnchangedPage]
    """Pages that could not be read again, and keep what they had: the first 1,000."""
    learning: Learning | None
    """Null without `learn`, and until that is over."""
    options: RereadOptions = Field(exclude=True)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def state(self) -> Literal["reading", "done"]:
        return "reading" if self.done < self.total else "done"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def doubts_removed(self) -> int:
        return self.doubts_before - self.doubts_after

    @computed_field  # type: ignore[prop-decorator]
    @property
    def learn(self) -> bool:
        return self.options.learn


class Rereads:
    def __init__(self, database: Database, queue: Jobs, entries: Predictions, pages: Pages) -> None:
        self._database, self._queue, self._entries, self._pages = database, queue, entries, pages

    def start(
        self, batch: str, scope: Scope, options: RereadOptions, page: str | None = None
    ) -> Reread:
        """Of the batch's pages in that scope, or of one of them."""
        id, which = new_id(), (pages.c.batch == batch) & scope.over(pages)
        which &= (pages.c.id == page) if page else sa.true()
        row = {"id": id, "batch": batch, "created_at": datetime.now(UTC)}
        with self._database.write() as connection:
            self._database.lock(connection, f"batch {batch}")
            _check_ready(connection, which)
            connection.execute(rereads.insert(), row | {"options": options.model_dump()})
            connection.execute(pages.update().where(which, _CAN_BE_READ_AGAIN).values(reread=id))
            taken = sa.select(pages.c.id).where(pages.c.reread == id)
            queue_jobs_again(connection, "page", taken, owner=scope.owner, batch=batch)
            if not page:  # its sample was of answers that are about to go
                sampled = sa.exists().where(log.id == spot_checks.c.id, log.sheet.in_(taken))
                connection.execute(
                    spot_checks.delete().where(spot_checks.c.batch == batch, sampled)
                )
        return self._get(id, scope)

    def latest(self, batch: str, scope: Scope) -> Reread | None:
        query = sa.select(sa.func.max(pages.c.reread))
        id = self._database.scalar(query.where(pages.c.batch == batch, scope.over(pages)))
        return self._get(id, scope) if id else None

    def plan(self, id: str) -> tuple[RereadOptions, Learning | None]:
        row = self._row(id)
        return RereadOptions(**row.options), Learning(**row.learning) if row.learning else None

    def finish(
        self, lease: Lease, id: str, page: Page, form: Form, entries: Sequence[NewEntry]
    ) -> None:
        """Store a page's new reading, as its job ends."""
        [old], (options, _) = self._pages.matching(pages.c.id == page.id), self.plan(id)
        logged = self._entries.matching(log.sheet == page.id)
        erased = {field.name for field in self._pages.form(old.form).fields_of(old)}
        erased -= {entry.region for entry in logged}
        with self._queue.finishing(lease) as connection:
            self._database.require_room(connection)
            self._pages.revise(connection, page, form, options.changes)
            counting = self._entries.counting
            merged = merge_entries(connection, counting, page, entries, logged, erased)
            sums = {name: rereads.c[name] + count for name, count in merged._asdict().items()}
            connection.execute(rereads.update().where(rereads.c.id == id).values(sums))

    def _get(self, id: str, scope: Scope) -> Reread:
        own = (pages.c.reread == id) & scope.over(pages)
        done = sa.func.count().filter(STATE.not_in(UNREAD)).label("done")
        [progress] = self._database.rows(COUNT_PAGES.add_columns(done).where(own))
        failed = sa.select(pages.c.id.label("page"), *pages.c["reference", "number"])
        failed = failed.add_columns(jobs.c.error.label("why")).order_by(pages.c.id)
        failed = failed.where(own, jobs.c.id == pages.c.id, jobs.c.state == "failed")
        unchanged = self._database.rows(failed.limit(MOST_LISTED))
        # Read last, so that its counts are whole once every page is done.
        return Reread(**self._row(id)._asdict(), **progress._asdict(), unchanged=unchanged)

    def _row(self, id: str) -> sa.Row[*tuple[Any, ...]]:
        for row in self._database.rows(rereads.select().where(rereads.c.id == id)):
            return row  # type: ignore[no-any-return]
        raise NotFound("The pages have just been deleted.")


def _check_ready(connection: sa.Connection, which: Condition) -> None:
    def some(*conditions: Condition) -> bool:
        return bool(connection.scalar(sa.select(sa.exists().where(which, *conditions))))

    if not some():
        raise NotFound("There is no such batch of pages. GET /api/v1/piles lists yours.")
    if some(jobs.c.id == pages.c.id, UNFINISHED):
        raise Conflict("Its pages are still being read. Wait until they are.", code="still_reading")
    if not some(pictures.c.id == pages.c.id):
        raise Conflict(
            "No picture is kept to read again: the file could not be opened, or "
            "INKDIGIT_STORE_INK was `none`. Send the files again, as a new batch.",
            code="nothing_kept",
        )
