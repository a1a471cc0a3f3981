import io
from datetime import datetime

import openpyxl
import pytest
import xlsxwriter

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
        "id,name\n0412.0,Ng\n,New\n0413.0,Lee\n0977.0,King",
        "No,born\n0412,2013/02/01\n0413,1-Feb-2013\n0977,2013-02-03T00:00",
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


@pytest.mark.parametrize(
    ("number_format", "shown"),
    [
        ("000000_ ", "085649"),
        ("000000_);[Red]\\(000000\\)", "085649"),
        ("[$-409]000000;@", "085649"),
        ("#000000", "085649"),
        ("000\\-000", "085-649"),
        ("00-00", "856-49"),
        ('"S"0000000', "S0085649"),
        ("#,##0.00", "85649"),
        ("General", "85649"),
    ],
)
def test_an_id_is_what_its_number_format_shows(number_format, shown):
    assert read_roster(workbook([["name", "id"], ["Ng", 85649]], number_format)).ids == [shown]


def test_a_workbooks_escaped_line_break_is_no_part_of_a_name():
    roster = read_roster(workbook([["name", "id"], ["Ada_x000D_\nKing", 412]]))
    assert roster.details("0412") == {"name": "Ada King"}


def test_a_formula_counts_by_its_stored_value_and_is_refused_without_one():
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["id", 412])
        sheet.write_formula("A3", "=A2+1", None, 413)
    assert read_roster(file.getvalue()).ids == ["412", "413"]
    with pytest.raises(BadInput, match="cell B3: the formula has no stored value"):
        read_roster(workbook([["name", "id"], ["Ng", 412], ["Lee", "=B2+1"]]))


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8", ["Jones Иванов", "José Patel", "Lee Evans"]),
        ("cp1250", ["Jiří Dvořák", "Šárka Černá", "Tomáš Růžička"]),
        ("cp1250", ["Łukasz Wiśniewski", "Małgorzata Dąbrowska", "Paweł Woźniak"]),
        ("cp1251", ["Иванов Пётр", "Смирнова Анна", "Кузнецов Олег"]),
        ("cp1252", ["Jürgen Groß", "Zoë Müller", "Björn Schäfer"]),
    ],
)
def test_names_keep_their_letters(encoding, names):
    text = "id,name\n" + "".join(f"{id},{name}\n" for id, name in zip(IDS, names, strict=True))
    assert [name for _, name in read_roster(text.encode(encoding)).rows] == names


@pytest.mark.parametrize("prefix", ["S", "stu-", "AB/", "ID ", "#", "Б"])
@pytest.mark.parametrize("heading", ["", "Class 7B\nStudent ID,Name,Room\n"])
def test_an_id_may_have_a_prefix(prefix, heading):
    ids = [prefix + id for id in IDS]
    rows = "".join(f"{id},Ng,{12 + n if heading else ''}\n" for n, id in enumerate(ids))
    roster = read_roster((heading + rows).encode())
    assert (roster.ids, roster.numbers) == (ids, IDS)
    assert [roster.whole_id(text) for text in ("0412", ids[0], "5")] == [ids[0], ids[0], "5"]
    typed = ("0412", ids[0].swapcase(), "T0412", "")
    assert [roster.number_of(label) for label in typed] == ["0412", "0412", "T0412", ""]
    assert roster.roll_call(["0412", ids[0], "0413"]) == ([ids[0]], [ids[2]])


@pytest.mark.parametrize(
    "text",
    [
        "Name,Room\nAna,12\nBen,14",
        "No,Name,Room\n1,Ana,12\n2,Ben,14",
        "ID,Name,Zimmer\n1,Ana,12\n2,Ben,14",
        "StudentID,Zimmer\nabc,12\nabd,14",
        "Matrikel,Zimmer\n21BCE1234,12\n21BCE1235,14",
        "Student ID,Room\n511821X,12\n261612Y,14",
        "Seat No,Marks\n5118,12\n2616,14",
        "S511821,12\nS261612,14",
    ],
)
def test_another_column_is_never_taken_for_the_ids_unasked(text):
    with pytest.raises(BadInput, match=r"which column has the ids|is no id"):
        read_roster(text.encode())


def test_a_column_headed_id_is_preferred_to_other_codes():
    assert read_roster(b"login,id\nng1,0412\nlee2,0413\nking7,0977").ids == IDS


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
        (b"id\n0412\nO413\n0977", "line 3: 'O413' is no id"),
        (b"id\nA0412\nB0412", "'A0412' and 'B0412' differ only in their prefix"),
        (b'id,name\n0412,Ng\n0413,"Lee\n0977,King', "line 3, is not valid CSV"),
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
