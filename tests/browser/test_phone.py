"""The page on a phone: a touch screen, plain HTTP, a key, and a service that comes and goes."""

from playwright.sync_api import expect

from tests.browser.driving import (
    FOUR,
    ONE,
    PHONE,
    SEVEN,
    assert_usable,
    draw_by_touch,
    eventually,
    expect_answer,
)

# Each page, and something that shows once it has its data.
PAGES = {
    "inside/lenet5": ".term",
    "inside/nnet": ".units canvas",
    "history/log": "tbody tr",
    "history/review": ".original > *",
    "history/statistics": ".counts",
    "models/train": ".options input",
    "models/versions": ".confusion",
}


def enter_key(page, key):
    page.get_by_role("dialog").get_by_label("Key").fill(key)
    page.get_by_role("button", name="Use this key").tap()


def test_with_keys_over_plain_http(visit, start_service):
    service = start_service(admin_key="admin-key", api_keys="client-key")
    url = service.url.replace("127.0.0.1", "inkdigit.test")
    page = visit(url, color_scheme="dark", **PHONE)
    assert not page.evaluate("isSecureContext")

    enter_key(page, "a guess")
    expect(page.get_by_role("alert")).to_have_text("The service does not know that key.")
    assert_usable(page)
    enter_key(page, "client-key")
    expect(page.get_by_role("dialog")).to_be_hidden()

    pad = page.get_by_label("Drawing pad")
    assert pad.evaluate("pad => pad.width") == 3 * pad.bounding_box()["width"]
    draw_by_touch(page, [stroke[::-1] for stroke in FOUR])  # upwards, as one scrolls down
    expect_answer(page, "4")
    assert page.evaluate("scrollY") == 0
    expect(page.get_by_label("Camera")).to_have_attribute("capture", "environment")
    assert_usable(page)

    page.get_by_role("link", name="Inside", exact=True).tap()
    expect(page.get_by_text("Seeing the weights takes the admin key.")).to_be_visible()
    [entry] = eventually(page, lambda: service.http.get("/api/v1/predictions").json()["items"])
    assert entry["digit"] == 4

    page.get_by_role("link", name="History").tap()
    page.get_by_role("button", name="Enter the key").tap()
    enter_key(page, "admin-key")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.reload()
    for name, content in PAGES.items():
        page.goto(f"{url}/#{name}")
        expect(page.locator(content).first).to_be_visible()
        assert_usable(page)


def test_a_drawing_outlasts_the_service_being_down(visit, start_service):
    service = start_service()
    page = visit(service.url, requests_may_fail=True, **PHONE)
    draw_by_touch(page, ONE)
    expect_answer(page, "1")
    page.get_by_role("button", name="Clear").tap()
    eventually(page, lambda: service.http.get("/api/v1/predictions").json()["items"])

    service.kill()
    draw_by_touch(page, SEVEN)
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(page.get_by_role("status")).to_contain_text("Not read")
    assert page.get_by_role("status").get_attribute("data-answer") is None

    service = start_service(port=service.settings["port"])
    expect_answer(page, "7")
    expect(page.get_by_role("alert")).to_have_count(0)

    def digits():
        return [entry["digit"] for entry in service.http.get("/api/v1/predictions").json()["items"]]

    eventually(page, lambda: digits() == [7, 1])


def test_a_tap_straight_after_a_quick_stroke_is_not_lost(visit, service):
    page = visit(service.url, **PHONE)
    draw_by_touch(page, FOUR)
    page.get_by_role("link", name="Inside", exact=True).tap()
    expect(page).to_have_title("Inside · inkdigit")
