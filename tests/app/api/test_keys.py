from contextlib import closing
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import pytest

from app.store import Store
from app.store.keys import NewKey
from tests.support.forms import GOOD, log_page
from tests.support.in_process import LocalService
from tests.support.keys import bearing, issue
from tests.support.replies import ok, refused
from tests.support.samples import PIXELS, unique
from tests.support.waiting import until

KEYS, LOG, SITE = "/api/v1/keys", "/api/v1/predictions", "https://forms.example"


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    with LocalService(tmp_path_factory.mktemp("locked"), admin_key="adm-secret") as service:
        yield service


@pytest.fixture
def http(locked):
    return locked.http


@pytest.fixture
def elsewhere(locked):
    """The same database, as another process sees it."""
    with closing(Store(locked.settings.database)) as store:
        yield store


def predict(http, key, origin=None, **options):
    body = {"pixels": PIXELS, **options}
    return http.post("/api/v1/predict", json=body, headers=bearing(key, origin))


def test_a_key_is_shown_once_names_its_entries_and_stops_when_revoked(http):
    key = issue(http)
    id = ok(predict(http, key))["id"]
    assert key["name"] in http.get(KEYS).text and key["secret"] not in http.get(KEYS).text

    assert http.delete(f"{KEYS}/{key['id']}").status_code == 204
    assert refused(predict(http, key), 401)["code"] == "key_revoked"
    [entry] = ok(http.get(LOG, params={"key": key["id"]}))["items"]
    assert (entry["id"], entry["key"], entry["key_name"]) == (id, key["id"], key["name"])


def test_a_key_from_another_process_works_at_once_and_its_revoking_is_followed(http, elsewhere):
    key = vars(elsewhere.keys.add(NewKey(name="made elsewhere")))
    ok(predict(http, key))
    elsewhere.keys.revoke("made elsewhere")
    until(lambda: predict(http, key).status_code == 401, "the key to be refused")


def test_a_key_expires(http):
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    key = issue(http, expires_at=tomorrow.isoformat())
    ok(predict(http, key))
    with patch("app.store.keys.datetime", **{"now.return_value": tomorrow}):
        assert refused(predict(http, key), 401)["code"] == "key_expired"


def test_a_rate_limit_holds_over_all_processes_and_for_that_key_alone(http, elsewhere):
    key = issue(http, rate_limit=3)
    elsewhere.keys.count_request(key["id"])
    replies = [predict(http, key) for _ in range(4)]
    assert [reply.status_code for reply in replies] == [200, 200, 429, 429]
    assert all(1 <= int(reply.headers["retry-after"]) <= 60 for reply in replies[2:])
    ok(predict(http, issue(http, rate_limit=3)))


def test_each_minute_is_counted_afresh(store):
    key = store.keys.add(NewKey(name="busy"))
    with patch("app.store.keys.WINDOW_SECONDS", -1):
        assert [store.keys.count_request(key.id)[0] for _ in range(2)] == [1, 1]
    assert [store.keys.count_request(key.id)[0] for _ in range(2)] == [1, 2]


def test_a_public_key_works_from_its_origins_alone(http):
    key = issue(http, role="public", origins=[SITE])
    asking = {"Origin": SITE, "Access-Control-Request-Method": "POST"}
    for reply in (http.options("/api/v1/read", headers=asking), predict(http, key, SITE)):
        assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (200, SITE)
    for origin in (None, "https://forms.example.org", "null"):
        assert refused(predict(http, key, origin), 403)["code"] == "origin_not_allowed"
    assert key["rate_limit"] == 600


def test_a_public_key_cannot_write_into_another_keys_batch(http):
    key, batch = issue(http, role="public", origins=[SITE]), unique("marks")
    own = ok(predict(http, issue(http), batch=batch))["id"]
    id = ok(predict(http, key, SITE, batch=batch))["id"]
    assert [entry["id"] for entry in ok(http.get(LOG, params={"batch": batch}))["items"]] == [own]
    assert ok(http.get(f"{LOG}/{id}"))["batch"] == f"{key['name']}/{batch}"


def test_a_reviewer_sees_everyones_pages_and_deletes_none_of_them(http, elsewhere):
    reviewer, batch = bearing(issue(http, role="reviewer")), unique("marks")
    entry = ok(http.get(f"{LOG}/{log_page(elsewhere, GOOD, batch=batch)['q1']}"))
    page = f"/api/v1/pages/{entry['sheet']}"
    assert "0412" in http.get("/api/v1/sheets", params={"batch": batch}, headers=reviewer).text
    refused(http.delete(page, headers=reviewer), 404)
    assert ok(http.delete(LOG, params={"batch": batch}, headers=reviewer))["entries"] == 0
    ok(http.get(page, headers=reviewer))


def test_a_client_erases_and_follows_its_own_entries_alone(http):
    ann, bob, reference = issue(http), issue(http), unique("alice")
    anns, bobs = (ok(predict(http, key, reference=reference))["id"] for key in (ann, bob))
    erased = http.delete(LOG, params={"reference": reference}, headers=bearing(ann))
    assert ok(erased) == {"entries": 1, "pages": 0}
    for key, change in ((ann, (anns, "deleted")), (bob, (bobs, "logged"))):
        items = ok(http.get("/api/v1/changes", headers=bearing(key)))["items"]
        assert [(item["id"], item["kind"]) for item in items] == [change]


@pytest.mark.parametrize(
    ("asked", "advice"),
    [
        ({"role": "public"}, "at least one origin"),
        ({"origins": [SITE]}, "no other key"),
        ({"role": "public", "origins": [f"{SITE}/"]}, "write that"),
        ({"role": "public", "origins": ["*"]}, "no origin"),
        ({"expires_at": "2001-01-01"}, "in the future"),
        ({"expires_at": "9999-12-31T23:00:00-05:00"}, "before the year"),
        ({"name": "a/b"}, "name"),
        ({"rate": 5}, "no such option"),
    ],
)
def test_a_key_that_could_not_work_is_not_made(http, asked, advice):
    assert advice in refused(http.post(KEYS, json={"name": "new", **asked}), 422)["detail"]


def test_a_name_is_free_again_once_its_key_is_revoked(http):
    key = issue(http)
    refused(http.post(KEYS, json={"name": key["name"]}), 409)
    http.delete(f"{KEYS}/{key['id']}")
    issue(http, name=key["name"])
