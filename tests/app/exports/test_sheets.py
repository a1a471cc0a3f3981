import csv
import io
import json
import random
from datetime import UTC, date, datetime, time

import openpyxl
import pytest

from app.errors import NotFound
from app.exports.cells import objection
from app.exports.downloads import Style, sheets_file
from app.store.batches import StoredBatch
from app.store.record import EVERYONES, Scope
from model.files.roster import Roster, read_roster
from model.pages.form import Form, Part
from model.schema import Constraints, Table
from tests.support.forms import GOOD, MARKS, log_page
from tests.support.samples import always, new_entry

ROSTER = read_roster(b"id,Name,q1\n0412,=Ada,x\n0413,Bo,y\n0414,Cy,z\n")
NOW = date.today().year
LISTED = Form(parts=MARKS.parts, sums=MARKS.sums, rosters={"pupil": ROSTER})


@pytest.fixture
def store(store):
    store.models.register("reader", always(1), "trained")
    return store


def form_of(fields, **more):
    return Form(parts=[Part(fields=fields)], **more)


def download(store, scope=EVERYONES, **style):
    return b"".join(sheets_file(StoredBatch(store, "b", scope), Style(**style)))


def marks(pupil, q1):
    return {"pupil": pupil, "q1": str(q1), "q2": "2", "total": str(q1 + 2)}


def rows(store, **style):
    text = download(store, **style).decode("utf-8-sig")
    return list(
        csv.DictReader(io.StringIO(text), delimiter=";" if style.get("decimal_comma") else ",")
    )


def to_review(store, **style):
    return [row["needs_review"] for row in rows(store, **style)]


def summary(store):
    return json.loads(download(store, format="summary"))


def workbook(store):
    return openpyxl.load_workbook(io.BytesIO(download(store, format="xlsx")))


def test_every_input_has_a_row_and_nothing_unchecked_looks_checked(store):
    log_page(store, GOOD)
    log_page(store, {}, state="failed", error="It is damaged.")
    store.predictions.add([new_entry(batch="b", reference="digit.png")])
    log_page(store, dict.fromkeys(GOOD, ""), name="empty.png")
    store.predictions.delete(log_page(store, GOOD | {"pupil": "0413"}, name="cut.png")["q2"])
    log_page(store, GOOD | {"pupil": "0414", "q1": "7,5?"}, name="scans.pdf", number=2)
    assert [(row["reference"], row["needs_review"]) for row in rows(store)] == [
        ("a.png", ""),
        ("a.png (2)", "It is damaged."),
        ("digit.png", ""),
        ("empty.png", "every field is blank"),
        ("cut.png", "q2"),
        ("scans.pdf, page 2", "q1"),
    ]


def test_a_label_that_breaks_its_field_or_a_sum_is_flagged_unless_insisted_on(store):
    ids = log_page(store, GOOD | {"pupil": "0412?"})
    for field, label, flagged in (
        ("pupil", "41a", "pupil"),
        ("pupil", "1,2,3", "pupil"),
        ("q1", "8", "total"),
    ):
        store.predictions.set_label(ids[field], label)
        assert to_review(store) == [flagged]
        store.predictions.set_label(ids[field], label, insisted=True)
        assert to_review(store) == [""]


def test_csv_can_hold_values_with_either_decimal_mark_and_ids_keep_their_zeros(store):
    log_page(store, GOOD)
    shown = [
        [row[field] for field in GOOD]
        for style in ({}, {"values": True}, {"decimal_comma": True})
        for row in rows(store, **style)
    ]
    assert shown == [[*GOOD.values()], ["0412", "7.5", "2.5", "10"], ["0412", "7,5", "2,5", "10"]]


def test_a_roster_is_joined_and_its_ids_that_come_twice_or_never_are_reported(store):
    ids = [log_page(store, marks(id, n), LISTED) for n, id in enumerate(["0412", "0413", "0412"])]
    first, second, _ = rows(store)
    assert [*first][:5] == ["reference", "pupil", "Name", "pupil q1", "q1"]
    assert (first["Name"], first["needs_review"]) == ("'=Ada", "pupil 0412 is on another sheet too")
    assert (second["Name"], second["needs_review"]) == ("Bo", "")
    call = {"twice": ["0412"], "never": ["0414"], "roster_deleted": False}
    assert summary(store)["roll_calls"] == {"pupil": call}

    store.predictions.set_label(ids[2]["pupil"], "0414")
    assert [(row["Name"], row["needs_review"]) for row in rows(store)][1:] == [
        ("Bo", ""),
        ("Cy", ""),
    ]


