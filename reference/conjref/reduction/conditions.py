"""Solving a condition for one variable, so that it becomes limits of that variable's integral."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

from conjref.arithmetic import INF, NEG_INF, Extended
from conjref.reduction.forms import sign_of
from conjref.reduction.terms import Irreducible, product_of
from conjref.reduction.variables import at_least
from conjref.symbolic.algebra import (
    Exp,
    Log,
    Variable,
    exp,
    factored,
    factors_of,
    log,
    multiply,
    positive,
    power,
)
from conjref.symbolic.calculus import CONSTANT, assembled, coefficients, expand, expanded
from conjref.symbolic.functions import Maximum, maximum
from conjref.symbolic.nodes import Formula, variables_of
from conjref.symbolic.numbers import HALF, ONE, ZERO, as_whole, differs


class Region(NamedTuple):
    """Where the variable is above all the `lows` and below all the `highs`, provided that `guard` is 1."""

    guard: Formula = ONE
    lows: tuple[Formula, ...] = ()
    highs: tuple[Formula, ...] = ()


def meet(*unions: list[Region]) -> list[Region]:
    """The intersection of some unions of disjoint regions."""
    found = (
        Region(multiply(r.guard for r in row), sum((r.lows for r in row), ()), sum((r.highs for r in row), ()))
        for row in product(*unions)
    )
    return [region for region in found if differs(region.guard)]


def _by_sign(x: Formula, solution: Callable[[int], list[Region]]) -> list[Region]:
    if (sign := sign_of(x)) is not None:
        return solution(sign or -1)
    if any(variable.whole for variable in x.free):
        raise Irreducible("a condition may lose its variable")
    return [region for sign in (1, -1) for region in meet([Region(positive(x * sign))], solution(sign))]


def solved(condition: Formula, x: Variable) -> list[Region]:
    """The disjoint regions in which the condition is positive."""
    if x not in variables_of(condition) or sign_of(condition) is not None:
        return _by_sign(condition, lambda sign: [Region()] if sign > 0 else [])
    coefficient, factors = factors_of(factored(condition))
    if len(factors) > 1 or factors[0][1] != 1:
        odd = [base for base, exponent in factors if (as_whole(exponent) or 0) % 2]
        return _of_product([coefficient, *odd], x)
    polynomial = coefficients(condition, x, 2)
    if polynomial and len(polynomial) == 1:
        return solved(polynomial[0], x)
    if polynomial and len(polynomial) == 2:
        root = (expanded(-polynomial[0] / polynomial[1]),)
        return _by_sign(polynomial[1], lambda sign: [Region(lows=root) if sign > 0 else Region(highs=root)])
    if polynomial:
        return _by_sign(polynomial[2], lambda sign: _of_quadratic(polynomial, sign))
    parts = expand(condition, frozenset([x]))
    offset = parts.pop(CONSTANT, ZERO)
    if len(parts) == 1 and (inverse := _inverted(*next(iter(parts.items())), offset, x)) is not None:
        return inverse
    below = {base: e for key in parts for base, e in factors_of(key)[1] if (as_whole(e) or 0) < 0}
    if not below:
        raise Irreducible("a condition cannot be solved for its variable")
    denominator = product_of((base, -e) for base, e in below.items())
    numerator = assembled({key * denominator: c for key, c in parts.items()}) + offset * denominator
    return _of_product([numerator, denominator], x)


def _of_product(factors: list[Formula], x: Variable) -> list[Region]:
    first, *rest = factors
    if not rest:
        return solved(first, x)
    found = []
    for sign in (1, -1):
        if own := solved(first * sign, x):
            found += meet(own, _of_product([rest[0] * sign, *rest[1:]], x))
    return found


def _of_quadratic(polynomial: list[Formula], sign: int) -> list[Region]:
    c, b, a = polynomial
    centre = expanded(-b / (2 * a))
    square = expanded(centre * centre - c / a)

    def solution(has_roots: int) -> list[Region]:
        if has_roots < 0:
            return [Region()] if sign > 0 else []
        low, high = (centre - power(square, HALF),), (centre + power(square, HALF),)
        return [Region(highs=low), Region(lows=high)] if sign > 0 else [Region(ONE, low, high)]

    return _by_sign(square, solution)


def _inverted(g: Formula, weight: Formula, offset: Formula, x: Variable) -> list[Region] | None:
    """Where weight g + offset is positive, for a logarithm, an exponential or a power of something positive."""
    level = -offset / weight
    if type(g) is Log:
        return _by_sign(weight, lambda sign: solved((g.args[0] - exp(level)) * sign, x))
    (base, exponent), *others = factors_of(g)[1]
    if others or (type(g) is not Exp and (exponent == 1 or (as_whole(exponent) is not None and sign_of(base) != 1))):
        return None

    def solution(sign: int, level_sign: int) -> list[Region]:
        if level_sign < 0:
            return [Region()] if sign > 0 else []
        if type(g) is Exp:
            return solved((g.args[0] - log(level)) * sign, x)
        return solved((base - power(level, 1 / exponent)) * (sign if exponent > 0 else -sign), x)

    return _by_sign(weight, lambda sign: _by_sign(level, lambda level_sign: solution(sign, level_sign)))


def limits(conditions: list[Formula], x: Variable) -> Iterator[tuple[Formula, Formula, Formula]]:
    """Disjoint parts of the variable's range, each as a guard that is 0 or 1, a lower limit and an upper one."""
    own = Region(ONE, (NEG_INF if x.low is None else x.low,), (INF if x.high is None else x.high,))
    for region in meet([own], *(solved(condition, x) for condition in conditions)):
        highs = [(guard, -high) for guard, high in _largest([-high for high in region.highs])]
        for (below, low), (above, high) in product(_largest(list(region.lows)), highs):
            room = ONE if Extended in (type(low), type(high)) else positive(expanded(high - low))
            if differs(guard := multiply([region.guard, below, above, room])):
                yield guard, low, high


def _largest(values: list[Formula]) -> list[tuple[Formula, Formula]]:
    """Each that can be the largest, with the guard that it is. Of equals, the first counts."""
    kept = top.args if type(top := maximum(values)) is Maximum else (top,)
    return [
        (multiply((positive if j < k else at_least)(x - other) for j, other in enumerate(kept) if j != k), x)
        for k, x in enumerate(kept)
    ]
