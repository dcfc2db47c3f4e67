"""Densities to be approximated: any function, a mixture, or either one tilted by a factor."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from conjref.arithmetic import Array, Number, exact, fn, guarded, lift
from conjref.errors import InputError
from conjref.model import Domain, Family, Integers, Interval, vector
from conjref.tails import Univariate
from conjref.theory.integrals import LogFunction, Moments, mass_and_totals, zero_if_negligible
from conjref.theory.subjects import FamilyName, read_member, reading


@dataclass(frozen=True)
class _Part:
    """weight * member's density * factors. Parts are integrated one by one, so no component of a mixture is missed."""

    weight: Number
    member: Any
    support: Domain
    factors: tuple[LogFunction, ...] = ()

    def is_member_like(self, other: Any) -> bool:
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

    def expect(self, moments: Moments, of: Family | None = None) -> tuple[Number, Array]:
        """The log of the mass, and the means of `moments`. If they are the T `of` a family, its members know theirs."""
        masses, totals = zip(*(self._totals(part, moments, of) for part in self.parts), strict=True)
        if (mass := sum(masses)) == 0:
            raise InputError("the density is zero everywhere")
        means = np.sum([own for own in totals if len(own)], axis=0) / mass
        return fn.log(mass), vector(*map(zero_if_negligible, means))

    def _totals(self, part: _Part, moments: Moments, of: Family | None) -> tuple[Number, Array]:
        """A part's mass, and its integrals of the moments."""
        if part.is_member_like(of):
            return fn.number(part.weight), lift(part.member).mean_stats() * fn.number(part.weight)
        return mass_and_totals(part.log(), part.domain(), moments, lift(self.breaks))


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
