"""Connections and transactions, and what differs between SQLite and PostgreSQL."""

import math
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import orjson
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from app.errors import BadSettings, Unavailable

BUSY_MS = 30_000
SCRUB_MS = 250  # writers wait while a scrub does
SQLITE_PRAGMAS = (
    f"busy_timeout = {BUSY_MS}",
    "synchronous = NORMAL",  # under WAL, a commit survives any crash of the process
    "foreign_keys = ON",
    "secure_delete = ON",  # deleted ink is overwritten, not merely unlinked
    "wal_autocheckpoint = 8000",  # pages; each checkpoint holds up a commit for two fsyncs
    "journal_size_limit = 67108864",
)
# Without these, libpq waits for many minutes on a host that has vanished.
POSTGRESQL_DEFAULTS = {
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": "30000",
    "application_name": "inkdigit",
}

# When, on `time.monotonic`, the caller is told that its write has failed. Committed after that, it
# could undo a newer one that succeeded.
deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


class Database:
    def __init__(self, url: str) -> None:
        self.url = _parse(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.engine = sa.create_engine(
            self.url,
            pool_size=4,
            max_overflow=4,
            pool_pre_ping=not self.is_sqlite,
            hide_parameters=True,
            json_serializer=lambda value: orjson.dumps(value).decode(),
            json_deserializer=orjson.loads,
        )
        configure = _configure_sqlite if self.is_sqlite else _configure_postgresql
        sa.event.listen(self.engine, "connect", configure)

    @property
    def file(self) -> Path | None:
        return Path(str(self.url.database)) if self.is_sqlite else None

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except sa.exc.SQLAlchemyError as error:
            if _is_outage(error):
                raise Unavailable(
                    "The database is not available. Try again shortly, and check that it is "
                    "running, has free space, and is where INKDIGIT_DATABASE_URL says."
                ) from error
            raise

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """A transaction. On SQLite it holds the write lock, which stands in for row locks."""
        with self.read() as connection, connection.begin():
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            if time.monotonic() > deadline.get():
                raise Unavailable("The database answered too late. Try again shortly.")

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


def _is_outage(error: sa.exc.SQLAlchemyError) -> bool:
    """Whether the database is at fault, rather than the statement."""
    return (
        isinstance(error, sa.exc.OperationalError | sa.exc.InterfaceError | sa.exc.TimeoutError)
        or type(error) is sa.exc.DatabaseError  # how SQLite reports a damaged file
        or getattr(error, "connection_invalidated", False)
    )


def _parse(text: str) -> sa.URL:
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg", query={**POSTGRESQL_DEFAULTS, **url.query})
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(drivername="sqlite")
    raise BadSettings(
        "INKDIGIT_DATABASE_URL is not a database that inkdigit can use. "
        "Give postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE."
    )


def _configure_sqlite(connection: sqlite3.Connection, _record: Any) -> None:
    connection.isolation_level = None  # `write` begins its own transactions
    for pragma in SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _configure_postgresql(connection: Any, _record: Any) -> None:
    # A process that freezes in mid-transaction must not keep its locks from the others.
    connection.execute("SET idle_in_transaction_session_timeout = '30s'")
    connection.commit()
