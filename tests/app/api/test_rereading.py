"""Reading again and replacing. A page is a plain picture whose shade says what becomes of it."""

import io
import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from threading import Event

import numpy as np
import pytest
import sqlalchemy as sa
from PIL import Image

from app.jobs import learning
from app.jobs.attempt import Attempt
from app.jobs.page_reading import PageTask
from app.store import Store, tables
from app.store.record import EVERYONES
from app.store.redaction import GREY
from model.arrays import corners_of
from model.files.images import Picture
from model.files.roster import read_roster
from model.pages.form import field_names
from model.pages.layouts import Tables
from model.pages.reader import PageReader
from model.pages.templates.sheet_print import SheetPrint
from model.pages.templates.template import Template
from model.progress import Working
from model.reading.recogniser import Recogniser
from model.schema import Cell, Field, Page, Region, Table
from model.training.hand import Lesson, Score
from tests.support.fake_reader import read_sevens
from tests.support.in_process import LocalService
from tests.support.keys import issue
from tests.support.plain_hand import png
from tests.support.replies import csv_rows, ok, refused
from tests.support.samples import unique

API = "/api/v1"
FORM, OTHER = 200, 100  # shades: a page matches the template of its own
Q1, Q2, Q3 = ({"box": (20, top, 100, 40)} for top in (20, 120, 220))


def plain(shade, height=300):
    pixels = np.full((height, 200, 3), shade, np.uint8)
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def read_by_shade(reader, picture, templates):
    for part, template in enumerate(templates):
        if abs(int(picture.grey[0, 0]) - int(template.picture.grey[0, 0])) < 9:
            names = field_names(templates)[part]
            fields = [Field(names[n], corners_of(r.box), r) for n, r in template.regions.items()]
            return Page(state="read", part=part, fields=reader.read_fields(picture, fields))
    return Page(state="unmatched", error="it does not match the template")


def sevens_in_range(recogniser, detector, source, fields, *options):
    read = read_sevens(recogniser, detector, source, fields)
    return [
        f if f.constraints.in_range(7) else replace(f, reading=f.reading.doubted("out_of_range"))
        for f in read
    ]


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def service_without_worker(request, tmp_path_factory):
    url = None
    if request.param == "postgresql":
        url = request.getfixturevalue("shared_postgres").create_database(lasting=True)
    with LocalService(tmp_path_factory.mktemp("rereading"), database_url=url) as service:
        service.store = Store(service.settings.database)
        service.callback(service.store.close)
        service.read_page = service.enter_context(PageTask(service.store))
        yield service


