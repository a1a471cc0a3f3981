"""The log: writing, finding, correcting and deleting entries."""

import logging
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np
import orjson
import sqlalchemy as sa

from app.errors import NotFound, Unavailable
from app.store.counting import COUNTED, Counting
from app.store.database import Database
from app.store.encodings import Encoded, encode, viewable
from app.store.entries import FIRST_SURE_RANK, Entry, Filters, NewEntry, review_rank
from app.store.ids import first_id_at
from app.store.models import parse_reference
from app.store.tables import inks, models, predictions, versions
from model.arrays import Pixels
from model.data.digits import Digits
from model.files.png import encode_png, png_data_url

logger = logging.getLogger(__name__)

MAX_CORRECTIONS = 50_000
ROUTE_OF_TASK = {"digit": "predict", "reader": "read"}

log = predictions.c


class Predictions:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._counting = Counting(database)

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
        """Within the caller's transaction. Every entry gets into the log through here."""
        rows = [entry.row() for entry in entries]
        connection.execute(predictions.insert(), rows)
        if kept := [{"id": e.id, **encode(e.ink)._asdict()} for e in entries if e.ink is not None]:
            connection.execute(inks.insert(), kept)
        self._counting.count(connection, added=rows)

    def get(self, id: str) -> Entry:
        for entry in self._entries(_select(thumbnails=False).where(log.id == id)):
            return entry
        raise no_entry(id)

    def history(
        self,
        filters: Filters,
        limit: int,
        cursor: str | None = None,
        *,
        oldest_first: bool = False,
        thumbnails: bool = False,
    ) -> list[Entry]:
        query = self._filtered(_select(thumbnails), filters)
        if cursor:
            query = query.where(log.id > cursor if oldest_first else log.id < cursor)
        return self._entries(query.order_by(log.id if oldest_first else log.id.desc()).limit(limit))

    def queue(
        self,
        batch: str | None,
        limit: int,
        after: tuple[float, str] | None = None,
        *,
        doubts_only: bool = False,
        thumbnails: bool = False,
    ) -> list[Entry]:
        """Unreviewed entries, least sure first."""
        query = _select(thumbnails).where(log.review_rank.is_not(None))
        if batch is not None:
            query = query.where(log.batch == batch)
        if doubts_only:
            query = query.where(log.review_rank < FIRST_SURE_RANK)
        if after:
            query = query.where(sa.tuple_(log.review_rank, log.id) > after)
        return self._entries(query.order_by(log.review_rank, log.id).limit(limit))

    def regions(self, batch: str) -> list[str | None]:
        """The regions that a batch has, as first seen. None stands for whole images."""
        query = sa.select(log.region).where(log.batch == batch).group_by(log.region)
        with self._database.read() as connection:
            return list(connection.scalars(query.order_by(sa.func.min(log.id))))

    def frame(self, id: str) -> bytes:
        """What the net saw, as a PNG."""
        query = sa.select(log.frame, log.frame_width).where(log.id == id, log.frame.is_not(None))
        with self._database.read() as connection:
            row = connection.execute(query).first()
        if row is None:
            raise NotFound(f"Entry {id} has no frame: it was blank, or has been deleted.")
        return encode_png(_pixels(*row))

    def ink(self, id: str) -> Encoded:
        with self._database.read() as connection:
            row = connection.execute(inks.select().where(inks.c.id == id)).first()
        if row is None:
            raise NotFound(f"No original ink is stored for entry {id}. Try its frame.")
        return viewable(Encoded(row.media_type, row.data))

    def set_label(self, id: str, label: str | None) -> Entry:
        """Record a person's reading, or with None withdraw it."""
        with self._database.write() as connection:
            query = sa.select(*COUNTED, log.confidence).where(log.id == id).with_for_update()
            old = connection.execute(query).mappings().first()
            if old is None:
                raise no_entry(id)
            review: dict[str, Any] = {"label": label, "labelled_at": None, "review_rank": None}
            if label is None:
                review["review_rank"] = review_rank(old["verdict"], old["confidence"])
            else:
                review["labelled_at"] = datetime.now(UTC)
            connection.execute(predictions.update().where(log.id == id).values(review))
            self._counting.count(connection, added=[{**old, **review}], removed=[old])
        return self.get(id)

    def delete(self, id: str) -> None:
        if not self._delete(log.id == id):
            raise no_entry(id)

    def purge(self, before: datetime, limit: int) -> int:
        """Delete up to `limit` of the oldest entries, and say how many went."""
        oldest = sa.select(log.id).where(log.id < first_id_at(before)).order_by(log.id).limit(limit)
        return self._delete(log.id.in_(oldest.with_for_update(skip_locked=True)))

    def corrections(self, until: datetime, limit: int = MAX_CORRECTIONS) -> Digits:
        """The newest frames that a person had labelled as a digit by then."""
        digit_models = sa.select(versions.c.id).join(models).where(models.c.task == "digit")
        query = (
            sa.select(log.frame, log.label)
            .where(log.label.is_not(None), log.label.in_(list("0123456789")))
            .where(log.labelled_at <= until, log.frame.is_not(None))
            .where((log.version_id + 0).in_(digit_models))  # the sum rules out the wrong index
            .order_by(log.id.desc())
            .limit(limit)
        )
        with self._database.read() as connection:
            rows = connection.execute(query).all()
        frames = np.frombuffer(b"".join(row.frame for row in rows), np.uint8).reshape(-1, 28, 28)
        return Digits(frames, np.array([int(row.label) for row in rows], np.int32))

    def _delete(self, which: sa.ColumnElement[bool]) -> int:
        with self._database.write() as connection:
            statement = predictions.delete().where(which).returning(*COUNTED)
            gone = connection.execute(statement).mappings().all()
            self._counting.count(connection, removed=gone)
        return len(gone)

    def _filtered(self, query: sa.Select[Any], filters: Filters) -> sa.Select[Any]:
        broad = [
            *_equalities(filters, "input", "verdict", "text"),
            *self._version_conditions(filters),
        ]
        if filters.digit is not None:
            broad.append(log.text == str(filters.digit))
        narrow = list(_equalities(filters, "batch", "reference"))
        if filters.reviewed or filters.wrong is not None:
            narrow.append(log.label.is_not(None))
        if narrow and self._database.is_sqlite:
            # Lacking statistics, it may pick a broad index. The wrapper hides those from it.
            broad = [sa.func.coalesce(condition, False) for condition in broad]
        return query.where(*narrow, *broad, *_other_conditions(filters))

    def _version_conditions(self, filters: Filters) -> Iterator[sa.ColumnElement[bool]]:
        """Looked up first: a planner picks the right index for plain ids, but not for a join."""
        if not filters.model and not filters.route:
            return
        name, number = parse_reference(filters.model) if filters.model else (None, None)
        with self._database.read() as connection:
            rows = connection.execute(_VERSIONS).all()
        yield log.version_id.in_(
            row.id
            for row in rows
            if name in (None, row.name)
            and number in (None, row.version)
            and filters.route in (None, ROUTE_OF_TASK.get(row.task))
        )

    def _entries(self, query: sa.Select[Any]) -> list[Entry]:
        with self._database.read() as connection:
            rows = connection.execute(query).mappings().all()
            used = _VERSIONS.where(versions.c.id.in_({row["version_id"] for row in rows}))
            by_id = {version.id: version for version in connection.execute(used)}
        return [_entry(row, by_id[row["version_id"]]) for row in rows]


