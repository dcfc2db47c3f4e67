from typing import Any, Self

import numpy as np
from numpy.random import Generator

from conjref.arithmetic import UNDEFINED, Array, Number, fn
from conjref.arithmetic.matrices import check_covariance_size, filled, floats
from conjref.caching import cached_property
from conjref.errors import InputError
from conjref.families._matching import concentrations
from conjref.model import POSITIVE, CumulantFamily, Domain, Family, Simplex, Vector, parameter, vector


class Dirichlet(CumulantFamily):
    """Vectors of probabilities."""

    formulas = {
        "density": "Gamma(sum alpha) prod x[k]^(alpha[k] - 1) / Gamma(alpha[k])",
        "h": "1",
        "T": "log x",
        "eta": "alpha - 1",
    }

    alpha = parameter(Vector("k", POSITIVE))

    @cached_property
    def total(self) -> Number:
        return self.alpha.sum()

    def support(self) -> Domain:
        return Simplex(len(self.alpha))

    def log_kernel(self, x: Array) -> Number:
        return sum(map(fn.xlogy, self.alpha - 1, x))

    def log_normaliser(self) -> Number:
        return log_multi_beta(self.alpha)

    def expectation(self) -> Array:
        return self.alpha / self.total

    def var(self) -> Array:
        return self.alpha * -(self.alpha - self.total) / (self.total * self.total * (self.total + 1))

    def cov(self) -> Array:
        return with_diagonal(self.var(), self.expectation(), -1 / (self.total + 1))

    def mode(self) -> Array:
        excess, k = self.alpha - 1, len(self.alpha)
        signs = [fn.sign(entry) for entry in excess]
        if k == 1:
            return filled(1, 1)
        if min(signs) >= 0 and max(signs) > 0:
            return excess / excess.sum()
        # The density is flat, or infinite on a face, which is a single point only when there are two classes.
        if k == 2 and signs.count(-1) == 1:
            return vector(*(fn.number(int(sign >= 0)) for sign in signs))
        return filled(UNDEFINED, k)

    def entropy(self) -> Number:
        return self.log_normaliser() - self.eta() @ self.mean_stats()

    def kl(self, other: Self) -> Number:
        return other.log_normaliser() - self.log_normaliser() + (self.alpha - other.alpha) @ self.mean_stats()

    def sample(self, rng: Generator, size: int) -> Array:
        # Gamma(a) is Gamma(a + 1) U^(1/a). In logarithms, draws at tiny a do not all underflow to 0 / 0.
        alpha, shape = floats(self.alpha), (size, len(self.alpha))
        logs = np.log(rng.standard_gamma(alpha + 1, shape)) - rng.standard_exponential(shape) / alpha
        weights = np.exp(logs - logs.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    def log_base(self, x: Array) -> Number:
        return fn.number(0)

    def statistics(self, x: Array) -> Array:
        return vector(*map(fn.log, x))

    def eta(self) -> Array:
        return self.alpha - 1

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        if not len(eta):
            raise InputError("expected one entry for each class, got none")
        return cls(alpha=eta + 1)

    def log_partition(self) -> Number:
        return self.log_normaliser()

    def cumulant(self, *index: int) -> Number:
        if len(self.alpha) == 1:  # the one probability is 1; a difference of balls would not prove the zero
            return fn.number(0)
        order = len(index) - 1
        own = fn.polygamma(order, self.alpha[index[0]]) if index[0] == index[-1] else 0
        return own - fn.polygamma(order, self.total)

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        if len(mean_stats) < 2:
            raise InputError("alpha is determined only for two classes or more")
        return cls(alpha=vector(*concentrations(mean_stats)))


def log_multi_beta(alpha: Array) -> Number:
    return sum(map(fn.loggamma, alpha)) - fn.loggamma(alpha.sum()) if len(alpha) > 1 else fn.number(0)


def with_diagonal(variances: Array, means: Array, factor: Number) -> Array:
    """The covariance matrix that is `factor` means[i] means[j] off its diagonal."""
    check_covariance_size(len(means))
    matrix = np.outer(means, means * factor)
    np.fill_diagonal(matrix, variances)
    return matrix


def named_dirichlets(k: int) -> dict[str, Family]:
    """The named priors for k classes."""
    halves = {"flat": 2, "jeffreys": 1, "haldane": 0}
    return {name: Dirichlet(alpha=filled(count, k) / 2) for name, count in halves.items()}
