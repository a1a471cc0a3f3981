"""Each route's rule: who may call it and how much they may send, enforced before it runs."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

import orjson
from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute
from starlette.types import Message, Receive

from app.api.access import KEYLESS, Caller, Role, require
from app.api.parameters import QueryCheck
from app.api.request_context import context_of
from app.serving.service import Service
from model.errors import BadInput, TooLarge

MIB = 2**20
GRACE_SECONDS = 10
SLOWEST_BYTES_PER_SECOND = 4096
LONGEST_PAUSE_SECONDS = 30

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])


@dataclass(frozen=True)
class Rule:
    role: Role
    keyless: bool  # also for callers with no key, on a service that admits them
    max_bytes: int


def allow(
    role: Role, *, keyless: bool = False, max_bytes: int = MIB // 16
) -> Callable[[Endpoint], Endpoint]:
    def mark(endpoint: Endpoint) -> Endpoint:
        vars(endpoint)["rule"] = Rule(role, keyless, max_bytes)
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
        check_query = QueryCheck(self)

        async def guarded(request: Request) -> Response:
            context = context_of(request)
            context.route = self.path
            if not (rule.keyless and context.caller is KEYLESS):
                require(rule.role, context.caller)
            if rule.role is not Role.ANYONE and context.caller.key:
                await context.service.keyring.spend(context.caller.key)
            check_query(request)
            request = _StrictRequest(request.scope, _limited(request, rule.max_bytes))
            if self.body_field:
                await request.body()  # FastAPI would turn our refusals into a bare 400
            return await handler(request)

        return guarded


def guarded_router(prefix: str, tag: str) -> APIRouter:
    return APIRouter(prefix=prefix, tags=[tag], route_class=GuardedRoute)


class _StrictRequest(Request):
    async def json(self) -> Any:
        return orjson.loads(await self.body())  # unlike json, it takes no NaN or half characters


def _limited(request: Request, limit: int) -> Receive:
    """The request's body, refused once it is too large, too slow, or beyond the budget."""
    context, received = context_of(request), 0
    headers, clock = request.headers, asyncio.get_running_loop().time
    deadline = clock() + GRACE_SECONDS

    async def receive() -> Message:
        nonlocal received, deadline
        if headers.get("content-encoding", "identity") != "identity":
            raise BadInput(
                "Compressed requests are not supported. Send it without Content-Encoding."
            )
        _check_size(int(headers.get("content-length", 0)), limit)
        try:
            async with asyncio.timeout_at(deadline):
                message = await request.receive()
        except TimeoutError:
            raise BadInput(
                "The upload stalled, or was too slow. Send it again.", code="upload_stalled"
            ) from None
        if message["type"] == "http.disconnect":
            raise BadInput("The upload broke off. Send it again.", code="upload_stalled")
        size = len(message.get("body", b""))
        _check_size(received := received + size, limit)
        context.hold(size)
        # Bytes buy time, so that a trickle cannot keep its place for ever.
        deadline = min(deadline + size / SLOWEST_BYTES_PER_SECOND, clock() + LONGEST_PAUSE_SECONDS)
        if not message.get("more_body"):
            context.watch_caller(request.receive)
        return message

    return receive


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        allowed = f"{limit // MIB} MiB" if limit >= MIB else f"{limit // 1024} KiB"
        raise TooLarge(f"The request is over this route's limit of {allowed}. Send less at a time.")


async def _service(request: Request) -> Service:
    return context_of(request).service


async def _caller(request: Request) -> Caller:
    return context_of(request).caller


TheService = Annotated[Service, Depends(_service)]
TheCaller = Annotated[Caller, Depends(_caller)]
