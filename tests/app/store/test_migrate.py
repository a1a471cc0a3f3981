import subprocess
import sys
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from app.bootstrap import migrate
from app.errors import BadSettings, Conflict, Unavailable
from app.settings import Settings
from app.store import Store
from app.store.migrate import upgrade
from app.store.tables import metadata
from model.pretrained import shipped
from tests.support.processes import environment
from tests.support.waiting import free_port

# Each process gets its imports done, and then waits for the word to go.
MIGRATE_ON_CUE = """
from app.bootstrap import migrate
from app.logs import configure_logging
from app.settings import load_settings
configure_logging(settings := load_settings())
print(flush=True)
input()
migrate(settings)
"""


def test_the_revisions_make_the_schema_that_the_code_expects(store):
    with store.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_second_upgrade_does_nothing(store):
    assert upgrade(store.database) is False


def test_sqlite_writes_ahead_and_syncs(tmp_path):
    with closing(Store(f"sqlite:///{tmp_path}/new folder/100%.db")) as store:
        upgrade(store.database)
        with store.database.read() as connection:
            assert connection.scalar(sa.text("PRAGMA journal_mode")) == "wal"
            assert connection.scalar(sa.text("PRAGMA synchronous")) == 2  # at each commit


def test_processes_that_start_together_migrate_once(database_url, tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    env = environment(tmp_path, database_url=database_url)
    command = [sys.executable, "-c", MIGRATE_ON_CUE]
    racers = [subprocess.Popen(command, env=env, text=True, **pipes) for _ in range(3)]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        print(file=racer.stdin, flush=True)
    outputs = [racer.communicate()[0] for racer in racers]

    assert [racer.returncode for racer in racers] == [0, 0, 0], outputs
    assert sum("Migrated" in output for output in outputs) == 1
    with closing(Store(database_url)) as store:
        counts = {model.name: len(model.versions) for model in store.models.all()}
    assert counts == dict.fromkeys(shipped(), 1)


def test_a_database_from_a_newer_release_is_refused_untouched(store, database_url):
    with store.database.write() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    store.close()
    before = store.database.file and store.database.file.read_bytes()

    with pytest.raises(Conflict, match="newer release"):
        migrate(Settings(database_url=database_url))

    assert before == (store.database.file and store.database.file.read_bytes())
    assert store.models.all() == []


def test_an_unreachable_database_is_named_without_its_password():
    url = f"postgresql://inkdigit:hunter2@127.0.0.1:{free_port()}/inkdigit"
    with pytest.raises(Unavailable, match=r"INKDIGIT_DATABASE_URL.*refused") as raised:
        migrate(Settings(database_url=url))
    assert "hunter2" not in str(raised.value)


def test_a_file_that_is_not_a_database_is_refused_untouched(tmp_path):
    file = tmp_path / "inkdigit.db"
    file.write_text("a shopping list\n" * 100)
    with pytest.raises(Unavailable, match="not a database"):
        migrate(Settings(home=tmp_path, database_url=None))
    assert file.read_text() == "a shopping list\n" * 100


@pytest.mark.parametrize("url", ["mysql://host/db", "sqlite://", "nonsense", "postgresql://h:x/d"])
def test_other_databases_are_refused(url):
    with pytest.raises(BadSettings, match="postgresql://"):
        Store(url)
