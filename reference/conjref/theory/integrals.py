"""Integrals of a function that a user wrote, by methods that miss none of its mass."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from conjref.arithmetic import NEG_INF, Array, Extended, Number, fn, working
from conjref.errors import InputError
from conjref.integrate import integrate
from conjref.model import Domain, vector
from conjref.reduction.attempt import Attempt
from conjref.reduction.search import worked_out
from conjref.reduction.terms import Term
from conjref.reduction.variables import count_of, points_of, space_of
from conjref.symbolic.algebra import branch, exp, multiply
from conjref.symbolic.decisions import every_path
from conjref.symbolic.nodes import Formula
from conjref.symbolic.tracing import Tracing, traced
from conjref.symbolic.work import Meter

LogFunction: TypeAlias = Callable[[Any], Number]
Moments: TypeAlias = Callable[[Any], Array]  # the functions of a point that are averaged

_SPARE_DIGITS, _GUARD_BITS = 5, 100
_FEW_POINTS = 1_000  # a domain of no more is summed point by point
_ZERO_DIGITS = 250
_MOST_WORK = 200_000_000  # about a minute


class InfiniteMass(InputError):
    """A function cannot be made into a density."""


def mass_and_totals(
    log: LogFunction, domain: Domain, moments: Moments, breaks: Sequence[Number] = ()
) -> tuple[Number, Array]:
    """The integral of exp(log), and those of exp(log) times each moment."""
    if fn.name != "arb":  # only `verify` runs on mpmath, with functions of its own that hide no peak
        found = integrate(log, domain, lambda x: [*moments(x)], breaks=breaks, search=True)
        mass = fn.exp(found.log_mass)
        return mass, _finite(found.means) * mass
    digits, count = fn.digits - _SPARE_DIGITS, count_of(domain)
    method = _by_points if count is not None and count <= _FEW_POINTS else _by_structure
    with working(fn.bits + _GUARD_BITS, Tracing), Attempt(digits, digits).running(), Meter(_MOST_WORK).running():
        mass, *totals = method(log, domain, moments)
    if isinstance(mass, Extended):
        raise InfiniteMass("the density's mass is not finite")
    return fn.number(mass), _finite(totals)


def zero_if_negligible(x: Number) -> Number:
    """No quadrature proves a zero, so a value that cannot be told from it at many digits is taken for it."""
    return fn.number(0) if fn.digits > _ZERO_DIGITS and not isinstance(x, Extended) and fn.is_zero(x) else x


def _finite(totals: Sequence[Number]) -> Array:
    if any(isinstance(total, Extended) for total in totals):
        raise InputError("a moment of the sufficient statistics is not finite")
    return vector(*map(fn.number, totals))


def _by_points(log: LogFunction, domain: Domain, moments: Moments) -> Array:
    rows = [vector(1, moments(x)) * exp(height) for x in points_of(domain) if (height := log(x)) is not NEG_INF]
    return np.sum(rows or [[0]], axis=0)


def _by_structure(log: LogFunction, domain: Domain, moments: Moments) -> Array:
    """The function is run once, on variables, and the structure of what it gives decides the method."""

    def joined(gap: Formula, *sides: Array) -> Array:
        return vector(*(branch(gap, *own) for own in zip(*sides, strict=True)))

    point, variables, inside = space_of(domain)
    weight = inside * exp(traced(log, point))
    entries = every_path(lambda: vector(1, moments(point)), joined)
    return vector(*(worked_out(Term(multiply([weight, entry]), variables)) for entry in entries))
