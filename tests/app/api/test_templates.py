import io
import json
import zipfile

import numpy as np
import pytest
from PIL import Image

from model.synthesis.page_photos import turned
from model.synthesis.sample_files import as_pdf
from tests.support.forms import add_template, as_json, sheet, table, template_file
from tests.support.handwriting import saved
from tests.support.in_process import LocalService
from tests.support.replies import csv_rows, ok, refused
from tests.support.samples import unique

TEMPLATES, READ = "/api/v1/templates", "/api/v1/read"
REGIONS = {name: {"box": sheet(1).fields[name].box} for name in ("q1", "q2", "total")}
SUMS = [{"parts": ["q1", "q2"], "total": "total"}]


@pytest.fixture(scope="module")
def form(local):
    return add_template(local.http)


def test_a_template_has_versions_and_can_be_exported_imported_and_deleted(http):
    name = unique("Prüfung 7b")
    body = {"name": name, "regions": REGIONS, "sums": SUMS, **as_json(sheet(1))}
    first = ok(http.post(TEMPLATES, json=body), 201)
    file = http.get(f"{TEMPLATES}/{name}/file").content
    second = ok(http.post(TEMPLATES, files={"file": file}, data={"name": name}), 201)
    assert (first["version"], second["version"], second["digest"]) == (1, 2, first["digest"])
    assert (second["sums"], [*second["regions"]], second["size"]) == (
        SUMS,
        [*REGIONS],
        [1240, 1754],
    )
    assert [ok(http.get(f"{TEMPLATES}/{each}")) for each in (name, f"{name}:1")] == [second, first]
    assert first in ok(http.get(TEMPLATES))["items"]
    assert http.get(f"{TEMPLATES}/{first['id']}/picture").content.startswith(b"\x89PNG")

    assert http.delete(f"{TEMPLATES}/{name}:2").status_code == 204
    assert ok(http.get(f"{TEMPLATES}/{name}")) == first
    assert http.delete(f"{TEMPLATES}/{name}").status_code == 204
    assert refused(http.get(f"{TEMPLATES}/{name}"), 404)["code"] == "unknown_template"


def test_fields_that_are_named_by_numbers_keep_their_order(http):
    regions = dict(zip(("id", "2", "1"), REGIONS.values(), strict=True))
    body = {"name": unique("order"), "regions": regions, **as_json(sheet(1))}
    stored = ok(http.get(f"{TEMPLATES}/{ok(http.post(TEMPLATES, json=body), 201)['id']}"))
    assert stored["fields"] == [*stored["regions"]] == ["id", "2", "1"]


def test_a_file_with_handwriting_in_its_fields_is_read_by_but_handed_out_blank(local):
    """The first release wrote such files."""
    http, name, file = local.http, unique("old"), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("sheet.png", sheet(1).encoded(".png"))
        archive.writestr("template.json", json.dumps({"longer_side": 1754, "regions": REGIONS}))
    ok(http.post(TEMPLATES, params={"name": name}, content=file.getvalue()), 201)
    exported = zipfile.ZipFile(io.BytesIO(http.get(f"{TEMPLATES}/{name}/file").content))
    assert exported.read("sheet.png") == http.get(f"{TEMPLATES}/{name}/picture").content
    picture = np.asarray(Image.open(exported.open("sheet.png")))
    for region in REGIONS.values():
        x, y, width, height = map(round, region["box"])
        inside = np.s_[y + 8 : y + height - 8, x + 8 : x + width - 8]
        assert sheet(1).pixels[inside].min() < 150 < 200 < picture[inside].min()
    read = ok(http.post(READ, json=as_json(sheet(2)) | {"template": name}))["regions"]
    assert [each["text"] for each in read.values()] == [sheet(2).fields[n].text for n in REGIONS]


