"""<inkdigit-pad> in the form of another site."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.browser.driving import (
    ONE,
    PATIENCE_MS,
    PHONE,
    SEVEN,
    SEVENTY_ONE,
    assert_usable,
    draw,
    draw_by_touch,
    eventually,
)
from tests.support.keys import issue

SHOP = """<!doctype html><html lang="en"><title>A shop</title><link rel="icon" href="data:,">
<meta name="viewport" content="width=device-width">
<script type="module" src="{url}/js/pad/element.js"></script>
<main><h1>A shop</h1><form {form}>{pads}<button>Order</button></form></main>"""

# A seven with a point at every step of the pen, as a slow hand gives: 7 kB of JSON. Then typed.
WRITE_SLOWLY = """pads => pads.forEach((pad) => {
    const {left, top, width} = pad.getBoundingClientRect();
    const at = (type, x, y, more) => new PointerEvent(
        type, {clientX: left + x * width / 480, clientY: top + y * width / 480, ...more});
    const steps = (length, point) => Array.from({length}, (_, n) => at("pointermove", ...point(n)));
    const bar = steps(140, (n) => [100.3 + 2 * n, 40.3]);
    const stem = steps(150, (n) => [380.3 - n, 40.3 + 2 * n]);
    const coalescedEvents = [...bar, ...bar.toReversed(), ...bar, ...stem];
    pad.dispatchEvent(at("pointerdown", 100.3, 40.3));
    pad.dispatchEvent(at("pointermove", 230, 340, {coalescedEvents}));
    pad.dispatchEvent(at("pointerup", 230, 340));
    const input = pad.getRootNode().querySelector("input");
    input.value = 7;
    input.dispatchEvent(new Event("input"));
})"""


@pytest.fixture
def shop(tmp_path):
    """Another origin, which serves `tmp_path`."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def key(locked, shop):
    return issue(locked.http, role="public", origins=[shop])


@pytest.fixture
def open_shop(browser, locked, shop, key, tmp_path):
    page = browser.new_page(**PHONE | {"device_scale_factor": 1})
    page.set_default_timeout(PATIENCE_MS)

    def open_with(pads, form='action="thanks.html"', url=locked.url):
        markup = SHOP.format(url=url, form=form, pads=pads.replace("KEY", key["secret"]))
        (tmp_path / "index.html").write_text(markup)
        (tmp_path / "thanks.html").write_text("Thank you.")
        page.goto(shop)
        return page

    yield open_with
    page.close()


def logged(service, **filters):
    return service.http.get("/api/v1/predictions", params=filters).json()["items"]


def test_the_pad_is_a_form_control_on_another_site(open_shop, locked, key):
    attributes = 'name="count" key="KEY" format="integer" max="80" required log batch="orders"'
    page = open_shop(f"<inkdigit-pad {attributes}></inkdigit-pad>", form='method="dialog"')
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
    assert entry["label"] is None

    pad.evaluate("pad => pad.setAttribute('key', 'mistyped')")
    draw_by_touch(page, ONE)
    expect(page.get_by_role("status")).to_contain_text("You can type it instead.")
    typed.fill("12")
    assert (submitted(), pad.evaluate("pad => pad.checkValidity()")) == ("12", True)
    page.evaluate("document.forms[0].reset()")
    assert submitted() == ""


def test_a_guess_does_not_come_back_as_an_answer_and_typing_is_logged(open_shop, locked, key):
    page = open_shop(
        '<inkdigit-pad api-key="KEY" max="5" log><input name="count" required></inkdigit-pad>'
    )
    pad, typed = page.locator("inkdigit-pad"), page.get_by_role("textbox")
    expect(pad).to_have_js_property("validationMessage", "Write or type a number.")
    for text, is_valid in {
        "...": False,
        "-": False,
        "3/4": True,
        "19/2": False,
        "4%": True,
    }.items():
        typed.fill(text)
        assert pad.evaluate("pad => pad.checkValidity()") == is_valid, text
    pad.evaluate("pad => (pad.disabled = true)")
    expect(typed).to_be_disabled()
    pad.evaluate("pad => (pad.disabled = false)")

    draw(page, SEVENTY_ONE)
    expect(page.get_by_role("status")).to_contain_text("Is it")
    page.goto(f"{page.url}thanks.html")
    page.go_back()
    expect(pad).to_have_js_property("validationMessage", "Write or type a number.")

    draw(page, SEVEN)
    expect(page.get_by_role("status")).to_contain_text("Is it")
    typed.fill("1")
    page.get_by_role("button", name="Order").tap()
    page.wait_for_url("**/thanks.html?count=1")
    eventually(page, lambda: [each["label"] for each in logged(locked, key=key["id"])] == ["1"])


def test_without_the_script_the_plain_input_is_the_field(open_shop, shop):
    pad = '<inkdigit-pad api-key="KEY"><input name="count" required></inkdigit-pad>'
    page = open_shop(pad, url=f"{shop}/absent")
    assert not page.evaluate("document.forms[0].checkValidity()")
    page.get_by_role("textbox").fill("12")
    page.keyboard.press("Enter")
    page.wait_for_url("**/thanks.html?count=12")


def test_twelve_drawings_are_logged_from_a_page_that_is_closing(open_shop, locked, key):
    page = open_shop('<inkdigit-pad api-key="KEY" mode="digit" log></inkdigit-pad>' * 12)
    page.get_by_label("Drawing pad").evaluate_all(WRITE_SLOWLY)
    page.get_by_role("button", name="Order").tap()
    page.wait_for_url("**/thanks.html*")
    eventually(page, lambda: len(logged(locked, key=key["id"])) == 12)
