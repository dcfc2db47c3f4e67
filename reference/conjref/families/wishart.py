from typing import Any, Self

import numpy as np
from numpy.random import Generator

from conjref.arithmetic import UNDEFINED, Array, Number, fn, to_float
from conjref.arithmetic.matrices import (
    block_diagonal,
    dimension_of,
    filled,
    float_root,
    log_det,
    outer_covariance,
    symmetric,
    trace_of_product,
)
from conjref.errors import InputError
from conjref.model import INVERSE, Domain, ExponentialFamily, Interval, PositiveDefinite, alias, parameter, vector
from conjref.model.formula_helpers import positive
from conjref.numerics.roots import positive_root


def degrees_of_freedom(scope: Any) -> Domain:
    return Interval(scope.d - 1)


class Wishart(ExponentialFamily):
    """Scatter matrices and precision matrices."""

    formulas = {
        "density": "det(x)^((df - d - 1)/2) exp(-tr(inverse_scale x) / 2) / (det(2 scale)^(df/2) Gamma_d(df/2))",
        "h": "1",
        "T": "(log det x, x)",
        "eta": "((df - d - 1)/2, -inverse_scale / 2)",
    }

    df = parameter(degrees_of_freedom)
    scale = parameter(PositiveDefinite("d"))
    inverse_scale = alias(scale, INVERSE)

    @property
    def d(self) -> int:
        return len(self.scale if "scale" in self.given else self.inverse_scale)

    def support(self) -> Domain:
        return PositiveDefinite(self.d)

    def log_kernel(self, x: Array) -> Number:
        return (fn.logdet(x) * (self.df - (len(x) + 1)) - trace_of_product(self.inverse_scale, x)) / 2

    def log_normaliser(self) -> Number:
        return self._log_det_twice_scale() * self.df / 2 + fn.multi_loggamma(self.df / 2, self.d)

    def expectation(self) -> Array:
        return self.scale * self.df

    def var(self) -> Array:
        return (self.scale * self.scale + np.outer(self.scale.diagonal(), self.scale.diagonal())) * self.df

    def cov(self) -> Array:
        return outer_covariance(self.scale) * self.df

    def mode(self) -> Array:
        excess = self.df - (self.d + 1)
        if fn.sign(excess) >= 0:
            return self.scale * excess
        # The density is infinite at every singular matrix.
        return filled(0 if self.d == 1 else UNDEFINED, self.d, self.d)

    def entropy(self) -> Number:
        return self.log_normaliser() + (self.df * self.d - (self.df - (self.d + 1)) * self.mean_log_det()) / 2

    def kl(self, other: Self) -> Number:
        return (
            (self.df - other.df) / 2 * fn.multi_polygamma(0, self.df / 2, self.d)
            - fn.multi_loggamma(self.df / 2, self.d)
            + fn.multi_loggamma(other.df / 2, self.d)
            + other.df / 2 * (other._log_det_twice_scale() - self._log_det_twice_scale())
            + self.df / 2 * (trace_of_product(other.inverse_scale, self.scale) - self.d)
        )

    def sample(self, rng: Generator, size: int) -> Array:
        return gram(float_root(self.scale) @ self.bartlett(rng, size))

    def bartlett(self, rng: Generator, size: int) -> Array:
        """Lower triangular roots of draws at the identity scale. No pivot underflows, so each has an inverse."""
        roots = np.tril(rng.standard_normal((size, self.d, self.d)), -1)
        for i in range(self.d):
            roots[:, i, i] = np.sqrt(np.maximum(rng.chisquare(to_float(self.df - i), size), np.finfo(float).tiny))
        return roots

    def log_base(self, x: Array) -> Number:
        return fn.number(0)

    def statistics(self, x: Array) -> Array:
        return vector(fn.logdet(x), x)

    def eta(self) -> Array:
        return vector((self.df - (self.d + 1)) / 2, self.inverse_scale / -2)

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        first, matrix = parts(eta)
        return cls(df=2 * first + (len(matrix) + 1), inverse_scale=matrix * -2)

    def log_partition(self) -> Number:
        return self.log_normaliser()

    def mean_log_det(self) -> Number:
        return fn.multi_polygamma(0, self.df / 2, self.d) + self._log_det_twice_scale()

    def mean_stats(self) -> Array:
        return vector(self.mean_log_det(), self.expectation())

    def cov_stats(self) -> Array:
        matrix = block_diagonal(filled(fn.multi_polygamma(1, self.df / 2, self.d), 1, 1), self.cov())
        matrix[0, 1:] = matrix[1:, 0] = self.scale.ravel() * 2
        return matrix

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        mean_log_det, mean = parts(mean_stats)
        df = matching_df(mean_log_det, mean, "x")
        return cls(df=df, scale=mean / df)

    def _log_det_twice_scale(self) -> Number:
        return fn.log(2) * self.d + log_det(self, "scale", "inverse_scale")


def parts(entries: Array) -> tuple[Number, Array]:
    """A flat vector as its first entry and the symmetric part of the matrix that follows."""
    d = dimension_of(entries, numbers=1, vectors=0)
    return entries[0], symmetric(entries[1:].reshape(d, d))


def gram(roots: Array) -> Array:
    """root root' for each of a stack of float matrices, exactly symmetric."""
    with np.errstate(over="ignore"):
        return np.einsum("nik,njk->nij", roots, roots)


def matching_df(mean_log_det: Number, mean: Array, name: str) -> Number:
    """The df at which a Wishart matrix, called `name` in a refusal, has these two moments."""
    d = len(mean)
    if not PositiveDefinite(d).contains(mean):
        raise InputError(f"E[{name}] must be positive definite")
    gap = fn.logdet(mean) - mean_log_det
    positive(gap, f"E[log det {name}] must be less than log det E[{name}], by Jensen's inequality")

    # In the excess of df over d - 1, which keeps its digits where df is close to that bound.
    def shortfall(excess: Number) -> Number:
        return fn.log(gap / (d * fn.log((excess + (d - 1)) / 2) - sum(fn.digamma((excess + i) / 2) for i in range(d))))

    guess = d * (d + 1) / (2 * gap) if fn.middle(gap) < d else 2 / gap
    return positive_root(shortfall, guess, extra_bits=max(0, fn.magnitude(guess))) + (d - 1)
