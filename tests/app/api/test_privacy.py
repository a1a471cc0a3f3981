"""What is not to be stored is not, and what is erased is gone."""

import json
from contextlib import closing

import pytest

from app.store import Store
from tests.support.forms import GOOD, log_page
from tests.support.replies import ok, refused
from tests.support.samples import SEVEN, picture, unique

LOG, PREDICT = "/api/v1/predictions", "/api/v1/predict"


def log(http, **options):
    return ok(http.post(PREDICT, json={"strokes": SEVEN, **options}))["id"]


@pytest.mark.parametrize(
    ("query", "body"),
    [
        ("log=false", {"json": {"strokes": SEVEN, "log": True}}),
        ("log=true", {"json": {"strokes": SEVEN, "log": False}}),
        ("log=0&log=1", {"json": {"strokes": SEVEN}}),
        ("", {"data": {"log": "no", "options": json.dumps({"log": True})}}),
        ("log=False", {"data": {"log": "true"}}),
    ],
)
def test_where_log_options_disagree_nothing_is_stored(local, query, body):
    files = {"file": picture()} if "data" in body else None
    assert ok(local.http.post(f"{PREDICT}?{query}", files=files, **body))["id"] is None


def test_one_call_erases_a_reference_or_a_batch_with_its_pages(api, http):
    batch, alice = unique("batch"), unique("alice")
    ids = [log(http, reference=alice), log(http, reference="bob", batch=batch)]
    with closing(Store(api.settings.database)) as store:
        ids.append(log_page(store, GOOD, name=alice, batch=batch)["q1"])

    def left():
        return [http.get(f"{LOG}/{id}").is_success for id in ids]

    both = {"reference": alice, "batch": batch}
    assert ok(http.delete(LOG, params=both)) == {"entries": 4, "pages": 1}
    assert left() == [True, True, False]
    assert ok(http.delete(LOG, params={"reference": alice})) == {"entries": 1, "pages": 0}
    assert ok(http.delete(LOG, params={"batch": batch})) == {"entries": 1, "pages": 0}
    assert left() == [False] * 3


@pytest.mark.parametrize(
    "query", ["", "batch={}&refrence=a", "batch={}&reference=", "batch=other&batch={}"]
)
def test_an_unclear_erasure_erases_nothing(local, query):
    id = log(local.http, batch=(batch := unique("batch")))
    refused(local.http.delete(f"{LOG}?{query.format(batch)}"), 422)
    refused(local.http.request("DELETE", f"{LOG}?batch={batch}", json={"reference": "a"}), 422)
    ok(local.http.get(f"{LOG}/{id}"))
