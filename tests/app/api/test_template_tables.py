import json
from functools import cache

import numpy as np

from model.synthesis.page_photos import turned
from model.synthesis.pages import table_page
from tests.support.forms import as_json, finished_document
from tests.support.replies import csv_rows, ok, refused
from tests.support.samples import unique

TEMPLATES = "/api/v1/templates"
sheet = cache(lambda seed: table_page(seed, rows=6, columns=4))


def described():
    grid = [[(x, 200 + 52 * row) for x in (100, 320, 450, 580, 710)] for row in range(7)]
    columns = {"1": {"skip": True}, "2-4": {"name": "q1", "max": 99}}
    table = {
        "grid": grid,
        "columns": columns,
        "rows": {"1": {"skip": True}, "3": {"name": "Birch"}},
    }
    return {"name": unique("plots"), "tables": {"counts": table}}


def test_a_table_is_proposed_with_its_headings_and_stored(local):
    [table] = ok(local.http.post(f"{TEMPLATES}/proposals", json=as_json(sheet(1))))["tables"]
    corners = [sheet(1).fields[f"t1r{row}c2"].corners[0] for row in range(1, 7)]
    np.testing.assert_allclose([rule[1] for rule in table["grid"][:-1]], corners, atol=3)
    assert {key: row["skip"] for key, row in table["rows"].items()} == {"1": True}
    assert table["columns"]["3"]["name"] == "Plot 2"

    form = {"name": unique("plots"), "tables": json.dumps({"counts": table})}
    stored = ok(local.http.post(TEMPLATES, data=form, files={"file": sheet(1).encoded()}), 201)
    assert (stored["tables"], stored["fields"]) == ({"counts": table}, [])


def test_a_templates_table_is_read_checked_and_downloaded_as_rows(local, fake_reader):
    stored = ok(local.http.post(TEMPLATES, json=described() | as_json(sheet(1))), 201)
    roster = {"params": {"region": "counts.q1"}, "content": b"id,Name\n7,Ada\n8,Bo\n"}
    ok(local.http.post(f"{TEMPLATES}/{stored['id']}/rosters", **roster), 201)

    other, batch = turned(sheet(2), 1), unique("plots")
    options = {"template": stored["name"], "batch": batch}
    cells = ok(local.http.post("/api/v1/read", json=as_json(other) | options))["regions"]
    found = cells["counts.Birch.q2"]
    np.testing.assert_allclose(found["corners"], other.fields["t1r3c3"].corners, atol=4)
    label = f"/api/v1/predictions/{found['id']}/label"
    refused(local.http.put(label, json={"label": "100", "check": True}), 422)
    ok(local.http.put(label, json={"label": "99", "check": True}))

    def row():
        rows = csv_rows(local.http.get("/api/v1/sheets", params={"batch": batch}))
        return [*rows[1].values()][1:]

    assert row() == ["counts", "Birch", "7", "Ada", "99", "7", ""]
    assert local.http.delete(f"{TEMPLATES}/{stored['name']}").is_success
    assert row() == ["counts", "Birch", "7", "Ada", "99", "7", ""]


def test_a_table_with_no_template_takes_a_roster_and_skips_by_column(local, fake_reader):
    roster = {"columns": ["id", "Name"], "id_column": "id", "rows": [["S7", "Ada"], ["S8", "Bo"]]}
    options = {"tables": True, "columns": {"3-4": {"skip": True}}, "rosters": {"2": roster}}
    options |= {"batch": unique("list"), "turn": 0}
    upload = ok(local.http.post("/api/v1/documents", json=as_json(sheet(1)) | options), 202)
    finished_document(local.http, upload["id"])
    sheets = f"/api/v1/documents/{upload['id']}/sheets"
    row = csv_rows(local.http.get(sheets))[1]
    assert [*row.items()][3:-1] == [("column 1", "7"), ("column 2", "S7"), ("Name", "Ada")]
    call = ok(local.http.get(sheets, params={"format": "summary"}))["roll_calls"]["column 2"]
    assert (call["twice"], call["never"]) == (["S7"], ["S8"])

    clash = options | {"rosters": {"3": roster}}
    response = local.http.post("/api/v1/documents", json=as_json(sheet(1)) | clash)
    assert "is skipped" in refused(response, 422)["detail"]
