"""Keeping the tallies.

They change in the same transaction as the entries that they count, so statistics are exact and
cost the same however long the log is.
"""

import os
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from app.store.database import Database
from app.store.tables import COUNTERS, batches, pages, predictions, version_tallies
from model.schema import is_doubt

COUNTED = predictions.c[
    "id", "created_at", "version_id", "batch", "verdict", "reason", "text", "label"
]
SHARDS = 16  # each process counts in a row of its own, mostly, and so waits for no other's commit

Row = Mapping[Any, Any]

DROP_EMPTY_BATCHES = batches.delete().where(
    batches.c.total == 0, ~sa.exists().where(pages.c.batch == batches.c.name)
)
_DROP_IF_EMPTY = DROP_EMPTY_BATCHES.where(batches.c.name == sa.bindparam("name"))


class Counting:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._shard = os.getpid() % SHARDS
        self._add_to_versions = self._adding(version_tallies)
        self._add_to_batches = self._adding(batches)

    def count(
        self, connection: sa.Connection, added: Iterable[Row] = (), removed: Iterable[Row] = ()
    ) -> None:
        """Call it in the transaction that adds and removes those entries."""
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
        for statement, changes in (
            (self._add_to_versions, [per_version[id] for id in sorted(per_version)]),
            (self._add_to_batches, [per_batch[name] for name in sorted(per_batch)]),
            (_DROP_IF_EMPTY, shrunk),
        ):
            if changes:
                connection.execute(statement, changes)

    def open_batch(self, connection: sa.Connection, name: str, first_id: str) -> None:
        """For pages, which put their batch in the list before it has any entry."""
        empty = _zeros(name=name, first_id=first_id, created_at=datetime.now(UTC))
        connection.execute(self._add_to_batches, empty)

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
        return [*counters, "doubts"] if is_doubt(row["verdict"], row["reason"]) else counters
    review = ["reviewed"] if row["label"] == row["text"] else ["reviewed", "wrong"]
    return counters + review + [f"accepted_{name}" for name in review if accepted]
