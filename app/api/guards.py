"""Each route's rule: who may call it and how much they may send, enforced before it runs."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

import orjson
from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.access import Caller, Role, require
from app.api.exchange import exchange_of
from app.serving.service import Service
from model.errors import BadInput, TooLarge

MIB = 2**20
STALL_SECONDS = 30

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])


@dataclass(frozen=True)
class Rule:
    role: Role
    max_bytes: int


def allow(role: Role, *, max_bytes: int = MIB // 16) -> Callable[[Endpoint], Endpoint]:
    def mark(endpoint: Endpoint) -> Endpoint:
        vars(endpoint)["rule"] = Rule(role, max_bytes)
        return endpoint

    return mark


def rule_of(endpoint: Callable[..., Any]) -> Rule:
    rule = vars(endpoint).get("rule")
    if not isinstance(rule, Rule):
        raise TypeError(f"{endpoint.__name__} has no access rule. Decorate it with @allow.")
    return rule


class GuardedRoute(APIRoute):
    """A dependency would not do: FastAPI reads and parses the body before it runs those."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        rule, handler = rule_of(self.endpoint), super().get_route_handler()

        async def guarded(request: Request) -> Response:
            await _admit(request, self.path, rule)
            return await handler(_AdmittedRequest(request.scope, request.receive))

        return guarded


def guarded_router(prefix: str, tag: str) -> APIRouter:
    return APIRouter(prefix=prefix, tags=[tag], route_class=GuardedRoute)


class Shortcut:
    """Takes POSTs for one path straight to their endpoint, under the same rule.

    FastAPI's routing and dependency solving cost about as much as the rest of a prediction. The
    route stays registered with it, for OpenAPI and for the other methods.
    """

    def __init__(
        self, app: ASGIApp, path: str, endpoint: Callable[[Request], Awaitable[Response]]
    ) -> None:
        self._app, self._path, self._endpoint, self._rule = app, path, endpoint, rule_of(endpoint)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path") == self._path and scope["method"] == "POST":
            request = Request(scope, receive)
            await _admit(request, self._path, self._rule)
            response = await self._endpoint(request)
            await response(scope, receive, send)
        else:
            await self._app(scope, receive, send)


class _AdmittedRequest(Request):
    async def body(self) -> bytes:
        return exchange_of(self).body

    async def json(self) -> Any:
        return orjson.loads(
            await self.body()
        )  # which, unlike json, takes no NaN or half characters


async def _admit(request: Request, route: str, rule: Rule) -> None:
    exchange = exchange_of(request)
    exchange.route = route
    require(rule.role, exchange.caller)
    if request.method in ("POST", "PUT"):
        exchange.body = await _read_body(request, rule.max_bytes)


async def _read_body(request: Request, limit: int) -> bytes:
    exchange, receive = exchange_of(request), request.receive
    if exchange.headers.get(b"content-encoding", b"identity") != b"identity":
        raise BadInput("Compressed requests are not supported. Send it without Content-Encoding.")
    size = int(exchange.headers.get(b"content-length", 0))
    chunks: list[bytes] = []
    while max(size, exchange.held) <= limit:
        has_arrived = "arrived_among" in request.scope
        message = await (receive() if has_arrived else _unless_stalled(receive))
        if message["type"] == "http.disconnect":
            raise BadInput("The upload broke off. Send it again.", code="upload_stalled")
        chunks.append(message.get("body", b""))
        exchange.hold(len(chunks[-1]))
        if not message.get("more_body") and exchange.held <= limit:
            return b"".join(chunks)
    allowed = f"{limit // MIB} MiB" if limit >= MIB else f"{limit // 1024} KiB"
    raise TooLarge(f"The request is over this route's limit of {allowed}. Send less at a time.")


async def _unless_stalled(receive: Receive) -> Message:
    try:
        async with asyncio.timeout(STALL_SECONDS):
            return await receive()
    except TimeoutError:
        raise BadInput("The upload stalled. Send it again.", code="upload_stalled") from None


async def _service(request: Request) -> Service:
    return exchange_of(request).service


async def _caller(request: Request) -> Caller:
    return exchange_of(request).caller


TheService = Annotated[Service, Depends(_service)]
TheCaller = Annotated[Caller, Depends(_caller)]
