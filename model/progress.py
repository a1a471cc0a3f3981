"""Long work is a generator: it yields progress, may be dropped midway, and returns a result."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Working:
    stage: str
    done: int
    total: int  # 0 when unknown


Work = Generator[Working, None, T]


def finish(work: Generator[Any, None, T], watch: Callable[[Any], object] = lambda _: None) -> T:
    """Run work to its end. `watch` is given whatever it yields."""
    while True:
        try:
            watch(next(work))
        except StopIteration as stop:
            result: T = stop.value
            return result
