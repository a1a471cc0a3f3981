"""What only a real server and socket can show."""

import json
import socket
from contextlib import closing
from http.client import HTTPConnection

import pytest

from app.api.connection import MAX_HEAD_BYTES, MAX_PIPELINED
from app.api.routers.recognition import MAX_REQUEST_BYTES
from tests.support.replies import ok, refused
from tests.support.samples import SEVEN

PREDICT = "/api/v1/predict"


@pytest.fixture
def connection(service):
    with closing(HTTPConnection(service.url.removeprefix("http://"))) as connection:
        yield connection


def test_a_request_that_offers_http_2_keeps_its_body(service):
    offer = {
        "Connection": "Upgrade, HTTP2-Settings",
        "Upgrade": "h2c",
        "HTTP2-Settings": "AAMAAABk",
    }
    assert ok(service.http.post(PREDICT, json={"strokes": SEVEN}, headers=offer))["digit"] == 7


def exchange(service, data):
    """All that comes back until the service closes the connection."""
    with socket.create_connection(("127.0.0.1", service.settings["port"]), timeout=60) as wire:
        wire.sendall(data)
        return wire.makefile("rb").read()


def test_offers_of_another_protocol_keep_chunks_and_the_next_request(service):
    body = json.dumps({"strokes": SEVEN, "log": False}).encode()
    request = (
        b"POST /api/v1/predict HTTP/1.1\r\nHost: localhost\r\nUpgrade: h2c\r\nConnection: %s\r\n"
        b"Authorization: Bearer %s\r\nTransfer-Encoding: chunked\r\n\r\n"
        b"%x\r\n%s\r\n0\r\nX-Request-ID: trailer\r\n\r\n"
    )
    both = (
        request % (how, service.key.encode(), len(body), body)
        for how in (b"Upgrade", b"Upgrade, close")
    )
    replies = exchange(service, b"".join(both))
    assert replies.count(b'"digit":7') == 2
    assert b"trailer" not in replies


def test_a_deep_pipeline_is_answered_so_far_and_then_closed(service):
    replies = exchange(service, b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n" * 100)
    assert replies.count(b"HTTP/1.1 ") == replies.count(b"HTTP/1.1 200") == MAX_PIPELINED + 1


@pytest.mark.parametrize(
    "start",
    [
        b"GET / HTTP/1.1\r\nA: ".ljust(MAX_HEAD_BYTES + 1, b"a"),
        b"CONNECT a:1 HTTP/1.1\r\n\r\n",
        b"?",
    ],
    ids=["an endless head", "a tunnel", "no HTTP"],
)
def test_what_is_no_request_for_the_service_is_refused(service, start):
    head, _, body = exchange(service, start).partition(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 400") and b"application/problem+json" in head
    assert json.loads(body)["code"] == "bad_request"


def test_head_has_the_length_and_no_body(connection):
    connection.request("HEAD", "/readyz")
    head = connection.getresponse()
    head.read()
    connection.request("GET", "/readyz")  # a body left on the connection would spoil this reply
    body = connection.getresponse().read()
    assert (head.status, int(head.headers["content-length"])) == (200, len(body))
    assert json.loads(body) == {"status": "ready"}


def test_an_oversized_body_is_refused_before_it_is_sent(connection):
    connection.request("POST", PREDICT, headers={"Content-Length": MAX_REQUEST_BYTES + 1})
    assert connection.getresponse().status == 413


def test_a_body_that_does_not_say_its_size_is_cut_off_at_the_limit(service):
    chunks = (b" " * 2**12 for _ in range(100))
    assert "64 KiB" in refused(service.http.post("/api/v1/jobs", content=chunks), 413)["detail"]
