"""The distribution function, its complement and its inverse."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from conjref.arithmetic import INF, NEG_INF, UNDEFINED, Extended, Number, bits_for, certify, fn, working
from conjref.domains import Integers, Interval
from conjref.quantities.definition import BudgetRule, Quantity, define
from conjref.quantities.inputs import Point, Probability
from conjref.routes import Density, Found, FromClaim

_CLAIM_SPARE_DIGITS = 15
_MOST_SPARE_DIGITS = 30


def quantile_route(density: Density, q: Number) -> FromClaim:
    return FromClaim(partial(_corrected, density, q))


def _corrected(density: Density, q: Number, claim: Callable[[], Number]) -> Found:
    if fn.name == "arb":
        x = certify(claim, density.digits + _CLAIM_SPARE_DIGITS).balls
    else:
        with working(fn.bits + 64):
            x = claim()
    spare = _spare_digits(density, q, x)
    with working(fn.bits + bits_for(spare)):
        return Found(quantile_near(replace(density, digits=density.digits + spare) if spare else density, q, x))


def _spare_digits(density: Density, q: Number, x: Number) -> int:
    """In a heavy tail x moves far more than the probability does, which takes that many more digits of the latter."""
    if density.domain.discrete or isinstance(x, Extended) or x == 0 or not 0 < q < 1:
        return 0
    log_leverage = float(fn.log(min(q, 1 - q) / abs(x)) - density.log_kernel(x) + density.whole.log_mass)
    return int(min(log_leverage / 2.3, _MOST_SPARE_DIGITS)) if log_leverage > 0 else 0


def quantile_near(density: Density, q: Number, x: Number) -> Number:
    """The true quantile, by Newton's step from the claimed one: exact to second order, as agreement needs."""
    domain = density.domain
    assert isinstance(domain, Interval | Integers)
    if q == 0 or q == 1 or isinstance(x, Extended):
        end = domain.low if q == 0 else domain.high if q == 1 else UNDEFINED
        return (NEG_INF if q == 0 else INF) if end is None else end
    upper = bool(2 * q > 1)
    target, sign = (1 - q, -1) if upper else (q, 1)
    if not domain.discrete:
        for end, side in ((domain.low, 1), (domain.high, -1)):
            hair = abs(end or 0) * fn.real(10) ** -(density.digits + 5)
            if hair > 0 and abs(x - end) < hair:  # as good as the end itself, if enough mass lies that close to it
                with working(fn.bits + bits_for(density.digits)):
                    enough = density.tail(fn.middle(end + side * hair), side < 0) > (q if side > 0 else 1 - q)
                return end if enough else UNDEFINED
        return x - (density.tail(x, upper) - target) * sign / fn.exp(density.logpdf(x))
    k = fn.floor(fn.middle(x))
    reached, before = ((density.tail(fn.number(j), upper) - target) * sign for j in (k, k - 1))
    return fn.number(k + 1 if reached < 0 else k - 1 if before > 0 else k)


define(
    Quantity(
        "cdf",
        {"x": Point()},
        hook="cdf",
        route=lambda density, x: density.tail(x, upper=False),
        budget=BudgetRule.LOWER_TAIL,
    )
)
define(
    Quantity(
        "sf",
        {"x": Point()},
        hook="sf",
        route=lambda density, x: density.tail(x, upper=True),
        budget=BudgetRule.UPPER_TAIL,
    )
)
define(
    Quantity(
        "quantile",
        {"q": Probability()},
        hook="quantile",
        route=quantile_route,
        budget=BudgetRule.QUANTILE,
        location=True,
    )
)
