"""Checking a batch one field at a time."""

import csv
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from model.pages.form import Form, Part
from model.pages.sums import Sum
from model.schema import Constraints, Table
from tests.browser.batches import StoredBatch, confirm, ready, saved, type_over
from tests.browser.driving import PHONE, assert_usable, eventually, handled, in_both_browsers, press

UNDO = "Control+z"


@in_both_browsers
def test_doubts_a_slip_and_a_failing_sum_are_settled_from_the_keyboard(visit, service):
    batch = StoredBatch(service, {"pupil": "0417?"}, {"q1": "1.5?"}, {"total": "11"})
    page = batch.open(visit)
    title, tally = page.locator(".inspector h2"), page.locator(".tally")
    expect(tally).to_have_text("4 doubts left, of 12 fields")
    confirm(page)
    type_over(page, "75")
    expect(page.get_by_text("These come to 77.5, but total is 10.")).to_be_visible()
    assert_usable(page)

    press(page, "PageUp")
    expect(page.get_by_text("That is outside this field's range.")).to_be_visible()
    confirm(page)  # the paper says 75, which excuses no sum
    saved(page)
    expect(page.get_by_text("These come to 77.5, but total is 10.")).to_be_visible()
    expect(tally).to_have_text("2 doubts left, of 12 fields")
    page.locator(".terms-row").get_by_role("button", name="q1").click()
    type_over(page, "7.5")
    expect(tally).to_have_text("1 doubt left, of 12 fields")
    press(page, "PageDown")
    expect(title).to_contain_text("total 2.pdf")
    expect(page.get_by_role("button", name="The paper says so")).to_be_visible()
    confirm(page)
    expect(tally).to_have_text("No doubt is left, of 12 fields")
    assert batch.entry(2, "total")["insisted"]

    press(page, "ArrowUp", "ArrowUp", "ArrowLeft", "Delete", "Enter")
    eventually(page, lambda: batch.entry(0, "q2")["label"] == "")
    press(page, UNDO)
    eventually(page, lambda: batch.entry(0, "q2")["label"] is None)
    assert (batch.entry(0, "pupil")["label"], batch.entry(1, "q1")["label"]) == ("0417", "7.5")


def test_a_wrong_subtotal_in_a_wrong_total_can_be_settled(visit, service):
    texts = {"a": "1", "b": "2", "subtotal": "5", "c": "4", "total": "80"}
    form = Form(
        parts=[Part(fields=dict.fromkeys(texts, Constraints()))],
        sums=[Sum(parts=("a", "b"), total="subtotal"), Sum(parts=("subtotal", "c"), total="total")],
    )
    page = StoredBatch(service, texts, form=form).open(visit)
    tally = page.locator(".tally")
    for action in ("That is right", "The paper says so", "The paper says so"):
        expect(ready(page)).to_contain_text(action)
        with page.expect_response("**/sheets?*"):
            confirm(page)
        expect(tally).to_have_attribute("aria-busy", "false")
        if page.locator(".why").get_attribute("data-verdict") == "checked":
            press(page, "PageDown")
    expect(tally).to_have_text("No doubt is left, of 5 fields")


def test_any_letter_is_text_and_what_is_typed_needs_no_enter(visit, service):
    mark, pupil = {"q1": "3?", "total": "5.5"}, {"pupil": "1111?"}
    batch = StoredBatch(service, mark, mark, pupil, pupil)
    page = batch.open(visit)
    type_over(page, "X not sat")
    page.locator(".grid td[data-verdict]").nth(5).click()
    page.keyboard.type("u33")
    page.locator(".grid td[data-verdict]").nth(8).click()
    page.keyboard.type("2222")
    page.get_by_role("button", name="Download").click()
    expect(page.get_by_role("dialog")).to_contain_text("2 sums could not be checked")
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    marks = [(row["q1"], "q1" in row["needs_review"]) for row in rows[:2]]
    assert marks == [("X not sat", False), ("u33", True)]
    assert rows[2]["pupil"] == "2222"

    press(page, "Escape")
    page.locator(".grid td[data-verdict]").nth(12).click()
    page.keyboard.type("3333")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    eventually(page, lambda: batch.entry(3, "pupil")["label"] == "3333")


def test_anothers_label_is_shown_and_a_failed_save_moves_nobody(visit, service):
    batch = StoredBatch(service, *[{"pupil": "1111?"}] * 3)
    page = batch.open(visit)
    page.route("**/claims", lambda route: None)  # their replies would bring the news early
    first, second, _ = (each["pupil"] for each in batch.ids)
    service.http.put(f"/api/v1/predictions/{first}/label", json={"label": "2222"})
    service.http.delete(f"/api/v1/predictions/{second}")
    held = []
    page.route("**/labels", lambda route: held.append(route), times=1)
    confirm(page)
    type_over(page, "1112")
    press(page, "4", "5")
    eventually(page, lambda: held)
    held[0].continue_()
    cells = page.locator(".grid td[data-verdict]")
    expect(cells.nth(0)).to_have_text("2222")
    expect(cells.nth(4)).to_have_attribute("data-verdict", "not_a_digit")
    type_over(page, "67")
    expect(page.locator(".why")).to_contain_text("Someone else saved 2222 here first")
    eventually(page, lambda: batch.entry(2, "pupil")["label"] == "4567")
    page.get_by_role("button", name="Download").click()
    expect(page.get_by_role("dialog")).to_contain_text("1 change not saved")
    press(page, "Escape")

    cells.nth(0).click()
    type_over(page, "3")
    eventually(page, lambda: batch.entry(0, "pupil")["label"] == "3")
    press(page, *[UNDO] * 4)
    eventually(page, lambda: batch.entry(2, "pupil")["label"] is None)
    saved(page)
    assert batch.entry(0, "pupil")["label"] == "2222"


