"""PostgreSQL stops, or hangs, under load."""

import os
import time

import pytest

from app.settings import Settings
from tests.support.in_process import ListeningService
from tests.support.load import Load
from tests.support.postgres import Postgres
from tests.support.replies import metric, ok, refused
from tests.support.samples import PIXELS
from tests.support.waiting import until

# Twice the service's deadline; nothing in it behaves differently after that.
OUTAGE_SECONDS = float(os.environ.get("INKDIGIT_TESTS_OUTAGE_SECONDS", 5))


@pytest.fixture(scope="module")
def cluster():
    """Not the shared one, which other services rely on."""
    cluster = Postgres()
    yield cluster
    cluster.destroy()


@pytest.fixture(scope="module")
def services(cluster, tmp_path_factory):
    home, url = tmp_path_factory.mktemp("outages"), cluster.create_database()
    settings = {"database_url": url, "database_timeout": Settings().database_timeout}
    with (
        ListeningService(home, on_log_failure="refuse", **settings) as strict,
        ListeningService(home, on_log_failure="answer", **settings) as lenient,
    ):
        yield strict.wait_until_ready(), lenient.wait_until_ready()


@pytest.mark.parametrize("outage", ["stopped", "frozen"])
def test_an_outage_is_answered_promptly_and_needs_no_restart(cluster, services, outage):
    strict, lenient = services
    unlogged_before = metric(lenient.http, "inkdigit_unlogged_answers_total")
    with (
        Load(strict.url, pause=0.05) as logged,
        Load(strict.url, clients=1, pause=0.05, log=False) as previews,
        Load(lenient.url, clients=2, pause=0.05) as anyway,
    ):
        logged.wait_for_answers(20)
        with getattr(cluster, outage)():
            began = time.monotonic()
            until(lambda: strict.http.get("/readyz").status_code == 503, "readiness to fail")
            refused(strict.http.get("/api/v1/jobs"), 503)
            ok(strict.http.get("/healthz"))
            ok(lenient.http.get("/readyz"))
            assert metric(strict.http, "inkdigit_database_up") == 0
            late = began + OUTAGE_SECONDS
            until(lambda: any(outcome.sent > late for outcome in logged.outcomes), "a late refusal")
            during = [outcome for outcome in logged.outcomes if outcome.sent > began]
            assert any(outcome.sent > began for outcome in previews.outcomes)

        logged.wait_for_answers(20)
        until(lambda: anyway.answers[-1]["id"], "logging to resume")
        until(lambda: strict.http.get("/readyz").status_code == 200, "readiness")

    # These came back while the database was still away, so none of them waited for it.
    assert {outcome.status for outcome in during} == {503}
    assert all(outcome.response.headers["retry-after"] for outcome in during)
    print(f"The slowest refusal took {max(outcome.seconds for outcome in during):.2f} s.")
    assert {outcome.status for outcome in logged.outcomes} == {200, 503}
    assert {outcome.status for outcome in previews.outcomes + anyway.outcomes} == {200}

    unlogged = sum(answer["id"] is None for answer in anyway.answers)
    assert metric(lenient.http, "inkdigit_unlogged_answers_total") - unlogged_before == unlogged > 0
    stored = strict.http.get("/api/v1/predictions", params={"format": "csv"}).text
    assert all(answer["id"] in stored for answer in logged.answers + anyway.answers if answer["id"])


def test_the_first_request_after_a_restart_of_the_database_succeeds(cluster, services):
    strict, _ = services
    ok(strict.http.post("/api/v1/predict", json={"pixels": PIXELS}))
    with cluster.stopped():
        pass
    assert ok(strict.http.post("/api/v1/predict", json={"pixels": PIXELS}))["id"]
