import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest

from tests.support.in_process import ListeningService
from tests.support.replies import ok, refused
from tests.support.samples import PIXELS, SEVEN, picture
from tests.support.waiting import until

MAX_REQUESTS = 12


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    home = tmp_path_factory.mktemp("small")
    with ListeningService(home, max_requests=MAX_REQUESTS, max_buffered_mb=4) as running:
        yield running.wait_until_ready()


def predict(service):
    return service.http.post("/api/v1/predict", json={"pixels": PIXELS})


@contextmanager
def unfinished_upload(service, sent=0):
    head = b"POST /api/v1/predict HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
    with socket.create_connection(service.address) as connection:
        connection.sendall(head + b"Content-Length: %d\r\n\r\n" % (sent + 1))
        assert b"100 Continue" in connection.recv(100)
        connection.sendall(bytes(sent))
        yield


def test_too_many_requests_are_refused_but_probes_are_answered(small):
    with ExitStack() as uploads:
        for _ in range(MAX_REQUESTS):
            uploads.enter_context(unfinished_upload(small))
        response = predict(small)
        assert refused(response, 503)["code"] == "overloaded"
        assert response.headers["retry-after"] == "1"
        ok(small.http.get("/healthz"))
    until(lambda: predict(small).status_code == 200, "room for a request")


def test_too_many_bytes_are_refused_until_they_are_let_go(small):
    big = {"content": bytes(2 * 2**20)}

    def refused_beside_an_upload():  # whose bytes are counted only as the service reads them
        with unfinished_upload(small, sent=3 * 2**20):
            ok(predict(small))
            return small.http.post("/api/v1/predict", **big).status_code == 503

    until(refused_beside_an_upload, "a refusal")
    until(lambda: small.http.post("/api/v1/predict", **big).status_code == 415, "room for it")


def test_several_48_megapixel_photos_at_once_are_all_read(small):
    huge = picture(SEVEN, size=(8000, 6000), scale=40)
    with ThreadPoolExecutor(3) as pool:
        photos = [pool.submit(small.http.post, "/api/v1/predict", content=huge) for _ in range(3)]
    assert [ok(photo.result())["digit"] for photo in photos] == [7, 7, 7]
