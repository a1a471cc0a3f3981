"""The first visit, keys made on the page, and what goes when a key goes."""

from functools import partial
from itertools import pairwise

from playwright.sync_api import expect

from app.admin_key import sign_in_link
from tests.browser.driving import (
    ONE,
    PHONE,
    PHONE_ON_ITS_SIDE,
    SEVEN,
    assert_usable,
    draw,
    enter_key,
    eventually,
    expect_answer,
    upload,
)
from tests.support import samples
from tests.support.keys import issue


def logged(service, **filters):
    return service.http.get("/api/v1/predictions", params=filters).json()["items"]


def test_a_newcomer_draws_with_no_key_and_one_click_opens_the_rest(visit, service):
    page = visit(service.url, key=None)
    draw(page, SEVEN)
    expect_answer(page, "7")
    expect(page.locator(".net header b")).to_have_text(["7", "7"])
    expect(page.get_by_text("Sign in to correct it.")).to_be_visible()
    expect(page.get_by_role("note")).to_contain_text("that needs no key")
    for phone in (PHONE, PHONE_ON_ITS_SIDE):
        page.set_viewport_size(phone["viewport"])
        page.evaluate("scrollTo(0, 0)")
        expect(page.get_by_label("Drawing pad")).to_be_in_viewport(ratio=1)
    assert_usable(page)
    page.get_by_role("link", name="History").click()
    expect(page.get_by_role("main")).to_contain_text("Lists all that has been read")
    expect(page.get_by_role("main")).to_contain_text(f"inkdigit keys link --url {service.url}")
    assert_usable(page)
    page.get_by_role("button", name="Sign in").click()

    linked, asked = page.context.new_page(), []
    linked.on("request", lambda request: asked.append(request.url.partition("#")[0]))
    linked.goto(sign_in_link(service.url, service.key))
    expect(linked.get_by_role("link", name="Access")).to_be_visible()
    expect(linked.get_by_role("note")).to_contain_text("The link has signed this browser in")
    assert not any(service.key in url for url in [linked.url, *asked])
    expect(page.get_by_role("region", name="The log")).to_be_visible()  # the first tab follows
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_a_link_works_in_an_open_tab_and_a_wrong_one_signs_nobody_out(visit, locked):
    page = visit(locked.url)
    page.goto(sign_in_link(locked.url, "admin-key"))
    expect(page.get_by_role("link", name="Access")).to_be_visible()
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.goto(sign_in_link(locked.url, "stale"))
    expect(page.get_by_role("dialog")).to_contain_text("does not know that key")
    page.reload()
    expect(page.get_by_role("link", name="Access")).to_be_visible()


def test_a_key_is_made_and_revoked(visit, locked):
    page = visit(f"{locked.url}/#access", **PHONE)
    enter_key(page, "admin-key")
    page.get_by_label("Name", exact=True).fill("The shop")
    page.get_by_label("Role").select_option("public")
    page.get_by_label("Sites").fill("https://shop.example/")
    page.get_by_role("button", name="Make the key").click()
    secret = page.get_by_label("The key “The shop”").input_value()
    headers = {"Authorization": f"Bearer {secret}", "Origin": "https://shop.example"}
    ask = partial(locked.http.post, "/api/v1/predict?log=false", json={"strokes": ONE})
    assert ask(headers=headers).json()["digit"] == 1
    expect(page.get_by_label("Role")).to_have_value("client")
    expect(page.get_by_label("Sites")).to_be_hidden()
    revoking = page.get_by_role("button", name="Revoke The shop").bounding_box()
    assert revoking["x"] + revoking["width"] <= page.viewport_size["width"]
    assert_usable(page)

    page.evaluate("document.documentElement.style.fontSize = '200%'")
    links = [link.bounding_box() for link in page.locator(".masthead nav a").all()]
    assert all(b["y"] > a["y"] or b["x"] > a["x"] + a["width"] + 8 for a, b in pairwise(links))
    page.evaluate("document.documentElement.style.fontSize = ''")

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Revoke The shop").click()
    expect(page.get_by_role("row", name="The shop")).to_contain_text("Revoked")
    assert ask(headers=headers).status_code == 401


