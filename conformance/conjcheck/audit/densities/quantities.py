"""Means, entropies, quantiles and the rest of any distribution, each from its density."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from conjcheck.audit import values
from conjcheck.audit.context import NoValue, Outside, exp, side, trace, tracing
from conjcheck.audit.densities import measure
from conjcheck.audit.densities.distributions import Distribution
from conjcheck.audit.densities.maxima import highest
from conjcheck.audit.syntax import Malformed
from conjcheck.audit.values import ONE, ZERO, Rows, axes, describe, entries, entrywise, refilled
from conjref.arithmetic import NEG_INF, UNDEFINED, Extended, Number, fn, map_numbers
from conjref.errors import NotConverged
from conjref.model import Circle, Integers, Interval, Product
from conjref.numerics.charts import chart_of


def _linear(d: Distribution) -> Distribution:
    if isinstance(getattr(d, "support", None), Circle):
        raise Malformed("an angle has no mean, variance or quantile", "take E(cos(x), x ~ D)")
    return d


def _ordered(d: Distribution) -> Interval | Integers:
    if not isinstance(support := _linear(d).support, Interval | Integers):
        raise Malformed("this needs a distribution of one number")
    return support


def mean(d: Distribution) -> Any:
    return _linear(d).expect(lambda x: x)


def _second_moments(d: Distribution, products: Callable[[Any], Any]) -> Any:
    centre = mean(d)
    if any(type(entry) is Extended for entry in entries(centre)):
        return UNDEFINED
    # Quadrature needs the mean taken out first; the fits of several dimensions have digits to spare.
    origin = fn.middle(centre) if axes(centre) == 0 else map_numbers(lambda x: ZERO, centre)
    moments = d.expect(lambda x: products(values.subtract(x, origin)))
    return values.subtract(moments, products(values.subtract(centre, origin)))


def variance(d: Distribution) -> Any:
    return _second_moments(d, lambda x: refilled(x, [entry * entry for entry in entries(x)]))


def covariance(d: Distribution) -> Any:
    return _second_moments(d, lambda x: np.outer(entries(x), entries(x)) if axes(x) != 0 else x * x)


def entropy(d: Distribution) -> Number:
    return d.log_mass - d.expect(d.log_kernel)


def kl(p: Distribution, q: Any) -> Number:
    if not isinstance(q, Distribution):
        raise Malformed(f"kl takes two distributions, but the second is {describe(q)}")
    if p.support.discrete != q.support.discrete:
        raise NoValue("one distribution is discrete and the other is not")
    # Taken apart, so that a divergence of zero is not an integral of rounding errors.
    own, other = p.expect(lambda x: (p.log_kernel(x), q.log_height(x)))
    return own - other - p.log_mass + q.log_mass


def _logpdf(d: Distribution, x: Any) -> Any:
    if type(x) is Rows:
        return values.by_row(d.logpdf, x)
    several = axes(x) == 1 and not d.support.shape and not isinstance(d.support, Product)
    return entrywise(d.logpdf, x) if several else d.logpdf(x)


def _log_tail(d: Distribution, x: Number, *, upper: bool) -> Number:
    """The log of the kernel's mass up to and including `x`, or beyond it."""
    support = _ordered(d)
    if type(x) is Extended:
        return d.log_mass if (side(x, "tail") < 0) == upper else NEG_INF
    if isinstance(support, Integers):
        x = fmpq(fn.floor(x)) + fmpq(1, 2)
    before = support.low is not None and side(x - support.low, "tail") <= 0
    after = support.high is not None and side(support.high - x, "tail") <= 0
    if before or after:
        return d.log_mass if before == upper else NEG_INF
    half = fmpq(support.discrete, 2)
    part = replace(support, low=x + half) if upper else replace(support, high=x - half if half else x)
    return measure.quadrature(d.log_kernel, part, search=not d.one_peak).log_mass


def _tail(d: Distribution, x: Any, *, upper: bool) -> Any:
    return entrywise(lambda at: fn.exp(_log_tail(d, at, upper=upper) - d.log_mass), x)


def quantile(d: Distribution, q: Number) -> Number:
    """The least x at which the distribution function reaches `q`."""
    support = _ordered(d)
    if not 0 < q < 1:
        raise Outside("a quantile is asked at a probability that is not between 0 and 1")
    upper = q > fmpq(1, 2)
    target = fn.log(1 - q if upper else q) + d.log_mass

    def excess(x: Number) -> Number:
        """Rises with x."""
        miss = _log_tail(d, x, upper=upper) - target
        return -miss if upper else miss

    if isinstance(support, Integers):
        low, step = fn.floor(support.low) - 1, 1
        while excess(fmpq(low + step)) < 0:
            low, step = low + step, 2 * step
        while step > 1:
            step //= 2
            low += step * (excess(fmpq(low + step)) < 0)
        return fn.estimate(fmpq(low + 1), 0)
    return _crossing(d, support, excess, lambda miss: target + (-miss if upper else miss))


