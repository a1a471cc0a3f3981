import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driving import PATIENCE_MS, Watch
from tests.support.processes import PATIENT, RunningService

FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--no-proxy-server",
    # inkdigit.test is this computer under a name that browsers do not trust, as on a phone.
    "--host-resolver-rules=MAP inkdigit.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


# Not for the whole session: while Playwright runs, no other test can start an event loop.
@pytest.fixture(scope="module")
def browser(chromium_path):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium_path, args=FLAGS, chromium_sandbox=os.geteuid() != 0
        )


@pytest.fixture(scope="session")
def locked(tmp_path_factory):
    """A service with keys, and no worker. It is shared."""
    keys = {"admin_key": "admin-key", "api_keys": "client-key"}
    running = RunningService(tmp_path_factory.mktemp("locked"), **keys, **PATIENT)
    try:
        yield running.wait_until_ready()
    finally:
        running.kill()


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails on a console error or a request to another origin."""
    visits = []

    def open_page(url, *, requests_may_fail=False, **options):
        options = {"viewport": {"width": 1440, "height": 900}, **options}
        page = browser.new_context(reduced_motion="reduce", **options).new_page()
        page.context.set_default_timeout(PATIENCE_MS)
        visits.append((page, Watch(page, url), requests_may_fail))
        page.goto(url)
        page.locator("#version:not(:empty)").wait_for()  # the service has answered
        return page

    yield open_page
    for page, watch, requests_may_fail in visits:
        page.context.close()
        assert not watch.faults
        assert requests_may_fail or not watch.failed_requests
