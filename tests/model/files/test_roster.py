import io
from datetime import datetime

import openpyxl
import pytest

from model.errors import BadInput, TooLarge
from model.files.roster import read_roster
from model.files.user_tables import MAX_LINES

IDS = ["0412", "0413", "0977"]
SCHOOL = """Class 7B, autumn term
Year,2026

No.,Student id,"Full
name",Class,Born,E-mail
1,0412,Zoë Ng,7,2013-02-01,zoe1@example.org
2,0413,"Lee, Bo",7,2013-05-11,
3,,New Pupil,7,2014-01-30,
4,0977,"Ada
King",7,2013-09-09,ak@example.org
Total,4,,,,
"""


def workbook(rows, number_format="0000"):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cell in book.active["B"]:
        cell.number_format = number_format
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_schools_own_list(encoding):
    roster = read_roster(SCHOOL.encode(encoding))
    assert (roster.id_column, roster.ids) == ("Student id", IDS)
    assert [roster.details(id)["Full name"] for id in IDS] == ["Zoë Ng", "Lee, Bo", "Ada King"]
    assert set(roster.details("9999").values()) == {""}


@pytest.mark.parametrize(
    "text",
    [
        "0412\n0413\n0977",
        "1,0412\n2,0413\n3,0977",
        "1.\t0412\tNg\n2.\t0413\tLee\n3.\t0977\tKing",
        "Ng;0412\nLee;0413\nKing;0977\nTotal;3",
        "Ng;0412\nLee;0413\nKing;0977\nTotal students;3",
        "No,id\n1,0412\n2,0413\n3,0977\nTotal: 3 students,\nAverage,12.5x",
        "0412,Ng,Zoë\n0413,Lee,Bo\n0977,Sum,Ada",
        "Class list\n0412,Ng\n0413,Lee\n0977,King",
        "sep=;\nid;name\n0412;Ng\n0413;Lee\nid;name\n0977;King",
        "id\n0412\n0413\n0977\n0412\nTotal: 4",
        ",id,name\n0,0412,Ng\n1,0413,Lee\n2,0977,King",
        "id,name,2026\n0412,Ng,\n0413,Lee,\n0977,King,",
        "0412\n0413,Lee\n0977,King",
    ],
)
def test_the_ids_are_found_unasked(text):
    assert read_roster(text.encode()).ids == IDS


def test_a_column_of_decimal_commas_is_one_column():
    assert read_roster(b"1,0\n1,3\n1,7\n2,0").ids == ["1,0", "1,3", "1,7", "2,0"]


def test_a_workbook_keeps_the_zeros_that_it_shows():
    born = datetime(2013, 2, 1)
    rows = [["7B"], [], ["name", "id", "born"], ["Ng", 412, born], ["Lee", "0413"], ["King", 977.0]]
    roster = read_roster(workbook(rows))
    assert roster.ids == IDS
    assert roster.details("0412") == {"name": "Ng", "born": "2013-02-01"}


def test_two_likely_columns_are_asked_about():
    data = b"id,phone\n0412,555-0101\n0413,555-0102\n0977,555-0103"
    with pytest.raises(BadInput, match=r"'id' \(0412, …\), 'phone'") as refusal:
        read_roster(data)
    assert refusal.value.code == "ambiguous_roster"
    assert read_roster(data, " ID").ids == read_roster(data, "1").ids == IDS
    with pytest.raises(BadInput, match=r"no column 'pupil'\. It has 'id', 'phone'"):
        read_roster(data, "pupil")


def test_ids_that_come_twice_or_never_are_named():
    roster = read_roster(SCHOOL.encode())
    assert roster.roll_call(["0413", "0412", "0413", "5555"]) == (["0413"], ["0977"])


def test_an_id_on_two_rows_shows_both():
    roster = read_roster(b"id,name\n0412,Ng\n0412,Lee\n0977,King")
    assert roster.details("0412") == {"name": "Ng / Lee"}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no column of numbers"),
        (b"id,name\n0412,Ng\nabsent,Lee\n0977,King", "line 3: 'absent' is no id"),
        (b"id,name\n4.12E+11,Ng\n0413,Lee", r"line 2: '4.12E\+11' is no id"),
        (workbook([["id"], [1]])[:-40], "not a sound xlsx"),
        (b"\xd0\xcf\x11\xe0", "old or encrypted"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_roster_names_the_cause(data, cause):
    with pytest.raises(BadInput, match=cause):
        read_roster(data)


def test_endless_empty_lines_are_refused():
    with pytest.raises(TooLarge, match="lines"):
        read_roster(b"\n" * (MAX_LINES + 1))


def test_thousands_are_one_number_unless_the_rows_are_numbered():
    assert read_roster(b"1,250\n1,375\n1,500").ids == ["1,250", "1,375", "1,500"]
    assert read_roster(b"1,250\n2,375\n3,500").ids == ["250", "375", "500"]
