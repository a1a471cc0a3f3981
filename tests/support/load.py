"""Steady load on a service, keeping every outcome."""

import time
from dataclasses import dataclass
from threading import Event, Thread

import httpx

from tests.support.client import plain_http
from tests.support.samples import PIXELS
from tests.support.waiting import until


@dataclass
class Outcome:
    sent: float
    seconds: float
    response: httpx.Response | None  # None: the connection failed

    @property
    def status(self):
        return self.response and self.response.status_code


class Load:
    def __init__(self, url, clients=4, pause=0.0, **options):
        self.outcomes = []
        self._stop = Event()
        work = (url, {"pixels": PIXELS, **options}, pause)
        self._threads = [Thread(target=self._run, args=work) for _ in range(clients)]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        for thread in self._threads:
            thread.join()

    @property
    def answers(self):
        return [outcome.response.json() for outcome in self.outcomes if outcome.status == 200]

    def wait_for_answers(self, count):
        """Until that many more requests, sent from now on, have been answered."""
        now = time.monotonic()
        until(lambda: sum(o.status == 200 and o.sent > now for o in self.outcomes) >= count)

    def _run(self, url, body, pause):
        with plain_http(url) as http:
            while not self._stop.wait(pause):
                sent = time.monotonic()
                try:
                    response = http.post("/api/v1/predict", json=body)
                except httpx.TransportError:
                    response = None
                    self._stop.wait(0.05)
                self.outcomes.append(Outcome(sent, time.monotonic() - sent, response))