def test_an_undo_takes_back_only_ones_own_label_and_blocks_nobody(visit, service):
    batch = StoredBatch(service, *[{"pupil": "1111?"}] * 2)
    page = batch.open(visit)
    page.route("**/claims", lambda route: None)
    first, second = (f"/api/v1/predictions/{each['pupil']}/label" for each in batch.ids)
    for path in (first, second):
        service.http.put(path, json={"label": "3737", "reviewer": "Ann"})
    service.http.delete(second, params={"reviewer": "Ann"})
    type_over(page, "3737")
    type_over(page, "4242")
    eventually(page, lambda: batch.labels("pupil") == ["3737", "4242"])
    press(page, UNDO, UNDO)
    expect(page.locator(".grid [data-verdict=checked]")).to_have_text(["3737"])
    eventually(page, lambda: batch.entry(0, "pupil")["revision"] == 3)
    eventually(page, lambda: batch.labels("pupil") == ["3737", None])


def test_a_click_survives_news_that_comes_while_the_button_is_down(visit, service):
    page = StoredBatch(service, {"pupil": "1111?"}).open(visit)
    held = []
    page.route("**/sheets?*", lambda route: held.append(route), times=1)
    confirm(page)
    eventually(page, lambda: held)
    page.locator(".grid td[data-verdict]").last.hover()
    page.mouse.down()
    with handled(page, held[0].request):
        held[0].continue_()
    page.mouse.up()
    expect(page.locator(".inspector h2")).to_contain_text("total")


def test_labels_outlast_an_outage_a_lost_reply_and_a_reload(visit, service):
    batch = StoredBatch(service, *[{"pupil": "1111?"}] * 3)
    page = batch.open(visit)

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/labels", lose_the_reply, times=1)
    confirm(page)
    expect(page.locator(".grid [data-verdict=checked]")).to_have_count(1)
    saved(page)
    assert batch.entry(0, "pupil")["revision"] == 1
    assert not page.get_by_text("Someone else").count()

    away = {"detail": "The database is away.", "code": "database_unavailable"}
    page.route("**/labels", lambda route: route.fulfill(status=503, json=away))
    confirm(page)
    confirm(page)
    expect(page.get_by_text("2 changes not saved yet")).to_be_visible()
    expect(page.locator(".tally")).not_to_contain_text("No doubt is left")
    warnings = []
    page.once("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    page.reload()
    page.unroute("**/labels")
    eventually(page, lambda: batch.labels("pupil") == ["1111"] * 3)
    assert warnings == ["beforeunload"]


def test_by_touch_marks_are_chosen_and_a_double_tap_confirms_one_field(visit, service):
    fields = {
        "mark": Constraints(),
        "here": Constraints(format="tick"),
        "grade": Constraints(format="bubbles", choices=("A", "B")),
        "room": Constraints(format="text"),
    }
    texts = {"mark": "7?", "here": "?", "grade": "A?", "room": "?"}
    batch = StoredBatch(service, texts, form=Form(parts=(Part(fields=fields),)))
    page = batch.open(visit, **PHONE)
    entry, button = page.locator(".entry input"), ready(page)
    page.get_by_role("button", name="abc").tap()
    expect(entry).to_have_attribute("inputmode", "text")

    page.clock.pause_at(datetime.now(UTC) + timedelta(seconds=1))
    button.tap()
    expect(page.locator(".inspector h2")).to_contain_text("here")
    expect(page.locator(".closeup-slot img")).to_be_visible()
    button.tap(force=True)
    page.clock.resume()
    expect(page.locator(".inspector h2")).to_contain_text("here")

    entry.tap()
    button.tap()
    ready(page)
    page.locator(".others").get_by_role("button", name="B").tap()
    entry.fill("12 14")
    button.tap()
    saved(page)
    assert [batch.entry(0, name)["label"] for name in fields] == ["7", "✓", "B", "12 14"]


def test_emptying_a_column_keeps_its_headings(visit, service):
    rows = [("Pupil#", "1?"), ("Out of#", "20#"), ("Al#", "1?"), ("Bo#", "7"), ("Cy#", "50#")]
    texts = {
        f"t1r{row}c{column}": text
        for row, cells in enumerate(rows, start=1)
        for column, text in enumerate(cells, start=1)
    }
    batch = StoredBatch(service, texts, form=Form(), tables=[Table(rows=5, columns=2)])
    page = batch.open(visit)
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Leave this column empty").click()
    expect(page.locator(".grid td:last-child")).to_have_text(["1", "20", "", "", "50"])
