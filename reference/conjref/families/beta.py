from typing import Any, Self

from flint import fmpq
from numpy.random import Generator

from conjref.arithmetic import UNDEFINED, Array, Number, fn, to_float
from conjref.families._matching import concentrations
from conjref.model import POSITIVE, PROBABILITY, CumulantFamily, Domain, Interval, parameter, quantity, vector
from conjref.model.formula_helpers import entries, positive
from conjref.tails import Tails, Univariate, beta_quantile_odds, incomplete_beta


class Beta(Univariate, CumulantFamily):
    """Probabilities and proportions."""

    formulas = {
        "density": "x^(alpha-1) (1-x)^(beta-1) / B(alpha, beta)",
        "h": "1",
        "T": "(log x, log(1-x))",
        "eta": "(alpha - 1, beta - 1)",
    }

    alpha = parameter(POSITIVE)
    beta = parameter(POSITIVE)

    def support(self) -> Domain:
        return PROBABILITY

    def log_kernel(self, x: Number) -> Number:
        return fn.xlogy(self.alpha - 1, x) + fn.xlogy(self.beta - 1, 1 - x)

    def log_normaliser(self) -> Number:
        return fn.logbeta(self.alpha, self.beta)

    def expectation(self) -> Number:
        return self.alpha / (self.alpha + self.beta)

    def var(self) -> Number:
        total = self.alpha + self.beta
        return self.alpha * self.beta / (total * total * (total + 1))

    def moments(self) -> list[Number]:
        total, product = self.alpha + self.beta, self.alpha * self.beta
        third = 2 * product * (self.beta - self.alpha) / ((total + 1) * (total + 2))
        fourth = 3 * product * (product * (total - 6) + 2 * total * total) / ((total + 1) * (total + 2) * (total + 3))
        return [fn.number(0), product / (total + 1), third, fourth]

    def mode(self) -> Number:
        left, right = fn.sign(self.alpha - 1), fn.sign(self.beta - 1)
        if left > 0 and right > 0:
            return (self.alpha - 1) / (self.alpha + self.beta - 2)
        return UNDEFINED if left == right else fn.number(int(left > right))

    def entropy(self) -> Number:
        return self.log_normaliser() - self.eta() @ self.mean_stats()

    def kl(self, other: Self) -> Number:
        difference = vector(self.alpha - other.alpha, self.beta - other.beta)
        return other.log_normaliser() - self.log_normaliser() + difference @ self.mean_stats()

    def tails(self, x: Number) -> Tails:
        return incomplete_beta(self.alpha, self.beta, x / (1 - x))

    def inverse_cdf(self, q: Number) -> Number:
        return 1 / (1 + 1 / beta_quantile_odds(self.alpha, self.beta, q))

    def sample(self, rng: Generator, size: int) -> Array:
        return rng.beta(to_float(self.alpha), to_float(self.beta), size)

    @quantity()
    def fisher_information(self) -> Array:
        """In (alpha, beta)."""
        return self.cov_stats()

    @classmethod
    @quantity(constructs=True, mean=Interval(0, 1), variance=Interval(0, fmpq(1, 4)))
    def from_moments(cls, mean: Number, variance: Number) -> Self:
        total = positive(mean * (1 - mean) / variance - 1, "the variance must be less than mean (1 - mean)")
        return cls(alpha=mean * total, beta=(1 - mean) * total)

    def log_base(self, x: Number) -> Number:
        return fn.number(0)

    def statistics(self, x: Number) -> Array:
        return vector(fn.log(x), fn.log(1 - x))

    def eta(self) -> Array:
        return vector(self.alpha - 1, self.beta - 1)

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        alpha, beta = (positive(power + 1, "each entry of eta must be greater than -1") for power in entries(eta, 2))
        return cls(alpha=alpha, beta=beta)

    def log_partition(self) -> Number:
        return self.log_normaliser()

    def cumulant(self, *index: int) -> Number:
        order = len(index) - 1
        own = fn.polygamma(order, (self.alpha, self.beta)[index[0]]) if index[0] == index[-1] else 0
        return own - fn.polygamma(order, self.alpha + self.beta)

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        alpha, beta = concentrations(entries(mean_stats, 2))
        return cls(alpha=alpha, beta=beta)
