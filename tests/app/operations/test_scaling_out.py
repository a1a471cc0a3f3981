"""Two API hosts, one of them with two processes, and two workers, sharing only PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.support.load import Load
from tests.support.processes import PATIENT, RunningService, RunningWorker
from tests.support.replies import metric, ok
from tests.support.samples import PIXELS, SMALL_NET, always, unique
from tests.support.waiting import until


@pytest.fixture(scope="module")
def database(shared_postgres):
    return {"database_url": shared_postgres.create_database(lasting=True), **PATIENT}


@pytest.fixture(scope="module")
def hosts(database, tmp_path_factory):
    both = [RunningService(tmp_path_factory.mktemp("host"), workers=n, **database) for n in (2, 1)]
    try:
        yield [host.wait_until_ready() for host in both]
    finally:
        for host in both:
            host.kill()


def test_what_one_host_logs_the_other_can_correct(hosts):
    east, west = (host.http for host in hosts)
    entry = "/api/v1/predictions/" + ok(east.post("/api/v1/predict", json={"pixels": PIXELS}))["id"]
    ok(west.put(f"{entry}/label", json={"label": "7"}))
    assert ok(east.get(entry))["label"] == "7"
    assert ok(east.get("/api/v1/statistics")) == ok(west.get("/api/v1/statistics"))
    assert {file.name for host in hosts for file in host.home.iterdir()} == {"admin.key"}


def test_a_promotion_reaches_every_process_without_a_failed_request(hosts):
    east, west = hosts
    name = unique("moving")
    for digit in (3, 8):
        ok(east.http.post(f"/api/v1/models/{name}/versions", content=always(digit)), 201)

    with Load(east.url, 8, model=name) as eastern, Load(west.url, 2, model=name) as western:
        for version, digit in ((2, 8), (1, 3)):
            eastern.wait_for_answers(20)
            ok(west.http.post(f"/api/v1/models/{name}/promote", json={"version": version}))

            def all_switched(digit=digit):
                recent = eastern.answers[-60:] + western.answers[-20:]
                return {answer["digit"] for answer in recent} == {digit}

            until(all_switched, "every process to switch")

    assert {outcome.status for outcome in eastern.outcomes + western.outcomes} == {200}
    answers = eastern.answers + western.answers
    assert {(answer["model"]["version"], answer["digit"]) for answer in answers} == {(1, 3), (2, 8)}


def test_two_workers_share_the_jobs_of_both_hosts(hosts, database, processes, tmp_path):
    processes += [RunningWorker(tmp_path / name, **database) for name in ("north", "south")]
    until(lambda: all("waiting for jobs" in worker.output for worker in processes), "the workers")
    name = unique("shared")
    ids = []
    for seed, host in enumerate(hosts * 2):
        overrides = {"model": name, "seed": seed, "passes": 1, **SMALL_NET}
        posted = host.http.post("/api/v1/jobs", json={"recipe": "quick", "overrides": overrides})
        ids.append(ok(posted, 201)["id"])

    jobs = [hosts[0].finished_job(id) for id in ids]
    assert {(job["state"], job["attempt"]) for job in jobs} == {("succeeded", 1)}
    assert len({job["worker"] for job in jobs}) == 2
    assert sorted(job["model"]["version"] for job in jobs) == [1, 2, 3, 4]
    assert metric(hosts[1].http, "inkdigit_jobs", state="succeeded") == 4


def test_metrics_and_logs_cover_every_process_of_a_host(hosts):
    east, _ = hosts
    name = unique("counted")
    ok(east.http.post(f"/api/v1/models/{name}/versions", content=always(3)), 201)
    url, body = f"{east.url}/api/v1/predict", {"pixels": PIXELS, "model": name}
    request_ids = []

    def served_by():
        return {line["pid"] for line in east.log_lines if line.get("request_id") in request_ids}

    no_reuse = httpx.Limits(max_keepalive_connections=0)
    with httpx.Client(limits=no_reuse, timeout=120) as http, ThreadPoolExecutor(8) as pool:

        def both_have_served():
            replies = pool.map(lambda _: http.post(url, json=body), range(16))
            request_ids.extend(reply.headers["x-request-id"] for reply in replies)
            return len(served_by()) == 2

        until(both_have_served, "both processes to take a request")

    for _ in range(4):  # whichever process is scraped
        assert metric(east.http, "inkdigit_answers_total", model=name) == len(request_ids)
    route = {"route": "/api/v1/predict"}
    requests = metric(east.http, "inkdigit_requests_total", status="200", **route)
    assert metric(east.http, "inkdigit_request_seconds_count", **route) == requests
    assert len(east.log_lines) == east.output.count("\n")  # every line is JSON
