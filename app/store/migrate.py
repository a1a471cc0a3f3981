"""Bring a database to this release's schema, once, however many processes try together."""

import sqlite3
import time
from importlib.resources import files

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from app.errors import BadSettings, Conflict
from app.store import sqlite_files
from app.store.database import Database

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
    return behind


def _apply_revisions(database: Database) -> bool:
    config = Config()
    config.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
    scripts = ScriptDirectory.from_config(config)
    with database.write() as connection:
        if not database.is_sqlite:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(ADVISORY_LOCK)))
        found = MigrationContext.configure(connection).get_current_revision()
        if found and found not in {script.revision for script in scripts.walk_revisions()}:
            raise Conflict(
                f"The database has schema {found}, from a newer release of inkdigit, and was left "
                "untouched. Upgrade inkdigit, or restore a backup made with this release.",
                code="newer_database",
            )
        behind = found != scripts.get_current_head()
        if behind:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
    return behind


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
