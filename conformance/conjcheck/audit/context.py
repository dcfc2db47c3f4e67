"""The context in which one claim is judged: the work it may take, the digits asked, and what is noted on the way."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from conjref.errors import NotCertified
from conjref.symbolic.numbers import NoValue
from conjref.symbolic.work import Meter


class Invalid(NoValue):
    """There is no distribution with these parameters."""


class NotUnique(NoValue):
    """Several values would do, as for the mode of a flat density. A formula that gives one of them is not refuted."""


class PastLimit(NotCertified):
    """A size is too large at this point. Another point may do."""


@dataclass(eq=False)
class Attempt:
    """One try at working a claim out at one point."""

    digits: int  # asked of each integral
    second_opinion: bool = False  # whether Monte Carlo checks the integrals in several dimensions
    diverged: bool = False
    reached: int | None = None  # the fewest digits that a method gave, if that is fewer than were asked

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


@dataclass(frozen=True)
class Context:
    """Each claim has its own, which the search is given."""

    seed: int
    digits: int  # to which two sides must agree
    meter: Meter


_attempt: ContextVar[Attempt] = ContextVar("attempt")


def attempt() -> Attempt:
    """The attempt that the formula being worked out belongs to."""
    return _attempt.get()
