from math import prod
from typing import ClassVar

import numpy as np
from numpy.random import Generator

from conjref.arithmetic import INF, Array, Number, fn, to_float, working
from conjref.families._moments import by_steps, from_factorial
from conjref.model import POSITIVE, Domain, Integers, parameter
from conjref.model.formula_helpers import discrete_mode, exceeds, heavy_variance
from conjref.tails import Tails, Univariate, from_log_sf
from conjref.tails.primitive import size_bits
from conjref.tails.search import discrete_quantile

_FEW = 32  # factors that are multiplied out, which keeps a rational tail exact
_LARGEST_POISSON_RATE = 1e18


class BetaFailures(Univariate, abstract=True):
    """The formulas that BetaNegativeBinomial and ShiftedBetaGeometric share. x is `first` plus the failures."""

    first: ClassVar[int] = 0
    successes: Number
    alpha: Number
    beta: Number

    def support(self) -> Domain:
        return Integers(self.first)

    def log_kernel(self, x: Number) -> Number:
        k = x - self.first
        orders = 0 if self.successes == 1 else fn.loggamma(self.successes + k) - fn.log_factorial(k)
        return orders + fn.loggamma(self.beta + k) - fn.loggamma(self.alpha + self.beta + self.successes + k)

    def log_normaliser(self) -> Number:
        successes, alpha = self.successes, self.alpha
        return fn.loggamma(successes) + fn.logbeta(alpha, self.beta) - fn.loggamma(alpha + successes)

    def mass_ratio(self, x: Number) -> Number:
        k = x - self.first
        return (self.successes + k) * (self.beta + k) / ((k + 1) * (self.alpha + self.beta + self.successes + k))

    def expectation(self) -> Number:
        return self.first + self.successes * self.beta / (self.alpha - 1) if exceeds(self.alpha, 1) else INF

    def var(self) -> Number:
        if not exceeds(self.alpha, 2):
            return heavy_variance(self.alpha)
        r, a, b = self.successes, self.alpha - 1, self.beta
        return r * b * (r + a) * (b + a) / (a * a * (self.alpha - 2))

    def moments(self) -> list[Number]:
        r, a, b = self.successes, self.alpha, self.beta
        return from_factorial(by_steps(lambda k: (r + (k - 1)) * (b + (k - 1)) / (a - k), a))

    def mode(self) -> Number:
        return self.first + discrete_mode((self.successes - 1) * (self.beta - 1) / (self.alpha + 1))

    def tails(self, x: Number) -> Tails:
        if self.successes != 1:
            return super().tails(x)
        failures = x - self.first + 1
        if failures <= _FEW:
            ahead = prod((self.beta + k) / (self.alpha + self.beta + k) for k in range(fn.floor(failures)))
            return 1 - ahead, ahead
        return from_log_sf(_log_rising(self.beta, self.alpha) - _log_rising(self.beta + failures, self.alpha))

    def inverse_cdf(self, q: Number) -> Number:
        """Far out, sf(k) is a constant over k^alpha. Where that holds to every working bit, no search could follow."""
        r, a, b = self.successes, self.alpha, self.beta
        with working(fn.bits + size_bits(r, a, b)):
            log_constant = _log_rising(r, a) - fn.log(a) - fn.logbeta(a, b)
            k = fn.exp((log_constant - fn.log1p(-q)) / a)
            error = 4 * (r + a + b + 1) ** 2 * (1 + 1 / a)
        if error * fn.real(2) ** fn.bits < fn.middle(k):
            return fn.estimate(k, error)
        return discrete_quantile(self, q, None if exceeds(a, 2) else k)

    def sample(self, rng: Generator, size: int) -> Array:
        p = rng.beta(to_float(self.alpha), to_float(self.beta), size)
        with np.errstate(divide="ignore", over="ignore"):
            rate = rng.gamma(to_float(self.successes), size=size) * (1 - p) / p
        # The tail reaches past NumPy's integers, where a count differs from its rate by a part in 1e9.
        fits = rate < _LARGEST_POISSON_RATE
        return self.first + np.where(fits, rng.poisson(np.where(fits, rate, 0)), rate)


class BetaNegativeBinomial(BetaFailures):
    """The failures before so many successes that share one probability, drawn from a Beta."""

    formulas = {"density": "choose(x + successes - 1, x) B(alpha + successes, beta + x) / B(alpha, beta)"}

    successes = parameter(POSITIVE, usually_whole=True)
    alpha = parameter(POSITIVE)
    beta = parameter(POSITIVE)


def _log_rising(z: Number, a: Number) -> Number:
    """log Gamma(z + a) - log Gamma(z). Far out in a heavy tail the difference would cancel entirely."""
    if 2 * fn.magnitude(z / (a + 1)) > fn.bits + 64:
        return fn.widen(a * fn.log(z), a * (a + 1) / z)
    return fn.loggamma(z + a) - fn.loggamma(z)
