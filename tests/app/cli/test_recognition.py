import json
import os
from pathlib import Path

import openpyxl
import pytest

from tests.support.samples import ONE, SEVEN, SEVENTY_ONE, picture, shifted, unique

FLAGGED_ONE = [[92, 38], [116, 10], [108, 100]]  # a ruler-straight one might be a wall
FORM = {
    "score": {"box": [0, 0, 300, 280], "format": "digits"},
    "pupil": {"box": [400, 0, 300, 280], "choices": ["7", "007"]},
}


def sheet(score, pupil):
    return picture([*score, *shifted(pupil, 200, 0)], size=(700, 280))


@pytest.fixture(autouse=True)
def files(inkdigit):
    Path("seven.png").write_bytes(picture(SEVEN))
    Path("71.png").write_bytes(picture(SEVENTY_ONE))
    Path("scans").mkdir()
    Path("scans/2.png").write_bytes(sheet([*SEVEN, FLAGGED_ONE], SEVEN))
    Path("scans/9.pdf").write_bytes(b"%PDF-1.7")
    Path("scans/10.png").write_bytes(sheet([], SEVENTY_ONE))
    Path("scans/.DS_Store").write_bytes(b"\0")
    Path("scans/form.json").write_text(json.dumps(FORM))


def test_predict_prints_a_table(inkdigit):
    outcome = inkdigit("predict seven.png")
    header, row = map(str.split, outcome.out.splitlines())
    assert (outcome.status, header[:2], row[:2]) == (0, ["file", "digit"], ["seven.png", "7"])


def test_min_confidence_decides_the_verdict(inkdigit):
    line = "predict seven.png --model nnet-16-5 --json --min-confidence"
    assert [inkdigit(line, bar).json[0]["verdict"] for bar in (0, 1)] == ["accepted", "unsure"]


def test_predict_points_to_read_for_several_digits(inkdigit):
    assert "`inkdigit read`" in inkdigit("predict 71.png").err
    assert "`inkdigit read`" in inkdigit("predict 71.png --model reader").failure


def test_an_unreadable_file_gets_its_own_row_and_stops_nothing(inkdigit):
    outcome = inkdigit("predict absent.png scans/9.pdf seven.png --csv")
    assert "2 of 3 files" in outcome.failure
    _, absent, pdf, seven = outcome.rows
    assert "No such file" in absent[-1]
    assert "PDF" in pdf[-1]
    assert (seven[1], seven[-1]) == ("7", "")
    assert "absent.png: The file cannot be opened" in inkdigit("predict absent.png").failure


def test_file_names_stay_text(inkdigit):
    names = ["=1+1.png", "[red]Zoë.png", "\x1b[2J.png"]
    for name in names:
        Path(name).write_bytes(picture(ONE))
    names.append(os.fsdecode(b"caf\xe9.png"))  # absent, since not every file system takes it
    shown = ["=1+1.png", "[red]Zoë.png", r"\x1b[2J.png", r"caf\udce9.png"]
    assert [line.split()[0] for line in inkdigit("predict", *names).out.splitlines()[1:]] == shown
    assert [reply["file"] for reply in inkdigit("predict --json", *names).json] == shown
    assert [row[0] for row in inkdigit("predict --csv", *names).rows[1:3]] == [
        "'=1+1.png",
        shown[1],
    ]


def test_an_empty_folder_is_an_error(inkdigit):
    Path("empty").mkdir()
    assert "holds no files" in inkdigit("predict empty").failure


def test_read_follows_its_constraints(inkdigit):
    def read(options):
        [reply] = inkdigit(f"read 71.png --json {options}").json
        return reply["text"], reply["verdict"]

    Path("roster.csv").write_text("pupil\n17\n71\n")
    assert read("--format digits --length 1-3") == ("71", "accepted")
    assert read("--choices roster.csv --choice 5") == ("71", "accepted")
    for misfit in ("--length 5", "--choice 5", "--checksum luhn", "--max 20", "--format time"):
        assert read(misfit)[1] != "accepted"
    assert "--length" in inkdigit("read 71.png --length few").failure


def test_a_folder_of_forms_becomes_a_spreadsheet(inkdigit):
    outcome = inkdigit("read --regions scans/form.json scans --csv")
    header, clear, pdf, doubtful = outcome.rows
    assert header == ["reference", "score", "pupil", "needs_review"]
    assert clear == ["scans/2.png", "71", "7", ""]
    assert pdf[:3] == ["scans/9.pdf", "", ""]
    assert (doubtful[0], doubtful[1], doubtful[3]) == ("scans/10.png", "", "pupil")
    assert outcome.status == 1 and "scans/9.pdf: The PDF" in outcome.err
    inkdigit("read --regions scans/form.json scans/2.png -o marks.xlsx")
    assert openpyxl.load_workbook("marks.xlsx")["Sheets"]["B2"].value == 71


@pytest.mark.parametrize(
    "line",
    ["predict seven.png", "read 71.png --length 1-3"],
)
def test_a_service_gives_the_same_replies(line, inkdigit, service):
    def outline(value):
        if isinstance(value, dict):
            return {key: outline(item) for key, item in value.items() if key != "id"}
        if isinstance(value, list):
            return [outline(item) for item in value]
        return float if isinstance(value, float) else value

    remote = inkdigit(f"{line} --json --url", service.url).json
    assert outline(remote) == outline(inkdigit(f"{line} --json").json)


def test_forms_sent_to_a_service_export_as_one_batch_with_corrections(inkdigit, service):
    batch = unique("class")
    sent = inkdigit(
        f"read --regions scans/form.json scans --json --batch {batch} --url", service.url
    )
    assert batch in sent.err
    doubt = sent.json["sheets"][2]["fields"]["pupil"]["id"]
    service.http.put(f"/api/v1/predictions/{doubt}/label", json={"label": "007"}).raise_for_status()
    inkdigit(f"read --regions scans/form.json scans --batch {batch} --url", service.url)  # again
    _, first, pdf, last = inkdigit(f"fetch {batch} --csv --url", service.url).rows
    assert (first, last) == (["scans/2.png", "71", "7", ""], ["scans/10.png", "", "007", ""])
    assert pdf[0] == "scans/9.pdf" and "PDF" in pdf[-1]


def test_a_fault_that_is_not_the_files_ends_the_run(inkdigit, service):
    for model, words in {"absent": "no live model absent", "reader": "read"}.items():
        outcome = inkdigit(f"predict seven.png 71.png --model {model} --url", service.url)
        assert words in outcome.failure
        assert outcome.out == ""
