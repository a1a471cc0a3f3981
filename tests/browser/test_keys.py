"""Keys made on the page, what goes when a key goes, and the pad on another site."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from app.admin_key import sign_in_link
from tests.browser.driving import (
    ONE,
    PATIENCE_MS,
    PHONE,
    SEVEN,
    SEVENTY_ONE,
    assert_usable,
    draw,
    draw_by_touch,
    enter_key,
    eventually,
    expect_answer,
    upload,
)
from tests.support import samples
from tests.support.keys import issue

SHOP = """<!doctype html><html lang="en"><title>A shop</title><link rel="icon" href="data:,">
<meta name="viewport" content="width=device-width">
<script type="module" src="{url}/js/pad/element.js"></script>
<main><h1>A shop</h1>
<form method="dialog"><inkdigit-pad name="count" key="{key}" format="integer" max="80" required
  log batch="orders"></inkdigit-pad><button>Order</button></form></main>"""


@pytest.fixture
def shop(tmp_path):
    """Another origin, which serves `tmp_path`."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def logged(service, **filters):
    return service.http.get("/api/v1/predictions", params=filters).json()["items"]


def test_a_newcomer_draws_with_no_key_and_one_click_opens_the_rest(visit, service):
    page = visit(service.url, key=None)
    draw(page, SEVEN)
    expect_answer(page, "7")
    expect(page.locator(".net header b")).to_have_text(["7", "7"])
    expect(page.get_by_text("Sign in to correct it.")).to_be_visible()
    page.get_by_role("link", name="History").click()
    expect(page.get_by_role("main")).to_contain_text(f"inkdigit keys link --url {service.url}")
    assert_usable(page)
    page.get_by_role("button", name="Sign in").click()

    linked, asked = page.context.new_page(), []
    linked.on("request", lambda request: asked.append(request.url.partition("#")[0]))
    linked.goto(sign_in_link(service.url, service.key))
    expect(linked.get_by_role("link", name="Access")).to_be_visible()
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
    page = visit(f"{locked.url}/#access")
    enter_key(page, "admin-key")
    page.get_by_label("Name", exact=True).fill("The shop")
    page.get_by_label("Role").select_option("public")
    page.get_by_label("Sites").fill("https://shop.example/")
    page.get_by_role("button", name="Make the key").click()
    secret = page.get_by_label("The key “The shop”").input_value()
    headers = {"Authorization": f"Bearer {secret}", "Origin": "https://shop.example"}
    ask = partial(locked.http.post, "/api/v1/predict?log=false", json={"strokes": ONE})
    assert ask(headers=headers).json()["digit"] == 1
    assert_usable(page)

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Revoke The shop").click()
    expect(page.get_by_role("row", name="The shop")).to_contain_text("Revoked")
    assert ask(headers=headers).status_code == 401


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


def test_the_pad_is_a_form_control_on_another_site(browser, locked, shop, tmp_path):
    key = issue(locked.http, role="public", origins=[shop])
    (tmp_path / "index.html").write_text(SHOP.format(url=locked.url, key=key["secret"]))
    page = browser.new_page(**PHONE)
    page.set_default_timeout(PATIENCE_MS)
    page.goto(shop)
    page.evaluate("addEventListener('inkdigit-answer', ({detail}) => (window.heard = detail))")
    pad, typed = page.locator("inkdigit-pad"), page.get_by_role("textbox")

    def submitted():
        return page.evaluate("new FormData(document.forms[0]).get('count')")

    expect(pad).to_have_js_property("validationMessage", "Write or type a number.")
    typed.fill("81")
    expect(pad).to_have_js_property("validationMessage", "The most is 80.")
    draw_by_touch(page, SEVENTY_ONE)
    expect(typed).to_have_value("71")
    assert page.evaluate("heard.value") == 71
    assert_usable(page)

    pad.evaluate("pad => pad.setAttribute('max', 5)")
    expect(page.get_by_role("status")).to_contain_text("Is it")
    assert submitted() == ""
    pad.evaluate("pad => pad.removeAttribute('max')")
    expect(page.get_by_role("status")).to_contain_text("71")
    page.get_by_role("button", name="Clear").tap()
    draw_by_touch(page, SEVEN)
    expect(page.get_by_role("status")).to_have_text("Read as 7.")
    assert submitted() == "7"
    assert not logged(locked, key=key["id"])
    page.get_by_role("button", name="Order").tap()
    [entry] = eventually(page, lambda: logged(locked, key=key["id"]))
    assert (entry["text"], entry["batch"]) == ("7", f"{key['name']}/orders")

    pad.evaluate("pad => pad.setAttribute('key', 'mistyped')")
    draw_by_touch(page, ONE)
    expect(page.get_by_role("status")).to_contain_text("You can type it instead.")
    typed.fill("12")
    assert (submitted(), pad.evaluate("pad => pad.checkValidity()")) == ("12", True)
    page.evaluate("document.forms[0].reset()")
    assert submitted() == ""
    page.close()
