"""Behind a real nginx, and in front of a real PgBouncer."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import psycopg
import pytest
from playwright.sync_api import sync_playwright

from tests.support.daemons import nginx, pgbouncer
from tests.support.in_process import ListeningService, LocalService
from tests.support.replies import ok, refused
from tests.support.samples import PIXELS
from tests.support.waiting import PATIENCE, until


@pytest.fixture
def proxied(tmp_path):
    @contextmanager
    def start(**settings):
        with ListeningService(tmp_path, **settings) as service, nginx(service.url, tmp_path) as at:
            url, trust = at
            with httpx.Client(
                base_url=url, verify=trust, timeout=PATIENCE, trust_env=False
            ) as http:
                yield http

    return start


@pytest.mark.parametrize("settings", [{}, {"trusted_proxies": "127.0.0.0/8"}])
def test_a_proxys_visitors_may_only_recognise(proxied, settings):
    with proxied(**settings) as http:
        refused(http.get("/api/v1/predictions"), 401)
        own = f"https://{http.base_url.netloc.decode()}"
        for origin, status in ((own, 200), ("https://evil.example", 403)):
            reply = http.post(
                "/api/v1/predict", json={"pixels": PIXELS}, headers={"Origin": origin}
            )
            assert reply.status_code == status


def test_the_manuals_recipe_serves_the_api_and_working_offline_docs_under_a_sub_path(
    proxied, chromium_path, caplog
):
    caplog.set_level("INFO", "app.access")
    with proxied(admin_key="secret", trusted_proxies="127.0.0.1") as http:
        refused(http.get("/api/v1/predictions"), 401)
        chain = {"Authorization": "Bearer secret", "X-Forwarded-For": "forged, 192.0.2.7"}
        refused(http.post("/api/v1/predict", content=bytes(2 * 2**20), headers=chain), 415)
        until(
            lambda: any(
                r.facts["visitor"] == "192.0.2.7" for r in caplog.records if r.name == "app.access"
            )
        )

        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=chromium_path, chromium_sandbox=os.geteuid() != 0
            )
            page = browser.new_page(ignore_https_errors=True)
            page.set_default_timeout(1000 * PATIENCE)
            complaints, requests = [], []
            page.on("console", lambda line: line.type == "error" and complaints.append(line.text))
            page.on("request", lambda request: requests.append(request.url))
            page.goto(f"{http.base_url}docs")
            page.locator("[data-path='/api/v1/service']").click()
            with page.expect_response("**/api/v1/service") as tried:
                page.get_by_role("button", name="Execute").click()
            assert (tried.value.url, tried.value.status) == (f"{http.base_url}api/v1/service", 200)
            browser.close()
        assert complaints == []
        assert all(url.startswith((str(http.base_url), "blob:")) for url in requests)


def test_through_a_pooler_in_transaction_mode_every_answer_is_logged(postgres, tmp_path):
    with pgbouncer(postgres, postgres.create_database()) as url:
        with LocalService(tmp_path, database_url=url) as service, ThreadPoolExecutor(4) as clients:

            def answer_and_label(_):
                id = ok(service.http.post("/api/v1/predict", json={"pixels": PIXELS}))["id"]
                return ok(service.http.put(f"/api/v1/predictions/{id}/label", json={"label": "1"}))

            ids = {entry["id"] for entry in clients.map(answer_and_label, range(40))}
            changes = ok(service.http.get("/api/v1/changes"))["items"]
        assert {change["id"] for change in changes} == ids
        assert len(ids) == 40

        with psycopg.connect(url, autocommit=True) as next_client:
            left = "SELECT count(*), current_setting('idle_in_transaction_session_timeout')"
            assert next_client.execute(f"{left} FROM pg_prepared_statements").fetchone() == (0, "0")
