import csv
import io
import json

import openpyxl
import pytest
import sqlalchemy as sa

from app.exports import workbook, worksheets
from app.exports.downloads import Style, sheets_file
from app.store import tables
from app.store.batches import StoredBatch
from app.store.record import EVERYONES
from app.store.rosters import trim_rosters
from model.files.roster import read_roster
from model.pages.form import Form, Part
from model.pages.templates.table import TemplateTable
from model.schema import Constraints, Table, Total
from tests.support.forms import log_page
from tests.support.samples import always

ROSTER = read_roster(b"id,Name\n0412,Ada\n0413,Bo\n0414,Cy\n")
RAIN = TemplateTable(
    grid=[[(20 * x, 20 * y) for x in range(4)] for y in range(5)],
    rows={"1": {"skip": True}, "2-3": {"name": "1"}, "4": {"name": "total", "sum_of": "2-3"}},
    columns={
        "1": {"name": "observer", "choices": ROSTER.numbers},
        "2": {"skip": True},
        "3": {"name": "mm"},
    },
)
LOGBOOK = Form(
    parts=[Part(fields={"year": Constraints()}, tables={"rain": RAIN}, template="logbook")],
    sums=[*RAIN.sums("rain")],
    rosters={"rain.observer": ROSTER},
)
TIDY = [
    ["reference", "year", "table", "row", "observer", "Name", "mm", "needs_review"],
    ["a.png", "1951", "rain", "1", "0412", "Ada", "1.5", ""],
    ["a.png", "1951", "rain", "2", "0413", "Bo", "2", "observer"],
    ["a.png", "1951", "rain", "total", "", "", "3.5", ""],
]


@pytest.fixture
def store(store):
    store.models.register("reader", always(1), "trained")
    return store


def log(store, year="1951", texts=("0412", "1.5", "0413?", "2", "", "3.5")):
    cells = dict(zip((cell.name for cell in RAIN.fields("rain", 1)), texts, strict=True))
    return log_page(store, {"year": year} | cells, LOGBOOK, tables=[RAIN.shape])


def download(store, **style):
    return b"".join(sheets_file(StoredBatch(store, "b", EVERYONES), Style(**style)))


def rows(store, **style):
    return [*csv.reader(io.StringIO(download(store, **style).decode("utf-8-sig")))]


def book(store, **style):
    return openpyxl.load_workbook(io.BytesIO(download(store, format="xlsx", **style)))


def texts_in(worksheet):
    return [["" if cell is None else str(cell) for cell in row] for row in worksheet.values]


def test_each_row_has_its_sheets_fields_and_its_rosters_columns(store):
    log(store)
    assert rows(store) == TIDY
    saved = book(store)
    assert (saved.sheetnames, texts_in(saved.active)) == (["Sheets", "Summary", "Rows"], TIDY)
    assert [*saved["Rows"].values][1][1:7] == (1951, "rain", 1, "0412", "Ada", 1.5)
    assert saved["Sheets"]["C2"].value == "rain (1 to review)"

    whole = json.loads(download(store, format="json"))
    names = {"name": "rain", "rows": ["1", "2", "total"], "columns": ["observer", "mm"]}
    assert whole["sheets"][0]["headings"] == [names]
    assert whole["summary"]["roll_calls"]["rain.observer"]["never"] == ["0414"]
    assert whole["summary"]["sums_holding"] == 1


def test_a_sheets_doubt_is_on_each_row_and_a_lost_page_has_one(store):
    log(store, "1951?", ("0412", "1", "0413", "2", "", "4"))
    log_page(store, {}, LOGBOOK, name="b.png", state="failed", error="It is damaged.")
    assert [row[-1] for row in rows(store)[1:]] == ["year", "year", "year; mm", "It is damaged."]
    assert rows(store, long=True)[-1] == ["b.png", *[""] * 8, "It is damaged."]


def test_empty_fields_above_a_filled_table_are_no_empty_sheet(store):
    log(store, "")
    log(store, "", [""] * 6)
    assert [row[-1] for row in rows(store)[1::3]] == ["", "every field is blank"]


