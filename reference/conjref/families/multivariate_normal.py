from typing import Any, Self

import numpy as np
from numpy.random import Generator

from conjref.arithmetic import Array, Number, fn
from conjref.arithmetic.matrices import (
    block_diagonal,
    dimension_of,
    float_root,
    floats,
    log_det,
    outer_covariance,
    quadratic,
    symmetric,
    trace_of_product,
)
from conjref.model import INVERSE, Domain, ExponentialFamily, PositiveDefinite, Vector, alias, parameter, vector


class MultivariateNormal(ExponentialFamily):
    """Vectors of correlated measurements."""

    formulas = {
        "density": "det(2 pi covariance)^(-1/2) exp(-(x - mean)' precision (x - mean) / 2)",
        "h": "(2 pi)^(-d/2)",
        "T": "(x, x x')",
        "eta": "(precision mean, -precision / 2)",
    }

    mean = parameter(Vector("d"))
    covariance = parameter(PositiveDefinite("d"))
    precision = alias(covariance, INVERSE)

    def support(self) -> Domain:
        return Vector(len(self.mean))

    def log_kernel(self, x: Array) -> Number:
        return quadratic(self.precision, x - self.mean) / -2

    def log_normaliser(self) -> Number:
        return (fn.log_2pi() * len(self.mean) + self._log_det()) / 2

    def expectation(self) -> Array:
        return self.mean

    def var(self) -> Array:
        return self.covariance.diagonal()

    def cov(self) -> Array:
        return self.covariance

    def mode(self) -> Array:
        return self.mean

    def entropy(self) -> Number:
        return self.log_normaliser() + fn.number(len(self.mean)) / 2

    def kl(self, other: Self) -> Number:
        return (
            trace_of_product(other.precision, self.covariance)
            - len(self.mean)
            + quadratic(other.precision, self.mean - other.mean)
            + other._log_det()
            - self._log_det()
        ) / 2

    def conditional(self, indices: Array, values: Array) -> Self:
        mean, covariance, _ = regressed(self.mean, self.covariance, indices, values)
        return type(self)(mean=mean, covariance=covariance)

    def sample(self, rng: Generator, size: int) -> Array:
        return floats(self.mean) + rng.standard_normal((size, len(self.mean))) @ float_root(self.covariance).T

    def log_base(self, x: Array) -> Number:
        return fn.log_2pi() * len(self.mean) / -2

    def statistics(self, x: Array) -> Array:
        return vector(x, np.outer(x, x))

    def eta(self) -> Array:
        return vector(self.precision @ self.mean, self.precision / -2)

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        first, second = _parts(eta)
        return cls(mean=fn.inverse(second * -2) @ first, precision=second * -2)

    def log_partition(self) -> Number:
        return (quadratic(self.precision, self.mean) + self._log_det()) / 2

    def mean_stats(self) -> Array:
        return vector(self.mean, self.covariance + np.outer(self.mean, self.mean))

    def cov_stats(self) -> Array:
        # With z = x - mean, z and z z' are uncorrelated, and T is linear in them.
        def shift(centred: Array) -> Array:
            z, square = centred[: len(self.mean)], centred[len(self.mean) :].reshape(self.covariance.shape)
            return vector(z, square + np.outer(z, self.mean) + np.outer(self.mean, z))

        centred = block_diagonal(self.covariance, outer_covariance(self.covariance))
        return np.apply_along_axis(shift, 1, np.apply_along_axis(shift, 0, centred))

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        first, second = _parts(mean_stats)
        return cls(mean=first, covariance=second - np.outer(first, first))

    def _log_det(self) -> Number:
        return log_det(self, "covariance", "precision")


def regressed(centre: Array, spread: Array, indices: Array, values: Array) -> tuple[Array, Array, Number]:
    """The other coordinates' centre and spread given some values, and the squared distance of those from theirs."""
    given = list(map(fn.floor, indices))
    rest = [i for i in range(len(centre)) if i not in given]
    precision, cross = fn.inverse(spread[np.ix_(given, given)]), spread[np.ix_(rest, given)]
    slopes, gap = cross @ precision, values - centre[given]
    return (
        centre[rest] + slopes @ gap,
        symmetric(spread[np.ix_(rest, rest)] - slopes @ cross.T),
        quadratic(precision, gap),
    )


def _parts(entries: Array) -> tuple[Array, Array]:
    d = dimension_of(entries, numbers=0, vectors=1)
    return entries[:d], symmetric(entries[d:].reshape(d, d))
