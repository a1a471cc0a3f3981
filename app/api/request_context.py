"""What is known about one request while it is being served, and the memory that it may hold."""

import asyncio
from dataclasses import dataclass

from starlette.requests import Request
from starlette.types import Receive

from app.api.access import STRANGER, Caller
from app.errors import Overloaded
from app.serving.recording import Requester
from app.serving.service import Service
from model.allowance import Allowance

QUICK_SECONDS = 0.1  # most requests end sooner, and are not worth a task to watch their caller


@dataclass(slots=True)
class Budget:
    """Bytes of request bodies that one process may hold at once."""

    limit: int
    held: int = 0


@dataclass(slots=True)
class RequestContext:
    service: Service
    budget: Budget
    requester: Requester
    allowance: Allowance
    caller: Caller = STRANGER
    route: str = "other"  # the path's template: paths themselves would make metrics unbounded
    held: int = 0
    watch: asyncio.TimerHandle | asyncio.Task[None] | None = None

    def hold(self, size: int) -> None:
        """Count memory against the budget. The only request that holds any may always go on."""
        others = self.budget.held - self.held
        if others and self.budget.held + size > self.budget.limit:
            raise Overloaded("uploads in hand")
        self.budget.held += size
        self.held += size

    def watch_caller(self, receive: Receive) -> None:
        """Once the body is in, all that is left to receive is that the caller has gone."""

        async def wait() -> None:
            self.allowance.abandoned = (await receive())["type"] == "http.disconnect"

        def start() -> None:
            self.watch = asyncio.create_task(wait())

        self.watch = asyncio.get_running_loop().call_later(QUICK_SECONDS, start)

    def release(self) -> None:
        self.budget.held -= self.held
        if self.watch:
            self.watch.cancel()


def context_of(request: Request) -> RequestContext:
    context: RequestContext = request.scope["inkdigit"]
    return context
