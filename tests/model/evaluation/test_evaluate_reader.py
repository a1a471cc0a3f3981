import json
import shutil
from pathlib import Path

import pytest
from PIL import Image

from app.cli.main import main
from model.errors import BadInput
from model.evaluation.sets import read_set
from model.pretrained import shipped
from tests.support import forms
from tests.support.plain_hand import page, png, strokes

READER = str(shipped()["reader"])
DRAWING = json.dumps({"strokes": strokes("25")})
TICKS = {
    "labels.csv": "file,region,label\n1.png,present,1",
    "template.json": '{"regions": {"present": {"box": [0, 0, 9, 9], "format": "riddle"}}}',
}


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("INKDIGIT_HOME", str(tmp_path / "home"))


def write(folder, files):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        Path(folder, name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(folder)


def evaluate(line, status=0):
    assert main(["evaluate", READER, *line.split()]) == status


def reported(folder="evaluation"):
    return json.loads(Path(folder, "report.json").read_text("utf-8"))["sets"]


def test_fields_are_scored_by_kind_with_every_reading_and_the_misses(capsys):
    rows = [
        "File;Label;Kind;Box;Options",
        "a.json;25;drawn",
        "a.json;26;drawn",
        'a.json;25;drawn;;"{""max"": 9}"',
        "two.png;47;photo;280 50 180 90",
        "two.png;;photo;10 140 200 55",
        "two.png;*",
        "broken.png;1;photo",
    ]
    two = png(page(strokes("25", 40, 70) + strokes("47", 330, 70)))
    files = {"a.json": DRAWING, "two.png": two, "broken.png": "no image"}
    shutil.make_archive("mine", "zip", write("set", files | {"labels.csv": "\n".join(rows)}))
    evaluate("mine.zip")

    result = reported()["mine.zip"]
    assert [(f["place"], f["verdict"], f["right"]) for f in result["fields"]] == [
        ("a.json, line 2", "accepted", True),
        ("a.json, line 3", "accepted", False),
        ("a.json, line 4", "unsure", True),
        ("two.png, line 5", "accepted", True),
        ("two.png, line 6", "blank", True),
        ("broken.png", "failed", False),
    ]
    assert result["fields"][0]["text"] == "25" and result["fields"][0]["confidence"] > 0.9
    assert result["fields"][2]["reason"] == "out_of_range"
    out, err = capsys.readouterr()
    assert [line.split()[:7] for line in out.splitlines()[1:4]] == [
        ["mine.zip", "6", "5", "60.00%", "40.00%", "20.00%", "100.00%"],
        ["drawn", "3", "3", "66.67%", "33.33%", "33.33%"],
        ["photo", "3", "2", "50.00%", "50.00%", "0.00%", "100.00%"],
    ]
    [warning] = result["warnings"]
    assert warning.startswith("broken.png: ") and err == f"mine.zip: {warning}\n"
    assert Image.open("evaluation/misses-mine.zip.png").convert("L").getextrema() == (0, 255)


def test_a_folder_of_forms_and_tables_is_scored_past_a_set_that_cannot_be_read(capsys, monkeypatch):
    sheet, table = forms.sheet(1), forms.table()
    rows = [f"1.jpg,{name},{field.text}" for name, field in sheet.fields.items()]
    labels = "\n".join(["file,region,label", *rows, "other.png,room,1"])
    files = {"1.jpg": sheet.encoded(".jpg"), "other.png": png(page([])), "labels.csv": labels}
    write("sets/forms", files | {"template.ink": forms.template_file()})
    cells = [[table.fields[f"t1r{r}c{c}"].text for c in (2, 3, 4)] for r in (2, 3, 4)]
    write("sets/more/tables", {"1.png": table.encoded(), "1.csv": "\n".join(map(",".join, cells))})
    write("sets/a-riddle", TICKS)
    monkeypatch.setenv("PATH", "")  # where there is no Tesseract
    evaluate("sets", status=1)

    sets = reported()
    assert (
        "a-riddle cannot be read: template.json, regions, present, format"
        in capsys.readouterr().err
    )
    *read, unmatched = sets["forms"]["fields"]
    assert (unmatched["verdict"], unmatched["reason"]) == ("failed", "page_does_not_match")
    assert len(read) == len(rows) and sum(each["right"] for each in read) >= len(rows) - 1
    assert sets["tables"]["figures"]["fields"] == 9 and sets["tables"]["figures"]["right"] > 0.8
    assert "Tesseract is not installed" in sets["tables"]["warnings"][0]


def test_a_run_is_held_to_an_earlier_one(capsys):
    def drawn(text):
        write(".", {"a.jsonl": json.dumps({"label": "25", "strokes": strokes(text)})})

    drawn("25")
    evaluate("a.jsonl --output first")
    evaluate("a.jsonl --baseline first")
    assert capsys.readouterr().err == "Every reading is as in the baseline.\n"
    drawn("2.5")
    evaluate("a.jsonl --baseline first", status=1)
    assert "exists already" in capsys.readouterr().err
    evaluate("a.jsonl --baseline first --overwrite", status=1)
    err = capsys.readouterr().err
    assert "a.jsonl: line 1, labelled '25': '25' accepted, right → '2.5'" in err
    assert "Worse: a.jsonl: right went from 100.00% to 0.00%" in err
    evaluate("a.jsonl --digits-only a.jsonl --overwrite")
    assert reported()["a.jsonl"]["figures"]["right"] == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("absent", "There is no absent"),
        ("set other/set", "have the same name"),
        ("set --digits-only sat", "sat is none of the sets set"),
        ("set --baseline set --output set", "would replace its baseline"),
        ("set --baseline set", "is not a reader's report"),
        ("set --method guess", "--method"),
        ("set", "No set could be read"),
    ],
)
def test_a_failure_is_clear_and_writes_nothing(capsys, line, message):
    for folder in ("set", "other/set"):
        write(folder, {"report.json": "{}"})
    evaluate(line, status=1)
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert not Path("evaluation").exists()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"labels.csv": "name,text\na.json,1"}, "the columns file and label"),
        ({"labels.csv": "file,label\nb.png,1"}, "line 2: there is no file 'b.png'"),
        ({"labels.csv": "file,label\na.json,1,5"}, "line 2: there are more cells"),
        ({"labels.csv": "file,label,compare\na.json,1,loose"}, "line 2, compare: .*'digits'"),
        ({"labels.csv": "file,label,options\na.json,1,{"}, "line 2, options: Invalid JSON"),
        ({"labels.csv": 'file;label;options\na.json;1;{"mx": 1}'}, "line 2, options, mx"),
        ({"labels.csv": "file,label,box\na.json,1,0 0 9 9"}, "line 2: a box is for an image"),
        ({"labels.csv": "file,label\na.json,1", "a.json": '{"strokes": 1}'}, "a.json: `strokes`"),
        ({"labels.csv": "file,region,label\na.json,q1,1"}, "line 2: a region needs template"),
        (TICKS | {"template.json": '{"regions": {}}'}, "such as template.jpg"),
        ({"1.csv": "1,2"}, "1.csv needs one picture"),
        ({"1.csv": '"1', "1.png": ""}, "1.csv is not valid CSV"),
        ({}, "no labels"),
    ],
)
def test_a_mistake_in_a_set_is_named(files, message):
    with pytest.raises(BadInput, match=message):
        read_set(write("set", {"a.json": DRAWING} | files))


def test_a_label_for_a_region_that_the_template_lacks_is_refused():
    with pytest.raises(BadInput, match="line 2: the template has no region 'present'"):
        read_set(write("set", TICKS | {"template.ink": forms.template_file()}))


@pytest.mark.parametrize("text", ["9,8\n,\n*,7\n", "\ufeff9;8\r\n;\r\n*; 7"])
def test_a_block_keeps_its_empty_rows_and_its_pairs_of_whole_numbers(text):
    [sample] = read_set(write("set", {"1.csv": text, "1.jpg": ""}))
    cells = {label.position: label.text for label in sample.labels}
    assert cells == {(1, 1): "9", (1, 2): "8", (2, 1): "", (2, 2): "", (3, 2): "7"}
