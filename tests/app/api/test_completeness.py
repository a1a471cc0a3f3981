"""What a batch says of itself: files that never came or came twice, and how far to trust it."""

import io
import zipfile
from contextlib import closing

import openpyxl
import pytest
from scipy.stats import binomtest

from app.store import Store
from model.pages.spot_check import SpotCheck
from tests.support.forms import GOOD, log_page
from tests.support.replies import csv_rows, ok, refused
from tests.support.samples import unique

DOCUMENTS, SHEETS = "/api/v1/documents", "/api/v1/sheets"


@pytest.fixture
def batch():
    return unique("class/7b")


@pytest.fixture
def log(api, batch):
    with closing(Store(api.settings.database)) as store:
        yield lambda texts: log_page(store, GOOD | texts, batch=batch)


def send(http, batch, name, data):
    options = {"batch": batch, "tables": True}
    return ok(http.post(DOCUMENTS, files={"file": (name, data)}, data=options), 202)


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def summary(http, batch):
    return ok(http.get(SHEETS, params={"batch": batch, "format": "summary"}))


def workbook(http, batch):
    file = http.get(SHEETS, params={"batch": batch, "format": "xlsx"}).content
    return openpyxl.load_workbook(io.BytesIO(file))


def test_a_file_that_was_announced_has_a_row_until_it_arrives(http, batch):
    names = ["image.jpg", "image.jpg", "all.zip", "cut.pdf"]
    for _ in range(2):  # the second time as after a lost reply
        announced = {"batch": batch, "tables": True, "expected": names}
        assert ok(http.post(DOCUMENTS, json=announced), 202)["duplicates"] == []
    send(http, batch, "image.jpg", b"one")
    send(http, batch, "all.zip", zipped({"a.png": b"two"}))
    rows = csv_rows(http.get(SHEETS, params={"batch": batch}))
    lacking = [row["reference"] for row in rows if "not arrived" in row["needs_review"]]
    assert (lacking, len(rows)) == (["image.jpg", "cut.pdf"], 4)

    send(http, batch, "image.jpg", b"one")  # a repeat has arrived too
    assert dict(workbook(http, batch)["Summary"].values)["Files that have not arrived"] == 1
    refused(http.post(DOCUMENTS, json={"tables": True, "expected": names}), 422)


def test_repeated_files_stay_known_until_they_are_erased(http, batch):
    send(http, batch, "ann.png", b"one")
    send(http, batch, "ann.png", b"one")
    send(http, batch, "all.zip", zipped({"bo.png": b"one", "cy.png": b"two", "di.png": b"two"}))
    assert [tuple(each.values()) for each in summary(http, batch)["repeated_files"]] == [
        ("all.zip/bo.png", "ann.png"),
        ("ann.png", "ann.png"),
        ("all.zip/di.png", "all.zip/cy.png"),
    ]
    assert dict(workbook(http, batch)["Summary"].values)["Files left out as copies"] == (
        "all.zip/bo.png (of ann.png), all.zip/di.png (of all.zip/cy.png)"
    )
    ok(http.delete("/api/v1/predictions", params={"batch": batch, "reference": "all.zip"}))
    assert [each["reference"] for each in summary(http, batch)["repeated_files"]] == ["ann.png"]


def test_a_spot_check_samples_what_nobody_would_look_at(http, log, batch):
    def label(id, text):
        ok(http.put(f"/api/v1/predictions/{id}/label", json={"label": text}))

    path, ids = f"/api/v1/batches/{batch}/spot-check", log({"pupil": "0412?", "q2": "", "q1": "10"})
    label(ids["total"], "10")
    assert len(ok(http.post(path, params={"size": 1}))["items"]) == 1
    assert set(ok(http.post(path))["items"]) == {ids["q1"], ids["q2"]}

    label(ids["q2"], "1")
    found = summary(http, batch)["spot_check"]
    assert (found["checked"], found["wrong"], found["high"]) == (1, 1, 1)
    label(ids["q1"], "10")
    refused(http.post(path), 409)
    log({})
    assert dict(workbook(http, batch)["Summary"].values)["Spot check"] == (
        "1 wrong in a random sample of 2 accepted and blank fields, so 1.3% to 98.7% of such "
        "fields are wrong, with 95% confidence; this says nothing of the pages that were read "
        "since (1)"
    )


@pytest.mark.parametrize("wrong", [0, 3, 50])
def test_the_interval_is_the_exact_one(wrong):
    check = SpotCheck(fields=["id"] * 50, checked=50, wrong=wrong, later_pages=0)
    assert (check.low, check.high) == pytest.approx(tuple(binomtest(wrong, 50).proportion_ci()))


def test_any_field_takes_words_and_they_stay_text(http, log, batch):
    ids = log({})
    for field, text, status in (("pupil", "absent", 200), ("q1", "B+", 200), ("q2", "1O", 422)):
        asked = {"label": text, "check": True}
        assert http.put(f"/api/v1/predictions/{ids[field]}/label", json=asked).status_code == status
    [row] = csv_rows(http.get(SHEETS, params={"batch": batch, "values": True}))
    assert (row["pupil"], row["q1"], row["needs_review"]) == ("absent", "B+", "")
    assert list(workbook(http, batch)["Sheets"].values)[1][1:4] == ("absent", "B+", 2.5)
    assert summary(http, batch)["sums_unchecked"] == 1
