import os
import signal
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import orjson

from tests.support.replies import metric, ok
from tests.support.samples import PIXELS

COUNTS = ("answers_total", "forward_passes_total", "commit_seconds_count")
CALLERS = 8


def counts(service, since=(0, 0, 0)):
    now = (metric(service.http, f"inkdigit_{name}") for name in COUNTS)
    return [after - before for after, before in zip(now, since, strict=True)]


def test_a_lone_request_is_logged_and_counted(service):
    before = counts(service)
    id = ok(service.http.post("/api/v1/predict", json={"pixels": PIXELS}))["id"]
    assert counts(service, before) == [1, 1, 1]
    ok(service.http.get(f"/api/v1/predictions/{id}"))


def test_requests_that_arrive_together_share_passes_and_commits(service):
    before = counts(service)
    with ExitStack() as stack:
        callers = [
            stack.enter_context(closing(HTTPConnection("127.0.0.1", service.settings["port"])))
            for _ in range(CALLERS)
        ]
        for caller in callers:  # so that every connection has been accepted
            caller.request("GET", "/healthz")
            caller.getresponse().read()
        os.killpg(service.popen.pid, signal.SIGSTOP)
        for caller in callers:
            caller.request("POST", "/api/v1/predict", orjson.dumps({"pixels": PIXELS}))
        os.killpg(service.popen.pid, signal.SIGCONT)
        assert [caller.getresponse().status for caller in callers] == [200] * CALLERS
    answers, passes, commits = counts(service, before)
    assert answers == CALLERS
    assert max(passes, commits) <= 2  # the first request may slip in before the stop takes hold
