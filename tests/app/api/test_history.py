import base64
import io
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from app.api.routers.predictions import ENTRIES_AT_ONCE
from app.store import Store
from tests.support.forms import GOOD, log_page
from tests.support.replies import csv_rows, ok, refused
from tests.support.samples import PIXELS, SEVEN, always, unique

LOG = "/api/v1/predictions"


def log_many(http, items, **options):
    results = ok(http.post("/api/v1/predict/batch", json={"items": items, **options}))["results"]
    return [result["id"] for result in results]


def pages(http, path, **params):
    while True:
        page = ok(http.get(path, params=params))
        yield page["items"]
        if page["next_cursor"] is None:
            return
        params["cursor"] = page["next_cursor"]


def test_paging_is_steady_while_entries_arrive(http):
    batch = unique("paged")
    ids = log_many(http, [{"pixels": PIXELS}] * 6, batch=batch)
    seen = []
    for page in pages(http, LOG, batch=batch, limit=3):
        seen.append([entry["id"] for entry in page])
        log_many(http, [{"pixels": PIXELS}], batch=batch)
    assert seen == [ids[:2:-1], ids[2::-1]]


def test_matches_are_counted_up_to_a_limit_and_name_their_page(api, http, monkeypatch):
    batch = unique("counted")
    with closing(Store(api.settings.database)) as store:
        log_page(store, GOOD, name="Scans.pdf", number=3, batch=batch)
    log_many(http, [{"pixels": PIXELS}], batch=batch)
    entries = ok(http.get(LOG, params={"batch": batch}))["items"]
    assert [entry["page"] for entry in entries] == [None, 3, 3, 3, 3]
    monkeypatch.setattr("app.api.routers.predictions.MOST_COUNTED", 4)
    for search, more in (("scans", False), (None, True)):
        filters = {"batch": batch} | ({"search": search} if search else {})
        assert ok(http.get(f"{LOG}/count", params=filters)) == {"count": 4, "more": more}


def test_the_frame_and_the_ink_can_be_seen_until_the_entry_is_deleted(http):
    batch = unique("seen")
    reply = ok(http.post("/api/v1/predict", json={"strokes": SEVEN, "frame": True, "batch": batch}))
    entry = f"{LOG}/{reply['id']}"
    png = http.get(f"{entry}/frame").content
    assert np.asarray(Image.open(io.BytesIO(png))).tolist() == reply["frame"]
    assert ok(http.get(f"{entry}/ink")) == SEVEN
    [listed] = ok(http.get(LOG, params={"batch": batch, "thumbnails": True}))["items"]
    assert listed["thumbnail"] == f"data:image/png;base64,{base64.b64encode(png).decode()}"

    assert http.delete(entry).status_code == 204
    for path in (entry, f"{entry}/frame", f"{entry}/ink"):
        refused(http.get(path), 404)


def test_a_label_is_text_and_can_be_withdrawn(http):
    [id] = log_many(http, [{"pixels": PIXELS}])
    label = f"{LOG}/{id}/label"
    for sent, kept in (("007", "007"), (7, "7"), (" 4 ", "4"), ("", ""), ("<b>", "<b>")):
        assert ok(http.put(label, json={"label": sent}))["label"] == kept
    assert ok(http.delete(label))["label"] is None
    refused(http.put(label, json={"label": "\0"}), 422)
    assert ok(http.put(label, content='{"label": "7"}'))["label"] == "7"  # with no Content-Type


def test_csv_holds_every_match_and_keeps_text_as_text(http):
    batch, names = unique("export"), ["=HYPERLINK(1)", "-5", 'Zoë, "七".png']
    items = [{"pixels": PIXELS, "reference": name} for name in names]
    ids = log_many(http, items + [{"pixels": PIXELS}] * ENTRIES_AT_ONCE, batch=batch)
    rows = csv_rows(http.get(LOG, params={"batch": batch, "format": "csv"}))[::-1]
    assert [row["id"] for row in rows] == ids
    assert [row["reference"] for row in rows[:3]] == ["'=HYPERLINK(1)", *names[1:]]
    assert (rows[0]["text"], rows[0]["model"], rows[0]["version"]) == ("1", "lenet5", "1")

    sheets = csv_rows(http.get("/api/v1/sheets", params={"batch": batch}))
    assert [sheet["text"] for sheet in sheets] == ["1"] * len(ids)


def test_an_empty_export_still_has_its_header(http):
    response = http.get(LOG, params={"batch": unique("none"), "format": "csv"})
    assert response.text.startswith("\ufeffid,created_at,")
    refused(http.get("/api/v1/sheets", params={"batch": unique("none")}), 404)


def test_the_review_queue_pages_from_the_least_sure(http):
    batch = unique("review")
    smudges = np.random.default_rng(0).integers(0, 120, (7, 28, 28)).tolist()
    ids = log_many(http, [{"pixels": smudge} for smudge in smudges], batch=batch)
    ok(http.put(f"{LOG}/{ids[0]}/label", json={"label": "8"}))
    queue = [e for page in pages(http, "/api/v1/review", batch=batch, limit=2) for e in page]
    assert sorted(entry["id"] for entry in queue) == ids[1:]
    confidences = [entry["confidence"] for entry in queue]
    assert confidences == sorted(confidences)


def test_statistics_and_batches_follow_the_reviews(http):
    name = unique("counted")
    ok(http.post(f"/api/v1/models/{name}/versions", content=always(3)), 201)
    ids = log_many(http, [{"pixels": PIXELS}] * 3, model=name, batch=name, min_confidence=0)
    ids += log_many(http, [{"pixels": PIXELS}], model=name, batch=name, min_confidence=1)
    for id, label in zip(ids, "31", strict=False):
        ok(http.put(f"{LOG}/{id}/label", json={"label": label}))

    expected = {"total": 4, "accepted_share": 0.75, "doubts": 1, "reviewed_error": 0.5}
    for listing in ("statistics", "batches"):
        [counts] = [c for c in ok(http.get(f"/api/v1/{listing}"))["items"] if c["name"] == name]
        assert expected.items() <= counts.items()


@pytest.mark.parametrize(
    "params", [{"cursor": "x"}, {"limit": 0}, {"verdict": "maybe"}, {"batch": "\0"}, {"since": "x"}]
)
def test_a_bad_filter_is_named(http, params):
    assert next(iter(params)) in refused(http.get(LOG, params=params), 422)["detail"]
