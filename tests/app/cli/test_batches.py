import csv
import json
from functools import cache
from pathlib import Path

import openpyxl
import pytest
from PIL import Image

from model.pages.templates.template import Template
from model.synthesis.sample_files import as_pdf
from tests.support.forms import sheet, table, template_file
from tests.support.processes import ROOT
from tests.support.replies import ok
from tests.support.samples import unique


@cache
def contents():
    return {
        "form.ink": template_file(),
        "scans.pdf": as_pdf([sheet(1), sheet(2)]),
        "table.jpg": table().encoded(".jpg"),
    }


@pytest.fixture(autouse=True)
def files(inkdigit):
    for name, data in contents().items():
        Path(name).write_bytes(data)


def test_the_readmes_example_makes_a_workbook(inkdigit):
    command = inkdigit("sample").out.removeprefix("Try: inkdigit ").strip()
    assert f"inkdigit {command}" in (ROOT / "README.md").read_text()
    outcome = inkdigit(command)
    assert (outcome.status, outcome.out) == (0, "")
    assert "Sheets: 6." in outcome.err
    heading, *rows = openpyxl.load_workbook("marks.xlsx")["Sheets"].values
    assert heading[:3] == ("reference", "candidate", "seat")
    assert [row[0] for row in rows] == [f"sample/scans.pdf, page {n}" for n in range(1, 7)]
    assert "--overwrite" in inkdigit(command).failure


def test_a_file_that_cannot_be_read_has_a_row_in_the_file_and_fails_the_command(
    inkdigit, fake_reader
):
    Path("notes.txt").write_text("absent")
    outcome = inkdigit("read --template form.ink scans.pdf notes.txt --page 2 -o marks.csv")
    assert outcome.status == 1 and "1 of the files or pages" in outcome.err
    _, page, notes = Path("marks.csv").read_text().splitlines()
    assert page.startswith('"scans.pdf, page 2",') and "not an image" in notes


def test_a_file_that_cannot_be_opened_has_a_row_and_stops_nothing(inkdigit, service):
    line = "read --template form.ink absent.pdf scans.pdf --page 1 --csv"
    here, there = inkdigit(line), inkdigit(f"{line} --url {service.url}")
    for outcome in (here, there):
        assert [row[0] for row in outcome.rows[1:]] == ["absent.pdf", "scans.pdf, page 1"]
        assert outcome.status == 1 and "absent.pdf: The file cannot be opened" in outcome.err
        assert "cannot be opened" in outcome.rows[1][-1]


def test_reading_makes_no_database(inkdigit, fake_reader):
    assert inkdigit("read --template form.ink scans.pdf --page 1").status == 0
    assert not list(Path().rglob("*.db"))


def test_a_page_with_nothing_to_read_belongs_to_its_sheet_and_is_missed(inkdigit, fake_reader):
    Path("pairs.pdf").write_bytes(as_pdf([sheet(1), table(), sheet(2), sheet(3), table()]))
    inkdigit("read --template form.ink pairs.pdf --pages-per-sheet 2 -o marks.csv")
    rows = list(csv.DictReader(Path("marks.csv").read_text("utf-8-sig").splitlines()))
    assert [row["reference"] for row in rows] == [f"pairs.pdf, page {n}" for n in (1, 3, 4)]
    assert ["1 of 2 pages" in row["needs_review"] for row in rows] == [False, True, False]


def test_tables_prints_the_grid_and_draws_it(inkdigit):
    outcome = inkdigit("tables table.jpg --column 2-4.max=-1 --column 9.max=1 --overlay seen.png")
    assert "column 9, but no table has more than 4" in outcome.err
    assert [text[-1] for text in outcome.out.strip().split()[-2:]] == ["?", "?"]
    title, numbers, *_ = outcome.out.splitlines()
    assert (title, numbers.split()) == ("table.jpg, table 1", ["1", "2", "3", "4"])
    assert Image.open("seen.png").width >= table().pixels.shape[1]


def test_a_template_is_made_from_proposed_fields_sums_and_a_roster(inkdigit):
    Path("blank.png").write_bytes(sheet(0, filled=False).encoded())
    form = inkdigit("templates propose blank.png --overlay fields.png").json
    assert form["regions"]["field1"]["boxes"] == 6 and Path("fields.png").exists()
    form["sums"] = [{"parts": ["field2", "field3"], "total": "field4"}]
    Path("form.json").write_text(json.dumps(form))
    Path("class.csv").write_text("id;pin\n000412;77\n000977;81\n")
    line = "templates make blank.png --regions form.json --roster field1=class.csv -o made.ink"
    assert "'id'" in inkdigit(line).failure
    assert inkdigit(f"{line} --id-column id").status == 0
    made = Template.from_bytes(Path("made.ink").read_bytes())
    assert (made.regions["field1"].choices, made.sums[0].total) == (("000412", "000977"), "field4")