def _crossing(
    d: Distribution, support: Interval, excess: Callable[[Number], Number], log_tail: Callable[[Number], Number]
) -> Number:
    """Newton's method on the log of a tail, in a coordinate that covers the line, kept inside a bracket."""
    chart, digits = chart_of(support.low, support.high), 8
    with tracing(digits=digits):
        u = fn.middle(chart.coordinate(measure.quadrature(d.log_kernel, support, search=not d.one_peak).peak))
    below = above = None
    reach = 2 * ONE if chart.logarithmic else 1000 * (1 + abs(u))
    for _ in range(120):
        x, log_slope = chart.point(u)
        with tracing(digits=digits):
            miss = excess(x)
        density = d.log_kernel(x)
        step = reach * (-1 if miss > 0 else 1)
        if type(miss) is not Extended and density is not NEG_INF:
            step = -miss * fn.exp(log_tail(miss) - density - log_slope)
            if digits == trace.digits and abs(miss) < fmpq(1, 10 ** (digits - 3)):
                return chart.point(fn.estimate(u, 2 * abs(step)))[0]
            digits = trace.digits if abs(miss) * 10**5 < 1 else digits
        below, above = (u if miss < 0 else below), (u if miss > 0 else above)
        if abs(step) >= reach:
            step, reach = reach * (1 if step > 0 else -1), 3 * reach
        u = fn.middle(u + step)
        if below is not None and above is not None and not below <= u <= above:
            u = fn.middle((below + above) / 2)
    raise NotConverged("a quantile could not be found")


def _standardised_moment(d: Distribution, order: int) -> Any:
    centre, spread = mean(d), variance(d)
    if any(type(entry) is Extended for entry in entries(spread)):
        return UNDEFINED
    moment = d.expect(lambda x: entrywise(values.power, values.subtract(x, centre), fmpq(order), matrices=True))
    return entrywise(lambda top, v: values.divide(top, values.power(v, fmpq(order, 2))), moment, spread, matrices=True)


def _excess_kurtosis(d: Distribution) -> Any:
    return entrywise(lambda moment: moment - 3, _standardised_moment(d, 4), matrices=True)


def _cross_covariance(pair: Distribution) -> Any:
    first, second = mean(pair)
    product = pair.expect(lambda x: values.multiply(x[0], values.transpose(x[1])))
    return values.subtract(product, values.multiply(first, values.transpose(second)))


def _scaled(covariances: Any, first: Any, second: Any) -> Any:
    """Covariances over the standard deviations, which are given as variances."""
    products = values.multiply(first, values.transpose(second))
    return entrywise(lambda c, v: values.divide(c, values.power(v, fmpq(1, 2))), covariances, products, matrices=True)


def correlation(d: Distribution) -> Any:
    spread = variance(d)
    return _scaled(covariance(d), spread, spread)


def _cross_correlation(pair: Distribution) -> Any:
    return _scaled(_cross_covariance(pair), *variance(pair))


def _mgf(d: Distribution, t: Any) -> Any:
    return d.expect(lambda x: entrywise(exp, values.contract(t, x)))


class Quantity(NamedTuple):
    more: int  # arguments after the distribution
    function: Callable[..., Any]


_TABLE = {
    "mean": Quantity(0, mean),
    "variance var Var": Quantity(0, variance),
    "sd std SD": Quantity(0, lambda d: entrywise(lambda v: fn.sqrt(v), variance(d), matrices=True)),
    "covariance cov Cov": Quantity(0, covariance),
    "correlation corr Corr": Quantity(0, correlation),
    "skewness Skew": Quantity(0, lambda d: _standardised_moment(d, 3)),
    "kurtosis excess_kurtosis": Quantity(0, _excess_kurtosis),
    "mgf": Quantity(1, _mgf),
    "mode": Quantity(0, lambda d: highest(d.log_kernel, d.support)),
    "median": Quantity(0, lambda d: quantile(d, fmpq(1, 2))),
    "entropy": Quantity(0, entropy),
    "kl KL": Quantity(1, kl),
    "pdf pmf": Quantity(1, lambda d, x: entrywise(exp, _logpdf(d, x))),
    "logpdf logpmf": Quantity(1, _logpdf),
    "cdf": Quantity(1, lambda d, x: _tail(d, x, upper=False)),
    "sf": Quantity(1, lambda d, x: _tail(d, x, upper=True)),
    "quantile": Quantity(1, lambda d, q: entrywise(lambda level: quantile(d, level), q)),
}
QUANTITIES = {word: quantity for words, quantity in _TABLE.items() for word in words.split()}

# What a quantity means when it is given two random variables.
between_variables: dict[Callable[..., Any], Callable[..., Any]] = {
    covariance: _cross_covariance,
    correlation: _cross_correlation,
}
