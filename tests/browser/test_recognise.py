import base64

import pytest
from playwright.sync_api import expect

from tests.browser.driving import (
    FOUR,
    MARKUP,
    ONE,
    SEVEN,
    SEVENTY_ONE,
    assert_usable,
    draw,
    eventually,
    expect_answer,
    handled,
    in_both_browsers,
    inked_share,
    press,
    upload,
)
from tests.support import samples


@pytest.fixture
def new_entries(service):
    """Lists what has been logged since the test began, oldest first."""

    def log():
        return service.http.get("/api/v1/predictions").json()["items"]

    newest = max((entry["id"] for entry in log()), default="")
    return lambda: [entry for entry in reversed(log()) if entry["id"] > newest]


@in_both_browsers
def test_a_drawn_digit_is_answered_logged_and_corrected(visit, service, new_entries):
    page = visit(service.url)
    draw(page, SEVEN, lift=False)
    status = page.get_by_role("status")
    expect(status.locator(".numeral")).to_have_text("7")
    assert status.get_attribute("data-answer") is None
    assert new_entries() == []

    page.mouse.up()
    expect_answer(page, "7")
    [entry] = eventually(page, new_entries)
    assert (entry["digit"], entry["input"]) == (7, "strokes")
    bars = page.get_by_role("list", name="LeNet-5 distances")
    shown = [float(text) for text in bars.locator("span").all_text_contents()]
    assert shown == pytest.approx(entry["distances"], abs=0.06)
    expect(page.get_by_role("list", name="NNet distances").locator(".nearest b")).to_have_text("7")
    assert_usable(page)

    page.get_by_role("group", name="Correct the answer").get_by_role("button", name="1").click()
    expect(page.get_by_text("Saved as 1.")).to_be_visible()
    assert [(each["id"], each["label"]) for each in new_entries()] == [(entry["id"], "1")]


def test_a_drawing_with_a_long_pause_is_one_entry(visit, service, new_entries):
    page = visit(service.url)
    draw(page, FOUR[:1])
    eventually(page, new_entries)
    with page.expect_response(lambda response: "replaces=" in response.url):
        draw(page, FOUR[1:])
    [entry] = new_entries()
    assert len(service.http.get(f"/api/v1/predictions/{entry['id']}/ink").json()) == 2


def test_undo_clear_and_resizing(visit, service):
    page = visit(service.url)
    draw(page, ONE)
    one = inked_share(page)
    draw(page, SEVEN)
    assert inked_share(page) > 2 * one > 0

    page.keyboard.press("Control+z")
    expect_answer(page, "1")
    pad = page.get_by_label("Drawing pad")
    page.set_viewport_size({"width": 500, "height": 800})
    expect(pad).to_have_js_property("width", round(pad.bounding_box()["width"]))
    assert inked_share(page) == pytest.approx(one, rel=0.1)

    page.keyboard.press("Escape")
    assert inked_share(page) == 0
    expect(page.get_by_role("status")).to_contain_text("Nothing yet")
    page.keyboard.press("Control+z")
    expect_answer(page, "1")


def test_what_is_undone_is_not_logged_and_what_comes_back_is_logged_once(
    visit, service, new_entries
):
    page = visit(service.url)
    page.get_by_role("button", name="A three").click()
    draw(page, FOUR[:1])
    eventually(page, new_entries)
    page.keyboard.press("Control+z")
    expect_answer(page, "3")
    eventually(page, lambda: not new_entries())

    draw(page, SEVEN)
    press(page, "Escape", "Control+z", "Escape")
    draw(page, ONE)
    eventually(page, lambda: [entry["digit"] for entry in new_entries()] == [7, 1])


def test_a_late_reply_does_not_overwrite_a_newer_one(visit, service, new_entries):
    page = visit(service.url)
    held = []
    page.route("**/predict?*", lambda route: held.append(route), times=1)
    page.get_by_role("button", name="A three").click()
    eventually(page, lambda: held)
    page.keyboard.press("Escape")
    draw(page, ONE)
    expect_answer(page, "1")

    request = held[0].request
    late = service.http.post(request.url, json=request.post_data_json).json()
    assert late["digit"] == 3
    with handled(page, request):
        held[0].fulfill(json=late)
    assert page.get_by_role("status").get_attribute("data-answer") == "1"
    eventually(page, new_entries)  # or it would be logged during the next test


