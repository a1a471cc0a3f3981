"""Connections and transactions, and what differs between SQLite and PostgreSQL."""

import math
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from app.errors import Unavailable
from app.store.connecting import BUSY_MS, engine_for
from app.store.disk import LOW_BYTES, RESERVE_BYTES, Disk
from app.store.tables import Moment

ROWS_PER_INSERT = 40  # a connection keeps a prepared statement for each count
SCRUB_MS = 250  # writers wait while a scrub does
FULL_SECONDS = 30  # after a write has failed for lack of room, the disk counts as full
# PostgreSQL's states for: read-only, as a standby is; no rights; and idle for too long.
REFUSING_STATES = ("25006", "42501", "25P03")
DISK_FULL_STATE = "53100"
# A process that freezes in mid-transaction must not keep its locks from the others.
RELEASE_IF_FROZEN = "SET LOCAL idle_in_transaction_session_timeout = '30s'"

# When, on `time.monotonic`, the caller is told that its write has failed. Committed after that, it
# could undo a newer one that succeeded.
deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)

Condition = sa.ColumnElement[bool]


class Database:
    def __init__(self, url: str) -> None:
        self.engine = engine_for(url)
        self.url = self.engine.url
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.file = Path(str(self.url.database)) if self.is_sqlite else None
        self.disk = Disk(self.file.resolve().parent) if self.file else None
        self._full_at = -math.inf  # on `time.monotonic`

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except sa.exc.SQLAlchemyError as error:
            if _is_disk_full(error):
                self._full_at = time.monotonic()
                raise _disk_full() from error
            if _is_outage(error):
                raise Unavailable(
                    "The database is not available. Try again shortly, and check that it is "
                    "running, has free space, lets inkdigit write, and is where INKDIGIT_HOME or "
                    "INKDIGIT_DATABASE_URL says."
                ) from error
            raise

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """A transaction. On SQLite it holds the write lock, which stands in for row locks."""
        with self.read() as connection, connection.begin():
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else RELEASE_IF_FROZEN)
            yield connection
            if time.monotonic() > deadline.get():
                raise Unavailable("The database answered too late. Try again shortly.")

    def rows(self, query: sa.Executable) -> Sequence[Any]:
        with self.read() as connection:
            return connection.execute(query).all()

    def scalar(self, query: sa.Executable) -> Any:
        """The first column of the first row, or None."""
        with self.read() as connection:
            return connection.scalar(query)

    def require_room(self, connection: sa.Connection) -> None:
        """Call it before storing anything large, so that room is left for deleting."""
        if self._is_low(connection):
            self._full_at = time.monotonic()
            raise _disk_full()

    def check_room(self) -> None:
        """Raises if the disk is full. Of PostgreSQL's, only a failed write can tell."""
        with self.read() as connection:
            if time.monotonic() < self._full_at + FULL_SECONDS or self._is_low(connection):
                raise _disk_full()
        if self.disk:
            self.disk.keep_reserve()

    def make_room(self) -> None:
        """Call it before deleting."""
        self._full_at = -math.inf
        if self.disk and self.disk.free < RESERVE_BYTES:
            self.disk.release_reserve()

    def _is_low(self, connection: sa.Connection) -> bool:
        if not self.disk or (free := self.disk.free) >= LOW_BYTES:
            return False
        # A file that could not be compacted yet keeps its deleted pages, and uses them again.
        unused: int = connection.exec_driver_sql(
            "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size"
        ).scalar_one()
        return free + unused < LOW_BYTES

    def close(self) -> None:
        self.engine.dispose()
        if self.disk:
            self.disk.release_reserve()

    def scrub(self) -> None:
        """Empty SQLite's write-ahead log, which still holds what has been deleted.

        A long read, such as a backup, prevents it. The service tries again each minute.
        """
        if self.is_sqlite:
            with self.read() as connection:
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {SCRUB_MS}")
                try:
                    connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()
                finally:
                    connection.exec_driver_sql(f"PRAGMA busy_timeout = {BUSY_MS}")

    def lock(self, connection: sa.Connection, name: str, *, shared: bool = False) -> None:
        """Until this transaction ends, others that lock the name wait. SQLite's all do anyway."""
        if not self.is_sqlite:
            take = sa.func.pg_advisory_xact_lock_shared if shared else sa.func.pg_advisory_xact_lock
            connection.execute(sa.select(take(sa.func.hashtextextended(name, 0))))

    def upsert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        """An insert that takes an ON CONFLICT clause."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    @property
    def clock(self) -> sa.ColumnElement[float]:
        """Unix time on the database's clock, the one clock that all hosts agree on."""
        if self.is_sqlite:
            return sa.literal_column("((julianday('now') - 2440587.5) * 86400)", sa.Double)
        return sa.literal_column("extract(epoch from clock_timestamp())::float8", sa.Double)


class Repository:
    """The queries for one kind of thing."""

    def __init__(self, database: Database) -> None:
        self._database = database


def insert_rows(connection: sa.Connection, table: sa.Table, rows: Sequence[dict[str, Any]]) -> None:
    """Many rows of the same columns, whose values are plain or times. Roll back if it fails.

    SQLAlchemy's insert spends as long on each row as SQLite does. And between rows, Python's driver
    for SQLite waits its turn at the interpreter, while other processes wait for the write lock.
    """
    if not rows:
        return
    dialect, names = connection.dialect, list(rows[0])
    width, values = len(names), list(chain.from_iterable(map(itemgetter(*names), rows)))
    for place, name in enumerate(names):
        kind = table.c[name].type
        if isinstance(kind, Moment) and (
            store := kind.dialect_impl(dialect).bind_processor(dialect)
        ):
            values[place::width] = map(cache(store), values[place::width])
    # OR FAIL spares SQLite a journal with which to undo the one statement.
    verb, mark = ("INSERT OR FAIL", "?") if dialect.name == "sqlite" else ("INSERT", "%s")
    head, row = f"{verb} INTO {table.name} ({', '.join(names)})", f"({', '.join([mark] * width)})"
    for start in range(0, len(values), ROWS_PER_INSERT * width):
        some = tuple(values[start : start + ROWS_PER_INSERT * width])
        connection.exec_driver_sql(f"{head} VALUES {', '.join([row] * (len(some) // width))}", some)


def newest_first(
    query: sa.Select[Any], id: sa.ColumnElement[Any], limit: int, cursor: str | None
) -> sa.Select[Any]:
    """One page of a list. `cursor` is the last id of the page before."""
    return (query.where(id < cursor) if cursor else query).order_by(id.desc()).limit(limit)


def _disk_full() -> Unavailable:
    return Unavailable("The database's disk is full. Delete some batches, or give it more room.")


def _is_disk_full(error: sa.exc.SQLAlchemyError) -> bool:
    cause = getattr(error, "orig", None)
    return (
        getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(cause, "sqlstate", None) == DISK_FULL_STATE
    )


def _is_outage(error: sa.exc.SQLAlchemyError) -> bool:
    """Whether the database is at fault, rather than the statement."""
    return (
        isinstance(error, sa.exc.OperationalError | sa.exc.InterfaceError | sa.exc.TimeoutError)
        or type(error) is sa.exc.DatabaseError  # how SQLite reports a damaged file
        or getattr(getattr(error, "orig", None), "sqlstate", None) in REFUSING_STATES
        or getattr(error, "connection_invalidated", False)
    )
