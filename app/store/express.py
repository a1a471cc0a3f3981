"""Committing to SQLite without leaving the event loop."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any, cast

from app.store.database import Database, Statement, Write
from app.store.entries import NewEntry
from app.store.inbox import DEPOSIT, inbox_row
from app.store.predictions import Predictions

LARGEST_COMMIT = 128
ENTRIES_BETWEEN_CHECKPOINTS = 500


class Express:
    """A connection that commits at once or not at all.

    A small commit takes SQLite less time than handing it to a thread, or than SQLAlchemy's work
    around each statement, so this runs the compiled statements on the driver itself. A single
    entry goes to the inbox. Whatever could take long or go wrong (a held lock, a checkpoint, a
    bad row) it leaves to `Predictions.add`.
    """

    def __init__(self, database: Database, predictions: Predictions) -> None:
        self._database, self._predictions = database, predictions
        self._connection: sqlite3.Connection | None = None
        self._compiled: dict[Statement, tuple[str, Callable[[Any], Any]]] = {}
        self._since_checkpoint = 0

    def add(self, entries: Sequence[NewEntry]) -> bool:
        """Whether they were committed. If not, nothing was written."""
        if not self._database.is_sqlite:
            return False
        self._since_checkpoint += len(entries)
        if len(entries) > LARGEST_COMMIT or self._since_checkpoint > ENTRIES_BETWEEN_CHECKPOINTS:
            self._since_checkpoint = 0  # an ordinary commit checkpoints when it is time to
            return False
        with suppress(Exception):
            if len(entries) == 1:
                self._deposit(inbox_row(entries[0]))
            else:
                self._commit(self._predictions.writes(entries))
            return True
        return False

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def _deposit(self, row: dict[str, Any]) -> None:
        sql, values = self._compiled.get(DEPOSIT) or self._compile(DEPOSIT, row)
        (self._connection or self._connect()).execute(sql, values(row))  # which commits itself

    def _commit(self, writes: list[Write]) -> None:
        connection = self._connection or self._connect()
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            for statement, rows in writes:
                sql, values = self._compiled.get(statement) or self._compile(statement, rows[0])
                connection.executemany(sql, map(values, rows))

    def _connect(self) -> sqlite3.Connection:
        pooled = self._database.engine.raw_connection()
        connection = cast(sqlite3.Connection, pooled.driver_connection)
        pooled.detach()
        connection.execute("PRAGMA busy_timeout = 3")  # ms: another process's commit, no more
        connection.execute("PRAGMA wal_autocheckpoint = 0")
        self._connection = connection
        return connection

    def _compile(
        self, statement: Statement, row: dict[str, Any]
    ) -> tuple[str, Callable[[Any], Any]]:
        compiled = statement.compile(self._database.engine, column_keys=list(row))
        assert compiled.positiontup
        values = itemgetter(*compiled.positiontup)

        def with_time_as_text(row: dict[str, Any]) -> Any:
            time = row["created_at"].isoformat(" ", "microseconds").removesuffix("+00:00")
            return values(row | {"created_at": time})

        self._compiled[statement] = (
            str(compiled),
            with_time_as_text if "created_at" in row else values,
        )
        return self._compiled[statement]
