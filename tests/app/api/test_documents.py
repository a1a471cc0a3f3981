import io
import zipfile
from contextlib import closing

import numpy as np
import pytest
import sqlalchemy as sa

from app.store import Store, tables
from model.synthesis.pages import GeneratedPage
from model.synthesis.sample_files import as_pdf
from tests.support.forms import add_template, as_json, finished_document, sheet, table
from tests.support.in_process import LocalService
from tests.support.replies import csv_rows, ok, refused
from tests.support.samples import SMALL_NET, unique
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("fake_reader")

DOCUMENTS, SHEETS = "/api/v1/documents", "/api/v1/sheets"
BLANK = GeneratedPage(np.full((877, 620, 3), 250, np.uint8), {})


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def post(http, files, **options):
    return ok(http.post(DOCUMENTS, files=[("file", each) for each in files], data=options), 202)


def rows_in(service, *names):
    with closing(Store(service.settings.database)) as store, store.database.read() as connection:
        count = sa.select(sa.func.count())
        return [connection.scalar(count.select_from(getattr(tables, name))) for name in names]


def test_a_pile_becomes_a_row_for_each_input_once_however_often_it_is_sent(http):
    options = {"template": add_template(http), "batch": unique("pile")}
    inside = {"10.jpg": sheet(2).encoded(".jpg"), "9.txt": b"notes", "__MACOSX/._9.txt": b""}
    files = [("scans.pdf", as_pdf([sheet(1), BLANK, table()])), ("Zoë.zip", zipped(inside))]
    posted = post(http, files, **options)
    assert (posted["total"], posted["failed"], posted["duplicates"]) == (5, 1, [])
    document = finished_document(http, posted["id"])
    states = [page["state"] for page in document["pages"]]
    assert states == ["read", "blank", "unmatched", "failed", "read"]

    [room] = [
        entry
        for entry in ok(
            http.get("/api/v1/predictions", params={"sheet": document["pages"][0]["id"]})
        )["items"]
        if entry["region"] == "room"
    ]
    ok(http.put(f"/api/v1/predictions/{room['id']}/label", json={"label": "101"}))
    again = post(http, [("copy.pdf", files[0][1]), files[1]], **options)
    assert again["id"] == document["id"]
    assert again["duplicates"] == ["copy.pdf", "Zoë.zip/9.txt", "Zoë.zip/10.jpg"]

    rows = csv_rows(http.get(SHEETS, params={"batch": options["batch"]}))
    places = [f"scans.pdf, page {n}" for n in (1, 2, 3)] + ["Zoë.zip/9.txt", "Zoë.zip/10.jpg"]
    assert [row["reference"] for row in rows] == places
    assert rows[0]["room"] == "101"
    for row, words in zip(rows[1:], ("blank", "does not match", "not an image"), strict=False):
        assert words in row["needs_review"]
    sheets = ok(http.get(SHEETS, params={"batch": options["batch"], "format": "json"}))
    assert sheets["summary"]["pages"] == {"read": 2, "blank": 1, "unmatched": 1, "failed": 1}
    assert sheets["sheets"][0]["fields"]["room"]["value"] == 101

    otherwise = http.post(
        DOCUMENTS, files={"file": files[0]}, data={"batch": options["batch"], "tables": True}
    )
    assert refused(otherwise, 409)["code"] == "already_read"


def test_two_templates_make_one_row_of_two_pages_in_either_order(local):
    http, batch = local.http, unique("both")
    back = {"name": unique("back"), "regions": {"room": {"box": table().fields["t1r3c4"].box}}}
    ok(http.post("/api/v1/templates", json=back | as_json(table())), 201)
    front = add_template(http)
    posted = post(
        http, [("a.pdf", as_pdf([table(), sheet(1)]))], template=[front, back["name"]], batch=batch
    )
    assert [page["part"] for page in finished_document(http, posted["id"])["pages"]] == [1, 0]
    [row] = csv_rows(http.get(SHEETS, params={"batch": batch}))
    assert {f"{front}.room", f"{back['name']}.room", "q1"} <= row.keys()
    assert row["needs_review"].endswith("its pages are out of order")


