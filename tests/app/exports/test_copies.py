"""Sheets of printed forms, from pages whose codes are given."""

import json
from dataclasses import replace

from app.exports.downloads import Style, sheets_file
from model.files.roster import read_roster
from model.pages.batch import Batch
from model.pages.form import Form, Part, PrintedPage
from model.pages.sums import Sum
from model.schema import UNCONSTRAINED, Page, Reading


def parts(name, *fields, **printed):
    return [
        Part(
            fields={field: UNCONSTRAINED},
            template=name,
            printed=PrintedPage(code=name, number=number, **printed),
        )
        for number, field in enumerate(fields, start=1)
    ]


QUIZ = Form(parts=parts("quiz", "a", "b", copies=3))


class Given(Batch):
    """Each page is a part and a copy, or a state. Its fields hold its place in the batch."""

    def __init__(self, form, pages):
        self.name, self.forms = "batch", {"form": form}
        self.pages = [
            Page(id=f"{n:032}", reference=f"{n}.jpg", digest=str(n), form="form", **outcome)
            for n, each in enumerate(pages)
            for outcome in [
                {"state": each}
                if isinstance(each, str)
                else {"state": "read", "part": each[0], "copy_id": each[1]}
            ]
        ]

    def with_fields(self, pages):
        def fields(page):
            reading = Reading(str(int(page.id)), "accepted", None, 1.0)
            return [replace(f, reading=reading) for f in self.forms["form"].fields_of(page)]

        return [page.replace(fields=fields(page)) for page in pages]


def download(form, *pages):
    return json.loads(b"".join(sheets_file(Given(form, pages), Style(format="json"))))


def sheets(form, *pages):
    return [
        ([int(page["id"]) for page in sheet["pages"]], sheet["problems"])
        for sheet in download(form, *pages)["sheets"]
    ]


def test_two_peoples_pages_never_make_one_sheet_and_lost_copies_are_named():
    batch = download(QUIZ, (0, "#1"), (1, "#3"))
    assert batch["columns"] == ["copy", "a", "b"]
    assert [(sheet["details"], sheet["problems"]) for sheet in batch["sheets"]] == [
        ({"copy": "#1"}, ["page 2 of 2 is missing"]),
        ({"copy": "#3"}, ["page 1 of 2 is missing"]),
    ]
    assert batch["summary"]["roll_calls"]["copy of quiz"]["never"] == ["#2"]


def test_pages_without_a_readable_code_are_not_joined():
    assert [pages for pages, _ in sheets(QUIZ, (0, None), (1, None), (1, "#1"))] == [[0], [1], [2]]


def test_blank_backs_stay_with_their_pages():
    assert sheets(QUIZ, (1, "#1"), "blank", (0, "#1"), "blank") == [([2, 3, 0, 1], [])]


def test_a_copy_that_came_twice_is_joined_only_where_its_pages_lie_together():
    twice = "a page of the copy #1 came more than once"
    pages = (0, "#1"), (1, "#1"), (0, "#2"), (0, "#1"), (1, "#2"), (1, "#1")
    assert sheets(QUIZ, *pages) == [
        ([0, 1], [twice]),
        ([2, 4], []),
        ([3], ["page 2 of 2 is missing", twice]),
        ([5], ["page 1 of 2 is missing", twice]),
    ]
    assert download(QUIZ, *pages)["summary"]["roll_calls"]["copy of quiz"]["twice"] == ["#1"]


def test_photocopies_of_a_master_are_joined_by_their_order():
    master = Form(parts=parts("quiz", "a", "b"))
    found = sheets(master, (0, ""), (1, ""), (0, ""), (0, ""), (1, None))
    assert found == [([0, 1], []), ([2], ["page 2 of 2 is missing"]), ([3, 4], [])]
    assert download(master, (0, ""))["columns"] == ["a", "b"]


def test_one_batch_holds_several_printed_forms_and_a_plain_one():
    plain = [Part(fields={name: UNCONSTRAINED}, template=name) for name in "ef"]
    both = [*QUIZ.parts, *parts("test", "c", "d", copies=1), *plain]
    form = Form(parts=both, pages=2, sums=[Sum(parts=["a"], total="b")])
    pages = (0, "#1"), (4, None), (3, "#1"), (5, None), (2, "#1"), (1, "#1"), (5, None)
    assert sheets(form, *pages) == [
        ([0, 5], []),
        ([1, 3], []),
        ([4, 2], []),
        ([6], ["the page 'e' is missing", "it has 1 of 2 pages"]),
    ]
    summary = download(form, *pages)["summary"]
    assert (summary["sums_failing"], summary["sums_unchecked"]) == (1, 0)


def test_a_copy_that_is_made_out_keeps_its_name_when_the_page_with_its_id_is_lost():
    roster = read_roster(b"id,Name\n412,Ada\n413,Bo\n")
    form = Form(parts=parts("quiz", "id", "b", make_out="id"), rosters={"id": roster})
    batch = download(form, (1, "413"))
    assert batch["sheets"][0]["details"] == {"id": "413", "Name": "Bo"}
    assert batch["summary"]["roll_calls"]["id"]["never"] == ["412"]
