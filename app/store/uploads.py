"""Uploads that workers read: each page is a job, and its outcome is stored as that job ends."""

import io
import time
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa
from pydantic import computed_field

from app.errors import NotFound, Unavailable
from app.store.database import Condition, Database, newest_first
from app.store.entries import NewEntry
from app.store.ids import first_id_at, ids_beside, new_id, new_ids
from app.store.jobs import UNFINISHED, Jobs, Lease, queue_jobs
from app.store.pages import COUNT_PAGES, STATE, NewPages, Pages, for_any_picture
from app.store.record import EVERYONES, Record, Scope
from app.store.tables import documents, files, jobs, pages, repeats
from model.pages.orientation import Turn
from model.schema import DEFAULT_METHOD, UNREAD, Method, Page, Region

LONGEST_UPLOAD = timedelta(hours=1)
CHUNK_BYTES = 4 * 2**20
PAUSE_SECONDS = 0.02  # between chunks: SQLite's waiting writers poll for the lock


class Instructions(Record):
    """How pages are read. The defaults are for those that an earlier release stored with none."""

    templates: tuple[str, ...] = ()  # their ids
    model: str = "reader"
    method: Method = DEFAULT_METHOD
    min_confidence: float | None = None
    pages_per_sheet: int = 1
    regions: dict[str, Region] | None = None
    turn: Turn = "auto"
    part: int | None = None  # which page of its form a person says that it is


class PageJob(NamedTuple):
    page: Page
    upload: str | None
    file: str | None
    batch: str | None
    how: Instructions
    reread: str | None  # set if it is to be read again, from its picture


