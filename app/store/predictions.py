"""The log: writing, finding, correcting and deleting entries."""

import logging
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np
import orjson
import sqlalchemy as sa

from app.errors import NotFound, Stale, Unavailable
from app.store.counting import COUNTED, Counting
from app.store.database import Condition, Database, insert_rows, newest_first
from app.store.encodings import Encoded, encode, viewable
from app.store.entries import (
    FIRST_SURE_RANK,
    Entry,
    Filters,
    Insist,
    Labeller,
    Labelling,
    NewEntry,
    review_rank,
)
from app.store.filtering import ROUTE_OF_TASK, VERSIONS, conditions
from app.store.ids import first_id_at
from app.store.jobs import restart_job
from app.store.record import Scope
from app.store.redaction import redact
from app.store.rosters import trim_rosters
from app.store.tables import (
    deletions,
    forms,
    inks,
    keys,
    label_changes,
    pages,
    pictures,
    predictions,
    versions,
)
from model.arrays import Pixels
from model.files.png import encode_png, png_data_url

logger = logging.getLogger(__name__)

ANYONE = Labeller()

log = predictions.c
_LOOSE = ~sa.exists().where(pages.c.id == log.sheet)
_ORPHAN_PICTURES = ~sa.exists().where(log.sheet == pictures.c.id)
# A page with no entry left, and no batch to have a row in, would only keep its reference.
_ORPHAN_PAGES = pages.c.batch.is_(None) & ~sa.exists().where(log.sheet == pages.c.id)