class Desk:
    """One batch, and a worker that reads when it is told to."""

    def __init__(self, service):
        self.service, self.http, self.store = service, service.http, service.store
        self.batch, self.name = unique("class/7b"), unique("quiz")
        self.path = f"{API}/batches/{self.batch}"

    def template(self, regions, shade=FORM, name=None, roster=None):
        picture = Picture(np.full((300, 200), shade, np.uint8), 1)
        made = Template(picture, {name: Region(**each) for name, each in regions.items()})
        made = made.with_roster("q1", read_roster(roster)) if roster else made
        return self.store.templates.add(name or self.name, None, made, made.to_bytes()).id

    def read_one(self):
        if lease := self.store.jobs.claim("page", "worker", 600):
            Attempt(self.store, self.service.settings, lease, Event()).run(self.service.read_page)
        return lease

    def work(self):
        while self.read_one():
            pass

    def send(self, *files, **options):
        files = [("file", (f"{n}.png", file)) for n, file in enumerate(files)]
        options = {"batch": self.batch} | (options or {"template": self.name})
        pages = ok(self.http.post(f"{API}/documents", files=files, data=options), 202)["pages"]
        self.work()
        return [page["id"] for page in pages]

    def reread(self, path=None, **options):
        ok(self.http.post(f"{path or self.path}/reread", json=options), 202)
        self.work()
        return ok(self.http.get(f"{self.path}/reread"))

    def sheets(self):
        asked = {"batch": self.batch, "format": "json"}
        return ok(self.http.get(f"{API}/sheets", params=asked))["sheets"]

    def fields(self, sheet=0):
        return self.sheets()[sheet]["fields"]

    def texts(self, sheet=0):
        return {name: (each["text"], each["doubt"]) for name, each in self.fields(sheet).items()}

    def label(self, name, text, sheet=0):
        id = self.fields(sheet)[name]["id"]
        return ok(self.http.put(f"{API}/predictions/{id}/label", json={"label": text}))

    def about(self):
        return ok(self.http.get(f"{API}/piles", params={"batch": self.batch}))["items"][0]

    def models(self):
        entries = ok(self.http.get(f"{API}/predictions", params={"batch": self.batch}))["items"]
        return sorted(entry["model"]["name"] for entry in entries)

    def hands(self):
        """For each reader that has learnt this batch's hand, whether its weights are stored."""
        query = sa.select(sa.func.length(tables.weights.c.data))
        query = query.select_from(tables.versions.join(tables.weights).join(tables.models))
        query = query.where(tables.models.c.batch == self.batch)
        return [bool(size) for [size] in self.store.database.rows(query)]

    def counts(self):
        [found] = ok(self.http.get(f"{API}/batches", params={"search": self.batch}))["items"]
        return [found[name] for name in ("total", "accepted", "doubts", "reviewed")]


@pytest.fixture
def desk(service_without_worker, monkeypatch):
    monkeypatch.setattr(PageReader, "_read_form", read_by_shade)
    monkeypatch.setattr(Recogniser, "read", sevens_in_range)
    monkeypatch.setattr(SheetPrint, "is_recognisable", True)
    return Desk(service_without_worker)


def test_a_mended_template_keeps_every_label_and_entry(desk):
    desk.template({"q1": Q1 | {"max": 5}, "q2": Q2 | {"max": 5}})
    desk.send(plain(FORM))
    labelled, doubt = desk.label("q1", "4"), desk.fields()["q2"]["id"]
    mended = desk.template({"first": Q1, "q2": Q2 | {"max": 9}, "q3": Q3})
    assert [(t["version"], t["newest"]) for t in desk.about()["read_with"]] == [(1, mended)]

    started = ok(desk.http.post(f"{desk.path}/reread", params={"template": desk.name}), 202)
    assert (started["state"], desk.about()["done"]) == ("reading", 0)
    assert refused(desk.http.post(f"{desk.path}/reread"), 409)["code"] == "still_reading"
    desk.work()

    assert desk.texts() == {"first": ("4", None), "q2": ("7", None), "q3": ("7", None)}
    assert desk.fields()["q2"]["id"] == doubt
    now = ok(desk.http.get(f"{API}/predictions/{labelled['id']}"))
    assert now == labelled | {"region": "first"}
    assert desk.counts() == [3, 2, 0, 1]
    about = desk.about()
    assert (about["templates"], about["done"]) == ([mended], 1)
    assert (about["reread"]["state"], about["reread"]["doubts_removed"]) == ("done", 1)


def test_a_label_outlasts_its_field_and_returns_with_it(desk):
    whole = desk.template({"q1": Q1, "q2": Q2, "q3": Q3})
    desk.send(plain(FORM))
    desk.label("q2", "absent")
    assert desk.reread(template=desk.template({"q1": Q1}))["labels_without_field"] == 1
    assert (list(desk.texts()), desk.counts()[0]) == (["q1"], 2)
    assert desk.reread(template=whole)["labels_without_field"] == 0
    assert (desk.texts()["q2"], desk.counts()[0]) == (("absent", None), 3)


def test_a_page_that_the_new_template_does_not_match_stays_as_it_was(desk):
    first = desk.template({"q1": Q1})
    desk.send(plain(FORM), b"no picture")
    desk.label("q1", "4")
    before = desk.sheets()
    result = desk.reread(template=desk.template({"q2": Q2}, OTHER))
    assert [(each["reference"], each["why"]) for each in result["unchanged"]] == [
        ("0.png", "it does not match the template")
    ]
    assert (desk.sheets(), desk.about()["templates"]) == (before, [first])


