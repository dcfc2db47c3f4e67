"""Derivatives: by the rules of calculus on a function's expression, or else by differences with digits to spare."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from flint import fmpq

from conjcheck.audit.context import Invalid, NotUnique
from conjcheck.audit.syntax import Malformed
from conjcheck.audit.values import axes, describe, entries, has_variables, refilled
from conjref.arithmetic import Extended, Number, bits_for, fn, working
from conjref.errors import NotConverged
from conjref.numerics.derivatives import central_difference
from conjref.reduction.attempt import attempt
from conjref.symbolic.algebra import Variable, substitute
from conjref.symbolic.calculus import slope
from conjref.symbolic.nodes import Formula, Node
from conjref.symbolic.numbers import NoValue, Opaque, Outside

Function = Callable[[Any], Any]
_MOST_BITS = 12_000
_NEARBY = fmpq(1, 10**12)  # the share of itself by which a variable may move, so that signs near the point are known


def derivative(f: Function, at: Any, order: int) -> Any:
    """By a vector or matrix, the gradient; of a vector by a vector, the Jacobian."""
    if axes(at) == 0:
        return _along(f, at, order)
    if axes(at) is None or order != 1:
        raise Malformed(f"cannot differentiate {order} times by {describe(at)}", "write hessian(f, v) for a vector")

    def by_entry(index: tuple[int, ...], *, symmetric: bool) -> Any:
        def moved(t: Number) -> Any:
            change = np.zeros(at.shape, dtype=object)
            change[index] = t - at[index]
            return f(at + ((change + change.T) * fmpq(1, 2) if symmetric else change))

        return _along(moved, at[index], 1)

    try:
        slopes = [by_entry(index, symmetric=False) for index in np.ndindex(at.shape)]
    except Invalid:  # a covariance must stay symmetric
        slopes = [by_entry(index, symmetric=True) for index in np.ndindex(at.shape)]
    if axes(slopes[0]) == 0:
        return refilled(at, slopes)
    if axes(slopes[0]) == axes(at) == 1:
        return np.array(slopes, dtype=object).T
    raise Malformed(f"cannot differentiate {describe(slopes[0])} by {describe(at)}", "differentiate one entry")


def _along(f: Function, at: Formula, order: int) -> Any:
    if type(at) is Extended:
        raise NoValue("a derivative is taken at infinity")
    if isinstance(at, Node):
        x = Variable(*(end if end.is_finite() else None for end in (at.range.low, at.range.high)))
    else:
        reach = _NEARBY * (1 if fn.is_zero(at) else abs(at))
        x = Variable(at - reach, at + reach)
    try:
        value = f(x)
        return refilled(value, [_by_calculus(entry, x, at, order) for entry in entries(value)])
    except Opaque:
        if isinstance(at, Node):
            raise
    return _by_differences(f, at, order)


def _by_calculus(formula: Formula, x: Variable, at: Formula, order: int) -> Formula:
    """Where the formula branches at the point, the two sides must agree in every derivative up to this one."""
    if type(formula) is Extended:
        raise NoValue("a function is not finite where it is differentiated")
    if isinstance(at, Node) or not isinstance(formula, Node) or formula.smooth:
        for _ in range(order):
            formula = slope(formula, x)
        return substitute(formula, {x: at})
    sides = [(own, substitute(formula, {x: own})) for own in (Variable(x.low, at), Variable(at, x.high))]
    for step in range(order + 1):
        sides = [(own, slope(part, own)) for own, part in sides] if step else sides
        left, right = (substitute(part, {own: at}) for own, part in sides)
        if Extended in (type(left), type(right)) or not (isinstance(left - right, Node) or fn.is_zero(left - right)):
            raise NotUnique("a function has a jump or a kink where it is differentiated")
    return right


def _by_differences(f: Function, at: Number, order: int) -> Any:
    """Central differences at two steps, whose disagreement is the error."""
    places = attempt().digits // 2 + 2
    if (bits := fn.bits + bits_for(order * places)) > _MOST_BITS:
        raise NotConverged("a derivative of this order needs too many digits")
    with working(bits), attempt().sharper(order * places):
        at = at if type(at) is fmpq else fn.middle(at)
        step = (abs(at) or 1) * fmpq(1, 10**places)

        @cache
        def value(steps: int) -> Any:
            try:
                found = f(at + steps * step)
            except Outside as error:
                raise NoValue(f"beside the point of a derivative, {error}") from None
            if has_variables(found):
                raise Opaque("a derivative inside an integral cannot be written down")
            if any(type(entry) is Extended for entry in entries(found)):
                raise NoValue("a function is not finite where it is differentiated")
            return found

        def column(scale: int, moves: tuple[int, ...]) -> Any:
            return np.array(entries(value(scale * moves[0])), dtype=object)

        fine, coarse = (central_difference(partial(column, scale), (0,) * order, [scale * step]) for scale in (1, 2))
        return refilled(value(order), list(map(fn.estimate, fine, fine - coarse)))