def test_the_long_form_gives_each_value_a_status(store):
    store.predictions.set_label(log(store)["rain.1.mm"], "1,5")
    headings, *values = rows(store, long=True, values=True)
    assert headings[:6] == ["reference", "year", "table", "row", "Name", "column"]
    assert headings[6:] == ["value", "status", "confidence", "needs_review"]
    assert [(*row[3:8], row[9]) for row in values[:5]] == [
        ("1", "Ada", "observer", "0412", "accepted", ""),
        ("1", "Ada", "mm", "1.5", "reviewed", ""),
        ("2", "Bo", "observer", "0413", "unsure", "low_confidence"),
        ("2", "Bo", "mm", "2", "accepted", ""),
        ("total", "", "observer", "", "blank", ""),
    ]
    assert book(store, long=True)["Values"]["G3"].value == 1.5


def test_the_long_form_of_single_fields_keeps_their_owner_beside_them(store):
    fields = dict.fromkeys(["pupil", "value"], Constraints())
    form = Form(parts=[Part(fields=fields)], rosters={"pupil": ROSTER})
    log_page(store, {"pupil": "0412", "value": "7"}, form)
    headings, _, mark = rows(store, long=True)
    assert headings[:5] == ["reference", "pupil", "Name", "column", "value"]
    assert mark[:5] == ["a.png", "0412", "Ada", "value", "7"]


def test_a_found_total_is_told_by_the_tables_names(store):
    found = Total(0, is_row=True, line=2, parts=(0, 1), mean=True, places=(0,))
    log_page(store, {"year": "1951"}, LOGBOOK, tables=[RAIN.shape], totals=(found,))
    told = json.loads(download(store, format="summary"))["totals_found"]
    assert told == {"rain: row 'total' is the mean of rows '1' to '2'": 1}


def test_no_heading_comes_twice(store):
    table = TemplateTable(grid=RAIN.grid[:2], columns={"1": {"name": "row"}, "2": {"name": "mm"}})
    form = Form(parts=[Part(fields={"mm": Constraints()}, tables={"t": table})])
    log_page(store, {"mm": "1"}, form, tables=[table.shape])
    assert rows(store)[0][1:-1] == ["mm (field)", "table", "row", "row (column)", "mm", "column 3"]


def test_a_sheet_has_the_tables_of_all_its_pages(store):
    table = TemplateTable(grid=[rule[:2] for rule in RAIN.grid[:2]])
    parts = [Part(fields={"year": Constraints()}, tables={"front": table})]
    form = Form(parts=[*parts, Part(fields={}, tables={"back": table})], pages=2)
    log_page(store, {"year": "1951", "front.1.column 1": "4"}, form, tables=[table.shape])
    log_page(store, {"back.1.column 1": "5"}, form, name="b.png", tables=[table.shape], part=1)
    assert [row[1:] for row in rows(store)[1:]] == [
        ["1951", "front", "1", "4", ""],
        ["1951", "back", "1", "5", ""],
    ]


def test_a_batch_too_large_for_memory_or_a_worksheet_still_downloads(store, monkeypatch):
    monkeypatch.setattr(workbook, "CELLS_IN_MEMORY", 3)
    monkeypatch.setattr(worksheets, "MAX_ROWS", 3)
    texts = {"t1r1c1": "<r><t>x</t></r>", "t1r2c1": "4,5?", "t1r3c1": "007", "t1r4c1": "9"}
    log_page(store, texts, Form(), tables=[Table(rows=4, columns=1)])
    saved = book(store)
    assert saved.sheetnames == ["Sheets", "Summary", "Rows", "Rows 2"]
    assert [row[2:] for name in ("Rows", "Rows 2") for row in saved[name].values] == [
        ("row", "column 1", "needs_review"),
        (1, "<r><t>x</t></r>", None),
        (2, 4.5, "column 1"),
        ("row", "column 1", "needs_review"),
        (3, "007", None),
        (4, 9, None),
    ]
    assert saved["Rows"]["D3"].fill.fgColor.rgb.endswith("FFE699")


def test_a_deleted_template_leaves_only_the_rows_of_a_columns_roster_that_are_used(store):
    log(store)
    trim_rosters(store.database)
    with store.database.read() as connection:
        [stored] = connection.scalars(sa.select(tables.forms.c.description))
    assert "Cy" not in stored
    assert "0414" not in stored
    assert rows(store) == TIDY
