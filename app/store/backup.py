"""A backup is one SQLite file, whichever kind of database it is of, and restores into either."""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO

import sqlalchemy as sa

from app import sqlite_files
from app.errors import BadSettings, Conflict, NotFound, Unavailable
from app.store import backup_checks, tables
from app.store.database import Database
from app.store.keys import Key
from app.store.migrate import upgrade
from model.errors import BadInput
from model.progress import Work, Working

ROWS_AT_ONCE = 1000
LARGE_ROWS = (
    tables.weights,
    tables.datasets,
    tables.checkpoints,
    tables.templates,
    tables.files,
    tables.pictures,
)
DISCONNECT_SECONDS = 2  # for the connections of a process that has just stopped to go

_REVISION = "SELECT version_num FROM alembic_version"
# By any name, since a service's URL may set `application_name`. Autovacuum has no user.
_OTHER_CLIENTS = sa.text(
    "SELECT DISTINCT coalesce(nullif(application_name, ''), usename) FROM pg_stat_activity "
    "WHERE datname = current_database() AND usesysid IS NOT NULL AND pid <> pg_backend_pid()"
)
_FROM_A_RELEASE = ("alembic_version", "models", "versions", "weights", "version_tallies")


def back_up(url: str, file: Path) -> Work[None]:
    """Write the database as it is at one instant to an empty `file`. Services may go on running."""
    with _opened(url) as database:
        if not _table_names(database):
            raise NotFound(
                "There is no inkdigit database to back up. "
                "Check INKDIGIT_HOME and INKDIGIT_DATABASE_URL."
            )
        file.chmod(sqlite_files.PRIVATE)
        if database.is_sqlite:
            yield Working("copying", 0, 0)
            with database.read() as connection:
                connection.exec_driver_sql("VACUUM INTO ?", (str(file),))
        else:
            yield from _back_up_postgresql(database, file)
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("PRAGMA journal_mode = DELETE")  # so that the one file is all of it
    backup_checks.seal(file)
    _flush(file)


def restore(url: str, backup: BinaryIO, *, overwrite: bool = False) -> Work[list[Key]]:
    """Replace the database's contents, all at once or not at all, at this release's schema.

    Its own keys stay as they are. Returns the keys that only the backup could speak for.
    """
    with _opened(url) as database:
        if not overwrite and _holds_user_data(database):
            raise Conflict(
                "The database holds predictions, templates, jobs, data sets or models of your "
                "own, which restoring would delete. Back it up, then pass --overwrite."
            )
        beside = database.file.resolve().parent if database.file else None
        if beside:
            beside.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="inkdigit-restore-", dir=beside) as folder:
            yield Working("checking the backup", 0, 0)
            copy = _checked_copy(backup, Path(folder, "backup.db"))
            added = _carry_keys_over(database, copy)
            if database.file:
                _replace_sqlite(database.file.resolve(), copy)
            else:
                yield from _replace_postgresql(database, copy)
    return added


def _back_up_postgresql(database: Database, file: Path) -> Work[None]:
    with _opened(file) as backup, database.read() as source:
        upgrade(backup)
        source.execution_options(isolation_level="REPEATABLE READ", postgresql_readonly=True)
        with backup.write() as target:
            if source.scalar(sa.text(_REVISION)) != target.scalar(sa.text(_REVISION)):
                raise Conflict(
                    "The database has the schema of another release of inkdigit. "
                    "Back it up with that release, or with pg_dump."
                )
            yield from _copy_rows(source, target)


def _checked_copy(backup: BinaryIO, copy: Path) -> Path:
    """The backup itself is only ever read. It is this copy that gets migrated."""
    header = backup.read(sqlite_files.HEADER_BYTES)
    if sqlite_files.is_live_header(header):
        raise BadInput(
            "This is a database in use, whose latest entries may lie in a file beside it. "
            "Make a backup of it with `inkdigit backup`, and restore that."
        )
    copy.touch(sqlite_files.PRIVATE)
    with copy.open("wb") as file:
        file.write(header)
        shutil.copyfileobj(backup, file)
    unchanged = backup_checks.unseal(copy)
    backup_checks.check_structure(copy)
    with _opened(copy) as database:
        try:
            upgrade(database)
            backup_checks.check_contents(database)
        except Conflict:
            raise Conflict("The backup is from a newer release. Upgrade inkdigit first.") from None
        except (BadSettings, Unavailable) as error:
            cause = str(getattr(error.__cause__, "orig", error)).splitlines()[0]
            raise backup_checks.damaged(f"its tables cannot be read ({cause})") from None
    if not unchanged:
        raise backup_checks.damaged("it fails its checksum")
    return copy


