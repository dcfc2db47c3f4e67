"""Densities to be approximated: any function, a mixture, or either one tilted by a factor."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from conjref.arithmetic import Array, Number, exact, fn, lift
from conjref.errors import Divergent, InputError
from conjref.model import Domain, Family, Integers, Interval, vector
from conjref.tails import Univariate
from conjref.theory.families.moments import Density, means_of, settled
from conjref.theory.subjects import FamilyName, read_member, reading

LogFunction = Callable[[Any], Number]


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
        masses, means = zip(*(self._expect(part, moments, of) for part in self.parts), strict=True)
        terms = np.array([mean * mass for mass, mean in zip(masses, means, strict=True)])
        pooled = terms.sum(axis=0)
        if not all(part.knows(of) for part in self.parts):
            pooled = vector(*map(settled, pooled, abs(terms).sum(axis=0)))
        return fn.log(sum(masses)), pooled / sum(masses)

    def _expect(self, part: _Part, moments: Callable[[Any], Array], of: Family | None) -> tuple[Number, Array]:
        if part.knows(of):
            return fn.number(part.weight), lift(part.member).mean_stats()
        try:
            found = Density(part.log(), part.domain(), lift(self.breaks)).integral(lambda x: [*moments(x)])
        except Divergent:
            raise InputError("the target's mass is not finite") from None
        return fn.exp(found.log_mass), means_of(found)


def density(log_density: LogFunction, support: Domain, *, breaks: Sequence[Any] = ()) -> Target:
    """Any function written with `fn`, normalised or not. `breaks` are the points where it jumps or has a kink."""
    if not isinstance(support, Domain):
        raise InputError("support must be a domain, such as conjref.model.REAL")
    return Target((_Part(exact(1), None, support, (log_density,)),), tuple(map(exact, breaks)))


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
    parts = tuple(replace(part, factors=(*part.factors, log_factor)) for part in cavity.parts)
    return Target(parts, (*cavity.breaks, *map(exact, breaks)))


def _span(support: Domain) -> Interval | None:
    """Components on a line may differ in their ends. Wide sums visit the points between counts, so those are inside."""
    if isinstance(support, Integers):
        return Interval(support.low, support.high, closed_low=True, closed_high=True)
    return support if isinstance(support, Interval) else None
