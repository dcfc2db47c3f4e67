from math import factorial
from typing import Any, Self

from numpy.random import Generator

from conjref.arithmetic import Array, Number, fn, to_float
from conjref.families._moments import symmetric
from conjref.model import POSITIVE, REAL, RECIPROCAL, ROOT, CumulantFamily, Domain, alias, parameter, quantity, vector
from conjref.model.formula_helpers import entries, matrix, positive
from conjref.tails import Tails, Univariate, normal_quantile, normal_tails


class Normal(Univariate, CumulantFamily):
    """The Gaussian distribution."""

    formulas = {
        "density": "exp(-(x - mean)^2 / (2 variance)) / sqrt(2 pi variance)",
        "h": "1 / sqrt(2 pi)",
        "T": "(x, x^2)",
        "eta": "(mean / variance, -1 / (2 variance))",
    }

    mean = parameter(REAL)
    variance = parameter(POSITIVE)
    sd = alias(variance, ROOT)
    precision = alias(variance, RECIPROCAL)

    def support(self) -> Domain:
        return REAL

    def log_kernel(self, x: Number) -> Number:
        distance = x - self.mean
        return distance * distance * self.precision / -2

    def log_normaliser(self) -> Number:
        return fn.log(2 * fn.pi() * self.variance) / 2

    def expectation(self) -> Number:
        return self.mean

    def var(self) -> Number:
        return self.variance

    def moments(self) -> list[Number]:
        return symmetric(1, 3)

    def mode(self) -> Number:
        return self.mean

    def entropy(self) -> Number:
        return (1 + fn.log(2 * fn.pi() * self.variance)) / 2

    def kl(self, other: Self) -> Number:
        ratio, distance = self.variance / other.variance, self.mean - other.mean
        return (ratio - 1 - fn.log(ratio) + distance * distance / other.variance) / 2

    def tails(self, x: Number) -> Tails:
        return normal_tails((x - self.mean) / self.sd)

    def inverse_cdf(self, q: Number) -> Number:
        return self.mean + self.sd * normal_quantile(q)

    def sample(self, rng: Generator, size: int) -> Array:
        return rng.normal(to_float(self.mean), to_float(self.sd), size)

    @quantity()
    def fisher_information(self) -> Array:
        """In (mean, variance)."""
        return matrix([self.precision, 0], [0, self.precision**2 / 2])

    @classmethod
    @quantity(constructs=True, mean=REAL, variance=POSITIVE)
    def from_moments(cls, mean: Number, variance: Number) -> Self:
        return cls(mean=mean, variance=variance)

    def log_base(self, x: Number) -> Number:
        return -fn.log_2pi() / 2

    def statistics(self, x: Number) -> Array:
        return vector(x, x * x)

    def eta(self) -> Array:
        return vector(self.mean * self.precision, -self.precision / 2)

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        slope, curvature = entries(eta, 2)
        precision = positive(-2 * curvature, "eta[1] must be negative")
        return cls(mean=slope / precision, precision=precision)

    def log_partition(self) -> Number:
        return (self.mean * self.mean * self.precision + fn.log(self.variance)) / 2

    def cumulant(self, *index: int) -> Number:
        plain, squares = index.count(0), index.count(1)
        factor = (2 * self.variance) ** squares * factorial(squares)
        if not plain:
            return factor * (self.mean * self.mean / self.variance * squares + 1) / (2 * squares)
        return factor * (self.mean, self.variance, 0, 0)[plain - 1]

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        mean, square = entries(mean_stats, 2)
        variance = positive(square - mean * mean, "the second moment must be greater than the square of the first")
        return cls(mean=mean, variance=variance)
