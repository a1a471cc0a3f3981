from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from app.store import Store, reviews
from tests.support.forms import GOOD, log_page
from tests.support.replies import ok, refused
from tests.support.samples import unique


@pytest.fixture
def batch():
    return unique("reviewed")


@pytest.fixture
def log(api, batch):
    """Logs a sheet, and gives the path of each field's label."""
    with closing(Store(api.settings.database)) as store:
        yield lambda texts: {
            field: f"/api/v1/predictions/{id}/label"
            for field, id in log_page(store, GOOD | texts, batch=batch).items()
        }


def test_a_change_on_top_of_what_is_no_longer_there_is_refused(http, log):
    label = log({})["q1"]
    seen = {"If-Match": http.get(label.removesuffix("/label")).headers["etag"]}
    anns = http.put(label, json={"label": "8", "reviewer": "Ann"}, headers=seen)
    for stale in (
        http.put(label, json={"label": "7,5"}, headers=seen),
        http.delete(label, headers=seen),
    ):
        assert "'8'" in refused(stale, 412)["detail"]
    ok(http.delete(label, params={"reviewer": "Bo"}, headers={"If-Match": anns.headers["etag"]}))
    assert ok(http.put(label, json={"label": "9"}))["revision"] == 3

    history = ok(http.get(f"{label}s"))["items"]
    assert [(each["label"], each["reviewer"]) for each in history] == [
        ("8", "Ann"),
        (None, "Bo"),
        ("9", None),
    ]
    assert [each["at"] for each in history] == sorted(each["at"] for each in history)


def test_of_those_who_saw_the_same_revision_only_one_wins(http, log):
    label = log({})["q1"]

    def put(text):
        return http.put(label, json={"label": text}, headers={"If-Match": "0"}).status_code

    with ThreadPoolExecutor(4) as pool:
        statuses = dict(zip("1234", pool.map(put, "1234"), strict=True))
    winner = ok(http.get(label.removesuffix("/label")))["label"]
    assert statuses == dict.fromkeys("1234", 412) | {winner: 200}


@pytest.mark.parametrize(
    ("field", "text", "cause"),
    [
        ("pupil", "abs", "length 4"),
        ("q1", "75", "out of range"),
        ("q1", "8", "does not come to total"),
    ],
)
def test_a_label_is_checked_if_that_is_asked_for_and_a_reviewer_may_insist(
    http, log, field, text, cause
):
    label = log({})[field]
    assert cause in refused(http.put(label, json={"label": text, "check": True}), 422)["detail"]
    assert ok(http.put(label, json={"label": text, "check": True, "insist": True}))["insisted"]
    assert not ok(http.put(label, json={"label": text}))["insisted"]


def test_a_sum_does_not_object_while_another_of_its_fields_is_in_doubt(http, log):
    labels = log({"q1": "1?", "q2": "1?"})
    ok(http.put(labels["q1"], json={"label": "7", "check": True}))
    refused(http.put(labels["q2"], json={"label": "4", "check": True}), 422)
    ok(http.put(labels["q2"], json={"label": "3", "check": True}))


def test_reviewers_are_handed_different_fields_until_a_claim_lapses(http, log, batch, monkeypatch):
    def claim(reviewer):
        body = {"reviewer": reviewer, "batch": batch, "doubts": True, "limit": 2}
        return {
            entry["region"] for entry in ok(http.post("/api/v1/review/claims", json=body))["items"]
        }

    log({"q1": "1?", "q2": "1?", "total": "2?"})
    assert [claim(reviewer) for reviewer in ("Ann", "Bo", "Cy")] == [{"q1", "q2"}, {"total"}, set()]
    monkeypatch.setattr(reviews, "CLAIM_SECONDS", -1)
    assert claim("Ann") == claim("Cy") == {"q1", "q2"}