_VERSIONS = sa.select(*versions.c["id", "name", "version", "digest"], models.c.task).join(models)


def no_entry(id: str) -> NotFound:
    return NotFound(f"The log has no entry {id}. It may have been deleted, or have expired.")


def _select(thumbnails: bool) -> sa.Select[Any]:
    return sa.select(*(column for column in log if thumbnails or column is not log.frame))


def _equalities(filters: Filters, *names: str) -> Iterator[sa.ColumnElement[bool]]:
    return (log[name] == value for name in names if (value := getattr(filters, name)) is not None)


def _other_conditions(filters: Filters) -> Iterator[sa.ColumnElement[bool]]:
    if filters.reviewed is False:
        yield log.label.is_(None)
    if filters.wrong is not None:
        yield log.label != log.text if filters.wrong else log.label == log.text
    if filters.since:
        yield log.id >= first_id_at(filters.since)
    if filters.until:
        yield log.id < first_id_at(filters.until)


def _entry(row: sa.RowMapping, version: sa.Row[*tuple[Any, ...]]) -> Entry:
    fields = {**row, **orjson.loads(row["details"]), "model": version}
    fields["route"] = ROUTE_OF_TASK[version.task]
    fields["has_frame"] = row["frame_width"] is not None
    if row.get("frame"):
        fields["thumbnail"] = png_data_url(_pixels(row["frame"], row["frame_width"]))
    return Entry.model_validate(fields)


def _pixels(frame: bytes, width: int) -> Pixels:
    return np.frombuffer(frame, np.uint8).reshape(-1, width)
