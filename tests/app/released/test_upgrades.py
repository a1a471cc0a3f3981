"""Files that earlier commits wrote (see record.py) open whole."""

import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from app.errors import Conflict
from app.store import Store
from app.store.backup import restore
from app.store.migrate import upgrade
from model.progress import finish
from tests.support.in_process import LocalService
from tests.support.released import copy_to_postgresql, restricted, unpack
from tests.support.replies import ok
from tests.support.samples import PIXELS, SEVENTY_ONE, unique

RELEASE = "df1e66d"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return unpack(Path(__file__).with_name("files.tar.xz"), tmp_path_factory.mktemp("released"))


@pytest.fixture(params=["1e0f8eb", RELEASE])
def written(request, files, tmp_path):
    return shutil.copytree(files / request.param, tmp_path / "written")


def assert_whole(service, written):
    for path, then in json.loads((written / "notes.json").read_text())["replies"].items():
        response = service.http.get(f"/api/v1/{path}")
        if isinstance(then, dict):
            assert restricted(ok(response), then) == then, path
        else:
            assert then in (response.text, hashlib.sha256(response.content).hexdigest()), path
    with closing(Store(service.settings.database)) as store:
        lease = store.jobs.claim("training", "worker", 60)
        assert store.trainings.checkpoint(lease) == b"half"


@pytest.mark.parametrize("file", ["inkdigit.db", "inkdigit.backup"])
def test_the_releases_files_do_hold_entries_in_their_inbox(files, file, tmp_path):
    copy = shutil.copytree(files / RELEASE, tmp_path / "copy")
    with closing(sqlite3.connect(copy / file)) as database:
        assert database.execute("SELECT count(*) FROM inbox").fetchone() == (6,)


def test_a_database_opens_whole(written):
    with LocalService(written) as service:
        assert_whole(service, written)


def test_a_backup_restores_whole(written, database_url, tmp_path):
    with (written / "inkdigit.backup").open("rb") as backup:
        finish(restore(database_url, backup))
    with LocalService(tmp_path, database_url=database_url) as service:
        assert_whole(service, written)


def test_postgresql_at_the_releases_schema_opens_whole(files, postgres, tmp_path):
    written, url = files / RELEASE, postgres.create_database()
    copy_to_postgresql(written / "inkdigit.backup", "0002", url)
    with LocalService(tmp_path, database_url=url) as service:
        assert_whole(service, written)


def test_an_old_database_is_not_restored_over_unasked(written):
    url, before = f"sqlite:///{written / 'inkdigit.db'}", (written / "inkdigit.backup").read_bytes()
    with (written / "inkdigit.backup").open("rb") as backup:
        with pytest.raises(Conflict, match="--overwrite"):
            finish(restore(url, backup))
        finish(restore(url, backup, overwrite=True))
    assert (written / "inkdigit.backup").read_bytes() == before


def test_an_entry_in_both_the_inbox_and_the_log_is_counted_once(files, tmp_path):
    file = shutil.copy(files / RELEASE / "inkdigit.backup", tmp_path)
    with closing(sqlite3.connect(file)) as database, database:
        [(entries,)] = database.execute("SELECT count(*) + 6 FROM predictions")
        database.execute("INSERT INTO inbox SELECT *, NULL, NULL FROM predictions LIMIT 1")
    with closing(Store(f"sqlite:///{file}")) as store:
        upgrade(store.database)
        assert sum(counts.total for counts in store.tallies.by_version()) == entries


def test_trained_weights_still_answer(written, local):
    name, weights = unique("own"), (written / "own.safetensors").read_bytes()
    ok(local.http.post(f"/api/v1/models/{name}/versions", content=weights), 201)
    assert (
        ok(local.http.post("/api/v1/predict", json={"pixels": PIXELS, "model": name}))["digit"] == 1
    )


def test_the_released_reader_still_reads(files, local):
    name = unique("released")
    with closing(sqlite3.connect(files / RELEASE / "inkdigit.backup")) as database:
        query = "SELECT data FROM weights JOIN versions USING (digest) WHERE name = 'reader'"
        [(weights,)] = database.execute(query)
    ok(local.http.post(f"/api/v1/models/{name}/versions", content=weights), 201)
    reply = ok(local.http.post("/api/v1/read", json={"strokes": SEVENTY_ONE, "model": name}))
    assert (reply["text"], reply["verdict"]) == ("71", "accepted")
