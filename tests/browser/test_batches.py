"""A batch's files and pages: accounting for them, mending them, and reading them again."""

import csv
import io
import zipfile
from urllib.parse import urlencode

from playwright.sync_api import expect

from model.files.roster import read_roster
from model.pages.form import Form, Part
from model.pages.templates.table import TemplateTable
from model.schema import Constraints, Table
from tests.browser.batches import StoredBatch, ready, saved, type_over
from tests.browser.driving import PHONE, PHONE_ON_ITS_SIDE, assert_usable, choose_files, eventually
from tests.support import forms, samples
from tests.support.replies import csv_rows, ok

FORM = forms.sheet(1)


def add_template(service, name, *fields):
    regions = {field: {"box": FORM.fields[field].box} for field in fields}
    body = {"name": name, "regions": regions, **forms.as_json(FORM)}
    return ok(service.http.post("/api/v1/templates", json=body), 201)


def test_files_that_were_cut_off_or_repeated_are_known_after_the_tab_closes(visit, service):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as members:
        members.writestr("copy.png", b"no picture")
    files = {"first.png": b"no picture", "more.zip": archive.getvalue(), "late.png": b"nor this"}
    page, uploads = visit(f"{service.url}/#documents", requests_may_fail=True), []

    def hold_the_last(route):
        uploads.append(route)
        if len(uploads) <= len(files):  # the first request has their names
            route.continue_()

    page.route("**/api/v1/documents", hold_the_last)
    choose_files(page, "Choose files", files)
    page.get_by_role("button", name="Read 3 files").click()
    eventually(page, lambda: len(uploads) > len(files))

    later = visit(page.url)
    later.get_by_text("1 file sent twice, 2 sheets with a problem").click()
    expect(later.locator(".attention")).to_contain_text("copy.png is the same file as first.png")
    expect(later.locator(".attention")).to_contain_text("late.png")
    later.get_by_role("button", name="Download").click()
    expect(later.get_by_role("dialog")).to_contain_text("1 file not sent")


def test_a_form_keeps_its_own_pages_to_a_sheet_folded_away_or_not(visit, service):
    quiz, other = (add_template(service, samples.unique(name), "q1") for name in ("quiz", "other"))
    page = visit(f"{service.url}/#documents")
    method, summary = page.get_by_label("Read with"), page.locator(".documents form summary")
    method.select_option(quiz["id"])
    summary.click()
    page.get_by_label("Pages to a sheet").fill("3")
    summary.click()
    choose_files(page, "Choose files", {"a.png": b"no picture", "b.png": b"nor this"})
    page.get_by_label("Name of this batch").fill(batch := samples.unique("pages"))
    page.get_by_role("button", name="Read 2 files").click()
    page.get_by_role("button", name="The next page").click()
    expect(page.get_by_text("Page 2 of 2")).to_be_visible()
    [stored] = ok(service.http.get("/api/v1/piles", params={"batch": batch}))["items"]
    assert stored["pages_per_sheet"] == 3

    page.goto(f"{service.url}/#documents")
    page.reload()
    method.select_option(quiz["id"])
    expect(summary).to_have_text("The form has 3 pages")
    method.select_option(other["id"])
    expect(summary).to_have_text("Has the form several pages?")
    expect(page.get_by_label("Pages to a sheet")).to_have_value("")


def test_labels_outlast_a_bad_replacement_a_mended_template_and_its_deletion(visit, service):
    name, batch = samples.unique("quiz"), samples.unique("marks")
    add_template(service, name, "q1")
    files = [("file", ("a.jpg", FORM.encoded(".jpg"))), ("file", ("b.png", samples.picture()))]
    sent = service.http.post(
        "/api/v1/documents", files=files, data={"template": name, "batch": batch}
    )
    forms.finished_document(service.http, ok(sent, 202)["id"])
    url = f"{service.url}/#documents/check?{urlencode({'batch': batch})}"
    page = visit(url, requests_may_fail=True)
    page.on("dialog", lambda dialog: dialog.accept())
    cells = page.locator(".grid td[data-verdict]")
    expect(page.locator(".rereading")).to_contain_text(f"Read with {name}, version 1.")
    ready(page)
    type_over(page, "99")
    choose_files(page, "Replace", {"c.png": b"no picture"})
    expect(page.locator(".whole-page").get_by_role("alert")).to_be_visible()
    expect(cells).to_have_text(["99"])

    page.locator(".grid tbody th").last.click()
    page.get_by_role("button", name="Type its fields").click()
    expect(page.get_by_text("Type what is written.")).to_be_visible()
    assert_usable(page)
    cells.last.click()
    type_over(page, "5")
    saved(page)

    add_template(service, name, "q1", "q2")
    page.reload()
    page.get_by_role("button", name="Read again with the mended template").click()
    expect(page.locator(".rereading")).to_contain_text("Reading again")
    expect(page.locator(".rereading")).to_contain_text("version 2")
    expect(page.locator(".grid thead th")).to_have_text(["Sheet", "q1", "q2"])
    expect(page.locator(".grid [data-verdict=checked]")).to_have_text(["99", "5"])

    service.http.delete(f"/api/v1/templates/{name}")
    choose_files(page, "Add files", {"d.jpg": forms.sheet(2).encoded(".jpg")})
    expect(page.locator(".grid tbody").nth(2).locator("td[data-verdict]")).to_have_count(2)


