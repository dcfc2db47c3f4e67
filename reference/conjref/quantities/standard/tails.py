"""The distribution function, its complement, and their logarithms and inverses."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from flint import fmpq

from conjref.arithmetic import INF, NEG_INF, UNDEFINED, Extended, Number, bits_for, certify, fn, working
from conjref.domains import Integers, Interval
from conjref.model import Family
from conjref.quantities.definition import BudgetRule, Quantity, define
from conjref.quantities.estimates import OrderStatistic, Share
from conjref.quantities.inputs import Point, Probability
from conjref.routes import Density, Found, FromClaim
from conjref.tails import Tails, Univariate

_CLAIM_SPARE_DIGITS, _CLAIM_SPARE_BITS = 15, 64  # on Arb, and on mpmath
_END_SPARE_DIGITS = 5  # a point is as good as an end of the support if they agree to so many more
_MOST_SPARE_DIGITS = 30


def has_tails(family: type[Family]) -> bool:
    return callable(family.cdf) and callable(family.sf)


def has_quantiles(family: type[Family]) -> bool:
    return callable(family.quantile)


def both_tails(member: Family, x: Number) -> Tails:
    if isinstance(member, Univariate):
        return member.split(x)
    return _tail(member, x, upper=False), _tail(member, x, upper=True)


def _tail(member: Family, x: Number, *, upper: bool) -> Number:
    """A family's own `cdf` or `sf` is asked only inside its support, and for counts only at whole numbers."""
    method = member.sf if upper else member.cdf
    assert method
    if isinstance(member, Univariate) or not isinstance(support := member.support(), Interval | Integers):
        return method(x)
    if support.high is not None and fn.sign(x - support.high) >= 0:
        return fn.number(int(not upper))
    if support.low is not None and fn.sign(x - support.low) < (0 if support.discrete else 1):
        return fn.number(int(upper))
    return method(fn.number(fn.floor(x)) if support.discrete else x)


def _log_tail(member: Family, x: Number, *, upper: bool) -> Number:
    """A tail near 1 keeps its digits in its complement."""
    tails = both_tails(member, x)
    tail, rest = tails[upper], tails[not upper]
    return fn.log1p(-rest) if rest < tail else fn.log(tail)


def _log_tail_route(density: Density, x: Number, *, upper: bool) -> Number:
    tail = density.tail(x, upper)
    return fn.log1p(-density.tail(x, not upper)) if 2 * tail > 1 else fn.log(tail)


def upper_quantile(member: Family, q: Number) -> Number:
    """The least x with sf(x) <= q. Unless q is rational, 1 - q needs more bits to hold it."""
    assert member.quantile
    with working(fn.bits + (0 if type(q) is fmpq else max(0, -fn.magnitude(q)))):
        return member.quantile(1 - q)


def quantile_route(density: Density, q: Number) -> FromClaim:
    return FromClaim(partial(_corrected, density, q))


def settled_claim(density: Density, claim: Callable[[], Any]) -> Any:
    """With digits to spare. A search for it takes seconds, so a route hands it on to be judged as it is."""
    if fn.name == "arb":
        return certify(claim, density.digits + _CLAIM_SPARE_DIGITS).balls
    with working(fn.bits + _CLAIM_SPARE_BITS):
        return claim()


def _corrected(density: Density, q: Number, claim: Callable[[], Number]) -> Found:
    x = settled_claim(density, claim)
    return Found(quantile_found(density, q, x), closed_form=lambda member: x)


def quantile_found(density: Density, q: Number, x: Number) -> Number:
    """The true quantile, from a point next to it."""
    spare = _spare_digits(density, q, x)
    with working(fn.bits + bits_for(spare)):
        return _corrected_quantile(replace(density, digits=density.digits + spare) if spare else density, q, x)


def _spare_digits(density: Density, q: Number, x: Number) -> int:
    """In a heavy tail x moves far more than the probability does, which takes that many more digits of the latter."""
    if density.domain.discrete or isinstance(x, Extended) or x == 0 or not 0 < q < 1:
        return 0
    log_leverage = float(fn.log(min(q, 1 - q) / abs(x)) - density.log_kernel(x) + density.whole.log_mass)
    return int(min(log_leverage / math.log(10), _MOST_SPARE_DIGITS)) if log_leverage > 0 else 0


