"""What is known about one request while it is in hand, and the memory that it may hold."""

from dataclasses import dataclass

from starlette.requests import Request

from app.api.access import STRANGER, Caller
from app.errors import Overloaded
from app.serving.recording import Visit
from app.serving.service import Service


@dataclass(slots=True)
class Budget:
    """Bytes of request bodies that one process may hold at once."""

    limit: int
    held: int = 0


@dataclass(slots=True)
class RequestContext:
    service: Service
    budget: Budget
    visit: Visit
    caller: Caller = STRANGER
    route: str = "other"  # the path's template: paths themselves would make metrics unbounded
    visitor: str | None = None  # its address, according to a trusted proxy
    lenient: bool = False
    ignored: tuple[str, ...] = ()  # parameters that a lenient route passed over
    held: int = 0

    def hold(self, size: int) -> None:
        """Count memory against the budget. The only request that holds any may always go on."""
        others = self.budget.held - self.held
        if others and self.budget.held + size > self.budget.limit:
            raise Overloaded("uploads in hand")
        self.budget.held += size
        self.held += size

    def release(self) -> None:
        self.budget.held -= self.held


def context_of(request: Request) -> RequestContext:
    context: RequestContext = request.scope["inkdigit"]
    return context
