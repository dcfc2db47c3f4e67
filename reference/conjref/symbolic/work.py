"""Counting work in operations, so that where a computation is given up does not depend on the machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from conjref.arithmetic import fn
from conjref.errors import NotCertified

_PLAIN_BITS = 1_000  # up to this precision an operation counts as one


class TooMuchWork(NotCertified):
    pass


@dataclass
class Meter:
    """The operations done so far, and the most that may be done."""

    limit: int
    done: int = 0

    @contextmanager
    def running(self) -> Iterator[None]:
        """Charge this meter for the work inside the block."""
        token = _running.set(self)
        try:
            yield
        finally:
            _running.reset(token)

    @contextmanager
    def limited(self, limit: int) -> Iterator[None]:
        before, self.limit = self.limit, limit
        try:
            yield
        finally:
            self.limit = before


_running: ContextVar[Meter | None] = ContextVar("meter", default=None)


def spend(work: int) -> None:
    if (meter := _running.get()) is None:
        return
    meter.done += work if fn.bits < _PLAIN_BITS else work * (1 + fn.bits // _PLAIN_BITS) ** 2
    if meter.done > meter.limit:
        meter.done = meter.limit + 1  # what was refused was not done
        raise TooMuchWork("working it out takes more operations than the limit allows")
