"""`label` and `replaces`, with which a request says more of the one entry that it logs."""

from contextlib import closing
from datetime import UTC, datetime

from app.store import Store
from tests.support import samples
from tests.support.keys import NO_KEY, bearing, issue
from tests.support.replies import ok, refused

SITE = "https://shop.example"


def predict(http, headers, **options):
    return http.post("/api/v1/predict", json={"strokes": samples.SEVEN, **options}, headers=headers)


def test_a_public_keys_label_is_kept_but_not_learnt_from_until_a_reviewer_agrees(api, http):
    public = bearing(issue(http, role="public", origins=[SITE]), SITE)
    id = ok(predict(http, public, label="1", batch="orders"))["id"]
    entry = ok(http.get(f"/api/v1/predictions/{id}"))
    assert (entry["text"], entry["label"]) == ("7", "1")
    with closing(Store(api.settings.database)) as store:
        assert not len(store.corrections.digits(datetime.now(UTC), entry["batch"]))
        for change in ({"label": "7"}, {"undo": 2}):
            ok(
                http.post(
                    "/api/v1/labels", json={"reviewer": "a", "changes": [{"id": id} | change]}
                )
            )
        assert not len(store.corrections.digits(datetime.now(UTC), entry["batch"]))
        ok(http.put(f"/api/v1/predictions/{id}/label", json={"label": "1"}))
        assert len(store.corrections.digits(datetime.now(UTC), entry["batch"])) == 1

    refused(predict(http, public, replaces=id), 403)
    refused(predict(http, NO_KEY, label="1"), 401)
    refused(predict(http, public, label="1", log=False), 422)


def test_only_ones_own_unlabelled_entry_is_replaced(http):
    ann, bob = bearing(issue(http)), bearing(issue(http))
    own, labelled, others = (
        ok(predict(http, key, **options))["id"]
        for key, options in ((ann, {}), (ann, {"label": "7"}), (bob, {}))
    )
    for id in (own, own, labelled, others):
        ok(predict(http, ann, replaces=id))
    statuses = [http.get(f"/api/v1/predictions/{id}").status_code for id in (own, labelled, others)]
    assert statuses == [404, 200, 200]