def test_a_second_sheet_in_the_picture_is_reported_in_the_reply_and_on_its_row(local, form):
    both = saved(Image.fromarray(np.hstack([sheet(1).pixels, sheet(2).pixels])), "JPEG")
    options = {"template": form, "batch": unique("spread")}
    reply = ok(local.http.post(READ, params=options, content=both))
    assert "more than one sheet" in reply["missing"]
    doubts = {(each["verdict"], each["reason"]) for each in reply["regions"].values()}
    assert doubts == {("unsure", "several_sheets")}
    [row] = csv_rows(local.http.get("/api/v1/sheets", params={"batch": options["batch"]}))
    assert reply["missing"] in row["needs_review"]


def test_an_id_with_a_prefix_is_read_by_its_digits_and_exported_whole(local):
    http, name, batch = local.http, add_template(local.http), unique("lettered")
    number = sheet(2).fields["candidate"].text
    roster = f"Student ID,Name,Room\nS{number},Ana,12\nS000001,Ben,14\n"
    added = http.post(f"{TEMPLATES}/{name}/rosters?region=candidate", content=roster)
    assert ok(added, 201)["rosters"]["candidate"]["id_column"] == "Student ID"
    reply = ok(http.post(READ, json=as_json(sheet(2)) | {"template": name, "batch": batch}))
    assert reply["regions"]["candidate"]["text"] == number

    def exported():
        [row] = csv_rows(http.get("/api/v1/sheets", params={"batch": batch}))
        summary = ok(http.get("/api/v1/sheets", params={"batch": batch, "format": "summary"}))
        return row["candidate"], row["Name"], summary["roll_calls"]["candidate"]["never"]

    assert exported() == (f"S{number}", "Ana", ["S000001"])
    url = f"/api/v1/predictions/{reply['regions']['candidate']['id']}/label"
    for label in ("S000001", "s000001", "000001"):
        assert ok(http.put(url, json={"label": label, "check": True}))["label"] == "000001"
        assert exported() == ("S000001", "Ben", [f"S{number}"])
    refused(http.put(url, json={"label": "T000001", "check": True}), 422)


def test_a_turned_sheet_in_a_pdf_is_found_logged_and_shown_in_its_place(local, form):
    page = turned(sheet(2), 1)
    options = {"template": form, "page": 2}
    reply = ok(local.http.post(READ, params=options, content=as_pdf([table(), page])))
    assert [*reply["regions"]] == [*page.fields]
    assert [each["total"] for each in reply["sums"]] == ["total"]

    entry = ok(local.http.get(f"/api/v1/predictions/{reply['regions']['q3']['id']}"))
    assert reply["regions"]["q3"].items() <= entry.items()
    stored = ok(local.http.get(f"/api/v1/pages/{entry['sheet']}"))
    scale = page.pixels.shape[1] / stored["size"][0]
    np.testing.assert_allclose(
        np.multiply(entry["corners"], scale), page.fields["q3"].corners, atol=5
    )
    assert local.http.get(f"/api/v1/pages/{entry['sheet']}/picture").content.startswith(b"\xff\xd8")


def test_a_sheet_sent_again_adds_nothing_and_a_stranger_gets_a_row(local, form):
    http, options = local.http, {"template": form, "batch": unique("again")}
    first = ok(http.post(READ, json=as_json(sheet(2)) | options | {"reference": "a"}))
    ok(http.put(f"/api/v1/predictions/{first['regions']['room']['id']}/label", json={"label": "9"}))
    assert ok(http.post(READ, json=as_json(sheet(2)) | options | {"reference": "b"})) == first
    other = http.post(READ, json=as_json(table()) | options | {"reference": "c"})
    assert refused(other, 422)["code"] == "page_does_not_match"

    read, stranger = csv_rows(http.get("/api/v1/sheets", params={"batch": options["batch"]}))
    assert (read["reference"], read["room"]) == ("a", "9")
    assert (stranger["reference"], stranger["needs_review"]) == (
        "c",
        "it does not match the template",
    )


