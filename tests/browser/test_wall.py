"""Confirming many fields at once: doubts, and the sample of a spot check."""

from playwright.sync_api import expect

from tests.browser.batches import StoredBatch, confirm, ready, saved, type_over
from tests.browser.driving import (
    PHONE,
    PHONE_ON_ITS_SIDE,
    assert_usable,
    eventually,
    in_both_browsers,
    press,
)


def pupils(service, *ids):
    return StoredBatch(service, *({"pupil": f"{id}?"} for id in ids))


def texts(page):
    return page.locator(".tile input").evaluate_all("inputs => inputs.map(each => each.value)")


@in_both_browsers
def test_the_wrong_ones_are_typed_over_and_one_key_confirms_the_rest(visit, service):
    batch = pupils(service, 2222, 1111, 2222, 1111, 3333, 1111)
    page = batch.open(visit)
    assert texts(page) == ["1111"] * 3 + ["2222"] * 2 + ["3333"]
    assert_usable(page)
    page.get_by_label("By column").click()
    ready(page)
    assert texts(page) == ["2222", "1111", "2222", "1111", "3333", "1111"]

    press(page, "ArrowRight")
    type_over(page, "7777")  # this Enter ends the typing, and confirms nothing else
    expect(ready(page)).to_contain_text("The other 5 are right")
    assert batch.labels("pupil") == [None, "7777", *[None] * 4]
    press(page, "ArrowRight", "Shift+Enter")
    expect(page.locator(".inspector h2")).to_contain_text("2.pdf")
    type_over(page, "8888")
    press(page, "ArrowRight", "9")
    page.get_by_label("pupil, 5.pdf").click()
    confirm(page)  # it closes that tile's menu, and confirms nothing
    expect(page.locator(".tile-menu")).to_be_hidden()
    expect(ready(page)).to_contain_text("The other 3 are right")
    confirm(page)
    expect(page.get_by_text("That does not fit what this field should hold.")).to_be_visible()
    assert batch.labels("pupil") == ["2222", "7777", "8888", "9", "3333", "1111"]

    press(page, "Control+z")
    eventually(page, lambda: batch.labels("pupil") == [None, "7777", "8888", "9", None, None])


def test_two_reviewers_get_different_fields_and_nothing_unseen_is_confirmed(visit, service):
    batch = pupils(service, *range(1000, 1026))
    phone = batch.open(visit, color_scheme="dark", **PHONE)
    desktop = batch.open(visit)
    assert texts(phone) == [str(id) for id in range(1000, 1020)]
    assert texts(desktop) == [str(id) for id in range(1020, 1026)]

    desktop.route(f"**/{batch.ids[25]['pupil']}/*", lambda route: route.fulfill(status=404))
    desktop.reload()
    expect(ready(desktop)).to_contain_text("The other 5 are right")
    confirm(desktop)
    expect(desktop.locator(".inspector h2")).to_contain_text("25.pdf")

    phone.locator(".tile .ink").first.tap()
    assert_usable(phone)
    phone.get_by_role("button", name="Nothing there").tap()
    phone.set_viewport_size(PHONE_ON_ITS_SIDE["viewport"])
    phone.locator(".tile .ink").nth(1).tap()
    type_over(phone, "4321")
    assert_usable(phone)
    ready(phone).tap()
    expect(phone.locator(".tally")).to_contain_text("1 doubt left")
    expect(phone.locator(".tally")).to_contain_text("Another reviewer has")
    saved(phone)
    assert batch.labels("pupil") == ["", "4321", *map(str, range(1002, 1025)), None]


def test_a_spot_check_ends_in_a_statement_that_the_download_repeats(visit, service):
    batch = StoredBatch(service, {}, {"pupil": ""}, {"pupil": "1111?"})
    page = batch.open(visit)
    page.get_by_role("button", name="Spot check").click()
    assert_usable(page)
    page.get_by_role("button", name="Draw a sample").click()
    expect(page.locator(".tile")).to_have_count(11)
    page.get_by_label("pupil, 1.pdf").fill("2222")
    page.get_by_label("q1, 0.pdf").focus()
    confirm(page)
    saved(page)
    asked = {"batch": batch.name, "format": "summary"}
    check = service.http.get("/api/v1/sheets", params=asked).json()["spot_check"]
    assert (check["checked"], check["wrong"]) == (11, 1)
    expect(page.locator(".statement")).to_have_text(check["statement"])
    page.get_by_role("button", name="Download").click()
    expect(page.get_by_role("dialog")).to_contain_text(check["statement"])
