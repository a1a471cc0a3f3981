"""Running counts per model version and per batch.

They change in the same transaction as the entries that they count, so statistics are exact and
cost the same however long the log is.
"""

import os
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from pydantic import computed_field

from app.store.database import Database, Write
from app.store.record import Record
from app.store.tables import COUNTERS, batches, version_tallies, versions

DOUBTFUL = ("unsure", "not_a_digit")
SHARDS = 16  # each process counts in a row of its own, mostly, and so waits for no other's commit

Row = Mapping[Any, Any]

_DROP_IF_EMPTY = batches.delete().where(
    batches.c.name == sa.bindparam("name"), batches.c.total == 0
)


class Counts(Record):
    total: int
    accepted: int
    doubts: int
    """Entries that are `unsure` or `not_a_digit`, and that nobody has reviewed."""
    reviewed: int
    wrong: int
    """Reviewed entries whose label differs from the answer."""
    accepted_reviewed: int
    accepted_wrong: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def accepted_share(self) -> float | None:
        return self.accepted / self.total if self.total else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def reviewed_error(self) -> float | None:
        return self.wrong / self.reviewed if self.reviewed else None


class VersionCounts(Counts):
    name: str
    version: int


class Batch(Counts):
    name: str
    created_at: datetime
    first_id: str


class Tallies:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._shard = os.getpid() % SHARDS
        self._add_to_versions = self._adding(version_tallies)
        self._add_to_batches = self._adding(batches)

    def by_version(self) -> list[VersionCounts]:
        sums = [sa.func.sum(version_tallies.c[name]).label(name) for name in COUNTERS]
        query = (
            sa.select(versions.c.name, versions.c.version, *sums)
            .join_from(versions, version_tallies, versions.c.id == version_tallies.c.version_id)
            .group_by(versions.c.name, versions.c.version)
            .order_by(versions.c.name, versions.c.version.desc())
        )
        with self._database.read() as connection:
            rows = connection.execute(query)
            return [VersionCounts.model_validate(row) for row in rows if row.total]

    def by_batch(self, limit: int, cursor: str | None = None) -> list[Batch]:
        query = batches.select().order_by(batches.c.first_id.desc()).limit(limit)
        if cursor:
            query = query.where(batches.c.first_id < cursor)
        with self._database.read() as connection:
            return [Batch.model_validate(row) for row in connection.execute(query)]

    def changes(self, added: Iterable[Row] = (), removed: Iterable[Row] = ()) -> list[Write]:
        """What to write, in the transaction that adds and removes those entries."""
        per_version: dict[int, dict[str, Any]] = {}
        per_batch: dict[str, dict[str, Any]] = {}
        for sign, rows in ((1, added), (-1, removed)):
            for row in rows:
                version_id, batch = row["version_id"], row["batch"]
                if version_id not in per_version:
                    per_version[version_id] = _zeros(version_id=version_id, shard=self._shard)
                if batch is not None and batch not in per_batch:
                    start = {"first_id": row["id"], "created_at": row["created_at"]}
                    per_batch[batch] = _zeros(name=batch, **start)
                for counter in _counters_of(row):
                    per_version[version_id][counter] += sign
                    if batch is not None:
                        per_batch[batch][counter] += sign

        shrunk = [{"name": name} for name, change in per_batch.items() if change["total"] < 0]
        # Sorted, so that every transaction locks rows in one order and none can deadlock.
        writes: list[Write] = [
            (self._add_to_versions, [per_version[id] for id in sorted(per_version)]),
            (self._add_to_batches, [per_batch[name] for name in sorted(per_batch)]),
            (_DROP_IF_EMPTY, shrunk),
        ]
        return [write for write in writes if write[1]]

    def _adding(self, table: sa.Table) -> sa.Insert:
        insert = self._database.upsert(table)
        sums = {name: table.c[name] + insert.excluded[name] for name in COUNTERS}
        return insert.on_conflict_do_update(index_elements=table.primary_key, set_=sums)


def _zeros(**key: object) -> dict[str, Any]:
    return dict.fromkeys(COUNTERS, 0) | key


def _counters_of(row: Row) -> list[str]:
    accepted = row["verdict"] == "accepted"
    counters = ["total", "accepted"] if accepted else ["total"]
    if row.get("label") is None:
        return [*counters, "doubts"] if row["verdict"] in DOUBTFUL else counters
    review = ["reviewed"] if row["label"] == row["text"] else ["reviewed", "wrong"]
    return counters + review + [f"accepted_{name}" for name in review if accepted]
