"""A reviewer's labels on a form's fields reach the reader's fine-tuning."""

from contextlib import closing
from datetime import UTC, datetime

import pytest

from app.store import Store
from model.nets.weights import Weights
from model.pretrained import shipped
from model.reading.reader import Reader
from model.synthesis.fields import samples
from model.synthesis.fields.trials import Trial
from tests.support.forms import as_json, sheet
from tests.support.replies import ok, refused
from tests.support.samples import SEVENTY_ONE, unique

BRIEF = {"passes": 1, "pass_size": 4, "batch_size": 2}


def review(http, reply, label):
    ok(http.put(f"/api/v1/predictions/{reply['id']}/label", json={"label": label}))


@pytest.fixture(scope="module")
def batch(local):
    """Two sheets, whose 22 written fields are labelled, and a drawing."""
    http, name = local.http, unique("reviewed")
    for page in map(sheet, (1, 2)):
        regions = {name: {"box": field.box} for name, field in page.fields.items()}
        body = as_json(page) | {"regions": regions, "batch": name}
        for field, reply in ok(http.post("/api/v1/read", json=body))["regions"].items():
            review(http, reply, page.fields[field].text)
    drawn = http.post("/api/v1/read", json={"strokes": SEVENTY_ONE, "batch": name})
    review(http, ok(drawn), "71")
    return name


def test_the_kept_ink_shows_each_field_in_its_box(local, batch):
    with closing(Store(local.settings.database)) as store:
        drawing, *boxed = store.corrections.fields(datetime.now(UTC), batch)
    assert (drawing.label, len(drawing.strokes)) == ("71", len(SEVENTY_ONE))
    assert (len(boxed), len({each.writer for each in boxed})) == (22, 2)
    *_, width, height = boxed[0].box
    assert width / height == pytest.approx(240 / 50, rel=0.05)
    reader = Reader(Weights.from_bytes(shipped()["reader"].read_bytes()))
    readings = [Trial.of_example(each, each.label).read_by(reader) for each in boxed]
    assert sum(r.text == each.label for r, each in zip(readings, boxed, strict=True)) >= 18


def test_they_make_a_version_that_is_compared_with_its_parent(
    local, batch, monkeypatch, hasty_compiler, sample_writers
):
    monkeypatch.setattr(samples, "_SHUFFLE_BUFFER", 10)  # filling it would be most of the job
    http, name = local.http, unique("tuned-reader")

    def post(from_batch):
        overrides = BRIEF | {"model": name, "from_batch": from_batch}
        body = {"recipe": "reader-corrections", "overrides": overrides}
        return http.post("/api/v1/jobs", json=body)

    assert "in the batch 'another'" in refused(post("another"), 409)["detail"]
    job = local.finished_job(ok(post(batch), 201)["id"])
    assert (job["state"], job["error"], job["start"]["name"]) == ("succeeded", None, "reader")
    card = ok(http.get(f"/api/v1/models/{name}/versions/1"))["card"]
    parent = ok(http.get("/api/v1/models/reader/versions/1"))["card"]
    assert "23 corrected fields" in card["data"]
    assert card["calibration"] == parent["calibration"]
    sets = card["comparison"]["sets"]
    assert sets["your set"]["samples"] >= 4 and sets["your set"]["old_accepted"] > 0
    assert sum(each["samples"] for name, each in sets.items() if "generated" in name) == 2
