"""Checking a pile whose readings are put straight into the store, so that they are known."""

from contextlib import closing
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from app.settings import Settings
from app.store import Store
from app.store.ids import new_id
from app.store.pages import NewPages
from app.store.uploads import Instructions
from model.schema import Page
from tests.browser.driving import assert_usable, eventually, handled, in_both_browsers, press
from tests.support.forms import GOOD, MARKS, log_page
from tests.support.samples import unique


@pytest.fixture
def pile(visit, service):
    """Opens a pile of these sheets. Returns the page, and each sheet's entries by field."""

    def open_pile(*sheets):
        batch = unique("a/b&c")
        with closing(Store(Settings(home=service.home).database)) as store:
            ids = [
                log_page(store, GOOD | texts, name=f"{n}.pdf", number=1, batch=batch)
                for n, texts in enumerate(sheets)
            ]
            first = Page(id=new_id(), reference="0.pdf", number=1, digest="0.pdf")
            how = Instructions(templates=(), model="reader", method="sdnn", min_confidence=None)
            store.uploads.add(NewPages(batch, MARKS, [first]), how)
        url = f"{service.url}/#documents/check?{urlencode({'batch': batch})}"
        page = visit(url, requests_may_fail=True)
        expect(page.get_by_label("What is written?")).to_be_focused()
        return page, ids

    return open_pile


@pytest.fixture
def entry(service):
    return lambda id: service.http.get(f"/api/v1/predictions/{id}").json()


@in_both_browsers
def test_doubts_a_slip_and_a_failing_sum_are_settled_from_the_keyboard(pile, entry):
    page, ids = pile({"pupil": "0417?"}, {"q1": "1.5?"}, {"total": "11"})
    title, tally = page.locator(".inspector h2"), page.locator(".tally")
    expect(tally).to_have_text("4 doubts left, of 12 fields")
    press(page, "Enter", "7", "5", "Enter")
    expect(page.get_by_text("These come to 77.5, but total is 10.")).to_be_visible()
    assert_usable(page)

    press(page, "Shift+N")
    expect(page.get_by_text("That is outside this field's range.")).to_be_visible()
    press(page, "7", ".", "5", "Enter")
    expect(tally).to_have_text("1 doubt left, of 12 fields")
    press(page, "n")
    expect(title).to_contain_text("total 2.pdf")
    expect(page.get_by_role("button", name="The paper says so")).to_be_visible()
    press(page, "Enter")
    expect(tally).to_have_text("No doubt is left, of 12 fields")
    assert entry(ids[2]["total"])["insisted"]

    press(page, "ArrowUp", "ArrowUp", "ArrowLeft", "x")
    eventually(page, lambda: entry(ids[0]["q2"])["label"] == "")
    press(page, "u")
    eventually(page, lambda: entry(ids[0]["q2"])["label"] is None)
    assert [entry(id)["label"] for id in (ids[0]["pupil"], ids[1]["q1"])] == ["0417", "7.5"]


def test_anothers_label_is_shown_and_a_failed_save_moves_nobody(pile, entry, service):
    page, ids = pile(*[{"pupil": "1111?"}] * 3)
    first, second, third = (each["pupil"] for each in ids)
    service.http.put(f"/api/v1/predictions/{first}/label", json={"label": "2222"})
    service.http.delete(f"/api/v1/predictions/{second}")
    held = []
    page.route("**/label", lambda route: held.append(route), times=1)
    press(page, "Enter", "Enter", "4", "5")
    eventually(page, lambda: held)
    held[0].continue_()
    cells = page.locator(".grid td[data-verdict]")
    expect(cells.nth(0)).to_have_text("2222")
    expect(cells.nth(4)).to_have_attribute("data-verdict", "not_a_digit")
    press(page, "6", "7", "Enter")
    expect(page.locator(".why")).to_contain_text("Someone else saved 2222 here first")
    eventually(page, lambda: entry(third)["label"] == "4567")
    page.get_by_role("button", name="Download").click()
    expect(page.get_by_role("dialog")).to_contain_text("1 change not saved")
    press(page, "Escape")

    cells.nth(0).click()
    press(page, "3", "Enter")
    eventually(page, lambda: entry(first)["label"] == "3")
    press(page, "u", "u", "u")
    eventually(page, lambda: entry(third)["label"] is None)
    eventually(page, lambda: page.evaluate("sessionStorage['inkdigit.labels']") == "[]")
    assert entry(first)["label"] == "2222"


def test_a_click_survives_news_that_comes_while_the_button_is_down(pile):
    page, _ = pile({"pupil": "1111?"})
    held = []
    page.route("**/sheets?*", lambda route: held.append(route), times=1)
    press(page, "Enter")
    eventually(page, lambda: held)
    page.locator(".grid td[data-verdict]").last.hover()
    page.mouse.down()
    with handled(page, held[0].request):
        held[0].continue_()
    page.mouse.up()
    expect(page.locator(".inspector h2")).to_contain_text("total")


def test_labels_outlast_an_outage_a_lost_reply_and_a_reload(pile, entry):
    page, ids = pile(*[{"pupil": "1111?"}] * 3)

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/label", lose_the_reply, times=1)
    press(page, "Enter")
    expect(page.locator(".grid [data-verdict=checked]")).to_have_count(1)
    eventually(page, lambda: page.evaluate("sessionStorage['inkdigit.labels']") == "[]")
    assert entry(ids[0]["pupil"])["revision"] == 1
    assert not page.get_by_text("Someone else").count()

    away = {"detail": "The database is away.", "code": "database_unavailable"}
    page.route("**/label", lambda route: route.fulfill(status=503, json=away))
    press(page, "Enter", "Enter")
    expect(page.get_by_text("2 changes not saved yet")).to_be_visible()
    expect(page.locator(".tally")).not_to_contain_text("No doubt is left")
    warnings = []
    page.once("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    page.reload()
    page.unroute("**/label")
    eventually(page, lambda: all(entry(each["pupil"])["label"] == "1111" for each in ids))
    assert warnings == ["beforeunload"]


def test_a_download_says_how_many_sums_could_not_be_checked(pile):
    page, _ = pile({"q1": "?"})
    page.get_by_role("button", name="Download").click()
    expect(page.get_by_role("dialog")).to_contain_text("1 sum could not be checked")
