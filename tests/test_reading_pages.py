"""`inkdigit.read`, and that every other way in gives the same sheets."""

import io
import json
import subprocess
import sys
from pathlib import Path

import jax
import openpyxl
import pandas
import pytest
from PIL import Image

import inkdigit
from app.cli.main import main
from model.synthesis.sample_files import as_pdf
from tests.support.forms import finished_document, sheet, table, template, template_file
from tests.support.processes import ROOT
from tests.support.replies import ok
from tests.support.samples import unique

REGIONS = {name: {"box": template().regions[name].box} for name in ("room", "q1")}


@pytest.fixture(scope="module", autouse=True)
def compiled_as_in_the_service():
    """What `hasty_compiler` has left in this process rounds differently."""
    jax.clear_caches()


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("INKDIGIT_HOME", str(tmp_path / "home"))
    Path("form.ink").write_bytes(template_file())
    Path("form.json").write_text(json.dumps(REGIONS))
    Path("sheet.pdf").write_bytes(as_pdf([sheet(1)]))
    Path("table.jpg").write_bytes(table().encoded(".jpg"))
    Path("notes.txt").write_text("absent")
    Image.new("L", (600, 800), 250).save("blank.png")


def without_ids(value):
    if isinstance(value, dict):
        return {k: without_ids(v) for k, v in value.items() if k not in ("id", "page", "batch")}
    if isinstance(value, list):
        return list(map(without_ids, value))
    return round(value, 3) if isinstance(value, float) else value


@pytest.mark.parametrize(
    ("command", "first", "states"),
    [
        ("read --template form.ink", "sheet.pdf", {"read": 1, "blank": 1, "failed": 1}),
        ("read --regions form.json", "sheet.pdf", {"read": 1, "failed": 2}),
        ("tables", "table.jpg", {"read": 1, "blank": 1, "failed": 1}),
    ],
)
def test_the_api_a_worker_the_command_and_python_give_the_same_sheets(
    service, command, first, states
):
    http, names = service.http, [first, "blank.png", "notes.txt"]
    local = remote = {"regions": REGIONS} if "regions" in command else {"tables": True}
    if "template" in command:
        stored = ok(http.post("/api/v1/templates?name=form", content=template_file()), 201)
        local, remote = {"template": "form.ink"}, {"template": stored["id"]}

    def send(route, name, options):
        data = {"options": json.dumps(options)}
        return http.post(f"/api/v1/{route}", data=data, files={"file": Path(name).open("rb")})

    by_request, by_worker = unique("batch"), unique("batch")
    for name in names:
        asked = {} if command == "tables" else remote
        send(command.split()[0], name, asked | {"batch": by_request})
        finished_document(
            http, ok(send("documents", name, remote | {"batch": by_worker}), 202)["id"]
        )
    main([*command.split(), *names, "-o", "command.json"])
    inkdigit.read(names, **local).save("python.json")

    found = [json.loads(Path(f"{way}.json").read_text()) for way in ("command", "python")]
    for batch in (by_request, by_worker):
        found.append(ok(http.get("/api/v1/sheets", params={"batch": batch, "format": "json"})))
    assert found[0]["summary"]["pages"] == states and found[0]["summary"]["fields"] > 1
    assert [without_ids(each) for each in found[1:]] == [without_ids(found[0])] * 3
    assert not list(Path().rglob("*.db"))


def test_a_forms_rows_and_fields_go_into_pandas():
    picture = Image.open(io.BytesIO(sheet(2).encoded()))
    result = inkdigit.read(
        [Path("sheet.pdf").read_bytes(), picture, "absent.pdf"], template=template_file()
    )
    rows, fields = pandas.DataFrame(result.rows()), pandas.DataFrame(result.fields())
    assert list(rows.reference) == ["file 1", "image 2", "absent.pdf"]
    assert list(rows.room[:2]) == [int(sheet(n).fields["room"].text) for n in (1, 2)]
    assert rows.candidate[0] == sheet(1).fields["candidate"].text
    assert "cannot be opened" in rows.needs_review[2]
    assert " ".join(fields) == "sheet name text value verdict reason confidence corners"
    assert len(fields) == 2 * len(template().regions) and fields.confidence.max() > 0.9

    result.save("marks.xlsx")
    assert openpyxl.load_workbook("marks.xlsx")["Sheets"]["A3"].value == "image 2"
    with pytest.raises(inkdigit.InkdigitError, match=r"exists already.*overwrite=True"):
        result.save("marks.xlsx")


def test_a_table_has_a_row_for_each_of_its_rows():
    result = inkdigit.read("table.jpg", tables=True, columns={"2-4": {"max": -1}})
    rows = pandas.DataFrame(result.rows())
    assert list(rows.row) == [1, 2, 3, 4] and "column 4" in rows
    assert {field["reason"] for field in result.fields() if field["name"] == "t1r4c4"} == {
        "out_of_range"
    }


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "one of `template`"),
        ({"tables": True, "colums": {}}, "^colums: there is no such option.$"),
        ({"tables": True, "min_confidence": 95}, "^min_confidence: "),
        ({"tables": True, "columns": {"2": {"mx": 1}}}, r"^columns\['2'\]: there is no such"),
        ({"template": "absent.ink"}, "absent.ink cannot be opened"),
        ({"tables": True, "model": "absent.safetensors"}, "absent.safetensors cannot be opened"),
    ],
)
def test_a_mistake_in_the_options_is_named(options, words):
    with pytest.raises(inkdigit.InkdigitError, match=words):
        inkdigit.read("table.jpg", **options)


def test_an_open_file_is_refused_and_a_broken_image_gets_its_row():
    with pytest.raises(inkdigit.InkdigitError, match="not BytesIO"):
        inkdigit.read(io.BytesIO(b"one\ntwo"), tables=True)
    cut_short = Image.open(io.BytesIO(Path("table.jpg").read_bytes()[:2000]))
    [row] = inkdigit.read(cut_short, tables=True).rows()
    assert "cannot be decoded" in row["needs_review"]


def test_a_callers_own_module_that_hides_ours_is_named():
    Path("model.py").touch()
    program = f"import sys; sys.path.append({str(ROOT)!r}); import inkdigit"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert f"{Path('model.py').resolve()} hides" in done.stderr and "Rename it" in done.stderr
