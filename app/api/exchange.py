"""What is known about one request while it is in hand, and the memory that it may hold."""

from dataclasses import dataclass

from starlette.requests import HTTPConnection

from app.api.access import STRANGER, Caller
from app.errors import Overloaded
from app.serving.requests import Visit
from app.serving.service import Service


@dataclass(slots=True)
class Budget:
    """Bytes of request bodies that one process may hold at once."""

    limit: int
    held: int = 0


@dataclass(slots=True)
class Exchange:
    service: Service
    budget: Budget
    visit: Visit
    headers: dict[bytes, bytes]
    caller: Caller = STRANGER
    route: str = "other"  # the path's template: paths themselves would make metrics unbounded
    body: bytes = b""
    held: int = 0

    def hold(self, size: int) -> None:
        """Count memory against the budget. A request that is alone may always go on."""
        others = self.budget.held - self.held
        if others and self.budget.held + size > self.budget.limit:
            raise Overloaded("uploads in hand")
        self.budget.held += size
        self.held += size

    def release(self) -> None:
        self.budget.held -= self.held
        self.held, self.body = 0, b""


def exchange_of(request: HTTPConnection) -> Exchange:
    exchange: Exchange = request.scope["exchange"]
    return exchange
