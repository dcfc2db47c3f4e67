"""A distribution on the line, as the generic methods for its tails see it."""

from collections.abc import Callable
from typing import ClassVar, TypeAlias

from conjref.arithmetic import INF, NEG_INF, Number, fn
from conjref.domains import Integers, Interval
from conjref.errors import InputError
from conjref.model import Family

Tails: TypeAlias = tuple[Number, ...]  # (cdf, sf)


class OnLine(Family, abstract=True):
    """A family on an Interval or on Integers. Derive from `Univariate`, which adds the methods."""

    single_peak: ClassVar[bool] = True  # if False, quadrature searches for more
    subtracts_tails: ClassVar[bool] = False  # careful code too takes its tails as differences, so their budgets grow
    smooth_tails: ClassVar[bool] = False  # of counts: `tails` is a closed form that is smooth between them
    mass_ratio: Callable[[Number], Number] | None = None  # a method: the mass at x + 1 over that at x

    def extent(self) -> tuple[Number, Number]:
        """The ends of where the mass is. Override it if some parameters leave part of the support without any."""
        support = self.support()
        if not isinstance(support, Interval | Integers):
            raise InputError(f"{self.id} derives from Univariate, so its support must be an Interval or Integers")
        low, high = support.low, support.high
        return NEG_INF if low is None else fn.number(low), INF if high is None else fn.number(high)

    def tails(self, x: Number) -> Tails:
        """(cdf, sf) at an x that has mass on both sides. For counts it is whole."""
        raise NotImplementedError

    def split(self, x: Number) -> Tails:
        """(cdf, sf) at any real x."""
        low, high = self.extent()
        discrete = self.support().discrete
        if _at_most(high, x):
            return fn.number(1), fn.number(0)
        if not _at_most(low, x) if discrete else _at_most(x, low):
            return fn.number(0), fn.number(1)
        return self.tails(fn.number(fn.floor(x)) if discrete else x)

    def within(self, other: "OnLine") -> bool:
        """Whether all the mass lies between the ends of the other's."""
        (low, high), (other_low, other_high) = self.extent(), other.extent()
        return _at_most(other_low, low) and _at_most(high, other_high)


def _at_most(x: Number, y: Number) -> bool:
    if x is NEG_INF or y is INF:
        return True
    return x is not INF and y is not NEG_INF and fn.sign(y - x) >= 0
