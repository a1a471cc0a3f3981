import numpy as np
import pytest

from model.schema import Cell
from model.synthesis.pages import table_page
from tests.support.forms import as_json, table
from tests.support.replies import csv_rows, ok, refused
from tests.support.samples import SEVEN, picture, unique

TABLES = "/api/v1/tables"


def test_every_cell_has_its_corners_and_is_logged_and_correctable(http):
    batch = unique("table")
    [found] = ok(http.post(TABLES, json=as_json(table()) | {"batch": batch}))["tables"]
    cells = {
        Cell(1, r + 1, c + 1).name: cell
        for r, row in enumerate(found["rows"])
        for c, cell in enumerate(row)
    }
    assert cells.keys() == table().fields.keys()
    for name, cell in cells.items():
        np.testing.assert_allclose(cell["corners"], table().fields[name].corners, atol=4)

    label = f"/api/v1/predictions/{found['rows'][2][3]['id']}/label"
    assert ok(http.put(label, json={"label": "9:35"}))["region"] == "t1r3c4"
    assert csv_rows(http.get("/api/v1/sheets", params={"batch": batch}))[2]["column 4"] == "9:35"


def test_a_merged_cell_stands_in_its_first_place_and_is_logged_once(local, fake_reader):
    page = table_page(1, rows=4, columns=4, merged=True)
    [found] = ok(local.http.post(TABLES, json=as_json(page)))["tables"]
    cells = {
        Cell(1, r + 1, c + 1).name: cell
        for r, row in enumerate(found["rows"])
        for c, cell in enumerate(row)
    }
    spans = {name: tuple(cell.get("span", (1, 1))) for name, cell in cells.items() if cell["id"]}
    assert spans == {name: truth.span for name, truth in page.fields.items()}
    assert {cell.get("covered") for cell in cells.values() if not cell["id"]} == {True}


def test_a_columns_constraints_replace_those_of_all_cells(local, fake_reader):
    options = {"length": 9, "columns": {"4": {"max": 20}}}
    [found] = ok(local.http.post(TABLES, json=as_json(table()) | options))["tables"]

    def fits(column):
        label = f"/api/v1/predictions/{found['rows'][2][column]['id']}/label"
        return local.http.put(label, json={"label": "12", "check": True}).is_success

    assert (fits(2), fits(3)) == (False, True)


def test_ranges_of_columns_combine_and_a_column_that_the_page_lacks_is_reported(local):
    columns = {"4": {"max": 50}, "2-4": {"min": 5, "max": 20}, "99": {"max": 30}}
    options = {"columns": columns, "batch": unique("ranges")}
    reply = ok(local.http.post(TABLES, json=as_json(table()) | options))

    def fitting(text):
        labels = (f"/api/v1/predictions/{c['id']}/label" for c in reply["tables"][0]["rows"][2])
        return [local.http.put(to, json={"label": text, "check": True}).is_success for to in labels]

    assert fitting("30") == [True, False, False, True]
    assert fitting("1") == [True, False, False, False]
    assert "column 99, but no table has more than 4" in reply["missing"]
    rows = csv_rows(local.http.get("/api/v1/sheets", params={"batch": options["batch"]}))
    assert reply["missing"] in rows[0]["needs_review"]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        *[({key: {}}, "a range such as 2-11") for key in ("0", "11-2", "2_11", "2-", "1-9999")],
        ({"1-201": {}}, "up to 200 columns"),
        ({"1-200": {"choices": ["1"] * 100}}, "10,000 choices"),
        ({"1-3": {"max": 5}, "2": {"min": 6}}, "overlap, min is above max"),
    ],
)
def test_senseless_columns_are_refused(local, columns, cause):
    response = local.http.post(TABLES, json=as_json(table()) | {"columns": columns})
    assert cause in refused(response, 422)["detail"]


def test_a_page_with_no_table_has_none_and_strokes_are_refused(local):
    assert ok(local.http.post(TABLES, content=picture()))["tables"] == []
    assert "on an image" in refused(local.http.post(TABLES, json={"strokes": SEVEN}), 422)["detail"]


def test_outside_a_batch_a_page_is_stored_only_while_an_entry_leads_to_it(http, fake_reader):
    def pages_erased(reference):
        return ok(http.delete("/api/v1/predictions", params={"reference": reference}))["pages"]

    empty, ruled = unique("empty"), unique("ruled")
    ok(http.post(TABLES, params={"reference": empty}, content=picture()))
    assert pages_erased(empty) == 0

    [found] = ok(http.post(TABLES, json=as_json(table()) | {"reference": ruled}))["tables"]
    entry = ok(http.get(f"/api/v1/predictions/{found['rows'][0][0]['id']}"))
    path = f"/api/v1/pages/{entry['sheet']}/picture"
    assert http.get(path).is_success
    assert pages_erased(ruled) == 1
    refused(http.get(path), 404)
