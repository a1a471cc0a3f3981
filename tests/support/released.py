"""Files that earlier commits wrote, and what those commits said was in them."""

import tarfile

import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from app.store.database import Database


def unpack(file, folder):
    with tarfile.open(file) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (folder / member.name).parent.mkdir(exist_ok=True)
            (folder / member.name).write_bytes(archive.extractfile(member).read())
    return folder


def restricted(now, then):
    """`now`, without the keys that have been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: restricted(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(restricted, now, then))
    return now


def copy_to_postgresql(backup, revision, url):
    """Make a database at an earlier schema, with the backup's rows as they are."""
    source, database = sa.create_engine(f"sqlite:///{backup}", poolclass=sa.NullPool), Database(url)
    with database.write() as target, source.connect() as old:
        config = Config(attributes={"connection": target})
        config.set_main_option("script_location", "migrations:")
        command.upgrade(config, revision)
        (schema := sa.MetaData()).reflect(old, only=lambda name, _: name != "alembic_version")
        target.exec_driver_sql("SET TIME ZONE 'UTC'")
        for table in schema.sorted_tables:
            if rows := old.execute(table.select()).mappings().all():
                target.execute(table.insert(), rows)
        target.exec_driver_sql("SELECT setval('versions_id_seq', max(id)) FROM versions")
    database.close()
