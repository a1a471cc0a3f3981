"""Each route's rule: who may call it and how much they may send, enforced before it runs."""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine
from difflib import get_close_matches
from functools import partial
from typing import Annotated, Any, NamedTuple, TypeVar, get_type_hints

from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.types import Message, Receive

from app.api.access import KEYLESS, Caller, Role, require
from app.api.bodies import Body
from app.api.openapi import Json
from app.api.problems import PROBLEM_RESPONSE
from app.api.request_context import context_of
from app.serving.service import Service
from model.errors import BadInput, TooLarge

MIB = 2**20
GRACE_SECONDS = 10
SLOWEST_BYTES_PER_SECOND = 4096
LONGEST_PAUSE_SECONDS = 30

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])


class Rule(NamedTuple):
    role: Role
    keyless: bool = False  # also for callers with no key, on a service that admits them
    max_bytes: int = MIB // 16

    def up_to(self, max_bytes: int) -> "Rule":
        return self._replace(max_bytes=max_bytes)


ANYONE, CLIENT = Rule(Role.ANYONE), Rule(Role.CLIENT)
REVIEWER, ADMIN = Rule(Role.REVIEWER), Rule(Role.ADMIN)
PUBLIC_OR_KEYLESS, CLIENT_OR_KEYLESS = Rule(Role.PUBLIC, True), Rule(Role.CLIENT, True)


class Routes:
    """A router on which each route says who may call it, and how much they may send."""

    def __init__(self, prefix: str, tag: str, error: Json = PROBLEM_RESPONSE) -> None:
        self.router = APIRouter(
            prefix=prefix,
            tags=[tag],
            route_class=GuardedRoute,
            strict_content_type=False,  # `_ParsedRequest` has none
            responses={
                "4XX": {"description": "Refused, with cause and remedy", **error},
                "503": {"description": "Try again after Retry-After", **error},
            },
        )
        self.get, self.post = partial(self._route, "GET"), partial(self._route, "POST")
        self.put, self.delete = partial(self._route, "PUT"), partial(self._route, "DELETE")

    def _route(
        self, method: str, path: str, rule: Rule, **options: Any
    ) -> Callable[[Endpoint], Endpoint]:
        def add(endpoint: Endpoint) -> Endpoint:
            vars(endpoint)["rule"] = rule
            return self.router.api_route(path, methods=[method], **options)(endpoint)

        return add


class GuardedRoute(APIRoute):
    """A dependency would not do: FastAPI reads and parses the body before it runs those."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        self._rule: Rule = vars(endpoint)["rule"]
        model = get_type_hints(endpoint).get("body", Body)
        self._body: type[Body] = model if issubclass(model, Body) else Body
        extra = self._body.openapi_extra() | (options.pop("openapi_extra", None) or {})
        if self._rule.role is not Role.ANYONE:
            extra["security"] = [{"key": []}, {}] if self._rule.keyless else [{"key": []}]
        super().__init__(path, endpoint, openapi_extra=extra, **options)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        rule, handler = self._rule, super().get_route_handler()
        declared, options = _query_names(self), self._body.query_names()

        async def guarded(request: Request) -> Response:
            context = context_of(request)
            context.route = self.path
            if not (rule.keyless and context.caller is KEYLESS):
                require(rule.role, context.caller)
            if rule.role is not Role.ANYONE and context.caller.key:
                await context.service.keyring.check_rate(context.caller.key)
            _check_query(request, declared, options)
            request = Request(request.scope, _limited(request, rule.max_bytes))
            if self.body_field:  # parsed here, since FastAPI would turn a refusal into a bare 400
                request = _ParsedRequest(request, await self._body.as_json(request))
            return await handler(request)

        return guarded


class _ParsedRequest(Request):
    """Shows FastAPI a JSON request, whatever way the body was sent."""

    def __init__(self, request: Request, parsed: Json) -> None:
        headers = [header for header in request.scope["headers"] if header[0] != b"content-type"]
        super().__init__({**request.scope, "headers": headers})
        self._parsed = parsed

    async def body(self) -> bytes:
        return b"{}"  # FastAPI asks for the JSON only if there is a body

    async def json(self) -> Json:
        return self._parsed


def _query_names(route: APIRoute) -> set[str]:
    names: set[str] = set()
    for parameter in route.dependant.query_params:
        kind = parameter.field_info.annotation
        is_model = isinstance(kind, type) and issubclass(kind, BaseModel)
        names.update(kind.model_fields if kind and is_model else [parameter.alias])
    return names


def _check_query(request: Request, declared: set[str], options: set[str]) -> None:
    """A misspelt filter must not pass for no filter. Only a body's `options` may be repeated."""
    if not request.scope["query_string"]:
        return
    for name, times in Counter(name for name, _ in request.query_params.multi_items()).items():
        if name in declared and times > 1:
            why = f"`{name}` is given {times} times. Give it once."
        elif name in declared or name in options:
            continue
        else:
            meant = get_close_matches(name[:60], declared | options, 1)
            advice = f"Did you mean `{meant[0]}`?" if meant else "/docs lists its parameters."
            why = f"This route has no parameter {name[:60]!r}. {advice}"
        raise BadInput(why, code="invalid_request")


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