def test_a_form_of_several_pages_is_one_row_that_says_what_is_wrong(store):
    parts = [Part(fields={field: Constraints()}, template=field) for field in ("front", "back")]
    form = Form(parts=parts, pages=2)
    pile = "f1 b1 f2 f3 b3 - b4 f4 f5 -"
    for number, page in enumerate(pile.split(), start=1):
        where = {"name": "all.pdf", "number": number}
        if page == "-":
            log_page(store, {}, form, state="blank", **where)
        else:
            part = "fb".index(page[0])
            log_page(store, {("front", "back")[part]: page[1]}, form, part=part, **where)
    assert [(row["front"], row["back"], row["needs_review"]) for row in rows(store)] == [
        ("1", "1", ""),
        ("2", "", "the page 'back' is missing; it has 1 of 2 pages"),
        ("3", "3", "it has 3 of 2 pages; all.pdf, page 6: the page is blank"),
        ("4", "4", "its pages are out of order"),
        ("5", "", "the page 'back' is missing; all.pdf, page 10: the page is blank"),
    ]


def test_a_workbook_has_numbers_ids_as_text_doubts_in_colour_and_a_summary(store):
    log_page(
        store,
        GOOD | {"q2": "3?"},
        LISTED,
        name="=1+1",
    )
    book = workbook(store)
    cells = dict(zip((cell.value for cell in book["Sheets"][1]), book["Sheets"][2], strict=True))
    assert [cells[name].value for name in GOOD] == ["0412", 7.5, 3, 10]
    assert {cells[name].data_type for name in ("reference", "pupil", "Name")} == {"s"}
    doubts = {name: cell.comment.text for name, cell in cells.items() if cell.comment}
    assert doubts == {"q2": "low confidence", "total": "sum fails"}
    assert {name for name, cell in cells.items() if cell.fill.fill_type} == {
        *doubts,
        "needs_review",
    }
    facts = dict(book["Summary"].values)
    assert (facts["Sums that fail"], facts["Fields left to review"]) == (1, 2)
    assert facts["pupil on no sheet"] == "0413, 0414"
    assert facts["=1+1"] == "q1 + q2 is 10.5, but total is 10"


@pytest.mark.parametrize("text", ["{=1+1}", "<r>a & b</r>", "http://a.example", "_x000D_"])
def test_a_workbook_keeps_any_text_as_it_is(store, text):
    store.predictions.set_label(log_page(store, GOOD, name=text)["q1"], text)
    reference, _, label, *_ = [*workbook(store)["Sheets"].values][1]
    assert reference == label == text


def test_a_workbook_has_real_dates_times_and_fractions(store):
    texts = {"date": "25/2/2023", "time": "9.35", "fraction": "19/20"}
    log_page(store, texts, form_of({name: Constraints(format=name) for name in texts}))
    assert [*workbook(store)["Sheets"].values][1][1:4] == (datetime(2023, 2, 25), time(9, 35), 0.95)


def test_no_number_format_rounds_what_was_written(store):
    shown = {
        "19/20": (0.95, "0/20"),
        "7.5/10": (0.75, "General"),
        "7,5/10": (0.75, "General"),
        "12.5%": (12.5, 'General"%"'),
        "123456789012": (123456789012, "0"),
        "-1234567.89012": (-1234567.89012, "0.00000"),
    }
    fields = {text: Constraints(format="fraction" if "/" in text else None) for text in shown}
    log_page(store, {text: text for text in shown}, form_of(fields))
    cells = workbook(store)["Sheets"][2][1:-1]
    assert [(cell.value, cell.number_format) for cell in cells] == [*shown.values()]


