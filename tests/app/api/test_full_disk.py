"""On a full disk the service says so, and deleting is the way out."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from unittest.mock import Mock

import pytest
import sqlalchemy as sa

from app.store import Store, disk
from app.store.migrate import upgrade
from app.store.record import EVERYONES
from tests.support.in_process import LocalService
from tests.support.replies import ok, refused
from tests.support.samples import picture
from tests.support.waiting import until

MIB = 2**20


def upload(http, batch, size=MIB):
    scan = picture(format="TIFF") + os.urandom(size)
    return http.post("/api/v1/documents", params={"tables": True, "batch": batch}, content=scan)


def until_ready_says(http, words):
    until(lambda: words in http.get("/readyz").text, f"readiness to say {words!r}")


def size_of(folder):
    return sum(file.stat().st_size for file in folder.glob("inkdigit.db*"))


def test_sqlite_stops_short_of_a_full_disk_and_deleting_gives_the_space_back(tmp_path, monkeypatch):
    with LocalService(tmp_path) as service:
        http, empty = service.http, size_of(tmp_path)
        ok(upload(http, "old", 8 * MIB), 202)
        until_ready_says(http, '"ready"')
        capacity, usage = empty + disk.LOW_BYTES + 4 * MIB, shutil.disk_usage(tmp_path)
        monkeypatch.setattr(
            shutil, "disk_usage", lambda _: usage._replace(free=capacity - size_of(tmp_path))
        )
        until_ready_says(http, "disk is full")
        assert "disk is full" in refused(upload(http, "new"), 503)["detail"]

        assert http.delete("/api/v1/batches/old").status_code == 204
        assert size_of(tmp_path) < empty + MIB
        until_ready_says(http, '"ready"')
        ok(upload(http, "new"), 202)


def test_postgresql_is_not_ready_once_an_upload_has_found_its_disk_full(postgres, tmp_path):
    url = postgres.create_database()
    with LocalService(tmp_path, database_url=url) as service, closing(Store(url)) as store:
        http = service.http
        ok(upload(http, "old"), 202)
        until_ready_says(http, '"ready"')
        with store.database.write() as connection:
            connection.exec_driver_sql(
                "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql "
                "AS 'BEGIN RAISE disk_full; END'; "
                "CREATE TRIGGER no_room BEFORE INSERT ON files EXECUTE FUNCTION no_room()"
            )
        assert "disk is full" in refused(upload(http, "new"), 503)["detail"]
        until_ready_says(http, "disk is full")
        assert http.delete("/api/v1/batches/old").status_code == 204
        until_ready_says(http, '"ready"')


@pytest.mark.skipif(not hasattr(os, "posix_fallocate"), reason="only then is there a reserve")
def test_the_reserve_is_given_up_only_for_deleting_on_a_full_disk(tmp_path, monkeypatch):
    reserve = (tmp_path / "reserve").open("wb")
    monkeypatch.setattr(tempfile, "TemporaryFile", Mock(return_value=reserve))
    with closing(Store(f"sqlite:///{tmp_path / 'inkdigit.db'}")) as store:
        upgrade(store.database)
        store.database.check_room()
        store.erasure.matching({"batch": "old"}, EVERYONES)
        assert os.fstat(reserve.fileno()).st_size == disk.RESERVE_BYTES
        monkeypatch.setattr(disk.Disk, "free", 0)
        store.erasure.matching({"batch": "old"}, EVERYONES)
        assert reserve.closed


def test_a_file_that_kept_its_deleted_space_uses_it_again_and_shrinks_once_it_can(
    tmp_path, monkeypatch
):
    with closing(sqlite3.connect(file := tmp_path / "inkdigit.db")) as old:
        old.executescript(
            f"PRAGMA journal_mode = WAL; CREATE TABLE gone AS SELECT zeroblob({8 * MIB}); "
            "DROP TABLE gone"
        )
    with closing(Store(f"sqlite:///{file}")) as store:
        with monkeypatch.context() as full:
            full.setattr(disk.Disk, "free", 0)
            upgrade(store.database)
            assert size_of(tmp_path) > 8 * MIB
            full.setattr(disk.Disk, "free", disk.LOW_BYTES - 4 * MIB)
            store.database.check_room()
        upgrade(store.database)
        assert size_of(tmp_path) < MIB
        with store.database.read() as connection:
            assert connection.scalar(sa.text("PRAGMA auto_vacuum")) == 1
