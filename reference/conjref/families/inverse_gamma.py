from typing import Any, Self

import numpy as np
from numpy.random import Generator

from conjref.arithmetic import Array, Number, fn
from conjref.families._matching import gamma_shape
from conjref.families._moments import by_steps
from conjref.families.gamma import Gamma
from conjref.model import POSITIVE, CumulantFamily, Domain, parameter, quantity, vector
from conjref.model.formula_helpers import entries, exceeds, heavy_variance, positive
from conjref.tails import Tails, Univariate, gamma_quantile, incomplete_gamma


class GammaReciprocal(Univariate, CumulantFamily, abstract=True):
    """The formulas that InverseGamma and ScaledInverseChi2 share."""

    shape: Number
    scale: Number

    @classmethod
    def of(cls, shape: Number, scale: Number) -> Self:
        """The member with this shape and scale, whatever its own parameters are."""
        return cls(shape=shape, scale=scale)

    def reciprocal(self) -> Gamma:
        """The distribution of 1/x."""
        return Gamma(shape=self.shape, rate=self.scale)

    def support(self) -> Domain:
        return POSITIVE

    def log_kernel(self, x: Number) -> Number:
        return -(self.shape + 1) * fn.log(x) - self.scale / x

    def log_normaliser(self) -> Number:
        return self.reciprocal().log_normaliser()

    def expectation(self) -> Number:
        return self.reciprocal().mean_reciprocal()

    def var(self) -> Number:
        return self.expectation() ** 2 / (self.shape - 2) if exceeds(self.shape, 2) else heavy_variance(self.shape)

    def moments(self) -> list[Number]:
        return by_steps(lambda k: 1 / (self.shape - k), self.shape)

    def mode(self) -> Number:
        return self.scale / (self.shape + 1)

    def entropy(self) -> Number:
        return self.shape + fn.log(self.scale) + fn.loggamma(self.shape) - (1 + self.shape) * fn.digamma(self.shape)

    def kl(self, other: Self) -> Number:
        return self.reciprocal().kl(other.reciprocal())

    def ratio_to(self, other: Self) -> Univariate:
        return other.reciprocal().ratio_to(self.reciprocal())

    def tails(self, x: Number) -> Tails:
        return incomplete_gamma(self.shape, self.scale / x)[::-1]

    def inverse_cdf(self, q: Number) -> Number:
        return self.scale / gamma_quantile(self.shape, q, upper=True)

    def sample(self, rng: Generator, size: int) -> Array:
        with np.errstate(divide="ignore", over="ignore"):
            return 1 / self.reciprocal().sample(rng, size)

    @classmethod
    @quantity(constructs=True, mean=POSITIVE, variance=POSITIVE)
    def from_moments(cls, mean: Number, variance: Number) -> Self:
        ratio = mean * mean / variance
        return cls.of(ratio + 2, mean * (ratio + 1))

    def log_base(self, x: Number) -> Number:
        return fn.number(0)

    def statistics(self, x: Number) -> Array:
        return vector(fn.log(x), 1 / x)

    def eta(self) -> Array:
        return vector(-self.shape - 1, -self.scale)

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        power, slope = entries(eta, 2)
        return cls.of(positive(-power - 1, "eta[0] must be less than -1"), positive(-slope, "eta[1] must be negative"))

    def log_partition(self) -> Number:
        return self.log_normaliser()

    def cumulant(self, *index: int) -> Number:
        return (-1) ** index.count(0) * self.reciprocal().cumulant(*index)

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        mean_log, mean_reciprocal = entries(mean_stats, 2)
        gap = fn.log(positive(mean_reciprocal, "E[1/x] must be positive")) + mean_log
        shape = gamma_shape(positive(gap, "E[log x] must be greater than -log E[1/x], by Jensen's inequality"))
        return cls.of(shape, shape / mean_reciprocal)


class InverseGamma(GammaReciprocal):
    """Variances and scales: 1/x is Gamma, with `scale` as its rate."""

    formulas = {
        "density": "scale^shape x^(-shape-1) exp(-scale / x) / Gamma(shape)",
        "h": "1",
        "T": "(log x, 1/x)",
        "eta": "(-shape - 1, -scale)",
    }

    shape = parameter(POSITIVE)
    scale = parameter(POSITIVE)

    @quantity()
    def fisher_information(self) -> Array:
        """In (shape, scale)."""
        return self.reciprocal().fisher_information()
