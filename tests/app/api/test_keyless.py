"""Callers with no key, and the admin's key that the first start makes."""

from contextlib import closing

import pytest

from app.store import Store, tables
from app.store.keys import KEYLESS_OWNER
from tests.support.forms import add_template, template
from tests.support.in_process import LocalService
from tests.support.keys import NO_KEY, bearing, issue
from tests.support.replies import ok, refused
from tests.support.samples import PIXELS, SEVEN, picture, unique

LOG, PREDICT = "/api/v1/predictions", "/api/v1/predict"


def predict(http, headers=NO_KEY, **body):
    return http.post(PREDICT, json=body or {"pixels": PIXELS}, headers=headers)


def test_an_answer_is_logged_for_the_admin_and_cannot_be_read_back(http):
    entry = f"{LOG}/{ok(predict(http))['id']}"
    assert "inkdigit keys link" in refused(http.get(entry, headers=NO_KEY), 401)["detail"]
    assert ok(http.get(entry))["key"] == KEYLESS_OWNER
    about = ok(http.get("/api/v1/service", headers=NO_KEY))
    assert (about["access"], about["keyless"]) == ("public", True)


def test_it_adds_to_no_batch_of_a_keys(http):
    batch = unique("marks")
    own = ok(predict(http, {}, pixels=PIXELS, batch=batch))["id"]
    tensor = {"name": "pixels", "datatype": "UINT8", "shape": [1, 28, 28], "data": PIXELS}
    for path, sent in (
        (PREDICT, {"json": {"pixels": PIXELS, "batch": batch}}),
        (f"{PREDICT}/batch", {"files": {"file": picture()}, "data": {"batch": batch}}),
        (f"{PREDICT}?batch={batch}", {"content": picture()}),
        ("/v2/models/lenet5/infer", {"json": {"inputs": [tensor], "parameters": {"batch": batch}}}),
    ):
        ok(http.post(path, headers=NO_KEY, **sent))
    refused(http.post(f"/api/v1/tables?batch={batch}", content=b"no image", headers=NO_KEY), 415)
    assert [entry["id"] for entry in ok(http.get(LOG, params={"batch": batch}))["items"]] == [own]
    assert len(ok(http.get(LOG, params={"batch": f"keyless/{batch}"}))["items"]) == 4
    summary = ok(http.get("/api/v1/sheets", params={"batch": batch, "format": "summary"}))
    assert "failed" not in summary["pages"]


def test_a_stored_template_is_not_even_admitted_to_exist(local):
    replies = [
        refused(
            local.http.post(f"/api/v1/read?template={name}", content=picture(), headers=NO_KEY), 401
        )
        for name in (add_template(local.http), "absent")
    ]
    assert replies[0] == replies[1]


def test_an_idempotency_key_reveals_and_blocks_nobody_elses_request(http):
    same = {"Idempotency-Key": unique("1")}
    first = ok(predict(http, NO_KEY | same))["id"]
    other_stranger = ok(predict(http, NO_KEY | same, strokes=SEVEN))["id"]
    admins = ok(predict(http, same))["id"]
    assert len({first, other_stranger, admins}) == 3
    assert ok(predict(http, NO_KEY | same))["id"] == first


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "LOCALHOST:1234", "Origin": "http://localhost:1234"}, 200),
        ({"Origin": "https://proxy.example", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "localhost:1234", "Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_another_sites_page_cannot_fill_the_log(local, headers, status):
    assert predict(local.http, NO_KEY | headers).status_code == status


def test_what_was_stored_with_no_owner_is_the_admins_own(api, http):
    """Earlier releases stored everything so, until a key was set."""
    name, file = unique("quiz"), template().to_bytes()
    with closing(Store(api.settings.database)) as store:
        old = store.templates.add(name, None, template(), file)
        store.templates.add(name, "another key", template(), file)
    assert ok(http.get(f"/api/v1/templates/{name}"))["id"] == old.id
    assert ok(http.get(f"{LOG}/{ok(predict(http, {}))['id']}"))["key"] is None


def test_only_keys_that_locked_an_earlier_release_lock_this_one(tmp_path, database_url):
    with LocalService(tmp_path, database_url=database_url) as service:
        key = issue(service.http)
        ok(predict(service.http))
        with closing(Store(database_url)) as store, store.database.write() as connection:
            connection.execute(tables.keys.update().values(locks_service=True))
        service.http.delete(f"/api/v1/keys/{key['id']}")
        refused(predict(service.http), 401)
        refused(predict(service.http, bearing(key)), 401)
        ok(predict(service.http, {}))
