from math import prod
from typing import Any, Self

from numpy.random import Generator

from conjref.arithmetic import Array, Number, fn, to_float
from conjref.model import POSITIVE, CumulantFamily, Domain, parameter, quantity, vector
from conjref.model.formula_helpers import entries, exponential_cumulant, matrix, positive
from conjref.tails import Tails, Univariate, first_passage_tails, scaled_e1


class InverseGaussian(Univariate, CumulantFamily):
    """The time that Brownian motion with a drift takes to reach a level."""

    formulas = {
        "density": "sqrt(shape / (2 pi x^3)) exp(-shape (x - mean)^2 / (2 mean^2 x))",
        "h": "1 / sqrt(2 pi x^3)",
        "T": "(x, 1/x)",
        "eta": "(-shape / (2 mean^2), -shape / 2)",
    }

    mean = parameter(POSITIVE)
    shape = parameter(POSITIVE)

    def support(self) -> Domain:
        return POSITIVE

    def log_kernel(self, x: Number) -> Number:
        distance = (x - self.mean) / self.mean
        return (3 * fn.log(x) + self.shape * distance * distance / x) / -2

    def log_normaliser(self) -> Number:
        return fn.log(2 * fn.pi() / self.shape) / 2

    def expectation(self) -> Number:
        return self.mean

    def var(self) -> Number:
        return self.mean**3 / self.shape

    def moments(self) -> list[Number]:
        spread = self.mean / self.shape
        return [fn.number(0), spread, 3 * spread**2, 15 * spread**3 + 3 * spread**2]

    def mode(self) -> Number:
        skew = 3 * self.mean / (2 * self.shape)
        return self.mean / (fn.sqrt(1 + skew * skew) + skew)

    def entropy(self) -> Number:
        mean_log = fn.log(self.mean) - scaled_e1(2 * self.shape / self.mean)
        return self.log_normaliser() + (1 + 3 * mean_log) / 2

    def kl(self, other: Self) -> Number:
        ratio, distance = other.shape / self.shape, (self.mean - other.mean) / other.mean
        return (ratio - 1 - fn.log(ratio) + other.shape * distance * distance / self.mean) / 2

    def tails(self, x: Number) -> Tails:
        return first_passage_tails(fn.sqrt(self.shape / x), fn.sqrt(self.shape * x) / self.mean)

    def sample(self, rng: Generator, size: int) -> Array:
        return rng.wald(to_float(self.mean), to_float(self.shape), size)

    @quantity()
    def fisher_information(self) -> Array:
        """In (mean, shape)."""
        return matrix([1 / self.var(), 0], [0, 1 / (2 * self.shape**2)])

    @classmethod
    @quantity(constructs=True, mean=POSITIVE, variance=POSITIVE)
    def from_moments(cls, mean: Number, variance: Number) -> Self:
        return cls(mean=mean, shape=mean**3 / variance)

    def log_base(self, x: Number) -> Number:
        return -(fn.log_2pi() + 3 * fn.log(x)) / 2

    def statistics(self, x: Number) -> Array:
        return vector(x, 1 / x)

    def eta(self) -> Array:
        return vector(-self.shape / (2 * self.mean**2), -self.shape / 2)

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        a, b = (positive(-slope, "each entry of eta must be negative") for slope in entries(eta, 2))
        return cls(mean=fn.sqrt(b / a), shape=2 * b)

    def log_partition(self) -> Number:
        return -self.shape / self.mean - fn.log(self.shape) / 2

    def cumulant(self, *index: int) -> Number:
        # A = -2 sqrt(a b) - log(2 b) / 2, where (a, b) = -eta.
        plain, reciprocals = index.count(0), index.count(1)
        a, b = -self.eta()
        of_root = prod(2 * k - 1 for count in (plain, reciprocals) for k in range(count))
        of_log = 0 if plain else exponential_cumulant(1 / b, reciprocals) / 2
        return of_log - of_root * self.shape / (self.mean * (2 * a) ** plain * (2 * b) ** reciprocals)

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        mean, reciprocal = entries(mean_stats, 2)
        gap = reciprocal - 1 / positive(mean, "E[x] must be positive")
        return cls(mean=mean, shape=1 / positive(gap, "E[1/x] must be greater than 1 / E[x], by Jensen's inequality"))
