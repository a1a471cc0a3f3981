from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from app.store import Store, reviews
from tests.support.forms import GOOD, log_page
from tests.support.keys import issue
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
        ("pupil", "41a", "length 4"),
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
    loose = http.post("/api/v1/review/claims", json={"reviewer": "Cy", "no_batch": True})
    assert not any(entry["batch"] for entry in ok(loose)["items"])
    listed = ok(http.get("/api/v1/review", params={"no_batch": True, "limit": 200}))["items"]
    assert not any(entry["batch"] for entry in listed)
    monkeypatch.setattr(reviews, "CLAIM_SECONDS", -1)
    assert claim("Ann") == claim("Cy") == {"q1", "q2"}


def change(http, reviewer, path, **asked):
    """Sends one change of the label at this path, and returns its outcome."""
    body = {"reviewer": reviewer, "changes": [{"id": path.split("/")[-2], **asked}]}
    return ok(http.post("/api/v1/labels", json=body))["items"][0]


def save(http, reviewer, path, text, **asked):
    return change(http, reviewer, path, label=text, revision=0, **asked)


def test_many_labels_each_have_their_own_outcome(http, log, batch):
    paths = log({"q1": "1?", "q2": "1?"})
    ids = {name: path.split("/")[-2] for name, path in paths.items()}
    ok(http.put(paths["q2"], json={"label": "3"}))
    changes = [
        {"id": ids["q1"], "label": " 7 ", "revision": 0},
        {"id": ids["q2"], "label": "4", "revision": 0},
        {"id": ids["pupil"], "label": "1", "check": True},
        {"id": "0" * 32, "label": "1"},
    ]
    for _ in range(2):  # the second time as after a lost reply
        items = ok(http.post("/api/v1/labels", json={"reviewer": "Ann", "changes": changes}))
        assert [(each["outcome"], each["label"], each["revision"]) for each in items["items"]] == [
            ("saved", "7", 1),
            ("conflict", "3", 1),
            ("does_not_fit", None, 0),
            ("not_found", None, None),
        ]
    [counts] = ok(http.get("/api/v1/batches", params={"search": batch}))["items"]
    assert (counts["total"], counts["reviewed"], counts["doubts"]) == (4, 2, 0)


@pytest.mark.parametrize("order", [("Ann", "Bo"), ("Bo", "Ann")])
def test_an_equal_label_stands_until_both_have_undone_it(http, log, order):
    path = log({})["q1"]
    saved = {name: save(http, name, path, "37")["change"] for name in ("Ann", "Bo")}
    first, second = order
    assert change(http, first, path, undo=saved[second])["outcome"] == "conflict"
    for _ in range(2):
        assert change(http, first, path, undo=saved[first])["label"] == "37"
    assert change(http, second, path, undo=saved[second])["label"] is None


def test_a_label_that_was_undone_or_is_ones_own_is_no_conflict(http, log):
    path = log({})["q1"]
    change(http, "Ann", path, undo=save(http, "Ann", path, "8")["change"])
    assert save(http, "Bo", path, "9", insist="constraints")["outcome"] == "saved"
    again = save(http, "Bo", path, "6")
    assert (again["outcome"], again["label"]) == ("saved", "6")
    change(http, "Bo", path, undo=again["change"])
    entry = ok(http.get(path.removesuffix("/label")))
    assert (entry["label"], entry["insisted"], entry["insisted_on"]) == ("9", True, "constraints")


def test_a_client_can_neither_label_nor_claim_anothers_entries(http, log):
    id = log({"q1": "1?"})["q1"].split("/")[-2]
    client = {"Authorization": f"Bearer {issue(http, role='client')['secret']}"}
    body = {"reviewer": "Eve", "changes": [{"id": id, "label": "1"}]}
    [outcome] = ok(http.post("/api/v1/labels", json=body, headers=client))["items"]
    assert outcome["outcome"] == "not_found"
    for body in ({"reviewer": "Eve"}, {"reviewer": "Eve", "ids": [id]}):
        assert ok(http.post("/api/v1/review/claims", json=body, headers=client))["items"] == []
    claimed = ok(http.post("/api/v1/review/claims", json={"reviewer": "Ann", "ids": [id]}))
    assert [(entry["id"], entry["label"]) for entry in claimed["items"]] == [(id, None)]


def test_a_claim_by_ids_keeps_their_order_and_gives_back_the_rest(http, log):
    ids = [path.split("/")[-2] for path in log({}).values()][::-1]

    def claim(reviewer, wanted):
        body = {"reviewer": reviewer, "ids": wanted, "limit": 3}
        return [entry["id"] for entry in ok(http.post("/api/v1/review/claims", json=body))["items"]]

    assert (claim("Di", ids), claim("Ed", ids)) == (ids[:3], ids[3:])
    assert (claim("Di", []), claim("Ed", ids)) == ([], ids[:3])


def test_insisting_on_a_range_leaves_a_failing_sum_flagged(http, log, batch):
    def doubts():
        [sheet] = ok(http.get("/api/v1/sheets", params={"batch": batch, "format": "json"}))[
            "sheets"
        ]
        return {name: each["doubt"] for name, each in sheet["fields"].items() if each["doubt"]}

    path = log({})["q1"]
    save(http, "Ann", path, "25", insist="constraints")
    assert doubts() == {"total": "sum_fails"}
    save(http, "Ann", path, "25", insist=True)
    assert doubts() == {}