def test_several_pages_are_never_read_as_the_first(local, form):
    pdf = as_pdf([sheet(1), sheet(2)])
    for path, options in ((READ, {}), (READ, {"template": form}), ("/api/v1/tables", {})):
        problem = refused(local.http.post(path, params=options, content=pdf), 422)
        assert problem["code"] == "several_pages"


def test_a_roster_makes_a_version_whose_field_has_its_ids(local):
    path, roster = f"{TEMPLATES}/{add_template(local.http)}/rosters", b"id,pin\n0412,77\n0977,81\n"
    unsure = local.http.post(path, params={"region": "candidate"}, content=roster)
    assert refused(unsure, 422)["code"] == "ambiguous_roster"
    made = ok(
        local.http.post(path, params={"region": "candidate", "column": "id"}, content=roster), 201
    )
    assert (made["version"], made["regions"]["candidate"]["choices"]) == (2, ["0412", "0977"])
    assert made["rosters"] == {"candidate": {"columns": ["id", "pin"], "id_column": "id"}}


def test_fields_are_proposed(local):
    items = ok(local.http.post(f"{TEMPLATES}/proposals", json=as_json(sheet(0, filled=False))))[
        "items"
    ]
    [comb] = [item for item in items if item["kind"] == "comb"]
    assert comb["boxes"] == 6
    assert comb["box"] == pytest.approx(sheet(1).fields["candidate"].box, abs=4)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"regions": json.dumps(REGIONS)}, "name"),
        ({"name": "a:b", "regions": json.dumps(REGIONS)}, "name"),
        ({"name": "a"}, "at least one region"),
        ({"name": "a", "regions": '{"q": {"box": [9000, 0, 9, 9]}}'}, "off the page"),
        (
            {"name": "a", "regions": '{"q1": {"box": [0, 0, 9, 9]}}', "sums": json.dumps(SUMS)},
            "'q2'",
        ),
        ({"name": "a", "region": "{}"}, "no such option"),
    ],
)
def test_a_bad_template_is_told_its_cause(local, options, cause):
    response = local.http.post(TEMPLATES, files={"file": sheet(1).encoded(".jpg")}, data=options)
    assert cause in refused(response, 422)["detail"]


def test_templates_and_documents_belong_to_their_key(tmp_path):
    ann, bob = ({"Authorization": f"Bearer {key}"} for key in ("ann", "bob"))
    with LocalService(tmp_path, api_keys="ann,bob", admin_key="admin") as service:
        http = service.http
        name = add_template(http, headers=ann)
        ok(http.get(f"{TEMPLATES}/{name}"))
        for method, tail in (("GET", ""), ("GET", "/file"), ("GET", "/picture"), ("DELETE", "")):
            refused(http.request(method, f"{TEMPLATES}/{name}{tail}", headers=bob), 404)
        refused(http.post(READ, params={"template": name}, content=b"x", headers=bob), 404)
        assert ok(http.get(TEMPLATES, headers=bob))["items"] == []

        own = http.post(TEMPLATES, params={"name": name}, content=template_file(), headers=bob)
        assert ok(own, 201)["version"] == 1
        assert "its id" in refused(http.get(f"{TEMPLATES}/{name}"), 409)["detail"]
        assert ok(http.get(f"{TEMPLATES}/{own.json()['id']}")) == own.json()

        anns, bobs = (
            ok(
                http.post(
                    "/api/v1/documents?tables=true&batch=b", files={"file": file}, headers=key
                ),
                202,
            )
            for file, key in ((("ann.txt", b"a"), ann), (("bob.txt", b"b"), bob))
        )
        for path in (f"documents/{anns['id']}", f"pages/{anns['pages'][0]['id']}"):
            for method in ("GET", "DELETE"):
                refused(http.request(method, f"/api/v1/{path}", headers=bob), 404)
        assert [each["id"] for each in ok(http.get("/api/v1/documents", headers=bob))["items"]] == [
            bobs["id"]
        ]
        [row] = csv_rows(http.get(f"/api/v1/documents/{bobs['id']}/sheets", headers=bob))
        assert row["reference"] == "bob.txt"
