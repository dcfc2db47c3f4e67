"""What a route may return, beside a plain value and an `Average`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from conjref.arithmetic import Array
from conjref.routes.density import FamilyDensity


@dataclass(frozen=True)
class Found:
    """The numbers that a closed form must agree with, in the same order."""

    values: Any
    # What each error is relative to, beside the value itself: the mean of |f| for a mean that may be zero, say. One
    # number serves for every entry. By default it is 1 for a logarithm, and otherwise 0.
    sizes: Any = None
    route: str = ""  # how they were found, if not by quadrature or a sum
    # Where the result is confirmed through something that follows from it: that, from the member with its formulas.
    closed_form: Callable[[Any], Any] | None = None
    identity: str = ""  # and its name


@dataclass(frozen=True)
class Verdict:
    """The answer of a check that says yes or no, and so has no digits."""

    holds: bool
    route: str
    why_not: str = ""


@dataclass(frozen=True)
class FromClaim:
    """For a route that tests or corrects the claimed value, as Newton's step from a claimed quantile does.

    `test` is given a function that works out the claim at the running precision. It returns None if it cannot tell.
    """

    test: Callable[[Callable[[], Any]], Found | Verdict | None]


@dataclass(frozen=True)
class Draws:
    """Seeded draws from a distribution, for Monte Carlo."""

    flat: Array  # all of them as floats, with a row for each draw
    points: list[Any]  # a few hundred of them, as points of the support
    density: FamilyDensity
