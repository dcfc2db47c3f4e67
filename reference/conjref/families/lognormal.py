from typing import Any, Self

from numpy.random import Generator

from conjref.arithmetic import Array, Number, fn, to_float
from conjref.caching import cached_property
from conjref.families._moments import by_order
from conjref.families.normal import Normal
from conjref.model import POSITIVE, REAL, CumulantFamily, Domain, parameter, quantity
from conjref.model.formula_helpers import matrix
from conjref.tails import Tails, Univariate


class Lognormal(Univariate, CumulantFamily):
    """log x is normal, with mean `mu` and standard deviation `sigma`."""

    formulas = {
        "density": "exp(-(log x - mu)^2 / (2 sigma^2)) / (x sigma sqrt(2 pi))",
        "h": "1 / (x sqrt(2 pi))",
        "T": "(log x, (log x)^2)",
        "eta": "(mu / sigma^2, -1 / (2 sigma^2))",
    }

    mu = parameter(REAL)
    sigma = parameter(POSITIVE)

    @cached_property
    def logarithm(self) -> Normal:
        """The distribution of log x."""
        return Normal(mean=self.mu, sd=self.sigma)

    @classmethod
    def of(cls, logarithm: Normal) -> Self:
        return cls(mu=logarithm.mean, sigma=logarithm.sd)

    def support(self) -> Domain:
        return POSITIVE

    def log_kernel(self, x: Number) -> Number:
        log_x = fn.log(x)
        return self.logarithm.log_kernel(log_x) - log_x

    def log_normaliser(self) -> Number:
        return self.logarithm.log_normaliser()

    def expectation(self) -> Number:
        return fn.exp(self.mu + self.sigma**2 / 2)

    def var(self) -> Number:
        return fn.expm1(self.sigma**2) * fn.exp(2 * self.mu + self.sigma**2)

    def moments(self) -> list[Number]:
        return by_order(lambda k: fn.exp((k * self.sigma) ** 2 / 2))

    def mode(self) -> Number:
        return fn.exp(self.mu - self.sigma**2)

    def entropy(self) -> Number:
        return self.mu + self.logarithm.entropy()

    def kl(self, other: Self) -> Number:
        return self.logarithm.kl(other.logarithm)

    def ratio_to(self, other: Self) -> "Lognormal":
        return Lognormal(mu=self.mu - other.mu, sigma=fn.sqrt(self.sigma**2 + other.sigma**2))

    def tails(self, x: Number) -> Tails:
        return self.logarithm.tails(fn.log(x))

    def inverse_cdf(self, q: Number) -> Number:
        return fn.exp(self.logarithm.inverse_cdf(q))

    def sample(self, rng: Generator, size: int) -> Array:
        return rng.lognormal(to_float(self.mu), to_float(self.sigma), size)

    @quantity()
    def fisher_information(self) -> Array:
        """In (mu, sigma)."""
        return matrix([1 / self.sigma**2, 0], [0, 2 / self.sigma**2])

    @classmethod
    @quantity(constructs=True, mean=POSITIVE, variance=POSITIVE)
    def from_moments(cls, mean: Number, variance: Number) -> Self:
        spread = fn.log1p(variance / (mean * mean))
        return cls(mu=fn.log(mean) - spread / 2, sigma=fn.sqrt(spread))

    def log_base(self, x: Number) -> Number:
        return -fn.log(x) - fn.log_2pi() / 2

    def statistics(self, x: Number) -> Array:
        return self.logarithm.statistics(fn.log(x))

    def eta(self) -> Array:
        return self.logarithm.eta()

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        return cls.of(Normal.from_eta(eta))

    def log_partition(self) -> Number:
        return self.logarithm.log_partition()

    def cumulant(self, *index: int) -> Number:
        return self.logarithm.cumulant(*index)

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        return cls.of(Normal.from_mean_stats(mean_stats))
