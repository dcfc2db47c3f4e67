"""Densities to be approximated: any function, a mixture, or either one tilted by a factor."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from conjref.arithmetic import NEG_INF, Array, Extended, Number, exact, fn, guarded, lift, working
from conjref.errors import InputError
from conjref.model import Domain, Family, Integers, Interval, vector
from conjref.reduction.attempt import Attempt
from conjref.reduction.search import worked_out
from conjref.reduction.terms import Term
from conjref.reduction.variables import count_of, points_of, space_of
from conjref.symbolic.algebra import branch, exp, multiply
from conjref.symbolic.decisions import every_path
from conjref.symbolic.nodes import Formula
from conjref.symbolic.tracing import Tracing, traced
from conjref.symbolic.work import Meter
from conjref.tails import Univariate
from conjref.theory.families.moments import Density, means_of
from conjref.theory.subjects import FamilyName, read_member, reading

LogFunction = Callable[[Any], Number]
_SPARE_DIGITS, _GUARD_BITS = 5, 100
_FEW_POINTS = 1_000
_ZERO_DIGITS = 250
_MOST_WORK = 200_000_000  # about a minute


@dataclass(frozen=True)
class _Part:
    """weight * member's density * factors. Parts are integrated one by one, so no component of a mixture is missed."""

    weight: Number
    member: Any
    support: Domain
    factors: tuple[LogFunction, ...] = ()

    def knows(self, other: Any) -> bool:
        """Whether this is a plain member of the other's family, with the same T."""
        if self.factors or type(self.member) is not type(other):
            return False
        return all(fn.is_zero(value - other.fixed()[name]) for name, value in lift(self.member).fixed().items())

    def domain(self) -> Domain:
        """`support`, with its ends in numbers of the running arithmetic."""
        return lift(self.member).support() if self.member else self.support

    def log(self) -> LogFunction:
        terms = [lift(self.member).log_density, *self.factors] if self.member else self.factors
        return lambda x: sum((term(x) for term in terms), fn.log(fn.number(self.weight)))


@dataclass(frozen=True)
class Target:
    """A density known up to a constant. Make one with `density`, `mixture` or `tilted`."""

    parts: tuple[_Part, ...]
    breaks: tuple[Number, ...] = ()

    def log_kernel(self) -> LogFunction:
        logs = [(_span(part.domain()), part.log()) for part in self.parts]
        if len(logs) == 1:
            return logs[0][1]
        return lambda x: fn.log(sum(fn.exp(log(x)) for span, log in logs if not span or span.contains(x)))

    def expect(self, moments: Callable[[Any], Array], of: Family | None = None) -> tuple[Number, Array]:
        """The log of the mass, and the means of `moments`. If they are the T `of` a family, its members know theirs."""
        masses, totals = zip(*(self._totals(part, moments, of) for part in self.parts), strict=True)
        if (mass := sum(masses)) == 0:
            raise InputError("the density is zero everywhere")
        return fn.log(mass), vector(*map(vanishing, np.sum([own for own in totals if len(own)], axis=0) / mass))

    def _totals(self, part: _Part, moments: Callable[[Any], Array], of: Family | None) -> tuple[Number, Array]:
        """A part's mass, and its integrals of the moments."""
        if part.knows(of):
            return fn.number(part.weight), lift(part.member).mean_stats() * fn.number(part.weight)
        if fn.name != "arb":  # only `verify` runs on mpmath, with targets of its own that hide no peak
            found = Density(part.log(), part.domain(), lift(self.breaks)).integral(lambda x: [*moments(x)])
            return fn.exp(found.log_mass), means_of(found) * fn.exp(found.log_mass)
        digits, count = fn.digits - _SPARE_DIGITS, count_of(part.domain())
        with working(fn.bits + _GUARD_BITS, Tracing), Attempt(digits, digits).running(), Meter(_MOST_WORK).running():
            mass, *totals = (_added if count is not None and count <= _FEW_POINTS else _integrated)(part, moments)
        if type(mass) is Extended:
            raise InputError("the target's mass is not finite")
        if any(type(total) is Extended for total in totals):
            raise InputError("a moment of the sufficient statistics is not finite")
        return fn.number(mass), vector(*map(fn.number, totals))


def _added(part: _Part, moments: Callable[[Any], Array]) -> Array:
    log = part.log()
    rows = [vector(1, moments(x)) * exp(own) for x in points_of(part.domain()) if (own := log(x)) is not NEG_INF]
    return np.sum(rows or [[0]], axis=0)


def _integrated(part: _Part, moments: Callable[[Any], Array]) -> Array:
    """The function is run once, on variables, and the structure of what it gives decides the method."""

    def joined(gap: Formula, *sides: Array) -> Array:
        return vector(*(branch(gap, *own) for own in zip(*sides, strict=True)))

    point, variables, inside = space_of(part.domain())
    weight = inside * exp(traced(part.log(), point))
    entries = every_path(lambda: vector(1, moments(point)), joined)
    return vector(*(worked_out(Term(multiply([weight, entry]), variables)) for entry in entries))


def vanishing(x: Number) -> Number:
    """No quadrature proves a zero, so a value that cannot be told from it at many digits is taken for it."""
    return fn.number(0) if fn.digits > _ZERO_DIGITS and not isinstance(x, Extended) and fn.is_zero(x) else x


def density(log_density: LogFunction, support: Domain, *, breaks: Sequence[Any] = ()) -> Target:
    """Any function written with `fn`, normalised or not. Its jumps and kinks are found, so `breaks` may be left out."""
    if not isinstance(support, Domain):
        raise InputError("support must be a domain, such as conjref.model.REAL")
    return Target((_Part(exact(1), None, support, (guarded(log_density),)),), tuple(map(exact, breaks)))


def mixture(*components: tuple[Any, FamilyName, Mapping[str, Any]]) -> Target:
    """From (weight, family, params) for each component. The weights need not sum to 1."""
    parts, breaks = [], []
    for weight, family, params in components:
        member = read_member(family, params)
        if exact(weight) < 0:
            raise InputError(f"a mixture's weight must be at least 0, got {weight}")
        if exact(weight) > 0:
            with reading():
                parts.append(_Part(exact(weight), member, member.support()))
                breaks += member.breaks() if isinstance(member, Univariate) else []
    if not parts:
        raise InputError("a mixture needs a component with some weight")
    return Target(tuple(parts), tuple(breaks))


def tilted(cavity: Target, log_factor: LogFunction, *, breaks: Sequence[Any] = ()) -> Target:
    """`cavity` times a factor, as in expectation propagation. The factor's log is `NEG_INF` where it is zero."""
    parts = tuple(replace(part, factors=(*part.factors, guarded(log_factor))) for part in cavity.parts)
    return Target(parts, (*cavity.breaks, *map(exact, breaks)))


def _span(support: Domain) -> Interval | None:
    """Components on a line may differ in their ends. Wide sums visit the points between counts, so those are inside."""
    if isinstance(support, Integers):
        return Interval(support.low, support.high, closed_low=True, closed_high=True)
    return support if isinstance(support, Interval) else None
