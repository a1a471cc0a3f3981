"""Long work is a generator: it yields progress, may be dropped midway, and returns a result."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Working:
    stage: str
    done: int
    total: int  # 0 when unknown


Work = Generator[Working, None, T]


def finish(work: Generator[Any, None, T]) -> T:
    """Run work whose progress nobody is watching."""
    while True:
        try:
            next(work)
        except StopIteration as stop:
            result: T = stop.value
            return result
