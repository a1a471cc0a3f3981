"""What a zip unpacks to is bounded as the bytes of a request are."""

import io
import tracemalloc
import zipfile
from contextlib import closing
from functools import partial

import pytest

from app.api import middleware
from app.api.request_context import Budget
from app.api.routers import uploads as route
from app.errors import NotFound
from app.store import Store, uploads
from app.store.record import EVERYONES
from tests.support.in_process import LocalService
from tests.support.replies import ok, refused
from tests.support.samples import picture
from tests.support.waiting import until

DOCUMENTS, MIB = "/api/v1/documents?tables=true", 2**20


def padded_tiff(size):
    return picture(format="TIFF").ljust(size, b"\0")


def zipped(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("scan.tif", data)
    return file.getvalue()


def test_the_zips_of_a_request_count_together_against_its_limit(local, monkeypatch):
    monkeypatch.setattr(route, "MAX_UPLOAD_BYTES", 3 * MIB)
    files = [("file", zipped(padded_tiff(2 * MIB)))] * 2
    assert (
        "unpacks to over 3 MiB" in refused(local.http.post(DOCUMENTS, files=files), 413)["detail"]
    )


def test_a_zip_waits_for_room_in_the_budget(tmp_path, monkeypatch):
    monkeypatch.setattr(middleware, "Budget", partial(Budget, held=MIB))  # by another request
    with LocalService(tmp_path, max_buffered_mb=3) as service:
        post = partial(service.http.post, DOCUMENTS)
        assert refused(post(content=zipped(padded_tiff(3 * MIB))), 503)["code"] == "overloaded"
        ok(post(content=zipped(padded_tiff(MIB))), 202)


def test_a_zips_file_is_held_once_stored_whole_and_deleted_whole(
    database_url, tmp_path, monkeypatch
):
    monkeypatch.setattr(uploads, "CHUNK_BYTES", MIB)
    body = zipped(tiff := padded_tiff(16 * MIB + 1))
    with (
        LocalService(tmp_path, database_url=database_url) as service,
        closing(Store(database_url)) as store,
    ):
        until(lambda: service.http.get("/readyz").is_success)
        tracemalloc.start()
        try:
            id = ok(service.http.post(DOCUMENTS, content=body), 202)["id"]
            assert tracemalloc.get_traced_memory()[1] < 1.75 * len(tiff)
        finally:
            tracemalloc.stop()
        [page] = store.uploads.get(id, EVERYONES, with_pages=True).pages
        file = store.uploads.job(page.id).file
        store.uploads.sweep_files()
        assert store.uploads.file(file) == tiff
        store.erasure.upload(id)
        with pytest.raises(NotFound):
            store.uploads.file(file)