def test_through_a_service_a_second_run_adds_nothing_and_corrections_are_fetched(inkdigit, service):
    line = f"read --template form.ink scans.pdf --json --url {service.url}"
    first = inkdigit(line).json
    id = first["sheets"][1]["fields"]["room"]["id"]
    ok(service.http.put(f"/api/v1/predictions/{id}/label", json={"label": "101"}))
    again = inkdigit(line)
    assert "not added again: scans.pdf" in again.err
    assert [sheet["id"] for sheet in again.json["sheets"]] == [
        sheet["id"] for sheet in first["sheets"]
    ]
    assert ok(service.http.get("/api/v1/templates/form"))["version"] == 1

    assert (
        inkdigit(f"fetch -o marks.xlsx --url {service.url}", first["summary"]["batch"]).status == 0
    )
    heading, _, second = openpyxl.load_workbook("marks.xlsx")["Sheets"].values
    assert second[heading.index("room")] == 101

    line = f"reread --template form.ink --learn --url {service.url}"
    reread = inkdigit(line, first["summary"]["batch"])
    assert reread.status == 0 and "takes 20 labels" in reread.err and "Doubts now" in reread.err
    assert ok(service.http.get(f"/api/v1/predictions/{id}"))["label"] == "101"


def test_further_tables_are_read_as_before_or_else_with_a_warning(inkdigit, service):
    there = f"--csv --url {service.url} --batch {unique('tables')}"
    for name in ("second.jpg", "third.jpg"):  # other bytes make another page
        Path(name).write_bytes(contents()["table.jpg"] + name.encode())
    inkdigit(f"tables table.jpg --column 2-4.skip=true --turn 0 {there}")
    alike = inkdigit(f"tables second.jpg --as-before {there}")
    assert alike.status == 0 and "other options" not in alike.err
    assert "column 2" not in alike.rows[0]
    assert "earlier pages: columns, turn." in inkdigit(f"tables third.jpg {there}").err


def test_fetching_csv_states_the_spot_check_beside_the_plain_rows(inkdigit, service):
    there, batch = f"--url {service.url}", unique("sampled")
    inkdigit(f"read --template form.ink scans.pdf --page 1 {there} --batch", batch)
    before = inkdigit(f"fetch --csv {there}", batch)
    [id] = ok(service.http.post(f"/api/v1/batches/{batch}/spot-check?size=1"))["items"]
    assert inkdigit(f"fetch --csv {there}", batch).out == before.out
    ok(service.http.put(f"/api/v1/predictions/{id}/label", json={"label": "absent"}))
    for to in ("--csv", "-o marks.csv"):
        told = inkdigit(f"fetch {to} {there}", batch).err
        assert "Spot check: 1 wrong in a random sample of 1 " in told


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("read --template form.ink scans.pdf -o marks.ods", ".xlsx, .csv or .json"),
        ("read --template form.ink scans.pdf -o marks.xlsx --json", "its name chooses"),
        ("read --template form.ink scans.pdf --overlay a.png", "2 pages"),
        ("read --template form.ink scans.pdf --max 5", "their own constraints"),
        ("read --template table.jpg scans.pdf", "no template file"),
        ("read table.jpg -o marks.xlsx", "need --template"),
        ("tables table.jpg --column 0.max=2", "--column 0"),
        ("tables table.jpg --column 2.mx=2", "no such option"),
        ("tables table.jpg --as-before", "needs a `batch`"),
        ("tables table.jpg --date-order dym", "--date-order"),
    ],
)
def test_a_mistake_is_caught_before_anything_is_read_or_written(inkdigit, line, words):
    assert words in inkdigit(line).failure
    assert not [*Path().glob("*marks*"), *Path().glob("*.png*")]


def test_a_region_named_like_a_column_of_the_results_has_its_own_heading(inkdigit, fake_reader):
    regions = {name: {"box": [0, 0, 20, 20]} for name in ("reference", "2", "1")}
    Path("form.json").write_text(json.dumps(regions))
    heading, _ = inkdigit("read --regions form.json table.jpg --csv").rows
    assert heading == ["reference", "reference (field)", "2", "1", "needs_review"]
