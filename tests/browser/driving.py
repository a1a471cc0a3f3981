"""Using the page as a person does, and watching what it does meanwhile."""

from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.waiting import until

PATIENCE_MS = 120_000  # only a failing test waits this long

in_both_browsers = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)

# Strokes in the pad's own units, which are 480 by 360.
ONE = [[(240, 60), (238, 180), (236, 300)]]
SEVEN = [[(160, 70), (240, 68), (320, 66), (270, 180), (215, 300)]]
FOUR = [[(200, 60), (175, 140), (155, 210), (240, 208), (330, 205)], [(285, 80), (275, 310)]]
SEVENTY_ONE = [[(110, 110), (210, 108), (150, 260)], [(320, 105), (316, 262)]]

PHONE = {
    "viewport": {"width": 390, "height": 844},
    "device_scale_factor": 3,
    "has_touch": True,
    "is_mobile": True,
}
PHONE_ON_ITS_SIDE = PHONE | {"viewport": {"width": 720, "height": 390}}
MARKUP = "<img src=x onerror=alert(1)>"


class Watch:
    """Collects console errors, exceptions and requests to other origins."""

    def __init__(self, page, url):
        self.faults = []
        self.failed_requests = []  # Chromium logs these by itself, whatever the page does
        self._origin = urlsplit(url).netloc
        page.on("console", self._on_console)
        page.on("pageerror", lambda error: self.faults.append(error.stack or str(error)))
        page.on("request", self._on_request)

    def _on_console(self, message):
        if message.text.startswith("Failed to load resource"):
            self.failed_requests.append(f"{message.location['url']}: {message.text}")
        elif message.type == "error":
            self.faults.append(message.text)

    def _on_request(self, request):
        address = urlsplit(request.url)
        if address.scheme not in ("blob", "data") and address.netloc != self._origin:
            self.faults.append(f"a request to {request.url}")


def eventually(page, condition):
    """`until`, but letting the page's requests and events through meanwhile."""
    return until(lambda: page.wait_for_timeout(1) or condition())


@contextmanager
def handled(page, request):
    """Ends once the page has given the request up, or has read its JSON and acted on it."""
    page.evaluate(
        """url => {
            const {json} = Response.prototype;
            window.isHandled = false;
            Response.prototype.json = async function () {
                const body = await json.call(this);
                if (this.url === url) setTimeout(() => (window.isHandled = true));
                return body;
            };
        }""",
        request.url,
    )
    yield
    eventually(page, lambda: request.failure or page.evaluate("isHandled"))


def expect_answer(page, answer):
    expect(page.get_by_role("status")).to_have_attribute("data-answer", answer)


def on_screen(pad, strokes):
    pad.scroll_into_view_if_needed()
    box = pad.bounding_box()
    scale = box["width"] / 480
    return [[(box["x"] + x * scale, box["y"] + y * scale) for x, y in line] for line in strokes]


def draw(page, strokes, *, pad="Drawing pad", lift=True):
    for stroke in on_screen(page.get_by_label(pad), strokes):
        page.mouse.move(*stroke[0])
        page.mouse.down()
        for point in stroke[1:]:
            page.mouse.move(*point, steps=2)
        if lift:
            page.mouse.up()


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def draw_by_touch(page, strokes):
    for stroke in on_screen(page.get_by_label("Drawing pad"), strokes):
        drag_by_touch(page, *stroke)


def drag_by_touch(page, first, *rest):
    """Real touches, which scroll the page unless what is under them prevents it."""
    devtools = page.context.new_cdp_session(page)

    def touch(kind, *points):
        fingers = [{"x": x, "y": y} for x, y in points]
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    touch("touchStart", first)
    for point in rest:
        touch("touchMove", point)
    touch("touchEnd")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def enter_key(page, key):
    page.get_by_role("dialog").get_by_label("Key").fill(key)
    page.get_by_role("button", name="Use this key").click()


def inked_share(page):
    """How much of the pad's own pixels hold ink."""
    return page.get_by_label("Drawing pad").evaluate(
        """pad => {
            const {data} = pad.getContext("2d").getImageData(0, 0, pad.width, pad.height);
            return data.filter((value, i) => i % 4 == 3 && value > 127).length * 4 / data.length;
        }"""
    )


def choose_files(page, label, files):
    payloads = [{"name": n, "mimeType": "image/png", "buffer": data} for n, data in files.items()]
    page.get_by_label(label, exact=True).set_input_files(payloads)


def upload(page, **files):
    choose_files(page, "Upload", files)


def saved(page, button="Save the template"):
    """Presses the button, and returns the template that it stored."""

    def is_saving(response):
        return response.request.method == "POST" and response.url.endswith(("templates", "designs"))

    with page.expect_response(is_saving) as posted:
        page.get_by_role("button", name=button, exact=True).click()
    assert posted.value.ok, posted.value.text()
    return posted.value.json()


def assert_usable(page):
    """Nothing that axe-core objects to, and nothing wider than the window."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    violations = page.evaluate(
        "async () => (await axe.run({resultTypes: ['violations']})).violations"
    )
    assert not {each["id"]: [node["html"] for node in each["nodes"]] for each in violations}
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