@pytest.mark.parametrize(
    ("order", "years", "shown"),
    [
        (None, None, {"3/4/2025": "3/4/2025", "4.4.2025": "2025-04-04", "31/2/2025": "31/2/2025"}),
        ("dmy", None, {"3/4/2025": "2025-04-03", "2025-04-03": "2025-04-03", "25.2": "25.2"}),
        ("mdy", None, {"3/4/2025": "2025-03-04"}),
        ("dmy", None, {f"3.4.{year % 100:02}": f"{year}-04-03" for year in (NOW - 20, NOW + 1)}),
        ("dmy", None, {text: text for text in (f"3.4.{(NOW + n) % 100:02}" for n in (-21, 2))}),
        ("dmy", "1930-1975", {"12.03.65": "1965-03-12", "12.03.25": "12.03.25"}),
        ("ymd", 1965, {"65-03-12": "1965-03-12"}),
        ("dmy", "1850-1975", {"12.03.65": "12.03.65", "12.03.80": "1880-03-12"}),
    ],
)
def test_a_date_that_could_be_another_day_stays_text(store, order, years, shown):
    form = form_of(dict.fromkeys(shown, Constraints(format="date", years=years)))
    log_page(store, {text: text for text in shown}, form)
    [row] = rows(store, values=True, date_order=order)
    assert {text: row[text] for text in shown} == shown


def test_halves_brackets_limits_and_dashes_have_their_values(store):
    fields = {
        "half": ("6½", Constraints(), 6.5),
        "loss": ("(66)", Constraints(format="integer"), -66),
        "limit": ("<5", Constraints(), "<5"),
        "nought": ("-", Constraints(format="decimal", dash=0), 0),
        "nothing": ("-", Constraints(format="decimal", dash="empty"), None),
    }
    texts, rules, values = ({name: each[i] for name, each in fields.items()} for i in range(3))
    log_page(store, texts, form_of(rules))
    [as_written], [as_values] = rows(store), rows(store, values=True)
    assert [as_written[name] for name in fields] == ["6½", "(66)", "<5", "'-", "'-"]
    assert [as_values[name] for name in fields] == ["6.5", "-66", "<5", "0", ""]
    cells = dict(zip(*workbook(store).worksheets[0].values, strict=True))
    assert {name: cells[name] for name in fields} == values


def test_each_table_is_a_worksheet_and_each_of_its_rows_a_row_of_csv(store):
    texts = {"t1r1c1": "Marks", "t1r2c1": "007", "t1r2c2": "4,5?", "t2r1c1": "9"}
    grids = [Table(rows=2, columns=2, covered={(1, 2): None}), Table(rows=1, columns=1)]
    log_page(store, texts, Form(), tables=grids)
    assert [[*row.values()][1:] for row in rows(store)] == [
        ["1", "1", "Marks", "", ""],
        ["1", "2", "007", "4,5", "column 2"],
        ["2", "1", "9", "", ""],
    ]
    book = workbook(store)
    assert book.sheetnames == ["Sheets", "Summary", "Table 1", "Table 2"]
    assert [row[:2] for row in book["Table 1"].values][:2] == [("Marks", None), ("007", 4.5)]
    assert [*map(str, book["Table 1"].merged_cells)] == ["A1:B1"]


def test_a_field_with_no_corners_takes_its_pages_picture_and_retention_takes_the_page(store):
    ids = log_page(store, GOOD)
    [page] = store.pages.of_batch("b", Scope(None))
    assert store.pages.picture(page.id).startswith(b"\xff\xd8")
    store.predictions.delete(ids["q1"])
    with pytest.raises(NotFound):
        store.pages.picture(page.id)
    assert store.erasure.older_than(datetime.now(UTC)) == 1
    assert store.pages.of_batch("b", EVERYONES) == store.tallies.by_batch(9) == []
    with pytest.raises(NotFound):
        store.pages.get(page.id, EVERYONES)


def test_a_slip_after_insisting_is_flagged_again(store):
    ids = log_page(store, GOOD | {"q1": "25", "total": "27.5"})
    store.predictions.set_label(ids["q1"], "25", insisted=True)
    store.predictions.set_label(ids["q2"], "3.5")
    assert to_review(store) == ["total"]


