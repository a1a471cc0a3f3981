"""A worker's way through the queue of pages. Every page is blank."""

import io
from threading import Event
from unittest.mock import Mock

import pytest
from PIL import Image

from app.bootstrap import open_store
from app.jobs import page_reading
from app.jobs.attempt import Attempt
from app.jobs.page_reading import PageTask
from app.jobs.uploads import submit
from app.serving.requests import Submission, UploadOptions
from app.settings import Settings
from app.store.jobs import LeaseLost
from app.store.record import EVERYONES
from app.store.uploads import Uploads
from model.files.documents import Document
from tests.support.in_process import LocalService
from tests.support.replies import metric, ok
from tests.support.waiting import PATIENCE, until


def blank_pages(count):
    pages = [Image.new("L", (200, 200), 255)] * count
    pages[0].save(file := io.BytesIO(), "TIFF", save_all=True, append_images=pages[1:])
    return file.getvalue()


class Worker:
    def __init__(self, settings, store, task):
        self.settings, self.store, self.task = settings, store, task

    def post(self, batch, pages):
        files = [Submission("image", blank_pages(pages))]
        submit(self.store, None, files, UploadOptions(tables=True), batch, EVERYONES, EVERYONES)

    def read_all(self, lease_seconds=PATIENCE):
        while lease := self.store.jobs.claim("page", "worker", lease_seconds):
            Attempt(self.store, self.settings, lease, Event()).run(self.task)

    def pages(self, batch):
        return self.store.pages.of_batch(batch, EVERYONES)


@pytest.fixture
def worker(database_url, tmp_path):
    store = open_store(settings := Settings(home=tmp_path, database_url=database_url))
    with PageTask(store) as task:
        yield Worker(settings, store, task)
    store.close()


def test_a_file_is_opened_once_though_batches_take_turns(worker, monkeypatch):
    monkeypatch.setattr(worker.store.uploads, "file", file := Mock(wraps=worker.store.uploads.file))
    for batch in "ab":
        worker.post(batch, 3)
    worker.read_all()
    assert [page.state for batch in "ab" for page in worker.pages(batch)] == ["blank"] * 6
    assert file.call_count == 2


def test_a_page_that_hangs_fails_alone(worker, monkeypatch):
    decode, thaw = Document.page, Event()

    def hang_on_the_first(document, number, longest):
        if number == 1:
            monkeypatch.setattr(page_reading, "PAGE_SECONDS", PATIENCE)
            thaw.wait(PATIENCE)
        return decode(document, number, longest)

    monkeypatch.setattr(Document, "page", hang_on_the_first)
    monkeypatch.setattr(page_reading, "PAGE_SECONDS", 0.5)
    worker.post("a", 3)
    worker.read_all()
    thaw.set()
    assert [page.state for page in worker.pages("a")] == ["failed", "blank", "blank"]
    assert "not read within" in worker.pages("a")[0].error


def test_a_worker_that_hangs_elsewhere_loses_its_lease(worker, monkeypatch):
    taken_over = []

    def hang(*_):
        taken_over.append(until(lambda: worker.store.jobs.claim("page", "other", PATIENCE)))
        raise LeaseLost("Another worker has it.")

    monkeypatch.setattr(Uploads, "job", hang)
    monkeypatch.setattr(page_reading, "PAGE_SECONDS", 0.1)
    worker.post("a", 1)
    worker.read_all(lease_seconds=0.4)
    assert [lease.attempt for lease in taken_over] == [2]


def test_the_metrics_count_the_waiting_pages_and_give_the_longest_wait(database_url, tmp_path):
    with LocalService(tmp_path, database_url=database_url) as service:
        http = service.http
        assert "inkdigit_waiting_pages 0.0" in http.get("/metrics").text
        ok(http.post("/api/v1/documents?tables=true", content=blank_pages(3)), 202)
        assert metric(http, "inkdigit_waiting_pages") == 3
        assert 0 < metric(http, "inkdigit_oldest_waiting_page_seconds") < PATIENCE
