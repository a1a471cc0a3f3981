from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest

from tests.support.replies import ok
from tests.support.waiting import PATIENCE, until

SENT, PROMISED = 2**19, 2**20


@pytest.fixture
def stalling_mirror():
    """Sends half of a file, and hangs up when the event is set."""
    hang_up = Event()

    class Half(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", str(PROMISED))
            self.end_headers()
            self.wfile.write(bytes(SENT))
            hang_up.wait(PATIENCE)

    with ThreadingHTTPServer(("127.0.0.1", 0), Half) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", hang_up
        hang_up.set()
        server.shutdown()


def test_a_job_shows_its_download_and_says_why_it_broke_off(start_here, stalling_mirror):
    url, hang_up = stalling_mirror
    service = start_here(worker=True, offline=False, mnist_mirrors=url)
    id = ok(service.http.post("/api/v1/jobs", json={"recipe": "lenet5-fast"}), 201)["id"]

    def half_way():
        job = ok(service.http.get(f"/api/v1/jobs/{id}"))
        return job["done"] == SENT and job

    job = until(half_way, "the download's progress")
    assert job["stage"].startswith("downloading") and job["total"] == PROMISED
    hang_up.set()
    job = service.finished_job(id)
    assert job["state"] == "failed" and "could not be downloaded" in job["error"]
