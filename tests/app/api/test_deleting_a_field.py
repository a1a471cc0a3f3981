"""A deleted field shows in no stored picture, and the rest of its page can still be checked."""

import numpy as np
import pytest

from app.store.redaction import GREY
from model.detection.original import box_in_original
from model.files.images import decode
from model.synthesis.page_photos import turned
from tests.support.forms import add_template, as_json, sheet
from tests.support.replies import ok, refused
from tests.support.samples import unique

LOG = "/api/v1/predictions"
NOISE = 32  # grey levels that JPEG may add beside an edge


def pixels(http, path):
    return decode(http.get(path).content, 2000).grey.astype(int)


def inside(picture, corners, inset):
    (left, top), (right, bottom) = np.min(corners, 0) + inset, np.max(corners, 0) - inset
    return picture[int(top) : int(bottom), int(left) : int(right)]


@pytest.mark.parametrize("quarter_turns", [0, 1])
def test_only_the_field_is_painted_out_of_the_page_and_of_its_neighbours_crops(http, quarter_turns):
    page = turned(sheet(1), quarter_turns)
    asked = {"template": add_template(http), "batch": unique("batch"), **as_json(page)}
    fields = ok(http.post("/api/v1/read", json=asked))["regions"]
    urls = {name: f"{LOG}/{field['id']}" for name, field in fields.items()}
    picture = f"/api/v1/pages/{ok(http.get(urls['q2']))['sheet']}/picture"
    paths = (picture, f"{urls['q3']}/ink", f"{urls['q5']}/ink")
    before = [pixels(http, path) for path in paths]
    assert http.delete(urls.pop("q2")).status_code == 204
    after = [pixels(http, path) for path in paths]

    scale = len(after[0]) / len(page.pixels)
    assert (
        abs(inside(after[0] - GREY, np.multiply(fields["q2"]["corners"], scale), 2)).max() < NOISE
    )
    for name in urls:
        changes = inside(after[0] - before[0], np.multiply(fields[name]["corners"], scale), 8)
        assert abs(changes).max() < NOISE, name

    margin = round(box_in_original(*after[1].shape[::-1])[0])  # its top margin shows q2
    assert abs(after[1] - GREY)[: margin - 2, margin + 2 : -margin - 2].max() < NOISE
    assert abs(after[1] - before[1])[margin + 8 :].max() < NOISE
    assert np.array_equal(after[2], before[2])

    for url in urls.values():
        assert http.get(picture).is_success
        http.delete(url)
    refused(http.get(picture), 404)
