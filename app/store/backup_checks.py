"""Whether a backup is whole. SQLite's own check sees its structure, but not what its rows hold."""

import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from app.sqlite_files import HEADER_BYTES
from app.store import tables
from app.store.database import Database
from model.digests import digest_of
from model.errors import BadInput

# The header's `user_version`, which SQLite leaves to its users. Earlier releases left it 0.
CHECKSUM_AT, UNSEALED = 60, bytes(4)


def seal(file: Path) -> None:
    checksum = _checksum(file)
    with file.open("r+b") as opened:
        opened.seek(CHECKSUM_AT)
        opened.write(checksum)


def unseal(file: Path) -> bool:
    """Remove the file's checksum, and return whether it matched."""
    with file.open("r+b") as opened:
        opened.seek(CHECKSUM_AT)
        found = opened.read(len(UNSEALED))
        opened.seek(CHECKSUM_AT)
        opened.write(UNSEALED)
    return found in (UNSEALED, _checksum(file))


def check_structure(file: Path) -> None:
    try:
        with closing(sqlite3.connect(file)) as connection:
            sound = connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            sound = sound and connection.execute("SELECT * FROM alembic_version").fetchone()
    except (sqlite3.DatabaseError, UnicodeError):
        sound = False
    if not sound:
        raise damaged("it may not have been made by `inkdigit backup`")


def check_contents(database: Database) -> None:
    """Check the tables, links and weights of a database at this release's schema."""
    with database.read() as connection:
        for table in tables.metadata.sorted_tables:
            connection.execute(table.select().limit(0))
        if orphan := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise damaged(f"its table {orphan.parent} has lost rows")
        named = sa.select(tables.weights, *tables.versions.c["name", "version"])
        is_erased = tables.models.c.batch.is_not(None) & (tables.weights.c.data == b"")
        named = named.select_from(tables.versions.join(tables.weights).join(tables.models))
        for row in connection.execute(named.where(~is_erased)):
            if not isinstance(row.data, bytes) or digest_of(row.data) != row.digest:
                raise damaged(f"the weights of {row.name}:{row.version} fail their digest")


def damaged(how: str) -> BadInput:
    return BadInput(f"The file is damaged: {how}. Nothing was changed.")


def _checksum(file: Path) -> bytes:
    total = 0
    with file.open("rb") as opened:
        opened.seek(HEADER_BYTES)
        while block := opened.read(2**20):
            total = zlib.crc32(block, total)
    return total.to_bytes(len(UNSEALED))