def _end_of_mass(density: Density, claimed: Number, *, upper: bool) -> Number:
    """The end of the support, unless the claim is a count that has mass, with none beyond it."""
    domain = density.domain
    assert isinstance(domain, Interval | Integers)
    end, endless = (domain.high, INF) if upper else (domain.low, NEG_INF)
    if domain.discrete and not isinstance(claimed, Extended) and claimed != end:
        beyond = density.tail(claimed if upper else claimed - 1, upper)
        if beyond == 0 and density.logpdf(claimed) is not NEG_INF:
            return claimed
    return endless if end is None else end


def _corrected_quantile(density: Density, q: Number, x: Number) -> Number:
    """The true quantile, by Newton's step from the claimed one: exact to second order, as agreement needs."""
    domain = density.domain
    assert isinstance(domain, Interval | Integers)
    if q == 0 or q == 1:
        return _end_of_mass(density, x, upper=bool(q == 1))
    if isinstance(x, Extended):
        return UNDEFINED

    def excess(point: Number) -> Number:
        """The cdf less q, from the smaller tail."""
        return (1 - q) - density.tail(point, upper=True) if 2 * q > 1 else density.tail(point, upper=False) - q

    if domain.discrete:
        k = fn.floor(fn.middle(x))
        if excess(fn.number(k)) < 0:
            return fn.number(k + 1)
        return fn.number(k - 1 if excess(fn.number(k - 1)) > 0 else k)
    for end, side in ((domain.low, 1), (domain.high, -1)):
        hair = abs(end or 0) * fn.real(10) ** -(density.digits + _END_SPARE_DIGITS)
        if hair > 0 and abs(x - end) < hair:  # as good as the end itself, if enough mass lies that close to it
            with working(fn.bits + bits_for(density.digits)):
                enough = density.tail(fn.middle(end + side * hair), side < 0) > (q if side > 0 else 1 - q)
            return end if enough else UNDEFINED
    return x - excess(x) / fn.exp(density.logpdf(x))


define(
    Quantity(
        "cdf",
        {"x": Point()},
        formula=partial(_tail, upper=False),
        hook="cdf",
        inverse="quantile",
        route=lambda density, x: density.tail(x, upper=False),
        budget=BudgetRule.LOWER_TAIL,
        underflows=True,
        gradient_in="params",
        estimate=Share(),
    )
)
define(
    Quantity(
        "sf",
        {"x": Point()},
        formula=partial(_tail, upper=True),
        hook="sf",
        route=lambda density, x: density.tail(x, upper=True),
        budget=BudgetRule.UPPER_TAIL,
        underflows=True,
        estimate=Share(),
    )
)
define(
    Quantity(
        "quantile",
        {"q": Probability()},
        hook="quantile",
        route=quantile_route,
        budget=BudgetRule.QUANTILE,
        gradient_in="params",
        estimate=OrderStatistic(),
        location=True,
    )
)
define(
    Quantity(
        "logcdf",
        {"x": Point()},
        formula=partial(_log_tail, upper=False),
        suits=has_tails,
        route=partial(_log_tail_route, upper=False),
        budget=BudgetRule.LOG_LOWER_TAIL,
        gradient_in="params",
        estimate=Share(logarithm=True),
        on_demand=True,
    )
)
define(
    Quantity(
        "logsf",
        {"x": Point()},
        formula=partial(_log_tail, upper=True),
        suits=has_tails,
        route=partial(_log_tail_route, upper=True),
        budget=BudgetRule.LOG_UPPER_TAIL,
        gradient_in="params",
        estimate=Share(logarithm=True),
        on_demand=True,
    )
)
define(
    Quantity(
        "isf",
        {"q": Probability()},
        formula=upper_quantile,
        suits=has_quantiles,
        route=lambda density, q: quantile_route(density, 1 - q),
        expensive=True,
        budget=BudgetRule.UPPER_QUANTILE,
        estimate=OrderStatistic(),
        location=True,
        on_demand=True,
    )
)
