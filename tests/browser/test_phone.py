"""The page on a phone: a touch screen, plain HTTP, a key, and a service that comes and goes."""

from playwright.sync_api import expect

from tests.browser.driving import (
    FOUR,
    ONE,
    PHONE,
    PHONE_ON_ITS_SIDE,
    SEVEN,
    assert_usable,
    drag_by_touch,
    draw_by_touch,
    enter_key,
    eventually,
    expect_answer,
    upload,
)
from tests.support import samples

# Each page, and something that shows once it has its data.
PAGES = {
    "documents": ".shelf",
    "access": ".workshop form",
    "inside/lenet5": ".term",
    "inside/nnet": ".units canvas",
    "history/log": "tbody tr",
    "history/review": ".review li",
    "history/statistics": ".counts",
    "models/train": ".options input",
    "models/versions": ".confusion",
}


def test_with_keys_over_plain_http(visit, locked):
    def fours():
        return locked.http.get("/api/v1/predictions", params={"digit": 4}).json()["items"]

    url = locked.url.replace("127.0.0.1", "inkdigit.test")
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
    assert len(eventually(page, fours)) == 1

    page.get_by_role("link", name="History").tap()
    page.get_by_role("button", name="Enter the key").tap()
    with page.expect_event("load"):
        enter_key(page, "admin-key")
    for name, content in PAGES.items():
        page.goto(f"{url}/#{name}")
        expect(page.locator(content).first).to_be_visible()
        assert_usable(page)


def test_a_drawing_outlasts_the_service_being_down(visit, start_here):
    service = start_here()
    page = visit(service.url, key=service.key, requests_may_fail=True, **PHONE)
    draw_by_touch(page, ONE)
    expect_answer(page, "1")
    page.get_by_role("button", name="Clear").tap()
    eventually(page, lambda: service.http.get("/api/v1/predictions").json()["items"])

    service.close()
    draw_by_touch(page, SEVEN)
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(page.get_by_role("status")).to_contain_text("Not read")
    assert page.get_by_role("status").get_attribute("data-answer") is None

    page.get_by_role("button", name="Clear").tap()
    draw_by_touch(page, FOUR)
    expect(page.get_by_text("not saved yet")).to_be_visible()

    service = start_here(port=service.address[1])
    expect_answer(page, "4")
    expect(page.get_by_role("alert")).to_have_count(0)

    def digits():
        return [entry["digit"] for entry in service.http.get("/api/v1/predictions").json()["items"]]

    eventually(page, lambda: digits() == [4, 7, 1])


def test_a_tap_straight_after_a_quick_stroke_is_not_lost(visit, service):
    page = visit(service.url, **PHONE)
    draw_by_touch(page, FOUR)
    page.get_by_role("link", name="Inside", exact=True).tap()
    expect(page).to_have_title("Inside · inkdigit")


def test_on_its_side_the_pad_and_the_answer_are_in_sight_and_a_photo_is_safe(visit, service):
    page = visit(service.url, requests_may_fail=True, **PHONE_ON_ITS_SIDE)
    draw_by_touch(page, SEVEN)
    expect_answer(page, "7")
    for part in (
        page.get_by_label("Drawing pad"),
        page.get_by_role("status"),
        page.locator(".tools"),
    ):
        expect(part).to_be_in_viewport(ratio=1)
    assert_usable(page)

    upload(page, **{"seven.png": samples.picture(), "notes.png": b"no picture"})
    expect(page.get_by_role("button", name="1 file could not be read")).to_be_in_viewport()
    paper = page.locator(".sheet").bounding_box()
    middle = paper["x"] + paper["width"] / 2
    drag_by_touch(page, *((middle, paper["y"] + down) for down in (200, 150, 100, 50)))
    eventually(page, lambda: page.evaluate("scrollY") > 0)
    expect(page.get_by_role("img", name="seven.png")).to_be_attached()
