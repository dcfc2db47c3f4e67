from typing import Any, Self

from numpy.random import Generator

from conjref.arithmetic import INF, Array, Number, fn, to_float
from conjref.families._matching import gamma_shape
from conjref.families.beta_prime import BetaPrime
from conjref.model import NON_NEGATIVE, POSITIVE, RECIPROCAL, CumulantFamily, Domain, alias, parameter, quantity, vector
from conjref.model.formula_helpers import entries, exceeds, exponential_cumulant, matrix, positive
from conjref.tails import Tails, Univariate, gamma_quantile, incomplete_gamma


class WaitingTime(Univariate, CumulantFamily, abstract=True):
    """The formulas that Gamma, Exponential and ChiSquared share."""

    shape: Number
    rate: Number

    def support(self) -> Domain:
        return NON_NEGATIVE

    def log_kernel(self, x: Number) -> Number:
        return fn.xlogy(self.shape - 1, x) - self.rate * x

    def log_normaliser(self) -> Number:
        return fn.loggamma(self.shape) - self.shape * fn.log(self.rate)

    def expectation(self) -> Number:
        return self.shape / self.rate

    def var(self) -> Number:
        return self.shape / (self.rate * self.rate)

    def moments(self) -> list[Number]:
        return [fn.number(0), self.shape, 2 * self.shape, 3 * self.shape * (self.shape + 2)]

    def mode(self) -> Number:
        return (self.shape - 1) / self.rate if exceeds(self.shape, 1) else fn.number(0)

    def entropy(self) -> Number:
        return self.shape - fn.log(self.rate) + fn.loggamma(self.shape) + (1 - self.shape) * fn.digamma(self.shape)

    def kl(self, other: Self) -> Number:
        return (
            (self.shape - other.shape) * fn.digamma(self.shape)
            - fn.loggamma(self.shape)
            + fn.loggamma(other.shape)
            + other.shape * (fn.log(self.rate) - fn.log(other.rate))
            + self.shape * (other.rate - self.rate) / self.rate
        )

    def ratio_to(self, other: Self) -> BetaPrime:
        return BetaPrime(alpha=self.shape, beta=other.shape, scale=other.rate / self.rate)

    def tails(self, x: Number) -> Tails:
        return incomplete_gamma(self.shape, self.rate * x)

    def inverse_cdf(self, q: Number) -> Number:
        return gamma_quantile(self.shape, q) / self.rate

    def sample(self, rng: Generator, size: int) -> Array:
        return rng.gamma(to_float(self.shape), to_float(1 / self.rate), size)

    def log_base(self, x: Number) -> Number:
        return fn.number(0)

    def log_partition(self) -> Number:
        return self.log_normaliser()


class Gamma(WaitingTime):
    """Waiting times, rates and precisions."""

    formulas = {
        "density": "rate^shape x^(shape-1) exp(-rate x) / Gamma(shape)",
        "h": "1",
        "T": "(log x, x)",
        "eta": "(shape - 1, -rate)",
    }

    shape = parameter(POSITIVE)
    rate = parameter(POSITIVE)
    scale = alias(rate, RECIPROCAL)

    @quantity()
    def mean_reciprocal(self) -> Number:
        """E[1/x]."""
        return self.rate / (self.shape - 1) if exceeds(self.shape, 1) else INF

    @quantity()
    def fisher_information(self) -> Array:
        """In (shape, rate)."""
        return matrix([fn.polygamma(1, self.shape), -self.scale], [-self.scale, self.var()])

    @classmethod
    @quantity(constructs=True, mean=POSITIVE, variance=POSITIVE)
    def from_moments(cls, mean: Number, variance: Number) -> Self:
        return cls(shape=mean * mean / variance, rate=mean / variance)

    def statistics(self, x: Number) -> Array:
        return vector(fn.log(x), x)

    def eta(self) -> Array:
        return vector(self.shape - 1, -self.rate)

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        power, slope = entries(eta, 2)
        shape = positive(power + 1, "eta[0] must be greater than -1")
        return cls(shape=shape, rate=positive(-slope, "eta[1] must be negative"))

    def cumulant(self, *index: int) -> Number:
        logs, plain = index.count(0), index.count(1)
        if not plain:
            return fn.polygamma(logs - 1, self.shape) - (fn.log(self.rate) if logs == 1 else 0)
        slope = exponential_cumulant(self.scale, plain)
        return slope * self.shape if logs == 0 else slope if logs == 1 else fn.number(0)

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        mean_log, mean = entries(mean_stats, 2)
        gap = fn.log(positive(mean, "E[x] must be positive")) - mean_log
        shape = gamma_shape(positive(gap, "E[log x] must be less than log E[x], by Jensen's inequality"))
        return cls(shape=shape, rate=shape / mean)
