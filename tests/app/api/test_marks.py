import base64
from contextlib import closing
from datetime import UTC, datetime

from app.store import Store
from tests.support.replies import csv_rows, ok, refused
from tests.support.samples import unique
from tests.support.surveys import REGIONS, Survey

REGIONS_AS_JSON = {name: each.model_dump(exclude_none=True) for name, each in REGIONS.items()}
ROSTER = {"columns": ["Id", "Name"], "id_column": "Id", "rows": [["H0412", "Ada"], ["H0977", "Bo"]]}


def image(survey):
    return {"image": base64.b64encode(survey.png()).decode()}


def test_a_survey_goes_from_a_filled_template_to_a_download(local):
    http, name = local.http, unique("survey")
    filled = Survey().fill("q1", 0).fill("q2", 2).fill("eggs").cross("salt").number("0977").remark()
    template = {"name": name, "regions": REGIONS_AS_JSON, **image(filled.code("first"))}
    sums = [{"parts": ["milk", "eggs"], "total": "rice"}]
    rosters = {"rosters": {"q1": ROSTER}}
    assert (
        "A roster is for"
        in refused(http.post("/api/v1/templates", json=template | rosters), 422)["detail"]
    )
    ok(
        http.post("/api/v1/templates", json=template | {"sums": sums, "rosters": {"id": ROSTER}}),
        201,
    )

    sheet = Survey().fill("q1", 1).tick("milk").tick("rice").number("0412").remark().code("=1+1")
    read = ok(http.post("/api/v1/read", json={"template": name, "batch": name, **image(sheet)}))
    fields = read["regions"]
    assert [each["holds"] for each in read["sums"]] == [True]
    assert [n for n, field in fields.items() if field["verdict"] == "unsure"] == ["remarks"]
    assert ok(http.get(f"/api/v1/predictions/{fields['milk']['id']}"))["format"] == "tick"

    for region, label in {
        "remarks": "Flat 3\nno. 12",
        "salt": "1",
        "q2": "c",
        "id": "H0412",
    }.items():
        path = f"/api/v1/predictions/{fields[region]['id']}/label"
        ok(http.put(path, json={"label": label, "check": True}))
    [row] = csv_rows(http.get("/api/v1/sheets", params={"batch": name, "format": "csv"}))
    assert [row[column] for column in ("q1", "q2", "q3", "milk", "eggs", "salt", "id")] == [
        *("B", "C", "", "✓", "", "✓", "H0412")
    ]
    assert (row["Name"], row["remarks"], row["code"]) == ("Ada", "Flat 3\nno. 12", "'=1+1")
    with closing(Store(local.settings.database)) as store:
        assert store.corrections.fields(datetime.now(UTC), name) == []
