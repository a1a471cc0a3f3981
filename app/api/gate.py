"""The door that every request goes through: plain ASGI, since it is on the hot path."""

import logging
import random
import re
import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app import logs
from app.api.access import Access
from app.api.exchange import Budget, Exchange
from app.api.ledger import PROBES, Ledger
from app.api.problems import problem_response
from app.errors import Overloaded
from app.serving.requests import Visit
from app.serving.service import Service
from model.errors import InkdigitError

logger = logging.getLogger(__name__)

CONTENT_SECURITY_POLICY = (
    b"default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; "
    b"form-action 'self'; frame-ancestors 'none'"
)
STANDING_HEADERS = (
    (b"content-security-policy", CONTENT_SECURITY_POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-cache"),  # so that an upgrade never meets the old page's scripts
)
METHODS = ("GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS")
USABLE_REQUEST_ID = re.compile(rb"[\w.:-]{1,64}")


class Gate:
    """Names the request and its caller, refuses overload, answers errors, and keeps count."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._service = service
        self._access = Access(service.settings)
        self._budget = Budget(service.settings.max_buffered_mb * 2**20)
        self._ledger = Ledger(service.metrics, logs.AccessLog(service.settings))
        self._in_hand = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            self._ledger.settle()  # the lifespan has ended
            return

        headers = dict(scope["headers"])
        alone = len(scope.get("arrived_among", ())) == 1
        visit = Visit(_request_id(headers), time.perf_counter(), alone=alone)
        exchange = scope["exchange"] = Exchange(self._service, self._budget, visit, headers)
        status = 0

        async def reply(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                own_id = (b"x-request-id", visit.request_id.encode())
                message["headers"] = [*message["headers"], *STANDING_HEADERS, own_id]
            await send(message)

        context = logs.request_id.set(visit.request_id)
        self._in_hand += 1
        try:
            if self._in_hand > self._service.settings.max_requests and scope["path"] not in PROBES:
                raise Overloaded("requests in hand")
            exchange.caller = self._access.identify(scope["method"], headers)
            visit.owner = exchange.caller.owner
            await self._app(scope, receive, reply)
        except Exception as error:
            if status or not isinstance(error, InkdigitError):
                logger.exception("%s %r failed.", scope["method"], scope["path"])
            # A reply left unfinished breaks the connection, so half a file cannot pass for a whole.
            if not status:
                await problem_response(error, scope["path"])(scope, receive, reply)
        finally:
            self._in_hand -= 1
            exchange.release()
            self._account(scope, exchange, status)
            logs.request_id.reset(context)

    def _account(self, scope: Scope, exchange: Exchange, status: int) -> None:
        seconds = time.perf_counter() - exchange.visit.arrived
        method = scope["method"] if scope["method"] in METHODS else "other"
        what = method, scope["path"], exchange.route, status
        self._ledger.add(logs.Finished(time.time(), exchange.visit.request_id, *what, seconds))


def _request_id(headers: dict[bytes, bytes]) -> str:
    offered = headers.get(b"x-request-id")
    if offered and USABLE_REQUEST_ID.fullmatch(offered):
        return offered.decode()
    return f"{random.getrandbits(64):016x}"
