"""The standard integrals that the rules reduce to: of a power, and of the gamma, beta, normal and t kernels."""

from collections.abc import Callable
from typing import NamedTuple

from conjref.arithmetic import INF, NEG_INF, Extended, Number, fn
from conjref.reduction.forms import sign_of
from conjref.reduction.incomplete import BETA_OF_ODDS, LOWER_GAMMA, UPPER_GAMMA, log_beta
from conjref.reduction.terms import Irreducible
from conjref.reduction.variables import sampled
from conjref.symbolic.algebra import Log, Variable, add, branch, exp, factors_of, log, multiply, power, substitute
from conjref.symbolic.calculus import CONSTANT, expand, slope
from conjref.symbolic.functions import ERFC, LOGGAMMA
from conjref.symbolic.nodes import Formula, Node
from conjref.symbolic.numbers import HALF, ONE, ZERO, Opaque, as_whole

Mass = Callable[..., Formula]  # from the two limits and then the shapes
_MOST_LOGS = 6


class Standard(NamedTuple):
    mass: Mass
    low: Formula
    high: Formula


def unfit() -> Irreducible:
    return Irreducible("the integrand has no standard form")


def require_positive(x: Formula) -> Formula:
    """As a shape or a rate must be, for a standard integral to converge."""
    if sign_of(x) != 1:
        raise unfit()
    return x


def means_under(standard: Standard, polynomial: Formula, shapes: dict[Variable, Formula]) -> Formula:
    """The integral of a polynomial in some variables and their logarithms, under a kernel with a power of each.

    A power of a variable adds to its shape, and a logarithm is a derivative by that shape.
    """
    terms = []
    for key, coefficient in expand(polynomial, frozenset(shapes)).items():
        own, logs = dict(shapes), []
        for base, exponent in [] if key is CONSTANT else factors_of(key)[1]:
            if base in own:
                own[base] += exponent
            elif type(base) is Log and base.args[0] in own and 0 < (as_whole(exponent) or 0) <= _MOST_LOGS:
                logs += [base.args[0]] * int(exponent)
            else:
                raise Irreducible("a factor has no known mean")
        try:
            mass = standard.mass(standard.low, standard.high, *own.values())
            terms.append(multiply([coefficient, _differentiated(standard, own, logs) if logs else mass]))
        except Opaque as error:
            raise Irreducible(str(error)) from None
    return add(terms)


def _differentiated(standard: Standard, shapes: dict[Variable, Formula], logs: list[Variable]) -> Formula:
    moving = {}
    for x in dict.fromkeys(logs):
        if isinstance(shapes[x], Node):
            require_positive(shapes[x])
            moving[x] = Variable(0)
        elif shapes[x] == 0:
            raise Irreducible("a factor has no known mean")
        else:  # near enough to its value for every sign to stay the same
            moving[x] = Variable(*(shapes[x] + abs(shapes[x]) * side * fn.number(1) / 10**20 for side in (-1, 1)))
    mass = standard.mass(standard.low, standard.high, *(shapes | moving).values())
    for x in logs:
        mass = slope(mass, moving[x])
    return substitute(mass, {variable: shapes[x] for x, variable in moving.items()})


def power_mass(low: Formula, high: Formula, a: Formula) -> Formula:
    """Of t^(a - 1)."""
    if a == 0 and low != 0 and high is not INF:
        return log(high) - log(low)
    if not sign_of(a):
        raise Irreducible("a power's sign is not known")
    require_positive(a if low == 0 else ONE)
    require_positive(-a if high is INF else ONE)
    return ((ZERO if high is INF else power(high, a)) - (ZERO if low == 0 else power(low, a))) / a


def _between(
    lower: Callable[[Formula], Formula], upper: Callable[[Formula], Formula], low: Formula, high: Formula
) -> Formula:
    """The share between two limits, from the tail that keeps its digits."""
    if high is INF:
        return ONE if low == 0 else upper(low)
    if low == 0:
        return lower(high)
    below = lower(low)
    return upper(low) - upper(high) if not isinstance(below, Node) and below > HALF else lower(high) - below


def gamma_mass(rate: Formula, p: Number) -> Mass:
    """Of t^(a - 1) exp(-rate t^p)."""

    def scaled(limit: Formula) -> Formula:
        if limit == 0 or limit is INF:
            return INF if (limit is INF) == (p > 0) else ZERO
        return rate * power(limit, p)

    def mass(low: Formula, high: Formula, a: Formula) -> Formula:
        shape, ends = require_positive(a / p), [scaled(limit) for limit in (low, high)][:: 1 if p > 0 else -1]
        if shape == 1:
            share = _between(lambda y: 1 - exp(-y), lambda y: exp(-y), *ends)
        else:
            share = _between(lambda y: LOWER_GAMMA(y, shape), lambda y: UPPER_GAMMA(y, shape), *ends)
        return multiply([exp(LOGGAMMA(shape)), power(rate, -shape), 1 / abs(p), share])

    return mass


def beta_mass(low: Formula, high: Formula, a: Formula, b: Formula) -> Formula:
    """Of t^(a - 1) (1 - t)^(b - 1), between limits that are given as odds."""
    require_positive(a)
    require_positive(b)
    share = _between(lambda odds: BETA_OF_ODDS(odds, a, b), lambda odds: BETA_OF_ODDS(1 / odds, b, a), low, high)
    return exp(log_beta(a, b)) * share


def student_mass(degree: int) -> Mass:
    """Of z^degree (1 + z^2)^exponent."""

    def mass(low: Formula, high: Formula, exponent: Formula) -> Formula:
        a, parity = (degree + 1) * HALF, (-1) ** degree
        b = require_positive(-exponent - a)

        def above(z: Formula) -> Formula:
            if type(z) is Extended:
                return ZERO if z is INF else ONE + parity
            if not isinstance(z, Node) and fn.is_zero(z):
                return ONE if z == 0 else fn.widen(ONE, 2 * z * exp(-log_beta(a, sampled(b))))
            tail = BETA_OF_ODDS(power(z, -2), b, a)
            return branch(z, 1 + parity * (1 - tail) if degree % 2 == 0 else tail, ONE, tail)

        mirrored = low is NEG_INF or (high is not INF and sign_of(high) == -1)
        share = (above(-high) - above(-low)) * parity if mirrored else above(low) - above(high)
        return multiply([exp(log_beta(a, b)), HALF, share])

    return mass


def normal_moments(count: int, low: Formula, high: Formula) -> list[Formula]:
    """The integrals of 1, z, z^2 and so on, times exp(-z^2 / 2)."""

    def edge(z: Formula, degree: int) -> Formula:
        return ZERO if type(z) is Extended else power(z, degree) * exp(-power(z, 2) * HALF)

    def above(z: Formula) -> Formula:
        return ERFC(z / fn.sqrt(2)) * HALF

    mirrored = low is NEG_INF or (high is not INF and sign_of(high) == -1)
    share = above(-high) - above(-low) if mirrored else above(low) - above(high)
    moments = [share * fn.sqrt(2 * fn.pi())]
    for n in range(1, count):
        moments.append(add([edge(low, n - 1), -edge(high, n - 1), (n - 1) * moments[n - 2] if n > 1 else ZERO]))
    return moments