def test_pages_of_different_senders_never_make_one_sheet(store):
    parts = [Part(fields={field: Constraints()}, template=field) for field in ("front", "back")]
    for owner, part, text in (("ada", 0, "1"), ("bo", 1, "2"), ("cy", 0, "3"), ("ada", 1, "4")):
        texts = {parts[part].template: text}
        log_page(store, texts, Form(parts=parts, pages=2), part=part, owner=owner)
    assert [(row["front"], row["back"], row["needs_review"]) for row in rows(store)] == [
        ("1", "4", ""),
        ("", "2", "the page 'front' is missing; it has 1 of 2 pages"),
        ("3", "", "the page 'back' is missing; it has 1 of 2 pages"),
    ]


def test_a_file_sent_by_two_keys_is_flagged_only_for_those_who_see_both(store):
    for owner in ("ada", "bo"):
        log_page(store, GOOD, name="scans.pdf", number=1, owner=owner)
    assert to_review(store) == ["its file is in the batch more than once"] * 2
    assert to_review(store, scope=Scope("bo")) == [""]


@pytest.mark.parametrize("copy", [GOOD, GOOD | {"q1": "7.5"}])
def test_a_sheet_that_repeats_another_is_flagged_even_once_corrected(store, copy):
    ids = log_page(store, GOOD, name="photo.jpg")
    log_page(store, GOOD | {"pupil": "0413"}, name="other.jpg")
    log_page(store, copy, name="small.jpg")
    flags = ["it has the same writing as small.jpg", "", "it has the same writing as photo.jpg"]
    assert to_review(store) == flags
    store.predictions.set_label(ids["pupil"], "0472")
    assert to_review(store) == flags
    assert to_review(store, sheet=store.predictions.get(ids["q1"]).sheet) == flags[:1]


def test_a_repeated_table_is_flagged_though_a_doubtful_cell_was_read_otherwise(store):
    def table(*texts):
        cells = {f"t1r{n}c1": text for n, text in enumerate(("2019#", "1234567#", *texts), 1)}
        return log_page(store, cells, Form(), tables=[Table(rows=len(cells), columns=1)])

    def flagged():
        return [each["sheet"] for each in summary(store)["problems"]]

    ids = table("12.5", "31", "408", "7751", "19?")
    table("12,5", "31", "408", "7751", "14")
    table("12.5", "31", "408", "7851", "15")
    table("", "", "", "", "1")
    table("", "", "", "", "1")
    assert flagged() == ["a.png", "a.png (2)"]
    store.predictions.set_label(ids["t1r7c1"], "17")
    store.predictions.set_label(ids["t1r4c1"], "37")
    assert flagged() == ["a.png", "a.png (2)"]


def test_sheets_that_are_alike_by_chance_are_not_flagged(store):
    rng, names = random.Random(0), ["date", "room", "q1", "q2", "q3"]
    form = form_of(dict.fromkeys(names, Constraints()))
    for _ in range(30):
        texts = ["12.3.2025", "1041", *(str(rng.randint(8, 10)) for _ in range(3))]
        log_page(store, dict(zip(names, texts, strict=True)), form)
    assert len({(row["q1"], row["q2"], row["q3"]) for row in rows(store)}) < 30
    assert set(to_review(store)) == {""}


@pytest.mark.parametrize("new", ["0500", "S0500"])
def test_a_roster_that_gains_ids_is_called_over_the_whole_batch(store, new):
    longer = read_roster(f"id,Name\n0412,Ada\n0413,Bo\n{new},Di\n0501,Ed\n".encode())
    log_page(store, marks("0500", 1), LISTED)
    log_page(store, marks("0412", 2), LISTED)
    log_page(store, marks("0500", 3), Form(parts=MARKS.parts, rosters={"pupil": longer}))
    twice = "pupil 0500 is on another sheet too"
    shown = [(row["Name"], row["needs_review"]) for row in rows(store)]
    assert shown == [("Di", twice), ("'=Ada", ""), ("Di", twice.replace("0500", new))]
    call = {"twice": [new], "never": ["0413", "0501", "0414"], "roster_deleted": False}
    assert summary(store)["roll_calls"] == {"pupil": call}


def test_a_field_that_a_sheets_version_lacked_is_not_a_checked_blank(store):
    for texts in ({"q1": "1"}, {"q1": "2", "q2": ""}, {"other": "3"}):
        log_page(store, texts, form_of(dict.fromkeys(texts, Constraints())))
    assert to_review(store) == ["it was read without q2, which other sheets have", "", ""]


