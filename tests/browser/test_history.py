import csv
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.browser.driving import MARKUP, assert_usable, eventually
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

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No entries match")).to_be_visible()
    assert service.http.get(f"/api/v1/predictions/{one['id']}").status_code == 404


def test_a_batch_is_reviewed_from_the_keyboard(visit, service, batch):
    model = samples.unique("sevens")
    service.http.post(f"/api/v1/models/{model}/versions", content=samples.always(7))
    inks = [samples.SEVENTY_ONE, samples.SEVEN, samples.ONE, samples.ONE]
    log(service, batch, [{"strokes": ink} for ink in inks], model=model, min_confidence=0)
    queue = service.http.get("/api/v1/review", params={"batch": batch}).json()["items"]
    assert queue[0]["reason"] == "several_digits"

    def labels():
        return [service.http.get(f"/api/v1/predictions/{e['id']}").json()["label"] for e in queue]

    page = visit(f"{service.url}/#history/review?batch={quote(batch, safe='')}")
    ink = page.get_by_role("img", name="What was written")
    assert ink.locator("path").get_attribute("d").count("M") == len(samples.SEVENTY_ONE)
    assert_usable(page)
    for key in ["7", "1", "Enter", "Enter", "x", "u", "ArrowDown", "x"]:
        page.keyboard.press(key)
    expect(page.get_by_text("That is the end of the queue.")).to_be_visible()
    expect(page.get_by_text("3 reviewed, 1 to go")).to_be_visible()
    eventually(page, lambda: labels() == ["71", "7", None, ""])

    page.get_by_role("link", name="Statistics").click()
    figures = page.locator(".counts", has_text=f"{model}:1").locator("b")
    expect(figures).to_have_text(["4", "75.0%", "75.0%", "66.7%", "50.0%"])
    assert_usable(page)


def test_a_label_that_was_not_saved_comes_back(visit, service, batch):
    log(service, batch, [{"strokes": samples.SEVEN}])
    url = f"{service.url}/#history/review?batch={quote(batch, safe='')}"
    page = visit(url, requests_may_fail=True)
    expect(page.get_by_label("What is written?")).to_be_focused()
    away = {"detail": "The database is away.", "code": "database_unavailable"}
    page.route("**/label", lambda route: route.fulfill(status=503, json=away), times=1)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text(away["detail"])
    expect(page.get_by_text("0 reviewed, 1 to go")).to_be_visible()
    expect(page.get_by_label("What is written?")).to_have_value("7")
