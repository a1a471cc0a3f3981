"""Uvicorn's settings."""

from collections.abc import Sequence

import uvicorn
from starlette.types import ASGIApp

from app.api.connection import Connection


def server_for(app: ASGIApp, drain_seconds: int, proxies: Sequence[object] = ()) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        http=Connection,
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
