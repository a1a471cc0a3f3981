import json
from pathlib import Path

import numpy as np
import pytest

import inkdigit as library
from model.synthesis.page_photos import turned
from tests.support.forms import table

GRID = [[[0, 0], [50, 0]], [[0, 50], [50, 50]]]


@pytest.fixture
def files(inkdigit, fake_reader):
    Path("table.png").write_bytes(table().encoded())
    Path("ids.csv").write_text("id,Name\n7,Ada\n8,Bo\n")


def test_from_a_proposed_table_to_tidy_rows(inkdigit, files):
    form = inkdigit("templates propose table.png --tables --overlay cells.png").json
    assert form["regions"] == {}
    columns = {"1": {"skip": True}, "2": {"name": "id"}, "3-4": {"name": "q1"}}
    form["tables"]["table1"] |= {"columns": columns, "rows": {"1": {"skip": True}}}
    Path("form.json").write_text(json.dumps(form))
    making = "templates make table.png --regions form.json --roster table1.id=ids.csv -o form.ink"
    assert "with 9 fields" in inkdigit(making).out

    headings, first, *_ = inkdigit("read --template form.ink table.png --csv").rows
    assert headings == ["reference", "table", "row", "id", "Name", "q1", "q2", "needs_review"]
    assert first == ["table.png", "table1", "2", "7", "Ada", "7", "7", ""]
    assert "table.png, table1" in inkdigit("read --template form.ink table.png").out
    result = library.read("table.png", template="form.ink")
    assert result.fields()[1]["name"] == "table1.2.q1"
    value = result.rows(long=True)[1]
    assert [value[each] for each in ("row", "column", "value", "status")] == [
        2,
        "q1",
        7,
        "accepted",
    ]
    assert "need a template" in inkdigit("read --regions form.json table.png").failure


def test_a_turn_a_skip_and_a_roster_with_no_template(inkdigit, files):
    Path("turned.png").write_bytes((page := turned(table(), 1)).encoded())
    flags = "--turn 270 --column 2-4.skip=true --column 3.skip=false --roster 3=ids.csv"
    _, *values = inkdigit(f"tables turned.png {flags} --csv --long").rows
    assert [row[3:6] for row in values[:2]] == [["Ada", "column 1", "7"], ["Ada", "column 3", "7"]]
    result = library.read("turned.png", tables=True, turn=270, rosters={3: "ids.csv"})
    assert result.rows()[0]["Name"] == "Ada"
    np.testing.assert_allclose(result.fields()[0]["corners"], page.fields["t1r1c1"].corners, atol=4)


@pytest.mark.parametrize(
    ("described", "cause"),
    [
        ({"grid": [[1, 2]]}, "needs a grid"),
        ({"grid": GRID, "colums": {}}, "colums: there is no such option. Use columns, rows, grid"),
        ({"grid": GRID, "rows": {"1": {"sum": "2"}}}, "row 1, sum: there is no such option"),
        ({"grid": GRID, "rows": {"1": {"name": ""}}}, "name: give a name of 1 to 50"),
        ({"grid": GRID, "rows": {"a": {}}}, "row a: give a number"),
        ({"grid": GRID, "columns": {"2": {}}}, "the grid has 1 columns"),
    ],
)
def test_a_fault_in_a_table_is_named(inkdigit, described, cause):
    Path("form.json").write_text(json.dumps({"tables": {"t": described}}))
    Path("table.png").touch()
    assert cause in inkdigit("templates make table.png --regions form.json -o form.ink").failure
