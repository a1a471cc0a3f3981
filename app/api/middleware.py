"""What every request goes through, before and after its route."""

import logging
import random
import re
import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app import logs
from app.api.access import Access
from app.api.problems import problem_response
from app.api.request_context import Budget, RequestContext
from app.errors import Overloaded
from app.serving.recording import Requester
from app.serving.service import Service
from model import allowance
from model.allowance import Allowance
from model.errors import InkdigitError

logger = logging.getLogger(__name__)
access_logger = logging.getLogger("app.access")

CONTENT_SECURITY_POLICY = (
    b"default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; "
    b"form-action 'self'; frame-ancestors 'none'"
)
STANDING_HEADERS = (
    (b"content-security-policy", CONTENT_SECURITY_POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
)
METHODS = ("GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS")
PROBES = ("/healthz", "/readyz", "/metrics", "/v2/health/live", "/v2/health/ready")
USABLE_REQUEST_ID = re.compile(rb"[\w.:-]{1,64}")


class Middleware:
    """Names the request and its caller, refuses overload, answers errors, and keeps count."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._service = service
        self._access = Access(service.settings, service.keyring)
        self._budget = Budget(service.settings.max_buffered_mb * 2**20)
        self._active_requests = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        settings, headers = self._service.settings, dict(scope["headers"])
        requester = Requester(_request_id(headers), time.perf_counter())
        context = RequestContext(
            self._service, self._budget, requester, Allowance(settings.max_work_seconds)
        )
        # HEAD is answered as GET is. The server, whose own scope still says HEAD, drops the body.
        method = "GET" if scope["method"] == "HEAD" else scope["method"]
        routed = {**scope, "method": method, "inkdigit": context}
        status = 0

        async def reply(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                # Only the page's own files may be kept, and they are checked for an upgrade.
                is_static = context.route == "other" and status < 400
                message["headers"] = [
                    *message["headers"],
                    *STANDING_HEADERS,
                    (b"cache-control", b"no-cache" if is_static else b"no-store"),
                    (b"x-request-id", requester.request_id.encode()),
                ]
            await send(message)

        logging_context = logs.request_id.set(requester.request_id)
        working_context = allowance.current.set(context.allowance)
        self._active_requests += 1
        try:
            if self._active_requests > settings.max_requests and scope["path"] not in PROBES:
                raise Overloaded("requests in hand")
            context.caller = await self._access.identify(method, headers)
            requester.scope = context.caller.write_scope
            requester.idempotency_key = headers.get(b"idempotency-key", b"").decode("latin-1")
            await self._app(routed, receive, reply)
        except Exception as error:
            if status or not isinstance(error, InkdigitError):
                logger.exception("%s %r failed.", scope["method"], scope["path"])
                self._service.health.suspicious = True
            # A reply left unfinished breaks the connection, so half a file cannot pass for a whole.
            if not status:
                await problem_response(error, scope["path"])(scope, receive, reply)
        finally:
            self._active_requests -= 1
            context.release()
            self._record_metrics_and_log(scope, context, status)
            allowance.current.reset(working_context)
            logs.request_id.reset(logging_context)

    def _record_metrics_and_log(self, scope: Scope, context: RequestContext, status: int) -> None:
        seconds = time.perf_counter() - context.requester.arrived
        method, path = scope["method"] if scope["method"] in METHODS else "other", scope["path"]
        self._service.metrics.requests(method, context.route, status).inc()
        self._service.metrics.request_seconds(context.route).observe(seconds)
        if self._service.settings.access_log and (path not in PROBES or status != 200):
            facts = {
                "method": method,
                "path": path,
                "status": status,
                "ms": round(seconds * 1e3, 2),
            }
            if self._service.settings.trusted_proxies and scope.get("client"):
                facts["visitor"] = scope["client"][0][:64]
            access_logger.info("request", extra={"facts": facts})


def _request_id(headers: dict[bytes, bytes]) -> str:
    offered = headers.get(b"x-request-id")
    if offered and USABLE_REQUEST_ID.fullmatch(offered):
        return offered.decode()
    return f"{random.getrandbits(64):016x}"