def _carry_keys_over(database: Database, copy: Path) -> list[Key]:
    """Write the database's keys into the copy, so that the restore undoes no revocation."""
    keys, own = tables.keys, _own_keys(database)
    with _opened(copy) as backup, backup.write() as connection:
        unrevoked = keys.update().where(keys.c.revoked_at.is_(None))
        added = keys.select().where(
            keys.c.revoked_at.is_(None), keys.c.id.not_in([key["id"] for key in own or ()])
        )
        ids = [row.id for row in connection.execute(added)]
        if own is None:  # any of the backup's keys may have been revoked since
            connection.execute(unrevoked.values(revoked_at=datetime.now(UTC)))
        for key in own or ():
            connection.execute(backup.upsert(keys).values(key).on_conflict_do_nothing())
            connection.execute(
                unrevoked.where(keys.c.id == key["id"]).values(revoked_at=key["revoked_at"])
            )
        rows = connection.execute(keys.select().where(keys.c.id.in_(ids)))
        return [Key.model_validate(row) for row in rows]


def _own_keys(database: Database) -> list[dict[str, Any]] | None:
    """None if the database is too damaged to say. Its schema may be another release's."""
    with _unless_damaged(database):
        if "keys" not in _table_names(database):
            return []
        with database.read() as connection:
            present = {column["name"] for column in sa.inspect(connection).get_columns("keys")}
            query = sa.select(*(column for column in tables.keys.c if column.name in present))
            return [row._asdict() for row in connection.execute(query)]
    return None


def _replace_sqlite(file: Path, copy: Path) -> None:
    """The old file is replaced whole and need not be sound, since damage is a reason to restore."""
    if file.exists() and _is_open_elsewhere(file):
        raise _in_use()
    _flush(copy)
    for companion in sqlite_files.companions(file):  # or SQLite would apply it to the new file
        companion.unlink(missing_ok=True)
    copy.replace(file)


def _replace_postgresql(database: Database, copy: Path) -> Work[None]:
    _wait_for_others_to_leave(database)
    try:
        upgrade(database)
    except Conflict:
        raise Conflict(
            "The database is from a newer release of inkdigit. Restore into a new, empty one."
        ) from None
    with _opened(copy) as backup, backup.read() as source, database.write() as target:
        target.exec_driver_sql(f"TRUNCATE {', '.join(tables.metadata.tables)}")
        yield from _copy_rows(source, target)
        for table in tables.metadata.sorted_tables:
            if (column := table.autoincrement_column) is not None:
                sequence = sa.func.pg_get_serial_sequence(table.name, column.name)
                target.execute(sa.select(sa.func.setval(sequence, sa.func.max(column))))
        target.exec_driver_sql(f"ANALYZE {', '.join(tables.metadata.tables)}")
        if others := target.scalars(_OTHER_CLIENTS).all():  # a pooler may have hidden them before
            raise _in_use(others)


def _copy_rows(source: sa.Connection, target: sa.Connection) -> Work[None]:
    for table in tables.metadata.sorted_tables:
        done, total = 0, source.execute(sa.select(sa.func.count()).select_from(table)).scalar_one()
        query = table.select().execution_options(
            yield_per=1 if table in LARGE_ROWS else ROWS_AT_ONCE
        )
        for rows in source.execute(query).partitions():
            target.execute(table.insert(), [row._asdict() for row in rows])
            done += len(rows)
            yield Working(f"copying {table.name}", done, total)


def _table_names(database: Database) -> set[str]:
    """Of any release's schema. There are none unless the database is inkdigit's."""
    if database.file and not database.file.exists():
        return set()
    with database.read() as connection:
        names = set(sa.inspect(connection).get_table_names())
    return names if "alembic_version" in names else set()


def _holds_user_data(database: Database) -> bool:
    """The shipped models alone do not count: `migrate` puts them in every new database."""
    with _unless_damaged(database):
        if not (names := _table_names(database)):
            return False
        work = sa.or_(
            sa.exists().where(tables.versions.c.origin != "shipped"),
            sa.exists().where(tables.models.c.promoted),
            *(sa.exists().select_from(sa.table(n)) for n in names.difference(_FROM_A_RELEASE)),
        )
        return bool(database.scalar(sa.select(work)))
    return True  # a damaged file may yet be worth something to its owner


@contextmanager
def _unless_damaged(database: Database) -> Iterator[None]:
    with closing(database), suppress(Unavailable) if database.is_sqlite else nullcontext():
        yield


def _is_open_elsewhere(file: Path) -> bool:
    with closing(sqlite3.connect(file, timeout=DISCONNECT_SECONDS)) as connection:
        try:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        except sqlite3.DatabaseError as error:
            return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


def _wait_for_others_to_leave(database: Database) -> None:
    deadline = time.monotonic() + DISCONNECT_SECONDS
    while others := [name for [name] in database.rows(_OTHER_CLIENTS)]:
        if time.monotonic() > deadline:
            raise _in_use(others)
        time.sleep(0.1)


def _in_use(clients: Sequence[str] = ("a service or a worker",)) -> Conflict:
    """A running process would go on serving and logging the versions that it holds in memory."""
    return Conflict(
        f"Others are using the database: {', '.join(clients)}. Stop them, then restore."
    )


def _opened(where: str | Path) -> closing[Database]:
    if isinstance(where, Path):
        where = sa.URL.create("sqlite", database=str(where)).render_as_string()
    return closing(Database(where))


def _flush(file: Path) -> None:
    with file.open("r+b") as opened:
        os.fsync(opened.fileno())
