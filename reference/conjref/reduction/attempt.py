"""What is asked of the integrals in one computation, and what they note on the way."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from conjref.symbolic.nodes import Formula


@dataclass(eq=False)
class Attempt:
    """One try at working a formula out."""

    digits: int  # asked of each integral
    fewest_digits: int  # that will do where one quadrature must run inside another
    second_opinion: bool = False  # whether Monte Carlo checks the integrals in several dimensions
    diverged: bool = False
    reached: int | None = None  # the fewest digits that a method gave, if that is fewer than were asked
    restricted: list[Formula] = field(default_factory=list)  # arguments that may be outside their functions' domains

    @contextmanager
    def running(self) -> Iterator[None]:
        token = _attempt.set(self)
        try:
            yield
        finally:
            _attempt.reset(token)

    @contextmanager
    def sharper(self, digits: int) -> Iterator[None]:
        """Ask integrals for so many more digits."""
        self.digits += digits
        try:
            yield
        finally:
            self.digits -= digits


_attempt: ContextVar[Attempt] = ContextVar("attempt")


def attempt() -> Attempt:
    """The attempt that the formula being worked out belongs to."""
    return _attempt.get()
