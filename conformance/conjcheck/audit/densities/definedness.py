"""Keeping a function's domain when its formula is simplified.

An integrand is recorded by running it on variables, and its formula is simplified as it is built. So sqrt(x)^2 becomes
x, which has values where the integrand has none. Each root, logarithm and quotient therefore notes its argument. Where
a noted argument is negative or zero, the function is run again on plain numbers, which nothing simplifies.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from flint import fmpq

from conjcheck.audit.values import entries, refilled
from conjref.arithmetic import Number, fn
from conjref.errors import NotConverged
from conjref.numerics.crossings import inside, zeros
from conjref.reduction.attempt import attempt
from conjref.reduction.variables import Space, is_single, sampled
from conjref.symbolic.algebra import Branch, Product, Variable, substitute
from conjref.symbolic.nodes import Formula, Node, variables_of, walk
from conjref.symbolic.numbers import NoValue, Outside

Point = dict[Variable, Number]

_NEAR_ENDS = (fmpq(1, 10**6), 1 - fmpq(1, 10**6))  # shares of a variable's range


def recorded(f: Callable[[Any], Any], space: Space) -> Any:
    """The function at the variables of a space. Raises NoValue if it is seen to have no value on a part of it."""
    noted = attempt().restricted
    start = len(noted)
    value = f(space.point)
    arguments = [one for one in dict.fromkeys(noted[start:]) if not one.free.isdisjoint(space.variables)]
    if value is None or not all(map(is_single, space.variables)):
        return value
    for argument in arguments:
        for suspect in _suspects(argument):
            point = {x: suspect[x] if x in suspect else _ordinary(x) for x in space.variables}
            if substitute(space.inside, point) == 1:
                _require_value(f, space, point, value)
    return value


def _require_value(f: Callable[[Any], Any], space: Space, point: Point, value: Any) -> None:
    try:
        f(refilled(space.point, [substitute(entry, point) for entry in entries(space.point)]))
    except NoValue as error:
        # One pole does not change an integral, but a sum needs every term.
        matters = isinstance(error, Outside) or (type(error) is NoValue and all(x.whole for x in point))
        if matters and not any(_is_switched_off(entry, point) for entry in entries(value)):
            raise


def _is_switched_off(formula: Formula, point: Point) -> bool:
    """Whether an indicator among its factors is 0 at the point. What that multiplies need have no value."""
    products = [node.args for node in walk(formula) if type(node) is Product]
    indicators = [factor for factors in (*products, [formula]) for factor in factors if type(factor) is Branch]
    for indicator in indicators:
        with suppress(NoValue):
            if substitute(indicator, point) == 0:
                return True
    return False


def _suspects(argument: Formula) -> Iterator[Point]:
    """Points at which an argument is negative or zero. Each variable is moved in turn, with the others held."""
    variables = sorted(variables_of(argument), key=lambda x: x.serial)
    if not all(map(is_single, variables)):
        return
    for x in variables:
        held = {other: _ordinary(other) for other in variables if other is not x}
        with suppress(NoValue):
            along = substitute(argument, held)
            for place in _places(along, x):
                with suppress(NoValue):
                    if substitute(along, {x: place}) <= 0:
                        yield held | {x: place}


def _ordinary(x: Variable) -> Number:
    return fmpq(0) if x.whole and x.low is None else sampled(x)


def _places(formula: Formula, x: Variable) -> list[Number]:
    """A value of x on each stretch between the formula's zeros. For a whole x, the whole numbers beside them."""
    line = Variable(x.low, x.high)
    try:
        cuts = zeros(substitute(formula, {x: line}), line, x.low, x.high) if isinstance(formula, Node) else []
    except (NotConverged, NoValue):
        cuts = [inside(x.low, x.high, share) for share in _NEAR_ENDS]
    ends = [x.low, *cuts, x.high]
    if not x.whole:
        return [fn.middle(inside(low, high)) for low, high in pairwise(ends)]
    near = {fn.floor(fn.middle(end)) + step for end in ends if end is not None for step in (-1, 0, 1)}
    return [fmpq(k) for k in sorted(near) if (x.low is None or k >= x.low) and (x.high is None or k <= x.high)]
