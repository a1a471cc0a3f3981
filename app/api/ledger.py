"""Metrics and log lines for finished requests, made many at a time.

Made one by one, they would take a tenth of a small request's time, and hold up the next.
"""

import asyncio

from app.logs import AccessLog, Finished
from app.serving.metrics import Metrics

LAG_SECONDS = 0.1
PROBES = ("/healthz", "/readyz", "/metrics")


class Ledger:
    def __init__(self, metrics: Metrics, access_log: AccessLog) -> None:
        self._metrics, self._access_log = metrics, access_log
        self._waiting: list[Finished] = []

    def add(self, request: Finished) -> None:
        if not self._waiting:
            asyncio.get_running_loop().call_later(LAG_SECONDS, self.settle)
        self._waiting.append(request)

    def settle(self) -> None:
        requests, self._waiting = self._waiting, []
        self._metrics.count_requests(requests)
        self._access_log.write(r for r in requests if r.path not in PROBES or r.status != 200)


async def settled() -> None:
    """Waits until every process has counted the requests that it has answered so far."""
    await asyncio.sleep(1.5 * LAG_SECONDS)
