import base64
import json

import numpy as np

from model.files.images import decode
from model.synthesis.page_photos import turned
from model.synthesis.sample_files import as_pdf
from tests.support.forms import as_json, sheet, table
from tests.support.replies import ok, refused
from tests.support.samples import unique

DRAFTS = "/api/v1/drafts"
REGIONS = {name: {"box": sheet(1).fields[name].box} for name in ("candidate", "q1")}


def test_a_page_of_a_pdf_is_shown(http):
    pdf = as_pdf([table(), turned(sheet(1), 1)])
    preview = ok(http.post(f"{DRAFTS}/preview", params={"page": 2}, content=pdf))
    assert (preview["pages"], preview["size"]) == (2, [1754, 1240])
    assert decode(base64.b64decode(preview["picture"].partition(",")[2])).size == (1600, 1131)


def test_a_roster_is_parsed_stored_with_a_template_and_given_back(http):
    roster = ok(http.post(f"{DRAFTS}/roster", content=b"id;name\n0412;Zo\xc3\xab\n0977;Al\n"))
    assert roster["rows"] == [["0412", "Zoë"], ["0977", "Al"]]
    body = {"name": unique("form"), "regions": REGIONS, "rosters": {"candidate": roster}}
    stored = ok(http.post("/api/v1/templates", json=body | as_json(sheet(1))), 201)
    assert stored["regions"]["candidate"]["choices"] == ["0412", "0977"]
    assert ok(http.get(f"/api/v1/templates/{stored['id']}/rosters")) == body["rosters"]

    ragged = {"rosters": {"candidate": roster | {"rows": [["0412"]]}}}
    refused(http.post("/api/v1/templates", json=body | ragged | as_json(sheet(1))), 422)


def test_a_trial_finds_the_fields_on_another_sheet_and_stores_nothing(http):
    other, before = turned(sheet(2), 2), ok(http.get("/api/v1/templates"))
    files = [("file", page.encoded(".jpg")) for page in (sheet(1), other)]
    options = {"options": json.dumps({"regions": REGIONS})}
    found = ok(http.post(f"{DRAFTS}/trial", files=files, data=options))["regions"]["q1"]
    np.testing.assert_allclose(found["corners"], other.fields["q1"].corners, atol=5)
    assert found["id"] is None
    assert ok(http.get("/api/v1/templates")) == before
    assert "two files" in refused(http.post(f"{DRAFTS}/trial", files=files[:1]), 422)["detail"]


def test_a_pile_is_listed_once_and_one_of_its_sheets_can_be_fetched(http):
    batch = unique("pile")
    for name in ("a.txt", "b.txt"):
        files, options = {"file": (name, name.encode())}, {"batch": batch, "tables": True}
        last = ok(http.post("/api/v1/documents", files=files, data=options), 202)
    [pile] = ok(http.get("/api/v1/piles", params={"batch": batch}))["items"]
    assert (pile["document"], pile["templates"]) == (last["id"], [])
    assert (pile["total"], pile["done"]) == (2, 2)

    only = {"format": "json", "sheet": last["pages"][0]["id"]}
    sheets = ok(http.get(f"/api/v1/documents/{last['id']}/sheets", params=only))["sheets"]
    assert [each["reference"] for each in sheets] == ["b.txt"]
