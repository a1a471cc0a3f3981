"""From a URL to connections that are set up alike, or to the reason why there can be none."""

import logging
import sqlite3
from typing import Any

import orjson
import sqlalchemy as sa

from app.errors import BadSettings

logger = logging.getLogger(__name__)

OLDEST_SQLITE = (3, 35)  # for RETURNING
BUSY_MS = 30_000
SQLITE_PRAGMAS = (
    f"busy_timeout = {BUSY_MS}",
    "synchronous = FULL",  # a commit survives a power cut
    "fullfsync = ON",  # on macOS, a plain fsync leaves the data in the drive's cache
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
    "client_encoding": "utf8",
}


def engine_for(text: str) -> sa.Engine:
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return _postgresql(url)
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return _sqlite(url)
    raise BadSettings(
        "INKDIGIT_DATABASE_URL is not a database that inkdigit can use. "
        "Give postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE."
    )


def _sqlite(url: sa.URL) -> sa.Engine:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise BadSettings(
            f"This Python has SQLite {sqlite3.sqlite_version}, and inkdigit needs 3.35 or later. "
            "Use a newer Python, or point INKDIGIT_DATABASE_URL at PostgreSQL."
        )
    engine = _engine(url.set(drivername="sqlite"))
    sa.event.listen(engine, "connect", _configure_sqlite)
    return engine


def _postgresql(url: sa.URL) -> sa.Engine:
    from psycopg import pq  # not at the top, where SQLite's users would wait for it

    known = {option.keyword.decode() for option in pq.Conninfo.get_defaults()}
    if unknown := url.query.keys() - known:
        raise BadSettings(
            f"INKDIGIT_DATABASE_URL has the option {min(unknown)!r}, which libpq does not know. "
            "Remove it."
        )
    engine = _engine(
        url.set(drivername="postgresql+psycopg", query={**POSTGRESQL_DEFAULTS, **url.query}),
        pool_pre_ping=True,
        # Behind a pooler each transaction may get another session, so none keeps any state.
        connect_args={"prepare_threshold": None},
    )
    sa.event.listen(engine, "first_connect", _check_encoding)
    return engine


def _engine(url: sa.URL, **options: Any) -> sa.Engine:
    try:
        return sa.create_engine(
            url,
            pool_size=4,
            max_overflow=4,
            hide_parameters=True,
            json_serializer=lambda value: orjson.dumps(value).decode(),
            json_deserializer=orjson.loads,
            **options,
        )
    except (sa.exc.ArgumentError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise BadSettings(f"INKDIGIT_DATABASE_URL cannot be used ({cause}). Correct it.") from None


def _configure_sqlite(connection: sqlite3.Connection, _record: Any) -> None:
    connection.isolation_level = None  # `Database.write` begins its own transactions
    for pragma in SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _check_encoding(connection: Any, _record: Any) -> None:
    encoding = connection.info.parameter_status("server_encoding")
    remedy = "Use one that was made with `createdb --encoding UTF8 --template template0`."
    if encoding == "SQL_ASCII":
        raise BadSettings(f"The database's encoding is SQL_ASCII, which knows no text. {remedy}")
    if encoding != "UTF8":
        logger.warning("The database's encoding, %s, cannot hold every name. %s", encoding, remedy)
