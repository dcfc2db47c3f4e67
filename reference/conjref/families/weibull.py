from typing import Any, Self

from numpy.random import Generator

from conjref.arithmetic import Array, Number, fn, to_float
from conjref.families._moments import by_order
from conjref.families.exponential import Exponential
from conjref.model import NON_NEGATIVE, POSITIVE, CumulantFamily, Domain, parameter, vector
from conjref.model.formula_helpers import entries, exceeds, exponential_cumulant, positive
from conjref.tails import Tails, Univariate, from_log_sf


class Weibull(Univariate, CumulantFamily):
    """Lifetimes: (x/scale)^shape is a standard exponential."""

    formulas = {
        "density": "(shape / scale) (x/scale)^(shape-1) exp(-(x/scale)^shape)",
        "h": "shape x^(shape-1)",
        "T": "x^shape",
        "eta": "-1 / scale^shape",
    }

    shape = parameter(POSITIVE, fixed=True)
    scale = parameter(POSITIVE)

    def support(self) -> Domain:
        return NON_NEGATIVE

    def log_kernel(self, x: Number) -> Number:
        z = x / self.scale
        return fn.xlogy(self.shape - 1, z) - fn.power(z, self.shape)

    def log_normaliser(self) -> Number:
        return fn.log(self.scale / self.shape)

    def expectation(self) -> Number:
        return self.scale * fn.exp(fn.loggamma(1 + 1 / self.shape))

    def var(self) -> Number:
        excess = fn.loggamma(1 + 2 / self.shape) - 2 * fn.loggamma(1 + 1 / self.shape)
        return self.expectation() ** 2 * fn.expm1(excess)

    def moments(self) -> list[Number]:
        return by_order(lambda k: fn.exp(fn.loggamma(1 + k / self.shape)))

    def mode(self) -> Number:
        return self.scale * fn.power(1 - 1 / self.shape, 1 / self.shape) if exceeds(self.shape, 1) else fn.number(0)

    def entropy(self) -> Number:
        return 1 - fn.digamma(1) * (1 - 1 / self.shape) + self.log_normaliser()

    def kl(self, other: Self) -> Number:
        ratio, shift = other.shape / self.shape, other.shape * fn.log(self.scale / other.scale)
        return fn.expm1(shift + fn.loggamma(1 + ratio)) - shift - fn.log(ratio) + (1 - ratio) * fn.digamma(1)

    def tails(self, x: Number) -> Tails:
        return from_log_sf(-fn.power(x / self.scale, self.shape))

    def inverse_cdf(self, q: Number) -> Number:
        return self.scale * fn.power(-fn.log1p(-q), 1 / self.shape)

    def sample(self, rng: Generator, size: int) -> Array:
        return to_float(self.scale) * rng.weibull(to_float(self.shape), size)

    def log_base(self, x: Number) -> Number:
        return fn.log(self.shape) + fn.xlogy(self.shape - 1, x)

    def statistics(self, x: Number) -> Array:
        return vector(fn.power(x, self.shape))

    def eta(self) -> Array:
        return vector(-fn.power(self.scale, -self.shape))

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        return cls.from_mean_stats(Exponential.from_eta(eta).mean_stats(), **fixed)

    def log_partition(self) -> Number:
        return self.shape * fn.log(self.scale)

    def cumulant(self, *index: int) -> Number:
        return exponential_cumulant(fn.power(self.scale, self.shape), len(index))

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        (mean,) = entries(mean_stats, 1)
        return cls(**fixed, scale=fn.power(positive(mean, "E[x^shape] must be positive"), 1 / fixed["shape"]))