def test_added_files_are_read_with_the_batchs_columns(visit, service):
    batch = samples.unique("tables")
    options = {"tables": True, "columns": {"2-4": {"skip": True}}, "turn": 0, "batch": batch}
    sent = service.http.post("/api/v1/documents", json=forms.as_json(forms.table()) | options)
    forms.finished_document(service.http, ok(sent, 202)["id"])
    page = visit(f"{service.url}/#documents/check?{urlencode({'batch': batch})}")
    expect(page.locator(".rereading")).to_contain_text("Read as tables.")

    def is_the_files(reply):  # and not that of its name, which goes first as JSON
        return reply.status == 202 and "multipart" in reply.request.headers["content-type"]

    with page.expect_response(is_the_files) as queued:
        choose_files(page, "Add files", {"b.png": forms.table().encoded()})
    forms.finished_document(service.http, queued.value.json()["id"])
    rows = csv_rows(service.http.get("/api/v1/sheets", params={"batch": batch}))
    assert rows[-1]["reference"] == "b.png" and "column 2" not in rows[-1]


def test_learning_the_hand_is_offered_after_enough_labels(visit, service):
    batch = StoredBatch(service, *[{"pupil": "1111?"}] * 30)
    changes = [{"id": ids["pupil"], "label": "1111"} for ids in batch.ids[:19]]
    ok(service.http.post("/api/v1/labels", json={"reviewer": "Ann", "changes": changes}))
    page = batch.open(visit)
    offer = page.get_by_role("button", name="Learn this hand")
    expect(offer).to_be_hidden()
    expect(page.locator(".rereading")).to_contain_text("with no template")
    expect(page.get_by_text("Add files")).to_be_hidden()
    type_over(page, "2222")
    offer.click()
    expect(page.locator(".rereading")).to_contain_text("removed 0 doubts")
    [stored] = ok(service.http.get("/api/v1/piles", params={"batch": batch.name}))["items"]
    assert stored["reread"]["learn"]


def test_on_a_phone_a_page_is_turned_and_read_that_way_up(visit, service):
    cells, tables = {"t1r1c1": "9?", "t1r2c1": "6", "t1r2c2": "6"}, [Table(rows=2, columns=2)]
    page = StoredBatch(service, cells, form=Form(), tables=tables, size=(9, 9)).open(visit, **PHONE)
    again = page.get_by_role("button", name="Read it this way up")
    expect(again).to_be_hidden()
    page.get_by_role("button", name="Turn").tap()
    expect(page.locator(".page-view svg > g")).to_have_attribute(
        "transform", "rotate(-270 4.5 4.5)"
    )
    assert_usable(page)
    with page.expect_response("**/reread") as reply:
        again.tap()
    assert (reply.value.request.post_data_json, reply.value.status) == ({"turn": 270}, 202)


def test_a_dialog_closes_when_its_screen_is_left(visit, service):
    page = StoredBatch(service, {"q1": "7"}).open(visit)
    page.get_by_role("button", name="Download").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    page.goto(f"{service.url}/#history")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_templates_table_has_its_names_and_downloads_in_long_form(visit, service):
    roster = read_roster(b"id,Name\n0412,Ada\n")
    rain = TemplateTable(
        grid=[[(x, y) for x in (0, 20, 40)] for y in (0, 20)],
        rows={"1": {"name": "May"}},
        columns={"1": {"name": "observer", "choices": roster.numbers}, "2": {"name": "mm"}},
    )
    part = Part(fields={"year": Constraints()}, tables={"rain": rain})
    texts = {"year": "1951", "rain.May.observer": "0412", "rain.May.mm": "15?"}
    form = Form(parts=[part], rosters={"rain.observer": roster})
    batch = StoredBatch(service, texts, form=form, tables=[rain.shape])
    page = batch.open(visit, **PHONE_ON_ITS_SIDE)
    expect(page.locator(".inspector h2")).to_contain_text("rain, May, mm")
    expect(page.locator(".grid .detail")).to_have_text(["observer", "mm", "Ada"])
    page.locator(".entry input").fill("1.5")
    page.get_by_role("button", name="Download").tap()
    page.get_by_label("Rows").select_option(label="A row for each value, with its status")
    assert_usable(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").tap()
    *_, row = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    wanted = {"year": "1951", "row": "May", "column": "mm", "value": "1.5", "status": "reviewed"}
    assert row.items() >= wanted.items()
