"""What only a real server and socket can show."""

import json
from contextlib import closing
from http.client import HTTPConnection

import pytest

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
