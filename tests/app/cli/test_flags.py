import json

import pytest

from app.cli.flags import checked, read_choices, read_form
from app.serving.requests import ReadOptions
from model.errors import BadInput

FORM = {"Größe": {"box": [0, 0, 9, 9], "length": "4-6"}}


@pytest.fixture
def file(tmp_path):
    def holding(text, encoding="utf-8"):
        (tmp_path / "file").write_bytes(text.encode(encoding))
        return tmp_path / "file"

    return holding


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", [FORM, {"regions": FORM}])
def test_a_form_is_read_as_editors_save_it(form, encoding, file):
    text = json.dumps(form, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    assert read_form(file(text, encoding)) == FORM


def test_a_region_may_be_called_regions(file):
    form = {"regions": {"box": [0, 0, 9, 9]}}
    assert read_form(file(json.dumps(form))) == form


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"a": {"box": [0, 0, 9, 9]},\n}', "line 2, column 1|line 1, column 28"),
        ("[]", "must name each region"),
        ('{"a": [0, 0, 9, 9]}', "must name each region"),
        ('{"a": {"box": [0, 0, 9, 9]}, "a": {"box": [9, 0, 9, 9]}}', "names 'a' twice"),
        ('{"a": {"box": [0, 0, 9, 9], "years": "30-75"}}', "years: give a year in full"),
        ('{"a": {"box": [0, 0, 9]}}', r"region 'a', box: give \[x, y, width, height\]"),
        ('{"a": {"box": [0, 0, 9, 9], "lenght": 4}}', "lenght: there is no such option"),
        ('{"a": {"box": [0, 0, 9, 9], "length": "6-4"}}', "region 'a'.* runs backwards"),
        ('{"a": {"box": [0, 0, 9, 9], "choices": [7]}}', "7 must be text"),
        ('{"": {"box": [0, 0, 9, 9]}}', "region '' needs a name"),
    ],
)
def test_a_bad_form_is_refused_with_the_place(text, words, file):
    with pytest.raises(BadInput, match=words):
        checked(ReadOptions, regions=read_form(file(text)))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("007\n1,5\n-3", "utf-8"),
        ('Élèves\r\n\r\nnuméro\r\n"007"\r\n"1,5"\r\n-3\r\n\r\n', "cp1252"),
        ("id;;\n'007;;\n1,5;;\n;;\n-3;;\n", "utf-8-sig"),
        ('="007"\r\n 1,5 \r\n−3\r\n', "utf-16"),
        ('id,name\n007,Ada\n"1,5","Ng, Bo"\n-3,\n', "utf-8"),
        ("Ada;007\nNg, Bo;1,5\nCy;-3", "utf-8"),
    ],
)
def test_choices_are_read_as_spreadsheets_save_them(text, encoding, file):
    assert read_choices(file(text, encoding)) == ["007", "1,5", "-3"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1O01\n1002", "line 1"),
        ("1001\nabsent", "line 2"),
        ("7,12,Ada", "one column"),
        ("id,age\n7,12", "one column"),
        ("id", "no column of numbers"),
    ],
)
def test_no_choice_is_dropped_unsaid(text, words, file):
    with pytest.raises(BadInput, match=words):
        read_choices(file(text))


def test_the_column_that_was_taken_for_the_ids_is_named(file, capsys):
    assert read_choices(file("Student ID,Room\nS511,12\nS261,14")) == ["511", "261"]
    assert "the ids are in the column 'Student ID', from S511 on" in capsys.readouterr().err
