"""Bring a database to this release's schema, once, however many processes try together."""

import logging
import re
import sqlite3
import time
from contextlib import suppress
from importlib.resources import files

import sqlalchemy as sa

from app import sqlite_files
from app.errors import BadSettings, Conflict, Unavailable
from app.store.database import Database

logger = logging.getLogger(__name__)

ADVISORY_LOCK = int.from_bytes(b"inkdigit")


def upgrade(database: Database) -> bool:
    """Apply the revisions that the database lacks, and say whether there were any."""
    if database.file:
        sqlite_files.prepare(database.file)
    try:
        behind = _apply_revisions(database)
    except sa.exc.DBAPIError as error:
        raise BadSettings(
            f"The database cannot be migrated ({str(error.orig).splitlines()[0]}). Point "
            "INKDIGIT_DATABASE_URL at one that is empty or inkdigit's own."
        ) from None
    if database.is_sqlite:
        _use_write_ahead_log(database)
        _shrink_on_deletion(database)
    return behind


def _apply_revisions(database: Database) -> bool:
    scripts = (each.name for each in files("migrations.versions").iterdir())
    known = sorted(match[1] for name in scripts if (match := re.match(r"r(\d+)_", name)))
    with database.write() as connection:
        if not database.is_sqlite:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(ADVISORY_LOCK)))
        found = _revision(connection)
        if found and found not in known:
            raise Conflict(
                f"The database has schema {found}, from a newer release of inkdigit, and was left "
                "untouched. Upgrade inkdigit, or restore a backup made with this release.",
                code="newer_database",
            )
        if behind := found != known[-1]:
            _run_alembic(connection)
    return behind


def _revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    return found


def _run_alembic(connection: sa.Connection) -> None:
    from alembic import command  # it is slow to import, and seldom has anything to do
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
    command.upgrade(config, "head")


def _use_write_ahead_log(database: Database) -> None:
    """The mode stays with the file. Changing it ignores `busy_timeout`, hence the retries."""
    deadline = time.monotonic() + 30
    with database.read() as connection:
        while True:
            try:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                return
            except sa.exc.OperationalError as error:
                busy = getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
                if not busy or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)


def _shrink_on_deletion(database: Database) -> None:
    """Turn on `auto_vacuum`. That rewrites the file once, through two copies of its contents."""
    assert database.disk
    sizes = sa.text(
        "SELECT auto_vacuum, (page_count - freelist_count) * page_size "
        "FROM pragma_auto_vacuum, pragma_page_count, pragma_freelist_count, pragma_page_size"
    )
    [(is_on, contents)] = database.rows(sizes)
    if is_on:
        return
    if database.disk.free > 2 * contents:
        with suppress(Unavailable), database.read() as connection:
            connection.exec_driver_sql("PRAGMA auto_vacuum = FULL")
            connection.exec_driver_sql("VACUUM")
            database.scrub()
            return
    logger.warning(
        "The database was not compacted, so deleting will not shrink it. The next start tries "
        "again, and needs %d MB free beside it and in the temporary folder.",
        2 * contents // 10**6 + 1,
    )
