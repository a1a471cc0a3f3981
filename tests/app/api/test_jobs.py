import gzip
import json

import pytest

from model.data import mnist
from model.training.catalogue import RECIPES
from model.training.sources import MIN_CORRECTIONS
from tests.support.replies import ok, refused
from tests.support.samples import ONE, PIXELS, SEVEN, SEVENTY_ONE, SMALL_NET, unique
from tests.support.waiting import until

JOBS, DATASETS = "/api/v1/jobs", "/api/v1/datasets"
LABELLED = gzip.compress(
    "\n".join(
        json.dumps({"label": label, "writer": f"w{n % 5}", "strokes": strokes})
        for n in range(20)
        for label, strokes in (("1", ONE), ("7", SEVEN))
    ).encode()
)


def recipe_for(source):
    return next(name for name, recipe in RECIPES.items() if recipe.source == source)


def post_job(http, recipe="quick", dataset=None, **overrides):
    body = {"recipe": recipe, "overrides": overrides, "dataset": dataset}
    return ok(http.post(JOBS, json=body), 201)


def test_a_job_becomes_a_version_that_can_be_promoted_and_served(api, http):
    name = unique("trained")
    posted = [post_job(http, model=name, passes=3, seed=seed, **SMALL_NET) for seed in (1, 2)]
    assert (posted[1]["state"], posted[1]["options"]["passes"]) == ("queued", 3)
    job = api.finished_job(posted[1]["id"])
    assert (job["state"], job["error"]) == ("succeeded", None)
    assert [point["number"] for point in job["passes"]] == [1, 2, 3]
    assert job["passes"][-1]["loss"] < job["passes"][0]["loss"]
    assert job["passes"][-1]["validation_error"] < 0.5

    def served():
        return ok(http.post("/api/v1/predict", json={"pixels": PIXELS, "model": name}))["model"]

    assert served()["version"] == 1
    ok(http.post(f"/api/v1/models/{name}/promote", json={"version": 2}))
    assert served() == job["model"]
    assert job in ok(http.get(JOBS, params={"state": "succeeded"}))["items"]
    assert refused(http.post(f"{JOBS}/{job['id']}/cancel"), 409)["code"] == "job_ended"


def test_cancelling_frees_the_worker_for_a_job_that_fails_readably(api, http):
    name = unique("endless")
    endless = post_job(http, model=name, passes=1000, pass_size=200_000, **SMALL_NET)
    lacking = post_job(http, recipe_for("mnist"))
    until(lambda: ok(http.get(f"{JOBS}/{endless['id']}"))["stage"], "progress")
    assert ok(http.post(f"{JOBS}/{endless['id']}/cancel"))["state"] == "cancelled"

    failed = api.finished_job(lacking["id"])
    assert failed["state"] == "failed"
    assert "INKDIGIT_MNIST_DIR" in failed["error"]
    refused(http.get(f"/api/v1/models/{name}"), 404)


def test_recipes_say_whether_their_data_is_there(local):
    listing = ok(local.http.get("/api/v1/recipes"))
    offers = {offer["name"]: offer for offer in listing["items"]}
    assert offers.keys() == RECIPES.keys()
    assert offers["quick"]["missing"] is None
    assert "INKDIGIT_MNIST_DIR" in offers[recipe_for("mnist")]["missing"]
    assert offers["quick"]["options"].keys() == listing["options_schema"]["properties"].keys()


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"recipe": "nope"}, 422, "quick"),
        ({"overrides": {"pases": 2}}, 422, "pases"),
        ({"overrides": {"passes": 10**6}}, 422, "passes"),
        (
            {"overrides": {"architecture": {"kind": "nnet", "layers": [784, 4096, 4096, 10]}}},
            422,
            "limit",
        ),
        ({"overrides": {"mnist_dir": "/etc"}}, 422, "mnist_dir"),
        ({"overrides": {"model": "reader"}}, 409, "another name"),
        ({"dataset": "/etc/passwd"}, 422, "dataset"),
        ({"recipe": recipe_for("dataset")}, 409, "/api/v1/datasets"),
        ({"recipe": recipe_for("dataset"), "dataset": "0" * 32}, 404, "no data set"),
    ],
)
def test_a_job_that_could_not_run_is_refused_at_once(local, body, status, cause):
    response = local.http.post(JOBS, json={"recipe": "quick"} | body)
    assert cause in refused(response, status)["detail"]


def test_an_uploaded_set_can_be_trained_on_and_deleted(api, http):
    dataset = ok(http.post(DATASETS, files={"file": ("mine.jsonl.gz", LABELLED)}), 201)
    assert (dataset["name"], dataset["examples"], dataset["writers"]) == ("mine.jsonl.gz", 40, 5)
    assert dataset["findings"] == ["Single digits: 40, with no 0, 2, 3, 4, 5, 6, 8, 9."]
    assert dataset in ok(http.get(DATASETS))["items"]
    path = f"{DATASETS}/{dataset['id']}"

    quickly = {"model": unique("own"), "passes": 1, "pass_size": 256, "starts_from": "nnet-16-5"}
    job = post_job(http, recipe_for("dataset"), dataset["id"], **quickly)
    assert refused(http.delete(path), 409)["code"] == "dataset_in_use"
    job = api.finished_job(job["id"])
    assert (job["state"], job["error"]) == ("succeeded", None)
    assert http.delete(path).status_code == 204
    refused(http.get(path), 404)


def test_a_job_trains_a_reader_from_string_labels_and_it_serves(local, sample_writers):
    http, name = local.http, unique("own-reader")
    numbers = f"{json.dumps({'label': '71', 'strokes': SEVENTY_ONE})}\n" * 20
    dataset = ok(http.post(DATASETS, content=numbers), 201)["id"]
    quickly = {"model": name, "passes": 1, "pass_size": 4, "batch_size": 2}
    job = local.finished_job(post_job(http, "reader-finetune", dataset, **quickly)["id"])
    assert (job["state"], job["error"], job["start"]["name"]) == ("succeeded", None, "reader")
    reply = ok(http.post("/api/v1/read", json={"strokes": SEVENTY_ONE, "model": name}))
    assert (reply["text"], reply["model"]) == ("71", job["model"])


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 cut short", b"/etc/passwd"])
def test_what_is_not_a_labelled_set_is_refused(local, content):
    assert local.http.post(DATASETS, content=content).status_code in (415, 422)


def test_corrections_fine_tune_the_live_version_and_are_compared_with_it(local):
    http, digits = local.http, mnist.sample()[: 3 * MIN_CORRECTIONS]
    items = [{"pixels": frame.tolist()} for frame in digits.frames]
    results = ok(http.post("/api/v1/predict/batch", json={"items": items}))["results"]
    for result, label in zip(results, digits.labels, strict=True):
        ok(http.put(f"/api/v1/predictions/{result['id']}/label", json={"label": str(label)}))

    name = unique("tuned")
    quickly = {"model": name, "passes": 1, "pass_size": 256, "starts_from": "nnet-16-5"}
    job = local.finished_job(post_job(http, recipe_for("corrections"), **quickly)["id"])
    assert (job["state"], job["error"], job["start"]["name"]) == ("succeeded", None, "nnet-16-5")
    version = ok(http.get(f"/api/v1/models/{name}/versions/1"))
    comparison = version["card"]["comparison"]
    assert len(comparison["sets"]) >= 2
    assert version["got_worse"] == comparison["got_worse"]