def test_empty_files_are_told_apart_by_their_names(local):
    posted = post(local.http, [("a.png", b""), ("b.png", b"")], tables=True)
    assert [(page["reference"], page["state"]) for page in posted["pages"]] == [
        ("a.png", "failed"),
        ("b.png", "failed"),
    ]


def test_pages_do_not_wait_behind_training(local):
    endless = {"model": unique("endless"), "passes": 1000, "pass_size": 200_000, **SMALL_NET}
    job = ok(local.http.post("/api/v1/jobs", json={"recipe": "quick", "overrides": endless}), 201)
    path = f"/api/v1/jobs/{job['id']}"
    try:
        until(lambda: ok(local.http.get(path))["state"] == "running", "the training to begin")
        finished_document(
            local.http, post(local.http, [("a.png", BLANK.encoded())], tables=True)["id"]
        )
        assert ok(local.http.get(path))["state"] == "running"
    finally:
        local.http.post(f"{path}/cancel")


def test_a_batch_shows_its_progress_and_deleting_leaves_nothing(database_url, tmp_path):
    kept = ("documents", "files", "pages", "pictures", "jobs", "forms", "predictions", "batches")
    with LocalService(tmp_path, database_url=database_url, store_ink="none") as service:
        http, pdf = service.http, as_pdf([table(), BLANK])
        waiting = post(http, [("a.pdf", pdf)], tables=True, batch="7b/maths 100%")
        assert (
            post(http, [("a.pdf", pdf)], tables=True, batch="7b/maths 100%")["id"] == waiting["id"]
        )
        [batch] = ok(http.get("/api/v1/batches", params={"search": "MATHS 100%"}))["items"]
        assert (batch["pages"], batch["pages_unread"], batch["total"]) == (2, 2, 0)
        assert ok(http.get("/api/v1/batches", params={"search": "7_"}))["items"] == []
        rows = csv_rows(http.get(SHEETS, params={"batch": batch["name"]}))
        assert [row["needs_review"] for row in rows] == ["not read yet"] * 2
        assert http.delete(f"{DOCUMENTS}/{waiting['id']}").status_code == 204
        assert not any(rows_in(service, *kept))

        service.start_worker()
        finished_document(http, post(http, [("a.pdf", pdf)], tables=True, batch="7b/maths")["id"])
        until(lambda: rows_in(service, "files") == [0], "the upload to be dropped")
        assert rows_in(service, "pictures", "inks") == [0, 0]
        assert ok(http.get("/api/v1/predictions", params={"search": "A.P"}))["items"]
        assert http.delete("/api/v1/batches/7b/maths").status_code == 204
        assert not any(rows_in(service, *kept))
        refused(http.delete("/api/v1/batches/7b/maths"), 404)


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ({}, 422, "give one of"),
        ({"tables": True, "template": "a"}, 422, "give one of"),
        ({"template": "absent"}, 404, "absent"),
        ({"tables": True, "model": "lenet5"}, 422, "no reader"),
        ({"tables": True, "log": False}, 422, "always logged"),
        ({"as_before": True}, 422, "needs a `batch`"),
        ({"as_before": True, "batch": "absent", "turn": 90}, 422, "no options"),
        ({"as_before": True, "batch": "absent"}, 404, "no such batch"),
        ({"tabels": True}, 422, "tabels"),
    ],
)
def test_a_document_that_could_not_be_read_is_refused_at_once(local, options, status, cause):
    assert (
        cause in refused(local.http.post(DOCUMENTS, params=options, content=b"x"), status)["detail"]
    )


def test_no_file_of_a_form_is_dropped_and_a_zip_is_erased_by_its_reference(local):
    files = {"file": b"one", "file2": b"two"}
    assert "file2" in refused(local.http.post(DOCUMENTS, files=files), 422)["detail"]

    name = unique("alice")
    post(
        local.http, [("all.zip", zipped({"scan.png": b"no picture"}))], tables=True, reference=name
    )
    for reference, pages in ((name[:-1], 0), (name, 1)):
        erased = ok(local.http.delete("/api/v1/predictions", params={"reference": reference}))
        assert erased["pages"] == pages
