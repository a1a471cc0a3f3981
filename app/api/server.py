"""Uvicorn's settings, and the one limit that it has none for: a connection that stalls."""

import asyncio
from collections.abc import Sequence

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

MAX_HEAD_BYTES = 2**16
CHECK_SECONDS = 5.0
MAX_STALLS_READING_HEAD = 2  # checks in a row with no progress
MAX_STALLS_SENDING = 12


def server_for(app: ASGIApp, drain_seconds: int, proxies: Sequence[object] = ()) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        http=Connection,  # on h11: httptools drops the body of a request with `Upgrade: h2c`
        h11_max_incomplete_event_size=MAX_HEAD_BYTES,
        lifespan="on",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=bool(proxies),
        forwarded_allow_ips=[str(network) for network in proxies],
        timeout_keep_alive=75,  # longer than proxies keep theirs, so that they close first
        timeout_graceful_shutdown=drain_seconds,
    )
    return uvicorn.Server(config)


class Connection(H11Protocol):
    """Aborts once it stalls. It has one timer, so that a request pays nothing for that."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._schedule_check((None, 0), 0)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _schedule_check(self, seen: tuple[object, int], stalls: int) -> None:
        self._timer = self.loop.call_later(CHECK_SECONDS, self._check, seen, stalls)

    def _check(self, seen: tuple[object, int], stalls: int) -> None:
        unsent = self.transport.get_write_buffer_size()
        is_busy = self.cycle is not None and not self.cycle.response_complete
        # Neither at work nor at rest: half a head, or the rest of a body that was refused.
        waits_for_head = not is_busy and self.timeout_keep_alive_task is None
        now = self.cycle, unsent
        stalls = stalls + 1 if now == seen and (unsent or waits_for_head) else 0
        if stalls < (MAX_STALLS_SENDING if unsent else MAX_STALLS_READING_HEAD):
            self._schedule_check(now, stalls)
        else:
            self.transport.abort()
