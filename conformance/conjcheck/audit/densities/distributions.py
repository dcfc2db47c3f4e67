"""Distributions as an audit knows them: a support and a density, and nothing else."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from flint import fmpq

from conjcheck.audit.context import Invalid, NoValue, Outside, side, spend, trace
from conjcheck.audit.densities import measure
from conjcheck.audit.syntax import Malformed
from conjcheck.audit.values import ZERO, as_whole, describe, entries, refilled, scalar, shown
from conjref.arithmetic import NEG_INF, Extended, Number, bits_for, fn, working
from conjref.errors import InputError
from conjref.model import Domain, Family, Integers, Interval, Product, Simplex
from conjref.numerics.drawing import interior_point


class Distribution:
    support: Domain
    plain = True  # made of the catalogue's densities alone
    one_peak = False
    normalised = True  # log_kernel is already the log density

    def log_kernel(self, x: Any) -> Number:
        """For `x` in the support."""
        raise NotImplementedError

    @cached_property
    def log_mass(self) -> Number:
        if self.normalised:
            return ZERO
        if (found := measure.log_mass(self.log_kernel, self.support, plain=self.plain)) is NEG_INF:
            raise NoValue("a density is zero everywhere")
        return found

    def log_height(self, x: Any) -> Number:
        """The log kernel at any point."""
        x = conformed(x, self.support)
        return self._once(x) if within(self.support, x) else NEG_INF

    def _once(self, x: Any) -> Number:
        """The log kernel, where it is not worth preparing for many evaluations."""
        return self.log_kernel(x)

    def logpdf(self, x: Any) -> Number:
        return -self.log_mass + self.log_height(x)

    def expect(self, f: Callable[[Any], Any]) -> Any:
        """The mean of a function with values of any shape."""
        like: list[Any] = []

        def moments(x: Any) -> list[Number]:
            like[:] = [f(x)]
            return entries(like[0])

        log_mass, means = self._means(moments)
        if log_mass is NEG_INF:
            raise NoValue("a density is zero everywhere")
        if self.normalised and not self.plain and abs(log_mass) > 10**6 * log_mass.rad():
            raise Outside(
                f"a Density integrates to {shown(fn.exp(log_mass), 20)}, not 1; a Kernel is normalised for you"
            )
        return refilled(like[0], means)

    def _means(self, moments: measure.Moments) -> measure.Means:
        return measure.means(self.log_kernel, self.support, moments, search=not self.one_peak)


class Named(Distribution):
    """A member of one of the catalogue's families, of which no closed form is used."""

    one_peak = True

    def __init__(self, family: type[Family], parameters: dict[str, Any]) -> None:
        if any(type(entry) is Extended for value in parameters.values() for entry in entries(value)):
            raise Invalid(f"{family.__name__} is given a parameter that is not finite")
        self._work = 12 + sum(2 * getattr(value, "size", 0) for value in parameters.values())
        spend(2 * self._work)
        try:
            self._member = family(**parameters).validate()
        except InputError as error:
            raise Invalid(f"in {family.__name__}, {error}") from None
        self.support = self._member.support()
        if self.support == Simplex(1):
            raise Invalid(f"{family.__name__} needs two classes or more")
        if family.quadrature_axes:
            spend(20_000 if isinstance(self.support, Interval) else 1_000_000)
            with working(bits_for(trace.digits + 12)):
                self._member.log_density(interior_point(self.support))

    def log_kernel(self, x: Any) -> Number:
        spend(self._work)
        if trace.switches is not None:
            for kink in getattr(self._member, "breaks", tuple)():
                side(x - kink, self._member.id)
        return self._member.log_density(x)


class Stated(Distribution):
    """A density, or a kernel, given by its own expression."""

    plain = False

    def __init__(self, height: Callable[[Any], Any], support: Domain, *, normalised: bool) -> None:
        self._height, self.support, self.normalised = height, support, normalised

    def log_kernel(self, x: Any) -> Number:
        if (height := scalar(self._height(x), "a density")) < 0:
            raise Outside(f"a density is negative at {shown(x, 6)}")
        return measure.logged(height)


def conformed(x: Any, domain: Domain) -> Any:
    """A point, once its shape is checked. A number passes for a vector or matrix with one entry."""
    if isinstance(domain, Product):
        if type(x) is tuple and len(x) == len(domain.parts):
            return tuple(map(conformed, x, domain.parts))
    elif getattr(x, "shape", ()) == domain.shape and (domain.shape or describe(x) == "a number"):
        return x
    like = interior_point(domain)
    if describe(x) == "a distribution" or not len(entries(x)) == len(entries(like)) == 1:
        raise Malformed(f"a point of this distribution is {describe(like)}, not {describe(x)}")
    return refilled(like, entries(x))


def within(domain: Domain, x: Any) -> bool:
    """Like `contains`, but an integral learns where the answer changes."""
    if isinstance(domain, Product):
        return all([within(part, entry) for part, entry in zip(domain.parts, x, strict=True)])  # noqa: C419
    if not isinstance(domain, Interval | Integers):
        return not any(type(entry) is Extended for entry in entries(x)) and domain.contains(x)
    if type(x) is Extended:
        return False
    above = 1 if domain.low is None else side(x - domain.low, "low")
    below = 1 if domain.high is None else side(domain.high - x, "high")
    if isinstance(domain, Interval):
        return above >= (not domain.closed_low) and below >= (not domain.closed_high)
    return min(above, below) >= 0 and (trace.between_integers or as_whole(x) is not None or x == fn.floor(x))


def hull(a: Domain, b: Domain) -> Domain:
    """A support that moves with an unknown, from two of its positions: an end that moved is no end."""
    if not (isinstance(a, Interval | Integers) and isinstance(b, Interval | Integers)):
        return a
    low, high = (
        x if x is not None and y is not None and fn.is_zero(x - y) else None
        for x, y in ((a.low, b.low), (a.high, b.high))
    )
    if isinstance(a, Integers):
        return Integers(fmpq(0) if low is None else low, high)
    return Interval(low, high, a.closed_low, a.closed_high)
