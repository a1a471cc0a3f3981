"""Against a stand-in server, for what a healthy service does not do."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from tests.support.waiting import free_port

SEVEN = 200, {"digit": 7, "verdict": "accepted", "confidence": 1.0, "reason": None}
BUSY = 503, {"code": "overloaded", "detail": "Too many."}
LOCKED = 401, {"code": "key_required", "detail": "A key."}


class Scripted(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.keys.append(self.headers["Authorization"])
        status, body = self.server.replies.pop(0)
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.send_header("X-Request-ID", "c0ffee")
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(inkdigit):
    Path("a.png").write_bytes(b"any")
    with HTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.keys, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_busy_service_is_waited_for_and_gets_the_key(inkdigit, server, monkeypatch):
    monkeypatch.setenv("INKDIGIT_KEY", "secret")
    server.replies = [BUSY, BUSY, SEVEN]
    assert inkdigit("predict a.png --json --url", server.url).json[0]["digit"] == 7
    assert server.keys == ["Bearer secret"] * 3


def test_the_rows_so_far_are_printed_when_a_run_is_cut_short(inkdigit, server):
    server.replies = [SEVEN, (413, b"<h1>Too large</h1>"), LOCKED]
    outcome = inkdigit("predict a.png a.png a.png a.png --csv --url", server.url)
    assert [row[1] for row in outcome.rows] == ["digit", "7", ""]
    assert "INKDIGIT_KEY" in outcome.failure


def test_a_failure_of_the_service_can_be_found_in_its_log(inkdigit, server):
    server.replies = [(500, {"code": "internal_error", "detail": "It failed."})]
    assert "c0ffee" in inkdigit("predict a.png --url", server.url).failure


def test_a_wrong_address_is_named(inkdigit, server):
    server.replies = [(200, b"<h1>Welcome</h1>")]
    assert "not as inkdigit does" in inkdigit("predict a.png --url", server.url).failure
    assert "not a service's URL" in inkdigit("predict a.png --url localhost:8000").failure
    closed = f"http://127.0.0.1:{free_port()}"
    assert "did not answer" in inkdigit("predict a.png --url", closed).failure


def test_the_admins_key_goes_unasked_to_loopback_alone(inkdigit, server, monkeypatch):
    key = inkdigit("keys link").out.strip().partition("#key=")[2]
    server.replies = [SEVEN] * 3
    inkdigit("predict a.png --url", server.url)
    inkdigit("predict a.png --key own --url", server.url)
    for name in ("no_proxy", "NO_PROXY", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", server.url)  # so the stand-in answers for the other host
    inkdigit("predict a.png --url http://localhost.invalid")
    assert server.keys == [f"Bearer {key}", "Bearer own", None]
