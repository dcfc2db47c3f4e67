"""Means, entropies, quantiles and the rest of any distribution, each from its density."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from conjcheck.audit import values
from conjcheck.audit.densities import decisions
from conjcheck.audit.densities.distributions import Distribution
from conjcheck.audit.densities.maxima import highest
from conjcheck.audit.densities.quantiles import interval, line_of, median, quantile, shortest_interval
from conjcheck.audit.densities.variables import Derived
from conjcheck.audit.syntax import Malformed
from conjcheck.audit.values import Rows, axes, describe, entries, entrywise, refilled, scalar
from conjref.arithmetic import UNDEFINED, Extended, Number, fn
from conjref.model import Circle, Product
from conjref.symbolic.algebra import exp, log
from conjref.symbolic.numbers import NoValue


def mean(d: Distribution) -> Any:
    if not isinstance(d, Derived) and isinstance(d.support, Circle):
        line_of(d)
    return d.expect(lambda x: x)


def _second_moments(d: Distribution, products: Callable[[Any], Any]) -> Any:
    centre = mean(d)
    if any(type(entry) is Extended for entry in entries(centre)):
        return UNDEFINED
    return d.expect(lambda x: products(values.subtract(x, centre)))


def variance(d: Distribution) -> Any:
    return _second_moments(d, lambda x: refilled(x, [entry * entry for entry in entries(x)]))


def _standard_deviation(d: Distribution) -> Any:
    return entrywise(fn.sqrt, variance(d), matrices=True)


def covariance(d: Distribution) -> Any:
    """That of a matrix X is the covariance of vec(X), which goes column by column."""

    def products(x: Any) -> Any:
        flat = entries(x.T if axes(x) == 2 else x)
        return x * x if axes(x) == 0 else np.outer(flat, flat)

    return _second_moments(d, products)


def entropy(d: Distribution) -> Number:
    return values.subtract(d.log_mass, d.expect(d.log_kernel))


def kl(p: Distribution, q: Any) -> Number:
    if not isinstance(q, Distribution):
        raise Malformed(f"kl takes two distributions, but the second is {describe(q)}")
    if p.support.discrete != q.support.discrete:
        raise NoValue("one distribution is discrete and the other is not")
    mean_ratio = p.expect(lambda x: values.subtract(p.log_kernel(x), q.log_height(x)))
    return values.add(mean_ratio, q.log_mass - p.log_mass)


def _logpdf(d: Distribution, x: Any) -> Any:
    if type(x) is Rows:
        return values.by_row(d.logpdf, x)
    several = axes(x) == 1 and not d.support.shape and not isinstance(d.support, Product)
    return entrywise(d.logpdf, x) if several else d.logpdf(x)


def _tail(d: Distribution, x: Any, *, upper: bool) -> Any:
    if not isinstance(d, Derived):
        line_of(d)
    return entrywise(partial(d.tail, upper=upper), x)


def _standardised_moment(d: Distribution, order: int) -> Any:
    centre, spread = mean(d), variance(d)
    if any(type(entry) is Extended for entry in entries(spread)):
        return UNDEFINED
    moment = d.expect(lambda x: entrywise(values.power, values.subtract(x, centre), fmpq(order), matrices=True))
    return entrywise(lambda top, v: values.divide(top, values.power(v, fmpq(order, 2))), moment, spread, matrices=True)


def _excess_kurtosis(d: Distribution) -> Any:
    return entrywise(lambda moment: moment - 3, _standardised_moment(d, 4), matrices=True)


def _cross_covariance(pair: Distribution) -> Any:
    return _second_moments(pair, lambda x: values.multiply(x[0], values.transpose(x[1])))


def _scaled(covariances: Any, first: Any, second: Any) -> Any:
    """Covariances over the standard deviations, which are given as variances."""
    products = values.multiply(first, values.transpose(second))
    return entrywise(lambda c, v: values.divide(c, values.power(v, fmpq(1, 2))), covariances, products, matrices=True)


def correlation(d: Distribution) -> Any:
    spread = variance(d)
    return _scaled(covariance(d), spread, spread)


def _cross_correlation(pair: Distribution) -> Any:
    spreads = variance(pair)
    return UNDEFINED if spreads is UNDEFINED else _scaled(_cross_covariance(pair), *spreads)


def _mgf(d: Distribution, t: Any) -> Any:
    return d.expect(lambda x: entrywise(exp, values.contract(t, x)))


class Quantity(NamedTuple):
    further: int  # how many arguments follow the distribution
    function: Callable[..., Any]
    of_two: Callable[..., Any] | None = None  # what it means for two random variables, as in Cov(X, Y)
    is_spread: bool = False  # of data it is ambiguous, since it may divide by n or by n - 1
    takes_variables: bool = False  # its further arguments may be random variables too


_TABLE = {
    "mean": Quantity(0, mean),
    "variance var Var": Quantity(0, variance, is_spread=True),
    "sd std SD": Quantity(0, _standard_deviation, is_spread=True),
    "covariance cov Cov": Quantity(0, covariance, of_two=_cross_covariance),
    "correlation corr Corr": Quantity(0, correlation, of_two=_cross_correlation),
    "skewness Skew": Quantity(0, lambda d: _standardised_moment(d, 3)),
    "kurtosis excess_kurtosis": Quantity(0, _excess_kurtosis),
    "mgf": Quantity(1, _mgf),
    "mode": Quantity(0, lambda d: highest(d.log_kernel, d.support, one_peak=d.one_peak)),
    "median": Quantity(0, median),
    "entropy": Quantity(0, entropy),
    "kl KL": Quantity(1, kl, takes_variables=True),
    "pdf pmf": Quantity(1, lambda d, x: entrywise(exp, _logpdf(d, x))),
    "logpdf logpmf": Quantity(1, _logpdf),
    "cdf": Quantity(1, lambda d, x: _tail(d, x, upper=False)),
    "sf": Quantity(1, lambda d, x: _tail(d, x, upper=True)),
    "logcdf": Quantity(1, lambda d, x: entrywise(log, _tail(d, x, upper=False))),
    "logsf": Quantity(1, lambda d, x: entrywise(log, _tail(d, x, upper=True))),
    "quantile": Quantity(1, lambda d, q: entrywise(partial(quantile, d), q)),
    "isf": Quantity(1, lambda d, q: entrywise(partial(quantile, d, upper=True), q)),
    "interval": Quantity(1, lambda d, mass: interval(d, scalar(mass, "a mass"))),
    "hdi": Quantity(1, lambda d, mass: shortest_interval(d, scalar(mass, "a mass"))),
    "probability_greater": Quantity(1, decisions.probability_greater),
    "expected_loss": Quantity(1, decisions.expected_loss),
    "probability_best": Quantity(1, decisions.probability_best),
    "ratio_quantile": Quantity(2, lambda d, other, q: entrywise(partial(decisions.ratio_quantile, d, other), q)),
}
QUANTITIES = {word: quantity for words, quantity in _TABLE.items() for word in words.split()}