class Predictions:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.counting = Counting(database)

    def add(self, entries: Sequence[NewEntry]) -> set[str]:
        """Commit these together. Returns the ids of any that the database would not take."""
        try:
            with self._database.write() as connection:
                self.insert(connection, entries)
        except Unavailable:
            raise
        except Exception as error:  # a driver may raise anything at a value that it cannot send
            if len(entries) > 1:
                half = len(entries) // 2
                return self.add(entries[:half]) | self.add(entries[half:])
            logger.error("The database refused entry %s: %s", entries[0].id, error)
            return {entries[0].id}
        return set()

    def insert(self, connection: sa.Connection, entries: Sequence[NewEntry]) -> None:
        """Within the caller's transaction."""
        self._database.require_room(connection)
        self.counting.count(connection, added=add_entries(connection, entries))

    def check_writable(self) -> None:
        """Takes the locks and needs the rights that logging does, and writes nothing."""
        nothing = sa.select(log.id).where(sa.false())
        with self._database.write() as connection:
            connection.execute(predictions.insert().from_select([log.id], nothing))

    def get(self, id: str) -> Entry:
        for entry in self.matching(log.id == id):
            return entry
        raise no_entry(id)

    def some(self, ids: Sequence[str], scope: Scope, *, thumbnails: bool = False) -> list[Entry]:
        """Those of these entries that the caller may see, in the order given."""
        found = self.matching(log.id.in_(ids) & scope.over(predictions), thumbnails=thumbnails)
        return sorted(found, key=lambda entry: ids.index(entry.id))

    def history(
        self, filters: Filters, limit: int, cursor: str | None = None, *, thumbnails: bool = False
    ) -> list[Entry]:
        query = _select(thumbnails).where(*conditions(self._database, filters))
        return self._entries(newest_first(query, log.id, limit, cursor))

    def count(self, filters: Filters, limit: int) -> int:
        """How many entries match, or `limit` if more do."""
        some = sa.select(log.id).where(*conditions(self._database, filters)).limit(limit)
        return int(self._database.scalar(sa.select(sa.func.count()).select_from(some.subquery())))

    def queue(
        self,
        batch: str | None,
        limit: int,
        after: tuple[float, str] | None = None,
        *,
        doubts_only: bool = False,
        no_batch: bool = False,
        thumbnails: bool = False,
    ) -> list[Entry]:
        query = review_queue(_select(thumbnails), batch, doubts_only, no_batch).limit(limit)
        if after:
            query = query.where(sa.tuple_(log.review_rank, log.id) > after)
        return self._entries(query)

    def matching(self, which: Condition, *, thumbnails: bool = False) -> list[Entry]:
        return self._entries(_select(thumbnails).where(which).order_by(log.id))

    def loose(self, batch: str, limit: int, after: str = "") -> list[Entry]:
        """A batch's entries that have no stored page: whole images, and earlier releases' forms."""
        query = _select(thumbnails=False).where(log.batch == batch, log.id > after, _LOOSE)
        return self._entries(query.order_by(log.id).limit(limit))

    def loose_regions(self, batch: str) -> dict[str, str]:
        """Their regions, by the first entry of each. An empty name stands for whole images."""
        query = sa.select(sa.func.min(log.id), sa.func.coalesce(log.region, ""))
        query = query.where(log.batch == batch, _LOOSE).group_by(log.region)
        return dict(self._database.rows(query))

    def texts(self, pages: Sequence[str]) -> Sequence[sa.Row[*tuple[Any, ...]]]:
        """What the pages' fields hold, far more quickly than their whole entries would say."""
        printed = log.details.contains('"printed":true').label("printed")
        query = sa.select(*log["sheet", "region", "text", "label", "verdict"], printed)
        return self._database.rows(query.where(log.sheet.in_(pages)))

    def frame(self, id: str) -> bytes:
        """What the net saw, as a PNG."""
        query = sa.select(log.frame, log.frame_width).where(log.id == id, log.frame.is_not(None))
        for row in self._database.rows(query):
            return encode_png(_pixels(*row))
        raise NotFound(f"Entry {id} has no frame: it was blank, or has been deleted.")

    def ink(self, id: str) -> Encoded:
        for row in self._database.rows(inks.select().where(inks.c.id == id)):
            return viewable(Encoded(row.media_type, row.data))
        raise NotFound(f"No original ink is stored for entry {id}. Try its frame.")

    def set_label(
        self, id: str, label: str | None, by: Labeller = ANYONE, *, insisted: Insist = False
    ) -> Entry:
        """Record a person's reading, or with None withdraw it."""
        with self._database.write() as connection:
            if not (old := lock_entries(connection, log.id == id).get(id)):
                raise no_entry(id)
            if by.last_seen not in (None, old["revision"]):
                now = "is withdrawn" if old["label"] is None else f"is now {old['label']!r}"
                raise Stale(f"Someone has changed the label, which {now}. Fetch the entry again.")
            change = write_label(connection, old, Labelling.of(label, insisted), by)
            self.counting.count(connection, added=[old | change], removed=[old])
        # A later change must not pass for this one, or its revision would license overwriting it.
        return self.get(id).model_copy(update=change)

    def delete(self, id: str) -> None:
        """The page's picture and the other fields' crops stay, with this field painted out."""
        self._database.make_room()
        query = sa.select(log.sheet, log.details).where(log.id == id, log.sheet.is_not(None))
        with self._database.write() as connection:
            if field := connection.execute(query).first():
                self._database.lock(connection, f"page {field.sheet}")
                restart_job(connection, field.sheet)  # or a reread would bring back its ink
                redact(connection, field.sheet, id, field.details)
        if not self.delete_some(log.id == id, 1):
            raise no_entry(id)
        if field:
            its_form = sa.select(pages.c.form).where(pages.c.id == field.sheet)
            trim_rosters(self._database, forms.c.digest.in_(its_form))
        self._database.scrub()

    def purge(self, before: datetime, limit: int) -> int:
        """Delete up to `limit` of the oldest entries, and say how many went."""
        return self.delete_some(log.id < first_id_at(before), limit)

    def delete_some(self, which: Condition, limit: int) -> int:
        """For deleting whole pages or requests. A page's picture goes with its last entry."""
        first = sa.select(log.id).where(which).order_by(log.id).limit(limit).with_for_update()
        self._database.make_room()
        with self._database.write() as connection:
            if not (gone := delete_entries(connection, log.id.in_(first))):
                return 0
            sheets = {row["sheet"] for row in gone}
            connection.execute(pictures.delete().where(pictures.c.id.in_(sheets), _ORPHAN_PICTURES))
            connection.execute(pages.delete().where(pages.c.id.in_(sheets), _ORPHAN_PAGES))
            self.counting.count(connection, removed=gone)
        return len(gone)

    def _entries(self, query: sa.Select[Any]) -> list[Entry]:
        with self._database.read() as connection:
            rows = connection.execute(query).mappings().all()
            used = VERSIONS.where(versions.c.id.in_({row["version_id"] for row in rows}))
            by_id = {version.id: version for version in connection.execute(used)}
        # An entry that was erased a moment ago may have taken its batch's own reader with it.
        return [_entry(row, by_id[row["version_id"]]) for row in rows if row["version_id"] in by_id]


