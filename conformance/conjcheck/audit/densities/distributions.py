"""Distributions as an audit knows them: a support and a density, and nothing else."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from flint import fmpq

from conjcheck.audit import values
from conjcheck.audit.context import Invalid
from conjcheck.audit.densities.integrals import FEW_POINTS, integral
from conjcheck.audit.syntax import Malformed
from conjcheck.audit.values import axes, describe, entries, has_variables, refilled, scalar, shown
from conjref.arithmetic import NEG_INF, UNDEFINED, Extended, bits_for, fn, working
from conjref.caching import cached_property
from conjref.errors import Divergent, InputError
from conjref.model import Domain, Family, Integers, Interval, Product, Simplex
from conjref.numerics.drawing import interior_point
from conjref.reduction.attempt import attempt
from conjref.reduction.variables import within
from conjref.symbolic.algebra import add, branch, exp, log
from conjref.symbolic.nodes import Formula, Node, range_of
from conjref.symbolic.numbers import ONE, ZERO, NoValue, Opaque, Outside
from conjref.symbolic.tracing import traced
from conjref.symbolic.work import spend

MARGIN = 10**6  # a gap that rests on an estimated error must be this many times larger
_NORMALISER_WORK = (0, 20_000, 1_000_000)  # by the number of axes of its quadrature


class Distribution:
    support: Domain
    normalised = True  # log_kernel is meant to be the log density
    trusted = False  # and its mass is known to be 1
    one_peak = False

    def log_kernel(self, x: Any) -> Formula:
        """For `x` in the support. It may hold variables."""
        raise NotImplementedError

    def _log_weight(self, x: Any) -> Formula:
        """The log kernel as a part of a larger integrand."""
        return self.log_kernel(x)

    @cached_property
    def _mass(self) -> Formula:
        return integral(lambda x: exp(self._log_weight(x)), self.support)

    @cached_property
    def log_mass(self) -> Formula:
        return ZERO if self.normalised else log_of_mass(self._mass, NoValue("a density is zero everywhere"))

    def log_height(self, x: Any) -> Formula:
        """The log kernel at any point."""
        x = conformed(x, self.support)
        return NEG_INF if (inside := within(self.support, x)) == 0 else add([log(inside), self.log_kernel(x)])

    def logpdf(self, x: Any) -> Formula:
        return values.subtract(self.log_height(x), self.log_mass)

    def expect(self, f: Callable[[Any], Any], *, inner: bool = False, few: int = FEW_POINTS) -> Any:
        """The mean of a function with values of any shape. None is zero. `inner` and `few` are as for `integral`."""

        def weighted(x: Any) -> Any:
            weight = exp(self._log_weight(x))
            return None if weight == 0 or (value := f(x)) is None else values.scaled(value, weight)

        scale = exp(-self.log_mass)
        if self.normalised and not self.trusted:
            self._require_unit_mass()
        total = integral(weighted, self.support, inner=inner, few=few)
        return None if total is None else values.scaled(total, scale)

    def _require_unit_mass(self) -> None:
        if not isinstance(mass := self._mass, Node) and abs(mass - 1) > MARGIN * values.radius(mass):
            raise Outside(f"a Density integrates to {shown(mass, 20)}, not 1; a Kernel is normalised for you")

    def tail(self, x: Formula, *, upper: bool) -> Formula:
        """The probability of a value above `x`, or of one up to and including it."""
        sides = (ZERO, ZERO, ONE) if upper else (ONE, ONE, ZERO)
        return self.expect(lambda t: branch(values.subtract(scalar(t, "a random variable"), x), *sides))


def log_of_mass(mass: Formula, if_zero: NoValue) -> Formula:
    if type(mass) is Extended:
        raise Divergent("a kernel has no finite integral")
    if mass is None or mass == 0:
        raise if_zero
    return log(mass)


class Named(Distribution):
    """A member of one of the catalogue's families, of which no closed form is used."""

    trusted = one_peak = True

    def __init__(self, family: type[Family], parameters: dict[str, Any]) -> None:
        arrays = (value for value in parameters.values() if type(value) is not Extended)  # a number's domain decides
        if any(type(entry) is Extended for value in arrays for entry in entries(value)):
            raise Invalid(f"{family.__name__} is given a parameter that is not finite")
        self._work = 12 + sum(2 * getattr(value, "size", 0) for value in parameters.values())
        spend(2 * self._work + sum(value.size**2 // 4 for value in parameters.values() if axes(value) == 2))
        self._member, self._penalty = family(**parameters), ZERO
        self._moves = any(map(has_variables, parameters.values()))
        try:
            if self._moves:
                self._penalty = branch(self._validity(), UNDEFINED, UNDEFINED, ZERO)
            else:
                self._member.validate()
        except InputError as error:
            raise Invalid(f"in {family.__name__}, {error}") from None
        self.support = self._member.support()
        if self.support == Simplex(1):
            raise Invalid(f"{family.__name__} needs two classes or more")
        if family.quadrature_axes:
            if self._moves:
                raise Opaque(f"the parameters of {family.__name__} cannot depend on the variable of an integral")
            spend(_NORMALISER_WORK[family.quadrature_axes])
            with working(bits_for(attempt().digits + 12)):
                _ = self._log_normaliser

    def _validity(self) -> Formula:
        """1 where parameters that depend on variables are valid."""
        member, valid = self._member, ONE
        scope = SimpleNamespace(**{**member.dims(), **member.given})
        for p in member.parameters.values():
            for name in member.given.keys() & set(p.names):
                domain, value = p.domain_in(scope), member.given[name]
                valid *= within(domain, value) if has_variables(value) else fmpq(int(domain.contains(value)))
                if valid == 0:
                    raise InputError(f"{name} is outside its domain")
        return valid

    @cached_property
    def _log_normaliser(self) -> Formula:
        return traced(self._member.log_normaliser) if self._moves else self._member.log_normaliser()

    def log_kernel(self, x: Any) -> Formula:
        spend(self._work)
        return add([traced(self._member.log_kernel, x), -self._log_normaliser, self._penalty])


class Stated(Distribution):
    """A density, or a kernel, given by its own expression."""

    def __init__(self, height: Callable[[Any], Any], support: Domain, *, normalised: bool) -> None:
        self._height, self.support, self.normalised = height, support, normalised

    def log_kernel(self, x: Any) -> Formula:
        height = scalar(self._height(x), "a density")
        if range_of(height).high < 0:
            raise Outside("a density is negative" + ("" if has_variables(x) else f" at {shown(x, 6)}"))
        if not isinstance(height, Node) or height.range.low >= 0:
            return log(height)
        return log(height) + branch(height, UNDEFINED, ZERO, ZERO)


def conformed(x: Any, domain: Domain) -> Any:
    """A point, once its shape is checked. A number passes for a vector or matrix with one entry."""
    if isinstance(domain, Product):
        if type(x) is tuple and len(x) == len(domain.parts):
            return tuple(map(conformed, x, domain.parts))
    elif getattr(x, "shape", ()) == domain.shape and (domain.shape or describe(x) == "a number"):
        return x
    like = interior_point(domain) if domain.shape or isinstance(domain, Product) else ZERO
    if describe(x) == "a distribution" or not len(entries(x)) == len(entries(like)) == 1:
        raise Malformed(f"a point of this distribution is {describe(like)}, not {describe(x)}")
    return refilled(like, entries(x))


def _is_counting(*supports: Interval | Integers) -> bool:
    return all(support.low is not None and support.low >= 0 for support in supports)


def hull(a: Domain, b: Domain) -> Domain:
    """A support that moves with an unknown, from two of its positions: an end that moved is no end."""
    if not (isinstance(a, Interval | Integers) and isinstance(b, Interval | Integers)):
        return a
    low, high = (
        x if x is not None and y is not None and fn.is_zero(x - y) else None
        for x, y in ((a.low, b.low), (a.high, b.high))
    )
    if isinstance(a, Integers):
        return Integers(fmpq(0) if low is None and _is_counting(a, b) else low, high)
    return Interval(low, high, a.closed_low, a.closed_high)
