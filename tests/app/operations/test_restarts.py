"""The API's processes are stopped, politely and not, with requests in hand."""

import json
import socket
from contextlib import closing
from datetime import UTC, datetime, timedelta

import psutil
import pytest

from app.bootstrap import open_store
from app.settings import Settings
from app.store import Store
from app.store.entries import Filters
from app.store.ids import first_id_at, new_id
from tests.support.load import Load
from tests.support.replies import ok, refused
from tests.support.samples import PIXELS, new_entry
from tests.support.waiting import until


def logged_ids(database_url):
    with closing(Store(database_url)) as store:
        return {entry.id for entry in store.predictions.history(Filters(), 10**6)}


@pytest.mark.parametrize(
    ("database_url", "clients"),
    [("sqlite", 1), ("sqlite", 8), ("postgresql", 8)],
    indirect=["database_url"],
)
def test_every_answer_outlives_kill_9(start_service, database_url, clients):
    service = start_service(database_url=database_url)
    with Load(service.url, clients=clients) as load:
        load.wait_for_answers(200)
        service.kill()
    assert {answer["id"] for answer in load.answers} <= logged_ids(database_url)


def test_sigterm_answers_the_requests_in_hand(start_service, tmp_path):
    service = start_service(worker=True)
    family = psutil.Process(service.popen.pid).children()
    body = json.dumps({"pixels": PIXELS}).encode()
    head = b"POST /api/v1/predict HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
    with socket.create_connection(("127.0.0.1", service.settings["port"])) as slow:
        slow.sendall(head + b"Content-Length: %d\r\n\r\n" % len(body))
        assert b"100 Continue" in slow.recv(100)
        with Load(service.url) as load:
            load.wait_for_answers(20)
            service.popen.terminate()
            until(lambda: load.outcomes[-1].status is None, "the port to close")
        slow.sendall(body)
        last = json.loads(slow.makefile("rb").read().partition(b"\r\n\r\n")[2])

    assert service.popen.wait(60) == 0
    assert {outcome.status for outcome in load.outcomes} == {200, None}
    answered = {answer["id"] for answer in [*load.answers, last]}
    assert answered == logged_ids(f"sqlite:///{tmp_path}/inkdigit.db")
    written = [line for line in service.log_lines if line.get("path") == "/api/v1/predict"]
    assert len(written) == len(answered)
    until(lambda: not any(map(is_alive, family)), "every child to end")


def test_a_dead_child_is_replaced_and_none_outlives_its_parent(start_service):
    service = start_service()
    id = ok(service.http.post("/api/v1/predict", json={"pixels": PIXELS}))["id"]
    [api] = {line["pid"] for line in service.log_lines if line["message"] == "Ready"}
    psutil.Process(api).kill()
    until(lambda: service.output.count('"Ready"') == 2, "another API process")
    ok(service.http.get(f"/api/v1/predictions/{id}"))

    family = psutil.Process(service.popen.pid).children()
    service.popen.kill()
    until(lambda: not any(map(is_alive, family)), "the orphans to end")


def test_retention_purges_what_is_older(start_here, tmp_path):
    with closing(open_store(Settings(home=tmp_path, database_url=None))) as store:
        times = [datetime.now(UTC) - timedelta(days=days) for days in (31, 29)]
        old, recent = (new_entry(id=first_id_at(t) + new_id()[14:], created_at=t) for t in times)
        store.predictions.add([old, recent])
    http = start_here(retention_days=30).http
    until(lambda: http.get(f"/api/v1/predictions/{old.id}").status_code != 200, "the purge")
    refused(http.get(f"/api/v1/predictions/{old.id}"), 404)
    ok(http.get(f"/api/v1/predictions/{recent.id}"))


def test_a_port_in_use_is_named(service, start_service):
    second = start_service(wait=False, port=service.settings["port"])
    assert second.popen.wait(120) != 0
    assert f"Cannot listen on '127.0.0.1', port {service.settings['port']}" in second.output


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