def test_a_limited_key_is_spared_and_a_revoked_one_takes_its_rows_away(visit, locked):
    key = issue(locked.http, role="reviewer", rate_limit=1000)
    page, asked = visit(locked.url, key=key["secret"], requests_may_fail=True), []
    page.clock.install()
    page.on("request", lambda request: "/predict" in request.url and asked.append(request))
    busy = {"status": 429, "json": {"detail": "The rate is spent.", "code": "rate_limited"}}
    page.route("**/predict?*", lambda route: route.fulfill(**busy), times=1)
    draw(page, SEVEN, lift=False)
    page.clock.fast_forward(1000)
    page.mouse.up()
    expect(page.get_by_role("status")).to_contain_text("Not read")
    page.clock.fast_forward(5000)
    expect(page.locator(".net header b")).to_have_text(["7", "7"])
    assert len(asked) == 3  # the refused one, the answer, and the other network's

    full = {"status": 507, "json": {"detail": "The disk is full.", "code": "full"}}
    page.route("**/predict?*log=true*", lambda route: route.fulfill(**full), times=1)
    page.keyboard.press("Escape")
    expect(page.get_by_role("alert")).to_contain_text("not in the log. The disk is full.")

    upload(page, **{"both.png": samples.picture(samples.SEVENTY_ONE)})
    page.get_by_role("button", name="Read it as a whole number").click()
    expect_answer(page, "71")
    assert [entry["text"] for entry in logged(locked, key=key["id"])] == ["71"]

    page.get_by_role("link", name="History").click()
    page.get_by_label("File or reference").fill("BOTH.p")
    page.keyboard.press("Enter")
    expect(page.locator(".pager")).to_contain_text("Page 1 of 1 · 1 entry")
    page.set_viewport_size(PHONE["viewport"])
    number = page.locator(".log .read")
    one_line = number.bounding_box()["height"]
    number.evaluate("cell => (cell.textContent = '-1234567890.25')")
    assert number.bounding_box()["height"] == one_line
    assert number.evaluate("cell => cell.scrollWidth == cell.clientWidth")
    locked.http.delete(f"/api/v1/keys/{key['id']}")
    page.get_by_label("Verdict").select_option("blank")
    expect(page.get_by_role("dialog")).to_contain_text("Your key no longer works")
    expect(page.locator(".log")).to_have_count(0)


def test_what_one_person_left_is_gone_for_the_next_in_every_tab(visit, locked):
    ann, bob = issue(locked.http), issue(locked.http)
    page = visit(locked.url)
    enter_key(page, ann["secret"])
    other_tab = page.context.new_page()
    other_tab.goto(locked.url)
    enter_key(other_tab, ann["secret"])
    upload(page, **{"private.png": samples.picture()})
    expect_answer(page, "7")
    page.get_by_role("radio", name="Whole number").check()
    expect(page.locator(".boxes text")).to_have_text(["7"])
    draw(page, ONE)

    page.get_by_role("button", name="Key", exact=True).click()
    enter_key(page, "a slip")
    expect(page.get_by_role("dialog")).to_contain_text("does not know that key")
    assert page.evaluate("sessionStorage['inkdigit.key']") == ann["secret"]
    page.on("dialog", lambda dialog: dialog.accept())  # asked only if the service is very slow
    with page.expect_event("load"):
        enter_key(page, bob["secret"])
    expect(page.get_by_role("status")).to_contain_text("Nothing yet")
    assert not page.get_by_text("private.png").count()
    expect(other_tab.get_by_role("dialog")).to_contain_text("needs a key")
    eventually(page, lambda: len(logged(locked, key=ann["id"])) > 1)
    assert [entry["input"] for entry in logged(locked, key=ann["id"])] == ["strokes", "image"]
    assert not logged(locked, key=bob["id"])

    page.get_by_role("button", name="Key", exact=True).click()
    with page.expect_event("load"):
        page.get_by_role("button", name="Forget it").click()
    expect(page.get_by_role("dialog")).to_contain_text("needs a key")
    assert page.evaluate("sessionStorage['inkdigit.key']") is None