def test_a_label_or_a_deletion_during_the_reading_is_not_undone(desk, monkeypatch):
    desk.template({"q1": Q1, "q2": Q2, "q3": Q3})
    desk.send(plain(FORM))
    deleted, seen = desk.fields()["q2"]["id"], []

    def interrupted(recogniser, detector, source, fields, *options):
        if not seen:
            desk.label("q1", "4")
            assert desk.http.delete(f"{API}/predictions/{deleted}").status_code == 204
        seen.append(int(source.grey[140, 70]))
        return read_sevens(recogniser, detector, source, fields)

    monkeypatch.setattr(Recogniser, "read", interrupted)
    assert desk.reread()["unchanged"] == []
    assert seen == pytest.approx([FORM, GREY], abs=3)
    assert desk.texts() == {"q1": ("4", None), "q2": ("", "deleted"), "q3": ("7", None)}


def test_deleting_a_labelled_entry_also_erases_the_place_that_its_field_has_moved_to(desk):
    desk.template({"q1": Q1, "q2": Q2})
    [page] = desk.send(plain(FORM))
    id = desk.label("q1", "4")["id"]
    desk.reread(template=desk.template({"q1": Q3, "q2": Q2}))
    assert desk.http.delete(f"{API}/predictions/{id}").status_code == 204
    picture = Image.open(io.BytesIO(desk.http.get(f"{API}/pages/{page}/picture").content))
    shades = [picture.getpixel((70, down)) for down in (40, 140, 240)]
    assert shades == pytest.approx([GREY, FORM, GREY], abs=3)


def test_an_unmatched_page_is_given_its_template_and_typed(desk):
    desk.template({"q1": Q1, "q2": Q2})
    [page] = desk.send(plain(OTHER))
    refused(desk.http.post(f"{API}/pages/{page}/reread", json={"part": 1}), 422)
    desk.reread(f"{API}/pages/{page}", part=0)
    desk.label("q1", "12")
    desk.reread()
    assert desk.texts() == {"q1": ("12", None), "q2": ("", "to_be_typed")}
    assert desk.sheets()[0]["problems"] == []


def test_deleting_a_typed_field_leaves_no_picture_of_its_writing(desk):
    desk.template({"q1": Q1, "q2": Q2})
    [page] = desk.send(plain(OTHER))
    desk.reread(f"{API}/pages/{page}", part=0)
    assert desk.http.get(f"{API}/pages/{page}/picture").status_code == 200
    assert desk.http.delete(f"{API}/predictions/{desk.fields()['q1']['id']}").status_code == 204
    assert desk.http.get(f"{API}/pages/{page}/picture").status_code == 404
    assert desk.label("q2", "4")["label"] == "4"


def test_a_typed_field_is_painted_out_where_a_later_reading_found_it(desk):
    desk.template({"q1": Q1, "q2": Q2})
    [page] = desk.send(plain(OTHER))
    desk.reread(f"{API}/pages/{page}", part=0)
    id = desk.label("q1", "4")["id"]
    desk.reread(template=desk.template({"q1": Q1, "q2": Q2}, OTHER))
    assert desk.http.delete(f"{API}/predictions/{id}").status_code == 204
    picture = Image.open(io.BytesIO(desk.http.get(f"{API}/pages/{page}/picture").content))
    shades = [picture.getpixel((70, down)) for down in (40, 140)]
    assert shades == pytest.approx([GREY, OTHER], abs=3)


