"""Limits of values and of densities, from their growth, or else by evaluating ever closer with digits to spare."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from flint import fmpq

from conjcheck.audit.densities.distributions import MARGIN, Distribution, hull
from conjcheck.audit.values import entries, finite, has_variables, radius, refilled
from conjref.arithmetic import INF, NEG_INF, Extended, Number, bits_for, fn, working
from conjref.caching import cached_property
from conjref.errors import NotConverged
from conjref.model import Domain
from conjref.numerics.bounds import limit_of
from conjref.reduction.attempt import attempt
from conjref.symbolic.algebra import Variable, exp
from conjref.symbolic.nodes import Formula, variables_of
from conjref.symbolic.numbers import NoValue, Opaque, Outside

Function = Callable[[Any], Any]
_FAR_BITS = 120
_PAST_LITERALS = 4  # arguments start this power beyond every number that the claim holds


def limit(f: Function, target: Number, *, from_above: bool, reach: int) -> Any:
    """At a finite point it is taken from each side on which the function has values, and the sides must agree.

    `reach` is the size, in bits, of the largest or smallest number in the claim.
    """
    found, reason = [], NoValue("a limit is taken at an undefined point")
    for sign in (-1,) if target is NEG_INF else (1,) if target is INF or from_above else (1, -1):
        try:
            found.append(_one_sided(partial(_near, f, target, sign), reach))
        except NoValue as error:
            reason = error
    if not found:
        raise reason
    if len(found) == 2 and not isinstance(found[0], Distribution):
        for a, b in zip(*map(entries, found), strict=True):
            if a is not b and (Extended in (type(a), type(b)) or abs(a - b) > MARGIN * radius(a - b)):
                raise Outside("the limits from the left and from the right differ")
    return found[0]


def _near(f: Function, target: Number, sign: int, big: Formula) -> Any:
    return f(sign * big if type(target) is Extended else target + sign / big)


def _one_sided(f: Function, reach: int) -> Any:
    with working(fn.bits + 3 * _FAR_BITS):
        first = f(fmpq(2**_FAR_BITS))
    if isinstance(first, Distribution):
        return _Limit(f, reach)
    with suppress(NotConverged):
        u = Variable(_FAR_BITS)
        return refilled(first, [_by_growth(entry, u) for entry in entries(f(exp(u)))])
    return refilled(first, _settled(lambda big: entries(f(big)), reach))


def _by_growth(formula: Formula, u: Variable) -> Number:
    if not variables_of(formula) <= {u}:
        raise Opaque("a limit cannot be taken inside an integral")
    return limit_of(formula, u, attempt().digits) if variables_of(formula) else formula


def _settled(f: Callable[[Number], list[Number]], reach: int) -> list[Number]:
    """Whole arguments, odd and even, of ever more bits, until the values stop moving."""
    tolerance = fmpq(1, 10 ** attempt().digits)
    history: list[list[Number]] = []
    for count, factor in enumerate((1, 2, 4, 16, 64)):
        bits = factor * (bits_for(attempt().digits) + 20) + _PAST_LITERALS * reach
        with working(fn.bits + 3 * bits):
            history.append(list(map(finite, f(fmpq(2**bits + count)))))
        if any(map(has_variables, history[-1])):
            raise Opaque("a limit cannot be taken inside an integral")
        with suppress(NotConverged):
            return [_end(series, tolerance) for series in zip(*history, strict=True)]
    raise NotConverged("a limit does not settle")


def _end(series: tuple[Number, ...], tolerance: Number) -> Number:
    last = series[-1]
    if any(type(value) is Extended for value in series[-2:]):
        if len(series) > 1 and last is series[-2]:
            return last
    elif len(series) > 1 and fn.middle(abs(last - series[-2])) <= tolerance * (1 + abs(last)):
        return fn.estimate(last, 2 * (last - series[-2]))
    elif len(series) == 5 and all(10 * abs(b) > 39 * abs(a) and a * b > 0 for a, b in (series[-3:-1], series[-2:])):
        return INF if last > 0 else NEG_INF
    raise NotConverged("a limit does not settle")


class _Limit(Distribution):
    """The limit of densities, point by point."""

    def __init__(self, member: Callable[[Number], Distribution], reach: int) -> None:
        self._member, self._reach = member, reach

    @cached_property
    def support(self) -> Domain:  # type: ignore[override]
        return hull(*(self._member(fmpq(2**bits)).support for bits in (_FAR_BITS, _FAR_BITS + 1)))

    def log_kernel(self, x: Any) -> Number:
        return _settled(lambda big: [self._member(big).logpdf(x)], self._reach)[0]
