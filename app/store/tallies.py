"""Running counts per model version and per batch.

They change in the same transaction as the entries that they count, so statistics are exact and
cost the same however long the log is.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from pydantic import computed_field

from app.store.database import Database
from app.store.record import Record
from app.store.tables import COUNTERS, batches, version_tallies, versions

DOUBTFUL = ("unsure", "not_a_digit")
SHARDS = 16  # each process counts in a row of its own, mostly, and so waits for no other's commit

Row = Mapping[Any, Any]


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

    def count(
        self, connection: sa.Connection, added: Iterable[Row] = (), removed: Iterable[Row] = ()
    ) -> None:
        per_version: defaultdict[int, Counter[str]] = defaultdict(Counter)
        per_batch: defaultdict[str, Counter[str]] = defaultdict(Counter)
        first: dict[str, Row] = {}
        for sign, rows in ((1, added), (-1, removed)):
            for row in rows:
                for counter in _counters_of(row):
                    per_version[row["version_id"]][counter] += sign
                    if row["batch"] is not None:
                        per_batch[row["batch"]][counter] += sign
                        first.setdefault(row["batch"], row)

        # Sorted, so that every transaction locks rows in one order and none can deadlock.
        zeros = dict.fromkeys(COUNTERS, 0)
        for version_id, change in sorted(per_version.items()):
            key = {"version_id": version_id, "shard": os.getpid() % SHARDS}
            connection.execute(self._add_to_versions, {**key, **zeros, **change})
        for name, change in sorted(per_batch.items()):
            start = {"first_id": first[name]["id"], "created_at": first[name]["created_at"]}
            connection.execute(self._add_to_batches, {"name": name, **start, **zeros, **change})
            if change["total"] < 0:
                emptied = (batches.c.name == name) & (batches.c.total == 0)
                connection.execute(batches.delete().where(emptied))

    def _adding(self, table: sa.Table) -> sa.Executable:
        insert = self._database.upsert(table)
        sums = {name: table.c[name] + insert.excluded[name] for name in COUNTERS}
        return insert.on_conflict_do_update(index_elements=table.primary_key, set_=sums)


def _counters_of(row: Row) -> list[str]:
    accepted = row["verdict"] == "accepted"
    counters = ["total", "accepted"] if accepted else ["total"]
    if row.get("label") is None:
        return [*counters, "doubts"] if row["verdict"] in DOUBTFUL else counters
    review = ["reviewed"] if row["label"] == row["text"] else ["reviewed", "wrong"]
    return counters + review + [f"accepted_{name}" for name in review if accepted]
