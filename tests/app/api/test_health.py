"""Readiness says what a request would find."""

import sqlite3
from contextlib import ExitStack, closing, contextmanager
from unittest.mock import patch

from app.bootstrap import open_store
from app.errors import Unavailable
from app.serving import health
from app.settings import Settings
from app.store import tables
from app.store.keys import Keys
from app.store.predictions import Predictions
from model.reading.recogniser import Recogniser
from tests.support.in_process import ListeningService, LocalService
from tests.support.keys import NO_KEY
from tests.support.replies import metric, ok, refused
from tests.support.samples import PIXELS, SEVEN
from tests.support.waiting import until


def until_ready(service):
    until(lambda: service.http.get("/readyz").is_success, "readiness")


def unready(service):
    def code():
        reply = service.http.get("/readyz")
        return reply.is_error and reply.json()["code"] != "warming_up" and reply.json()["code"]

    found = until(code, "readiness to fail")
    assert service.http.get("/v2/health/ready").status_code == 503
    ok(service.http.get("/healthz"))
    return found


@contextmanager
def taking_no_writes(request, url):
    if url.startswith("sqlite"):
        with closing(sqlite3.connect(url.removeprefix("sqlite:///"))) as holder:
            holder.execute("BEGIN IMMEDIATE")
            yield
        return
    postgres, name = request.getfixturevalue("postgres"), url.rpartition("/")[2]
    reconnect = f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'"
    for read_only in ("on", "off"):
        postgres.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = {read_only}")
        postgres.execute(reconnect)
        if read_only == "on":
            yield


def test_a_database_that_takes_no_writes_is_not_up(request, database_url, tmp_path):
    with LocalService(tmp_path, database_url=database_url, database_timeout=1) as service:
        until_ready(service)
        with taking_no_writes(request, database_url):
            assert unready(service) == "database_unavailable"
            refused(service.http.post("/api/v1/predict", json={"pixels": PIXELS}), 503)
            until(lambda: service.http.get("/api/v1/statistics").is_success, "a read")
            assert metric(service.http, "inkdigit_database_up") == 0
        until_ready(service)
        until(lambda: metric(service.http, "inkdigit_database_up") == 1)


def test_nor_is_one_whose_disk_is_full(local, monkeypatch):
    with patch.object(Predictions, "insert", side_effect=Unavailable("The disk is full.")):
        monkeypatch.setattr(health, "DOUBT_SECONDS", 600)
        refused(local.http.post("/api/v1/predict", json={"pixels": PIXELS}), 503)
        assert unready(local) == "database_unavailable"
    ok(local.http.post("/api/v1/predict", json={"pixels": PIXELS}))
    until_ready(local)


def test_a_reader_that_begins_to_fail_is_noticed_and_so_is_its_recovery(tmp_path):
    with ListeningService(tmp_path) as service:
        until_ready(service)
        with patch.object(Recogniser, "read", side_effect=RuntimeError("no device")):
            refused(service.http.post("/api/v1/read", json={"strokes": SEVEN}), 500)
            assert unready(service) == "model_unavailable"
        until_ready(service)


def test_so_is_one_that_cannot_be_loaded(tmp_path):
    with closing(open_store(Settings(home=tmp_path))) as store, store.database.write() as writing:
        its_file = tables.weights.c.digest == store.models.find("reader").digest
        writing.execute(tables.weights.update().where(its_file).values(data=b"rot"))
    with LocalService(tmp_path) as service:
        assert unready(service) == "model_unavailable"


def test_a_process_that_cannot_read_the_keys_is_alive_and_lets_nobody_in(tmp_path):
    with ExitStack() as running:
        with patch.object(Keys, "change_count", side_effect=Unavailable("It is away.")):
            http = running.enter_context(LocalService(tmp_path)).http
            ok(http.get("/healthz"))
            assert http.get("/v2", headers=NO_KEY).status_code == 503
        until(lambda: http.get("/v2", headers=NO_KEY).is_success, "the keys to be read")