def test_only_a_batchs_own_key_or_a_reviewer_has_it_read_again(desk):
    desk.template({"q1": Q1})
    [page] = desk.send(plain(FORM))
    client, reviewer = (
        {"Authorization": f"Bearer {issue(desk.http, role=role)['secret']}"}
        for role in ("client", "reviewer")
    )
    for path in (f"{desk.path}/reread", f"{API}/pages/{page}/reread", f"{desk.path}/spot-check"):
        refused(desk.http.post(path, headers=client), 404)
    refused(desk.http.post(f"{API}/pages/{page}/replace", content=b"x", headers=reviewer), 404)
    ok(desk.http.post(f"{desk.path}/reread", headers=reviewer), 202)
    desk.work()
    refused(desk.http.get(f"{desk.path}/reread", headers=client), 404)


def test_a_deleted_template_reads_on_without_its_roster_until_its_batch_goes(desk):
    def stored():
        query = sa.select(tables.templates.c["summary", "data"]).where(tables.templates.c.id == id)
        return desk.store.database.rows(query)

    id = desk.template({"q1": Q1}, roster=b"id,name\n7,Ann\n918273,Bob\n")
    desk.send(plain(FORM))
    assert desk.http.delete(f"{API}/templates/{desk.name}").status_code == 204
    for reference in (id, desk.name):
        refused(desk.http.get(f"{API}/templates/{reference}"), 404)
    [(summary, data)] = stored()
    assert "918273" not in f"{summary}{Template.from_bytes(data)}"

    about = desk.about()
    assert [each["deleted"] for each in about["read_with"]] == [True]
    desk.send(plain(FORM, 301), template=about["templates"])
    assert desk.reread()["unchanged"] == []
    rows = csv_rows(desk.http.get(f"{API}/sheets", params={"batch": desk.batch}))
    assert [(row["q1"], row["name"]) for row in rows] == [("7", "Ann")] * 2

    assert desk.http.delete(desk.path).status_code == 204
    rereads = tables.rereads.select().where(tables.rereads.c.batch == desk.batch)
    assert (stored(), desk.store.database.rows(rereads)) == ([], [])


@pytest.mark.parametrize("named_by", ["id", "name"])
def test_one_template_is_mended_after_both_were_deleted_and_the_names_stay(desk, named_by):
    back = unique("back")
    desk.template({"q1": Q1}, roster=b"id,name\n7,Ann\n918273,Bob\n")
    desk.template({"q2": Q2}, OTHER, back)
    desk.send(plain(FORM), plain(OTHER), template=[desk.name, back])
    for name in (desk.name, back):
        assert desk.http.delete(f"{API}/templates/{name}").status_code == 204
    mended = desk.template({"q2": Q2, "q3": Q3}, OTHER, back)
    front, replaced = desk.about()["read_with"]
    assert replaced["newest"] == mended

    refused(desk.http.post(f"{desk.path}/reread", json={"template": unique("absent")}), 404)
    assert desk.reread(template=[front[named_by], back])["unchanged"] == []
    [row] = csv_rows(desk.http.get(f"{API}/sheets", params={"batch": desk.batch}))
    assert (row["q1"], row["name"], row["q3"], row["needs_review"]) == ("7", "Ann", "7", "")
    summary = desk.http.get(f"{API}/sheets", params={"batch": desk.batch, "format": "summary"})
    assert ok(summary)["roll_calls"]["q1"]["roster_deleted"]


def test_a_page_is_replaced_only_by_the_same_page_of_its_form(desk):
    back = desk.template({"q2": Q2}, OTHER, unique("back"))
    desk.template({"q1": Q1})
    front, _ = desk.send(plain(FORM), plain(OTHER), template=[desk.name, back])
    desk.label("q1", "4")
    before, path = desk.sheets(), f"{API}/pages/{front}/replace"
    for file, status in ((b"junk", 415), (plain(30), 422), (plain(OTHER), 422), (plain(FORM), 409)):
        refused(desk.http.post(path, files={"file": file}), status)
        assert desk.sheets() == before

    pictures = [Image.open(io.BytesIO(plain(shade, 301))) for shade in (OTHER, FORM)]
    pictures[0].save(file := io.BytesIO(), "TIFF", save_all=True, append_images=pictures[1:])
    new = ok(desk.http.post(path, files={"file": ("new.tif", file.getvalue())}, data={"page": 2}))
    assert (new["id"], new["reference"], new["size"]) == (front, "new.tif", [200, 301])
    assert desk.texts() == {"q1": ("7", None), "q2": ("7", None)}
    assert desk.counts() == [2, 2, 0, 0]


