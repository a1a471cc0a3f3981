import csv
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.browser.batches import confirm, ready, saved, type_over
from tests.browser.driving import MARKUP, assert_usable, eventually, press
from tests.support import samples


@pytest.fixture
def batch():
    return samples.unique(f"{MARKUP} a/b&c")


def log(service, batch, items, **options):
    body = {"items": items, "batch": batch, **options}
    return service.http.post("/api/v1/predict/batch", json=body).json()["results"]


def test_the_log_filters_pages_deletes_and_downloads(visit, service, batch):
    sevens = [{"strokes": samples.SEVEN, "reference": f"seven-{n}"} for n in range(21)]
    *_, one = log(service, batch, [*sevens, {"strokes": samples.ONE, "reference": MARKUP}])
    service.http.put(f"/api/v1/predictions/{one['id']}/label", json={"label": "<b>2</b>"})

    page = visit(f"{service.url}/#history")
    page.get_by_label("Batch").select_option(batch)
    rows = page.locator("tbody tr")
    expect(rows).to_have_count(20)
    expect(rows.first).to_contain_text(f"Really <b>2</b>{MARKUP}{batch}")
    expect(rows.first.get_by_role("img")).to_have_js_property("naturalWidth", 28)
    assert_usable(page)
    page.get_by_role("button", name="Older").click()
    expect(rows.locator(".source > bdi")).to_have_text(["seven-1", "seven-0"])

    page.get_by_role("combobox", name="Review").select_option("Corrected")
    expect(rows).to_have_count(1)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    lines = download.value.path().read_text("utf-8-sig").splitlines()
    assert [row["id"] for row in csv.DictReader(lines)] == [one["id"]]

    page.get_by_role("button", name="Change").click()
    press(page, "3", "Enter")
    expect(rows).to_contain_text("Really 3")

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No entries match")).to_be_visible()
    assert service.http.get(f"/api/v1/predictions/{one['id']}").status_code == 404


def test_a_batch_with_no_pages_is_reviewed_on_the_checking_screen(visit, service, batch):
    model = samples.unique("sevens")
    service.http.post(f"/api/v1/models/{model}/versions", content=samples.always(7))
    inks = [samples.SEVENTY_ONE, samples.SEVEN, samples.ONE, samples.ONE]
    results = log(service, batch, [{"strokes": ink} for ink in inks], model=model, min_confidence=0)

    def labels():
        return [service.http.get(f"/api/v1/predictions/{e['id']}").json()["label"] for e in results]

    page = visit(f"{service.url}/#history/review?batch={quote(batch, safe='')}")
    ink = page.get_by_role("img", name="What was written")
    assert ink.locator("path").get_attribute("d").count("M") == len(samples.SEVENTY_ONE)
    assert_usable(page)
    type_over(page, "71")
    press(page, "ArrowDown")
    confirm(page)
    press(page, "ArrowDown", "ArrowDown", "Delete", "Enter")
    expect(page.get_by_text("No doubt is left, of 4 fields")).to_be_visible()
    eventually(page, lambda: labels() == ["71", "7", None, ""])

    page.locator("a.back").click()
    page.get_by_label("Find a batch").fill(batch)
    expect(page.locator(".review li")).to_have_text([f"{batch}3 of 4 reviewed"])
    assert_usable(page)
    page.get_by_role("link", name="Statistics").click()
    figures = page.locator(".counts", has_text=f"{model}:1").locator("b")
    expect(figures).to_have_text(["4", "75.0%", "75.0%", "66.7%", "50.0%"])
    assert_usable(page)


def test_an_entry_in_no_batch_is_held_to_its_range_and_a_held_key_acts_once(visit, locked):
    for entry in locked.http.get("/api/v1/review", params={"limit": 200}).json()["items"]:
        locked.http.delete(f"/api/v1/predictions/{entry['id']}")
    body = {"strokes": samples.SEVEN, "max": 20}
    ids = [locked.http.post("/api/v1/read", json=body).json()["id"] for _ in range(3)]

    def labels():
        return [locked.http.get(f"/api/v1/predictions/{id}").json()["label"] for id in ids]

    page = visit(f"{locked.url}/#history/review", key="admin-key")
    page.get_by_role("link", name="Entries in no batch").click()
    ready(page)
    type_over(page, "177")
    expect(page.get_by_role("alert")).to_contain_text("'177' is out of range")
    assert labels() == [None] * 3
    press(page, "PageUp")
    type_over(page, "177")
    for _ in range(3):
        ready(page)
        page.keyboard.down("Enter")
    expect(page.locator(".tally")).to_have_text("1 to review")
    saved(page)
    assert labels() == ["177", "7", None]

    page.goto(f"{locked.url}/#history/log")
    page.get_by_role("button", name="Change").first.click()
    type_over(page, "21")
    expect(page.get_by_role("dialog")).to_contain_text("'21' is out of range")
    assert labels()[-1] is None
    press(page, "Enter")
    eventually(page, lambda: labels()[-1] == "21")
