import csv
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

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
    press(page, "7", "1", "Enter", "Enter", "x", "u", "ArrowDown", "x")
    expect(page.get_by_text("That is the end of the queue.")).to_be_visible()
    expect(page.get_by_text("3 reviewed, 1 to go")).to_be_visible()
    eventually(page, lambda: labels() == ["71", "7", None, ""])

    page.get_by_role("link", name="Statistics").click()
    figures = page.locator(".counts", has_text=f"{model}:1").locator("b")
    expect(figures).to_have_text(["4", "75.0%", "75.0%", "66.7%", "50.0%"])
    assert_usable(page)


def test_a_failed_save_neither_moves_the_queue_nor_overwrites_another(visit, service, batch):
    log(service, batch, [{"strokes": samples.SEVEN}] * 3)
    queue = service.http.get("/api/v1/review", params={"batch": batch}).json()["items"]
    taken, deleted, last = (f"/api/v1/predictions/{entry['id']}" for entry in queue)
    page = visit(
        f"{service.url}/#history/review?batch={quote(batch, safe='')}", requests_may_fail=True
    )
    expect(page.get_by_role("img", name="What was written")).to_be_visible()
    service.http.put(f"{taken}/label", json={"label": "1"})
    service.http.delete(deleted)
    held = []
    page.route("**/label", lambda route: held.append(route), times=1)
    press(page, "Enter", "Enter", "4", "5")
    expect(page.get_by_text("0 reviewed, 2 being saved, 1 to go")).to_be_visible()
    eventually(page, lambda: held)
    held[0].continue_()
    expect(page.locator(".neighbours .mishap")).to_have_text(["1", "7"])
    press(page, "6", "7", "Enter")
    expect(page.get_by_text("2 reviewed, 0 to go")).to_be_visible()
    assert [service.http.get(path).json()["label"] for path in (taken, last)] == ["1", "4567"]


def test_the_list_of_batches_keeps_the_keyboard_and_a_held_key_acts_once(visit, service, batch):
    for name in (batch, f"{batch} newer"):
        log(service, name, [{"strokes": samples.SEVEN}] * 3)
    page = visit(f"{service.url}/#history/review?batch=absent")
    expect(page.get_by_text("There is no batch of this name.")).to_be_visible()
    page.get_by_label("Batch").press("Home")
    for _ in range(2):
        press(page, "ArrowDown")
        expect(page.get_by_text("0 reviewed, 3 to go")).to_be_visible()
    page.reload()
    expect(page.get_by_label("Batch")).to_have_value(batch)
    expect(page.get_by_label("What is written?")).to_have_value("7")
    for _ in range(3):
        page.keyboard.down("X")
    expect(page.get_by_text("1 reviewed, 2 to go")).to_be_visible()
