from typing import Self

import numpy as np
from numpy.random import Generator

from conjref.arithmetic import INF, Array, Number, fn, to_float
from conjref.families._moments import by_steps
from conjref.families.beta import Beta
from conjref.model import NON_NEGATIVE, POSITIVE, Domain, parameter
from conjref.model.formula_helpers import exceeds, heavy_variance
from conjref.tails import Tails, Univariate, beta_quantile_odds, incomplete_beta


class ScaledOdds(Univariate, abstract=True):
    """The formulas that BetaPrime and F share."""

    alpha: Number
    beta: Number
    scale: Number

    def proportion(self) -> Beta:
        """The distribution of x / (x + scale)."""
        return Beta(alpha=self.alpha, beta=self.beta)

    def support(self) -> Domain:
        return NON_NEGATIVE

    def log_kernel(self, x: Number) -> Number:
        odds = x / self.scale
        return fn.xlogy(self.alpha - 1, odds) - (self.alpha + self.beta) * fn.log1p(odds)

    def log_normaliser(self) -> Number:
        return fn.log(self.scale) + fn.logbeta(self.alpha, self.beta)

    def expectation(self) -> Number:
        return self.scale * self.alpha / (self.beta - 1) if exceeds(self.beta, 1) else INF

    def var(self) -> Number:
        if not exceeds(self.beta, 2):
            return heavy_variance(self.beta)
        return self.scale**2 * self.alpha * (self.alpha + self.beta - 1) / ((self.beta - 2) * (self.beta - 1) ** 2)

    def moments(self) -> list[Number]:
        return by_steps(lambda k: (self.alpha + (k - 1)) / (self.beta - k), self.beta)

    def mode(self) -> Number:
        return self.scale * (self.alpha - 1) / (self.beta + 1) if exceeds(self.alpha, 1) else fn.number(0)

    def entropy(self) -> Number:
        a, b = self.alpha, self.beta
        return self.log_normaliser() - (a - 1) * fn.digamma(a) - (b + 1) * fn.digamma(b) + (a + b) * fn.digamma(a + b)

    def kl(self, other: Self) -> Number:
        return self.proportion().kl(other.proportion()) if self.scale == other.scale else super().kl(other)

    def tails(self, x: Number) -> Tails:
        return incomplete_beta(self.alpha, self.beta, x / self.scale)

    def inverse_cdf(self, q: Number) -> Number:
        return self.scale * beta_quantile_odds(self.alpha, self.beta, q)

    def sample(self, rng: Generator, size: int) -> Array:
        # A Gamma draw of small shape underflows, so take its logarithm: Gamma(a) is Gamma(a + 1) U^(1/a).
        top, bottom = (
            np.log(rng.gamma(shape + 1, size=size)) - rng.exponential(size=size) / shape
            for shape in (to_float(self.alpha), to_float(self.beta))
        )
        with np.errstate(over="ignore"):
            return to_float(self.scale) * np.exp(top - bottom)


class BetaPrime(ScaledOdds):
    """`scale` times the odds of a Beta."""

    formulas = {"density": "(x/scale)^(alpha-1) (1 + x/scale)^(-alpha-beta) / (scale B(alpha, beta))"}

    alpha = parameter(POSITIVE)
    beta = parameter(POSITIVE)
    scale = parameter(POSITIVE)