@pytest.mark.parametrize(
    ("pages", "strays"),
    [
        ("f- fx f-", [4]),
        ("fx f", [2]),
        ("fx fx fx", []),
        ("f- xx f-", [3, 4]),
        ("f-- xx f--", [4, 5]),
    ],
)
def test_a_page_of_another_form_is_reported_even_in_the_place_of_a_blank_back(store, pages, strays):
    form = form_of({"q1": Constraints()}, pages=len(pages.split()[0]))
    others = {"-": {"state": "blank"}, "x": {"state": "unmatched", "error": "no match"}}
    for number, page in enumerate(pages.replace(" ", ""), start=1):
        texts = {"q1": str(number)} if page == "f" else {}
        log_page(store, texts, form, name="a.pdf", number=number, **others.get(page, {}))
    problems = [each["problem"] for each in summary(store)["problems"]]
    assert [p for p in problems if "no match" in p] == [
        f"a.pdf, page {n}: no match" for n in strays
    ]


def test_sums_that_could_not_be_checked_are_counted(store):
    for pupil, q1 in enumerate(["7.5", "8", "?", "1/2?"], start=1000):
        log_page(store, GOOD | {"pupil": str(pupil), "q1": q1})
    counts = [summary(store)[f"sums_{each}"] for each in ("holding", "failing", "unchecked")]
    assert counts == [1, 1, 2]
    assert ("Sums that could not be checked", 2) in workbook(store)["Summary"].values


@pytest.mark.parametrize(
    ("constraints", "sums", "labels"),
    [
        ({}, MARKS.sums, ["1 8", "1\n8", "1a", "1,250"]),
        ({"length": "1-2"}, (), ["1 8", "1\n8", "1\xa08"]),
        ({"format": "integer", "max": 20}, (), ["1 8", "1\n8"]),
    ],
)
def test_a_label_that_is_not_one_number_is_flagged(store, constraints, sums, labels):
    form = form_of(
        dict.fromkeys(GOOD, Constraints()) | {"q1": Constraints(**constraints)}, sums=sums
    )
    id = log_page(store, GOOD, form)["q1"]
    for label in labels:
        assert objection(
            id, label, *store.pages.with_fields(store.pages.of_batch("b", EVERYONES)), form
        )
        store.predictions.set_label(id, label)
        assert to_review(store) == ["q1"]
    store.predictions.set_label(id, "1 8", insisted=True)
    assert (to_review(store), summary(store)["sums_unchecked"]) == ([""], len(sums))


def test_fields_keep_their_order_and_no_heading_comes_twice(store):
    names = ["id", "2", "1", "reference", "reference (field)", "needs_review", "id 2", "row"]
    roster = Roster(("id", "2"), "id", (("7", "Ada"),))
    form = form_of(dict.fromkeys(names, Constraints()), rosters={"id": roster})
    log_page(store, dict(zip(names, "71234568", strict=True)), form)
    shown = {"reference": "a.png", "id": "7", "id 2 2": "Ada", "2": "1", "1": "2"}
    shown |= {"reference (field) 2": "3", "reference (field)": "4", "needs_review (field)": "5"}
    shown |= {"id 2": "6", "row": "8", "needs_review": ""}
    assert [*rows(store)[0].items()] == [*shown.items()]
    assert next(workbook(store)["Sheets"].values) == tuple(shown)
    log_page(store, {"t1r1c1": "9"}, Form(), tables=[Table(rows=1, columns=1)])
    assert [(row["row (field)"], row["row"]) for row in rows(store)] == [("8", ""), ("", "1")]


def test_a_workbook_lists_every_absentee_and_says_where_it_cuts_a_text(store):
    ids = [str(10**9 + n) for n in range(4000)]
    roster = Roster(("id", "Note"), "id", (("0412", "x" * 40_000), *((id, "") for id in ids)))
    log_page(store, GOOD, Form(parts=MARKS.parts, rosters={"pupil": roster}))
    book = workbook(store)
    lists = [text for fact, text in book["Summary"].values if "on no sheet" in fact]
    assert ", ".join(lists).split(", ") == ids
    assert book["Sheets"]["C2"].value.endswith("CSV and JSON hold all 40,000 characters)")
