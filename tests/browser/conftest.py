import os
import re
import shutil
import subprocess
from unittest.mock import patch

import pytest
from playwright.sync_api import expect, sync_playwright

from app.api.factory import WEB
from tests.browser.driving import PATIENCE_MS, Watch
from tests.support.in_process import ListeningService
from tests.support.requirements import lacking

FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--no-proxy-server",
    # inkdigit.test is this computer under a name that browsers do not trust, as on a phone.
    "--host-resolver-rules=MAP inkdigit.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)

STYLE_SHEET = re.compile(r'<link rel="stylesheet" href="(css/.*?)" />')


@pytest.fixture(scope="package", autouse=True)
def _joined_files(tmp_path_factory):
    """Services serve the modules as one file, and the style sheets as another.

    A driven browser spends most of its time on the hundred requests for them. Without esbuild the
    modules stay apart, which is only slower. test_modules.py loads the files as they ship.
    """
    web = shutil.copytree(WEB, tmp_path_factory.mktemp("joined") / "web")
    if esbuild := shutil.which("esbuild"):
        options = ("--bundle", "--format=esm", f"--outfile={web / 'js/main.js'}")
        subprocess.run([esbuild, WEB / "js/main.js", *options], check=True)
    index = (web / "index.html").read_text()
    first, *others = STYLE_SHEET.findall(index)
    (web / first).write_text("".join((web / name).read_text() for name in (first, *others)))
    (web / "index.html").write_text(
        STYLE_SHEET.sub(lambda link: link[0] if link[1] == first else "", index)
    )
    with patch("app.api.factory.WEB", web):
        yield


# Not for the whole session: while Playwright runs, no other test can start an event loop.
@pytest.fixture(scope="package")
def playwright():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as running:
        yield running


@pytest.fixture(scope="package")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="package")
def chromium(playwright, chromium_path, downloads):
    return playwright.chromium.launch(
        executable_path=chromium_path,
        args=FLAGS,
        chromium_sandbox=os.geteuid() != 0,
        downloads_path=downloads,
    )


@pytest.fixture(scope="package")
def firefox(playwright, downloads):
    """The one that people have, over WebDriver BiDi, and not Playwright's own build."""
    path = shutil.which("firefox-esr") or lacking("Firefox", "`apt-get install firefox-esr`")
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=path, downloads_path=downloads
    )


@pytest.fixture
def browser(request):
    """Chromium, unless the test is marked `in_both_browsers`."""
    return request.getfixturevalue(getattr(request, "param", "chromium"))


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    """In this process, with a worker. It is shared: promote nothing shipped."""
    with ListeningService(tmp_path_factory.mktemp("service"), worker=True) as running:
        yield running.wait_until_ready()


@pytest.fixture(scope="package")
def locked(tmp_path_factory):
    """A service with keys, and no worker. It is shared."""
    keys = {"admin_key": "admin-key", "api_keys": "client-key"}
    with ListeningService(tmp_path_factory.mktemp("locked"), **keys) as running:
        yield running.wait_until_ready()


@pytest.fixture
def visit(browser, request):
    """Opens a page. The test fails on a console error or a request to another origin.

    The browser remembers `key`: by default, that of the fixture `service` if the test uses it.
    """
    shared_key = "service" in request.fixturenames and request.getfixturevalue("service").key
    visits = []

    def open_page(url, *, key=shared_key, requests_may_fail=False, **options):
        options = {"viewport": {"width": 1440, "height": 900}, **options}
        page = browser.new_context(reduced_motion="reduce", **options).new_page()
        page.context.set_default_timeout(PATIENCE_MS)
        if key:
            page.context.add_init_script(
                f"if (origin != 'null') localStorage['inkdigit.key'] = '{key}'"
            )
        visits.append((page, Watch(page, url), requests_may_fail))
        page.goto(url)
        page.locator("#version:not(:empty)").wait_for()  # the service has answered
        return page

    yield open_page
    for page, watch, requests_may_fail in visits:
        page.context.close()
        assert not watch.faults
        assert requests_may_fail or not watch.failed_requests