class Upload(Record):
    id: str
    batch: str
    created_at: datetime
    total: int
    """How many pages it has. A file that cannot be opened counts as one, which has failed."""
    done: int
    failed: int
    pages: list[Page] | None = None
    duplicates: list[str] | None = None
    """In the reply to an upload: the files that the batch had already, which add nothing."""
    differs_in: list[str] | None = None
    """In the reply to an upload of tables: which of `constraints`, `columns`, `rosters` and `turn`
    are not those of the batch's page before it."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def state(self) -> Literal["reading", "done"]:
        return "reading" if self.done < self.total else "done"


class UploadedBatch(Record):
    batch: str
    document: str
    """The id of its newest upload, which says how further pages should be read."""
    created_at: datetime
    """Of that upload."""
    templates: tuple[str, ...]
    """Their ids. There are none where tables are read."""
    pages_per_sheet: int = 1
    total: int
    done: int


_PROGRESS = COUNT_PAGES.add_columns(
    sa.func.count().filter(STATE.not_in(UNREAD)).label("done"),
    sa.func.count().filter(STATE == "failed").label("failed"),
)
_FILE = sa.func.substr(files.c.id, 1, 28).concat("0000")  # the id of a chunk's file
_IS_NEEDED = sa.exists().where(pages.c.file == _FILE, jobs.c.id == pages.c.id, UNFINISHED)


class Uploads:
    def __init__(self, database: Database, queue: Jobs, pages: Pages) -> None:
        self._database, self._queue, self._pages = database, queue, pages

    def add_file(self, data: bytes) -> str:
        """Stored in chunks, which share the stem of its id.

        A driver copies a value several times over, and SQLite has one writer at a time.
        """
        starts = range(0, len(data), CHUNK_BYTES)
        ids = new_ids(len(starts))
        try:
            for id, start in zip(ids, starts, strict=True):
                time.sleep(PAUSE_SECONDS if start else 0)
                with self._database.write() as connection:
                    self._database.require_room(connection)
                    chunk = data[start : start + CHUNK_BYTES]
                    connection.execute(files.insert(), {"id": id, "data": chunk})
        except Unavailable:
            self.release_files(ids[:1])
            self._database.scrub()  # which also shrinks the file
            raise
        return ids[0]

    def add(
        self, sent: NewPages, options: Instructions, arrived: Sequence[str | None] = ()
    ) -> tuple[str, list[str]]:
        """Its id, and the files that the batch had. If it had all, the id of their own upload.

        `arrived` names the files as they were sent, and so a zip and not what is in it.
        """
        id, origin = new_id(), {"batch": sent.batch, "owner": sent.pages[0].owner}
        row = {"id": id, "options": options.model_dump(), "created_at": datetime.now(UTC)}
        with self._database.write() as connection:
            connection.execute(documents.insert(), row | origin)
            places = self._pages.insert(connection, sent._replace(upload=id))
            new = {
                at: page for (at, is_new), page in zip(places, sent.pages, strict=True) if is_new
            }
            _stop_expecting(connection, sent, arrived)
            repeated = _repeated_files(sent.pages, places)
            if rows := [{"id": at, "reference": name} for name, at in repeated]:
                connection.execute(self._database.upsert(repeats).on_conflict_do_nothing(), rows)
            self._pages.list_batch(connection, sent)
            if waiting := [at for at, page in new.items() if page.state == "waiting"]:
                queue_jobs(connection, "page", waiting, owner=origin["owner"], batch=sent.batch)
            # A page that came through `read` or `tables` has no upload, and joins this one.
            had = pages.c.id.in_([at for at, is_new in places if not is_new])
            connection.execute(
                pages.update().where(had, pages.c.document.is_(None)).values(document=id)
            )
            if not connection.scalar(sa.select(sa.exists().where(pages.c.document == id))):
                connection.execute(documents.delete().where(documents.c.id == id))
                earlier = sa.select(sa.func.min(pages.c.document)).where(had)
                id = connection.execute(earlier).scalar_one()
        return id, [name for name, _ in repeated]

    def get(self, id: str, scope: Scope, *, with_pages: bool = False) -> Upload:
        for found in self._uploads(_visible(None, scope).where(documents.c.id == id)):
            listed = self._pages.matching(pages.c.document == id) if with_pages else None
            return found.model_copy(update={"pages": listed})
        raise NotFound(f"There is no upload {id}. GET /api/v1/documents lists them.")

    def page(self, batch: str | None, scope: Scope, limit: int, cursor: str | None) -> list[Upload]:
        return self._uploads(newest_first(_visible(batch, scope), documents.c.id, limit, cursor))

    def batches(
        self, batch: str | None, scope: Scope, limit: int, cursor: str | None
    ) -> list[UploadedBatch]:
        """The batch that was added to last comes first."""
        newest = _visible(batch, scope).with_only_columns(sa.func.max(documents.c.id))
        newest = newest.group_by(documents.c.batch).correlate(None)
        query = documents.select().where(documents.c.id.in_(newest))
        found = []
        for row in self._database.rows(newest_first(query, documents.c.id, limit, cursor)):
            progress = self._progress((pages.c.batch == row.batch) & scope.over(pages))
            found.append(UploadedBatch(document=row.id, **row._asdict(), **row.options, **progress))
        return found

    def job(self, id: str, *, new_picture: bool = False) -> PageJob:
        query = sa.select(pages, documents.c.options.label("of_upload")).outerjoin(documents)
        for row in self._database.rows(query.where(pages.c.id == id)):
            own = for_any_picture(row.options) if new_picture else row.options or {}
            how = Instructions.model_validate((row.of_upload or {}) | own)
            page = self._pages.get(id, EVERYONES)
            return PageJob(page, row.document, row.file, row.batch, how, row.reread)
        raise NotFound(f"The page {id} has been deleted.")

    def file(self, id: str) -> bytes:
        chunks = sa.select(files.c.data).where(files.c.id.between(*ids_beside(id)))
        chunks = chunks.order_by(files.c.id).execution_options(yield_per=1)
        with self._database.read() as connection:
            (whole := io.BytesIO()).writelines(connection.scalars(chunks))
        if not whole.tell():
            raise NotFound("The uploaded file is gone. Send it again.")
        return whole.getvalue()

    def finish(self, lease: Lease, page: Page, entries: Sequence[NewEntry]) -> None:
        with self._queue.finishing(lease) as connection:
            self._pages.fill(connection, page, entries)

    def has_queued_pages(self, file: str) -> bool:
        queued = (pages.c.file == file) & (jobs.c.id == pages.c.id) & (jobs.c.state == "queued")
        return bool(self._database.scalar(sa.select(sa.exists().where(queued))))

    def release_files(self, ids: Sequence[str]) -> None:
        """Delete those that no page is waiting for."""
        self._release(_FILE.in_(ids))

    def sweep_files(self) -> None:
        """For those whose last page lost its workers, or whose upload broke off."""
        stale = files.c.id < first_id_at(datetime.now(UTC) - LONGEST_UPLOAD)
        self._release(stale | sa.exists().where(pages.c.file == _FILE))

    def _release(self, which: Condition) -> None:
        unneeded = self._database.rows(sa.select(files.c.id).where(which, ~_IS_NEEDED))
        for place, [id] in enumerate(unneeded):
            time.sleep(PAUSE_SECONDS if place else 0)
            with self._database.write() as connection:
                connection.execute(files.delete().where(files.c.id == id))

    def _uploads(self, query: sa.Select[Any]) -> list[Upload]:
        return [
            Upload(**row._asdict(), **self._progress(pages.c.document == row.id))
            for row in self._database.rows(query)
        ]

    def _progress(self, of_pages: Condition) -> dict[str, Any]:
        return dict(self._database.rows(_PROGRESS.where(of_pages))[0]._asdict())


def _stop_expecting(connection: sa.Connection, sent: NewPages, names: Sequence[str | None]) -> None:
    """Each file that has arrived takes away one page that stood for a file of its name."""
    query = sa.select(pages.c.id, pages.c.reference).order_by(pages.c.id)
    own = (pages.c.batch == sent.batch) & Scope(sent.pages[0].owner).over(pages)
    expected = query.where(own, pages.c.state == "expected", pages.c.reference.in_(set(names)))
    left = Counter(names)
    for id, name in connection.execute(expected).all():
        if left[name]:
            left[name] -= 1
            connection.execute(pages.delete().where(pages.c.id == id))


def _repeated_files(
    sent: Sequence[Page], places: Sequence[tuple[str, bool]]
) -> list[tuple[str, str]]:
    """The name of each file that has no new page, with the id of the batch's first page of it."""
    files: dict[tuple[str, str], list[tuple[str, bool]]] = {}
    for page, place in zip(sent, places, strict=True):
        if page.state != "expected":
            files.setdefault((page.reference or "", page.digest), []).append(place)
    return [(name, its[0][0]) for (name, _), its in files.items() if not any(new for _, new in its)]


def _visible(batch: str | None, scope: Scope) -> sa.Select[Any]:
    """The uploads that still have a page, of that batch or of all."""
    has_pages = sa.exists().where(pages.c.document == documents.c.id)
    query = documents.select().where(has_pages, scope.over(documents))
    return query.where(documents.c.batch == batch) if batch else query