@pytest.fixture
def tables_read(monkeypatch):
    """The layout and the threshold of each reading of tables. Every page has one cell."""
    readings = []

    def read_tables(reader, picture, layout):
        readings.append((layout, reader.min_confidence))
        cell = Field("t1r1c1", corners_of(Q1["box"]), cell=Cell(1, 1, 1))
        table = Table(1, 1, corners=cell.corners)
        return Page(state="read", tables=[table], fields=reader.read_fields(picture, [cell]))

    monkeypatch.setattr(PageReader, "_read_tables", read_tables)
    return readings


@pytest.mark.parametrize("route", ["documents", "tables"])
def test_files_added_as_before_are_read_with_all_of_the_batchs_options(desk, tables_read, route):
    roster = {"columns": ["id", "Name"], "id_column": "id", "rows": [["7", "Ada"]]}
    options = {"max": 9, "columns": {"2-3": {"skip": True}}, "rosters": {"1": roster}, "turn": 90}
    options |= {"min_confidence": 0.5, "batch": desk.batch}
    options |= {"tables": True} if route == "documents" else {}
    first = {"files": {"file": plain(FORM)}, "data": {"options": json.dumps(options)}}
    assert desk.http.post(f"{API}/{route}", **first).is_success
    desk.work()
    [page] = desk.send(plain(FORM, 301), as_before=True)
    desk.reread(f"{API}/pages/{page}", turn=180)  # which is said of that page alone
    desk.send(plain(FORM, 302), as_before=True)
    assert tables_read[0] == tables_read[1] == tables_read[3]
    assert len({page.form for page in desk.store.pages.of_batch(desk.batch, EVERYONES)}) == 1

    def differences(height, **asked):
        sent = {"params": asked | {"batch": desk.batch}, "content": plain(FORM, height)}
        return ok(desk.http.post(f"{API}/documents", **sent), 202)["differs_in"]

    assert differences(303, as_before=True) == []
    assert differences(304, tables=True) == ["constraints", "columns", "rosters", "turn"]
    desk.work()
    assert tables_read[-1] == (Tables(), None)


def test_as_before_follows_a_mended_template_and_only_a_batch_that_the_key_may_see(desk):
    desk.template({"q1": Q1})
    desk.send(plain(FORM), template=desk.name, pages_per_sheet=2)
    desk.reread(template=desk.template({"q1": Q1, "q2": Q2}))
    desk.send(plain(OTHER), plain(FORM, 301), as_before=True)
    assert [(len(s["pages"]), [*s["fields"]]) for s in desk.sheets()] == [
        (2, ["q1", "q2"]),
        (1, ["q1", "q2"]),
    ]

    stranger = {"Authorization": f"Bearer {issue(desk.http, role='client')['secret']}"}
    asked = {"params": {"batch": desk.batch, "as_before": True}, "content": plain(FORM, 302)}
    refused(desk.http.post(f"{API}/documents", headers=stranger, **asked), 404)


def test_a_page_of_tables_stays_turned_until_it_is_replaced(desk, tables_read):
    [page] = desk.send(plain(FORM), tables=True)
    refused(desk.http.post(f"{API}/pages/{page}/reread", json={"turn": 45}), 422)
    desk.reread(f"{API}/pages/{page}", turn=180)
    desk.reread()
    ok(desk.http.post(f"{API}/pages/{page}/replace", files={"file": plain(FORM, 301)}))
    desk.reread()
    assert [layout.turn for layout, _ in tables_read] == ["auto", "180", "180", "auto", "auto"]


