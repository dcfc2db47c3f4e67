"""Counting the points of long integrals and sums, for a display. How many will be needed is not known ahead."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from conjref.arithmetic import Number


@dataclass
class Count:
    points: int = 0


_COUNT: ContextVar[Count | None] = ContextVar("count", default=None)


@contextmanager
def counting() -> Iterator[Count]:
    """The points at which this thread evaluates integrands inside the block. Another thread may read the count."""
    token = _COUNT.set(count := Count())
    try:
        yield count
    finally:
        _COUNT.reset(token)


def counted(log_f: Callable[[Any], Number]) -> Callable[[Any], Number]:
    if (count := _COUNT.get()) is None:
        return log_f

    def log_and_count(x: Any) -> Number:
        count.points += 1
        return log_f(x)

    return log_and_count