def test_uploads_are_one_batch_and_a_refusal_loses_none(visit, service, new_entries):
    page = visit(service.url, requests_may_fail=True, color_scheme="dark")
    files = {f"{MARKUP}.png": samples.picture(), "notes.png": b"no picture"}
    upload(page, **files, **{"one.png": samples.picture(samples.ONE)})
    expect_answer(page, "7")
    expect(page.locator(".boxes rect")).to_have_count(1)
    expect(page.get_by_role("img", name="What the network saw")).to_be_visible()
    expect(page.locator(".uploads bdi")).to_have_text([*files, "one.png"])

    page.get_by_role("button", name="notes.png").click()
    refusal = service.http.post("/api/v1/predict", content=b"no picture").json()["detail"]
    expect(page.get_by_role("status")).to_contain_text(refusal)
    page.get_by_role("button", name="one.png").click()
    expect_answer(page, "1")
    first, second = new_entries()
    assert (first["reference"], second["reference"]) == (f"{MARKUP}.png", "one.png")
    assert first["batch"] == second["batch"] is not None
    assert_usable(page)


def test_an_upload_is_one_entry_through_a_lost_reply_and_a_change_of_mode(
    visit, service, new_entries
):
    page = visit(service.url, requests_may_fail=True)
    page.route("**/predict?*", lambda route: (route.fetch(), route.abort()), times=1)
    upload(
        page, **{"seven.png": samples.picture(), "both.png": samples.picture(samples.SEVENTY_ONE)}
    )
    page.get_by_role("group", name="Correct the answer").get_by_role("button", name="2").click()
    expect(page.get_by_text("Saved as 2.")).to_be_visible()
    page.get_by_role("radio", name="Whole number").check()
    expect(page.locator(".uploads b")).to_have_text(["2", "71"])
    expect(page.get_by_text("Saved as 2.")).to_be_visible()
    wanted = [("predict", "2"), ("read", None)]
    eventually(page, lambda: [(each["route"], each["label"]) for each in new_entries()] == wanted)


def test_emptying_the_list_stops_the_uploads_and_a_hang_is_reported(visit, service):
    page = visit(service.url)
    page.clock.install()
    held = []
    page.route("**/predict?*", lambda route: held.append(route))
    upload(page, **{f"{n}.png": samples.picture() for n in range(3)})
    eventually(page, lambda: held)
    page.clock.fast_forward(45_000)
    expect(page.get_by_text("The service is slow to answer. Saving 3 changes…")).to_be_visible()
    page.get_by_role("button", name="Empty the list").click()
    expect(page.locator(".saving")).to_be_empty()
    page.clock.fast_forward(5_000)
    assert len(held) == 1


def test_pictures_can_be_dropped_and_pasted(visit, service):
    page = visit(service.url)
    send = """([kind, encoded]) => {
        const bytes = Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0));
        const data = new DataTransfer();
        data.items.add(new File([bytes], `${kind}.png`));
        const init = {bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data};
        document.body.dispatchEvent(new (kind == "drop" ? DragEvent : ClipboardEvent)(kind, init));
    }"""
    for kind, strokes, answer in (("drop", samples.SEVEN, "7"), ("paste", samples.ONE, "1")):
        page.evaluate(send, [kind, base64.b64encode(samples.picture(strokes)).decode()])
        expect_answer(page, answer)


def test_several_digits_lead_to_reading_a_whole_number(visit, service, new_entries):
    page = visit(service.url)
    draw(page, SEVENTY_ONE)
    page.get_by_role("button", name="Read it as a whole number").click()
    expect_answer(page, "71")
    expect(page.locator(".boxes text")).to_have_text(["7", "1"])

    page.get_by_label("The number").fill("77")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved as 77.")).to_be_visible()
    wanted = [("read", "77")]
    eventually(page, lambda: [(each["route"], each["label"]) for each in new_entries()] == wanted)
    assert_usable(page)
