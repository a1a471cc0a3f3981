"""A batch's files and pages: accounting for them, mending them, and reading them again."""

import io
import zipfile
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.browser.batches import ready, saved, type_over
from tests.browser.driving import assert_usable, choose_files, eventually
from tests.support import forms, samples
from tests.support.replies import ok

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
