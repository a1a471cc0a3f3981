"""Uvicorn's settings, and the one limit that it has none for: a connection that stalls."""

import asyncio
from collections.abc import Sequence

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

MAX_HEAD_BYTES = 2**16
LOOK_SECONDS = 5.0
LOOKS_FOR_A_HEAD = 2
LOOKS_FOR_A_READER = 12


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
    """One timer for its whole life, so that a request pays nothing for it."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._watch((None, 0), 0)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _watch(self, seen: tuple[object, int], looks: int) -> None:
        self._timer = self.loop.call_later(LOOK_SECONDS, self._look, seen, looks)

    def _look(self, seen: tuple[object, int], looks: int) -> None:
        unsent = self.transport.get_write_buffer_size()
        in_hand = self.cycle is not None and not self.cycle.response_complete
        # Neither at work nor at rest: half a head, or the rest of a body that was refused.
        waits_for_head = not in_hand and self.timeout_keep_alive_task is None
        now = self.cycle, unsent
        looks = looks + 1 if now == seen and (unsent or waits_for_head) else 0
        if looks < (LOOKS_FOR_A_READER if unsent else LOOKS_FOR_A_HEAD):
            self._watch(now, looks)
        else:
            self.transport.abort()
