"""Nobody can hold a connection, a slot or a thread for long."""

import json
import select
import socket
from contextlib import suppress
from itertools import count
from threading import Semaphore

import pytest

from app.api import guards
from model import allowance
from model.reading import recogniser
from tests.support.forms import as_json, sheet
from tests.support.in_process import ListeningService
from tests.support.replies import metric, ok, refused
from tests.support.samples import PIXELS, SEVEN
from tests.support.waiting import PATIENCE, until

HEAD = b"POST /api/v1/read HTTP/1.1\r\nHost: localhost\r\n"


@pytest.fixture(scope="module")
def listening(tmp_path_factory):
    home = tmp_path_factory.mktemp("listening")
    with ListeningService(home, max_requests=4, max_work_seconds=1000) as service:
        ok(service.http.post("/api/v1/read", json={"strokes": SEVEN}))
        yield service


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("app.api.connection.CHECK_SECONDS", 0.05)
    monkeypatch.setattr(guards, "GRACE_SECONDS", 0.3)


def connect(service, first=b""):
    connection = socket.create_connection(service.address, PATIENCE)
    connection.sendall(first)
    return connection


def trickle(connection, byte):
    """Until the service closes it. Returns what the service said."""
    said = b""
    with connection, suppress(ConnectionError):
        for _ in range(20 * PATIENCE):
            if not select.select([connection], [], [], 0.05)[0]:
                connection.sendall(byte)
            elif more := connection.recv(2**16):
                said += more
            else:
                break
        else:
            pytest.fail("It is still open.")
    return said


def test_endless_headers_are_cut_off(listening):
    with connect(listening, HEAD) as connection, pytest.raises(ConnectionError):
        for number in range(2**15):  # 32 MiB
            connection.sendall(b"X-%d: %s\r\n" % (number, b"a" * 2**10))


@pytest.mark.parametrize(
    ("first", "byte"),
    [
        (b"", b""),
        (HEAD, b""),
        (HEAD + b"X-Slow: ", b"a"),
        (b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\nGET /", b"a"),
    ],
    ids=["silent", "half a head", "a trickled head", "a trickled second head"],
)
def test_a_connection_that_brings_no_request_is_closed(listening, impatient, first, byte):
    assert b" 400 " not in trickle(connect(listening, first), byte)


def test_a_trickled_body_loses_its_place(listening, impatient):
    connection = connect(listening, HEAD + b"Content-Length: 100000\r\n\r\n")
    assert b"upload_stalled" in trickle(connection, b" ")


def test_a_download_that_nobody_takes_loses_its_place(listening, impatient):
    def served():
        return metric(listening.http, "inkdigit_requests_total", route="/docs/{name}")

    with connect(listening) as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**12)
        connection.sendall(
            b"GET /docs/swagger-ui-bundle.js HTTP/1.1\r\nHost: localhost\r\n\r\n" * 20
        )
        until(served, "a first reply")
        state = select.poll()
        state.register(connection, select.POLLHUP)

        def is_reset():
            with suppress(ConnectionError):
                connection.send(b"\r\n")
            return state.poll(0)

        until(is_reset, "the connection to be dropped")


def test_probes_are_answered_when_every_slot_is_taken(listening):
    waiting = [
        connect(listening, HEAD + b"Expect: 100-continue\r\nContent-Length: 9\r\n\r\n")
        for _ in range(4)
    ]
    assert all(b" 100 " in connection.recv(100) for connection in waiting)
    refused(listening.http.post("/api/v1/predict", json={"pixels": PIXELS}), 503)
    for path in ("/healthz", "/readyz", "/v2/health/live", "/v2/health/ready"):
        ok(listening.http.get(path))
    for connection in waiting:
        connection.close()
    until(lambda: listening.http.get("/api/v1/service").is_success, "room")


def regions(how_many):
    boxes = {f"r{n}": {"box": [0, n, 40, 20]} for n in range(how_many)}
    return {**as_json(sheet(1)), "regions": boxes}


def test_pages_hold_up_no_small_read_and_are_dropped_with_their_callers(listening, monkeypatch):
    begun, calls, window_on = Semaphore(0), count(), recogniser.window_on

    def slowly(source, corners):
        if corners:
            next(calls)
            begun.release()
            until(lambda: allowance.current.get().abandoned, "the caller to be missed")
        return window_on(source, corners)

    def dropped():
        return metric(listening.http, "inkdigit_requests_total", status="408")

    monkeypatch.setattr(recogniser, "window_on", slowly)
    body = json.dumps(regions(48)).encode()
    request = HEAD + b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
    with connect(listening, request) as first:
        assert begun.acquire(timeout=PATIENCE)
        with connect(listening, request):
            assert ok(listening.http.post("/api/v1/read", json={"strokes": SEVEN}))["id"]
        first.close()
    until(lambda: dropped() == 2, "both to be dropped")
    assert next(calls) <= 2


def test_a_request_is_refused_once_its_work_is_spent(listening, monkeypatch):
    fields, window_on = [], recogniser.window_on

    def costly(source, corners):
        fields.append(corners)
        allowance.current.get().spent += 400
        return window_on(source, corners)

    monkeypatch.setattr(recogniser, "window_on", costly)
    problem = refused(listening.http.post("/api/v1/read", json=regions(48)), 413)
    assert (problem["code"], len(fields)) == ("too_much_work", 3)