def test_of_bare_regions_only_the_boxes_are_kept_and_read_again(desk, monkeypatch):
    seen = []

    def looking(recogniser, detector, source, fields, *options):
        seen.append([int(source.grey[row, 70]) for row in (40, 240)])
        return read_sevens(recogniser, detector, source, fields)

    monkeypatch.setattr(Recogniser, "read", looking)
    upright = np.full((300, 200), FORM, np.uint8)
    upright[20:60, 20:120] = upright[220:260, 20:120] = OTHER
    asked = {"options": json.dumps({"regions": {"q1": Q1}, "turn": 90, "batch": desk.batch})}
    ok(desk.http.post(f"{API}/read", files={"file": png(np.rot90(upright, -1))}, data=asked))
    assert desk.reread()["unchanged"] == []
    assert seen == [[OTHER, OTHER], pytest.approx([OTHER, FORM], abs=3)]

    page = f"{API}/pages/{desk.fields()['q1']['page']}"
    for result in (desk.reread(template=desk.template({"q3": Q3})), desk.reread(page, turn=0)):
        assert "Only its regions were kept" in result["unchanged"][0]["why"]


@pytest.fixture
def lessons(desk, monkeypatch):
    """The labels and the sure readings of each lesson. The desk has two pages, and one label."""
    given = []

    def learn_nothing_new(parent, detector, labelled, sure):
        yield Working("learning the hand", 0, 1)
        given.append([[trial.text for trial in trials] for trials in (labelled, sure)])
        return Lesson(len(labelled), Score(0, 0, 0), Score(1, 1, 0), parent)

    monkeypatch.setattr(learning, "learn_hand", learn_nothing_new)
    desk.template({"q1": Q1, "q2": Q2 | {"max": 5}})
    desk.send(plain(FORM), plain(FORM, 301))
    desk.label("q2", "4")
    return given


def test_a_hand_is_learnt_once_and_reads_its_own_batch_alone(desk, lessons):
    listed = ok(desk.http.get(f"{API}/models"))
    ok(desk.http.post(f"{desk.path}/reread?learn=true"), 202)
    desk.read_one()
    model = ok(desk.http.get(f"{desk.path}/reread"))["learning"]["model"]
    name = model.removesuffix(":1")
    assert ok(desk.http.get(f"{API}/models")) == listed
    refused(desk.http.post(f"{API}/read", params={"model": model}, content=plain(FORM)), 404)
    refused(desk.http.get(f"{API}/models/{name}/versions/1/weights"), 404)
    refused(desk.http.post(f"{API}/models/{name}/promote", json={"version": 1}), 404)
    desk.work()

    assert lessons == [[["4"], ["7", "7"]]]
    assert desk.models() == [name, name, name, "reader"]
    assert len(ok(desk.http.get(f"{API}/predictions", params={"model": model}))["items"]) == 3
    assert desk.reread()["learning"] is None
    assert desk.models() == ["reader"] * 4


def test_a_hands_weights_go_with_its_reread_and_the_rest_with_its_pages(desk, lessons):
    ok(desk.http.post(f"{desk.path}/reread?learn=true"), 202)
    desk.read_one()
    desk.store.erasure.unused()
    assert desk.hands() == [True]
    desk.work()
    assert desk.hands() == [False]

    ok(desk.http.post(f"{desk.path}/reread?learn=true"), 202)  # it learns the very same weights
    desk.read_one()
    assert sorted(desk.hands()) == [False, True]
    while desk.store.erasure.older_than(datetime.now(UTC) + timedelta(days=1)):
        pass
    assert desk.hands() == []


def test_with_too_few_labels_the_batch_is_read_as_before_and_the_reply_says_why(desk):
    desk.template({"q1": Q1})
    desk.send(plain(FORM))
    desk.label("q1", "4")
    result = desk.reread(learn=True)
    assert (result["learning"]["used"], result["unchanged"], desk.hands()) == (False, [], [])
    assert "takes 20 labels" in result["learning"]["why"]