def add_entries(connection: sa.Connection, entries: Sequence[NewEntry]) -> list[dict[str, Any]]:
    """Every entry gets into the log through here. Returns their rows, for the caller to count."""
    rows = [entry.row() for entry in entries]
    insert_rows(connection, predictions, rows)
    add_inks(connection, entries)
    return rows


def add_inks(connection: sa.Connection, entries: Sequence[NewEntry]) -> None:
    kept = [{"id": e.id, **encode(e.ink)._asdict()} for e in entries if e.ink is not None]
    insert_rows(connection, inks, kept)


def delete_entries(connection: sa.Connection, which: Condition) -> Sequence[sa.RowMapping]:
    """The feed of changes is told. Returns their rows, for the caller to count."""
    statement = predictions.delete().where(which).returning(*COUNTED, log.sheet, log.owner)
    if gone := connection.execute(statement).mappings().all():
        connection.execute(
            deletions.insert().values(at=datetime.now(UTC)),
            [{"id": row["id"], "owner": row["owner"]} for row in gone],
        )
    return gone


def lock_entries(connection: sa.Connection, which: Condition) -> dict[str, dict[str, Any]]:
    """What counting and labelling need of them, by id. They are locked in that order."""
    query = sa.select(*COUNTED, log.confidence, log.revision).where(which).order_by(log.id)
    return {row.id: row._asdict() for row in connection.execute(query.with_for_update())}


def write_label(
    connection: sa.Connection,
    old: Mapping[str, Any],
    labelling: Labelling,
    by: Labeller,
    undoes: int | None = None,
) -> dict[str, Any]:
    """Change a locked entry's label, and return its changed columns. The caller counts it."""
    at = datetime.now(UTC)
    change = labelling._asdict() | {"revision": old["revision"] + 1}
    review: dict[str, Any] = {"labelled_at": at, "review_rank": None}
    if labelling.label is None:
        rank = review_rank(old["verdict"], old["reason"], old["confidence"])
        review = {"labelled_at": None, "review_rank": rank}
    relabel = predictions.update().where(log.id == old["id"])
    connection.execute(relabel, change | review | {"position": None})
    origin = {"id": old["id"], "at": at, "key": by.key, "reviewer": by.reviewer, "undoes": undoes}
    connection.execute(label_changes.insert(), change | origin)
    return change | review


def review_queue(
    query: sa.Select[Any], batch: str | None, doubts_only: bool, no_batch: bool
) -> sa.Select[Any]:
    """The query, over the unreviewed entries, least sure first."""
    query = query.where(log.review_rank.is_not(None)).order_by(log.review_rank, log.id)
    if batch is not None:
        query = query.where(log.batch == batch)
    if no_batch:
        query = query.where(log.batch.is_(None))
    return query.where(log.review_rank < FIRST_SURE_RANK) if doubts_only else query


def no_entry(id: str) -> NotFound:
    return NotFound(f"The log has no entry {id}. It may have been deleted, or have expired.")


def _select(thumbnails: bool) -> sa.Select[Any]:
    key_name = sa.select(keys.c.name).where(keys.c.id == log.owner).label("key_name")
    page = sa.select(pages.c.number).where(pages.c.id == log.sheet).label("page")
    own = (column for column in log if thumbnails or column is not log.frame)
    return sa.select(*own, key_name, page)


def _entry(row: sa.RowMapping, version: sa.Row[*tuple[Any, ...]]) -> Entry:
    fields = {**row, **orjson.loads(row["details"]), "model": version, "key": row["owner"]}
    fields["route"] = ROUTE_OF_TASK[version.task]
    fields["has_frame"] = row["frame_width"] is not None
    if row.get("frame"):
        fields["thumbnail"] = png_data_url(_pixels(row["frame"], row["frame_width"]))
    return Entry.model_validate(fields)


def _pixels(frame: bytes, width: int) -> Pixels:
    return np.frombuffer(frame, np.uint8).reshape(-1, width)
