from typing import Any, Self

import numpy as np
from numpy.random import Generator

from conjref.arithmetic import INF, UNDEFINED, Array, Number, fn
from conjref.arithmetic.matrices import check_covariance_size, float_root, outer_covariance, trace_of_product
from conjref.caching import cached_property
from conjref.families.wishart import Wishart, degrees_of_freedom, gram, matching_df, parts
from conjref.model import INVERSE, Domain, ExponentialFamily, PositiveDefinite, alias, parameter, vector


class InverseWishart(ExponentialFamily):
    """Covariance matrices."""

    formulas = {
        "density": "det(scale / 2)^(df/2) det(x)^(-(df + d + 1)/2) exp(-tr(scale x^-1) / 2) / Gamma_d(df/2)",
        "h": "1",
        "T": "(log det x, x^-1)",
        "eta": "(-(df + d + 1)/2, -scale / 2)",
    }

    df = parameter(degrees_of_freedom)
    scale = parameter(PositiveDefinite("d"))
    inverse_scale = alias(scale, INVERSE)

    @cached_property
    def inverted(self) -> Wishart:
        """The distribution of x^-1."""
        if "scale" in self.given:
            return Wishart(df=self.df, inverse_scale=self.scale)
        return Wishart(df=self.df, scale=self.inverse_scale)

    @property
    def d(self) -> int:
        return self.inverted.d

    def support(self) -> Domain:
        return PositiveDefinite(self.d)

    def log_kernel(self, x: Array) -> Number:
        return (fn.logdet(x) * (self.df + (len(x) + 1)) + trace_of_product(self.scale, fn.inverse(x))) / -2

    def log_normaliser(self) -> Number:
        return self.inverted.log_normaliser()

    def expectation(self) -> Array:
        excess = self.df - (self.d + 1)
        return self.scale / excess if fn.sign(excess) > 0 else np.where(np.eye(self.d), INF, UNDEFINED)

    def var(self) -> Array:
        squares, diagonal = self.scale * self.scale, self.scale.diagonal()
        return self._second_moments(squares, squares + np.outer(diagonal, diagonal), np.full(squares.shape, True))

    def cov(self) -> Array:
        check_covariance_size(self.scale.size)
        # Far out, x is a large multiple of some v v', so x_ij x_kl has one sign only where the indices pair off.
        identity = np.eye(self.d, dtype=int)
        paired = np.outer(identity, identity) + outer_covariance(identity) > 0
        return self._second_moments(np.outer(self.scale, self.scale), outer_covariance(self.scale), paired)

    def _second_moments(self, straight: Array, crossed: Array, one_signed: Array) -> Array:
        excess = self.df - (self.d + 1)
        if fn.sign(excess - 2) > 0:
            return (straight * 2 + crossed * excess) / ((excess + 1) * excess * excess * (excess - 2))
        return np.where(one_signed & (fn.sign(excess) > 0), INF, UNDEFINED)

    def mode(self) -> Array:
        return self.scale / (self.df + (self.d + 1))

    def entropy(self) -> Number:
        return self.log_normaliser() + (self.df * self.d - (self.df + (self.d + 1)) * self.inverted.mean_log_det()) / 2

    def kl(self, other: Self) -> Number:
        return self.inverted.kl(other.inverted)

    def sample(self, rng: Generator, size: int) -> Array:
        return gram(self.roots(self.inverted.bartlett(rng, size)))

    def roots(self, bartlett: Array) -> Array:
        """Roots of the inverses of the draws of `inverted` that have these Bartlett factors."""
        return np.linalg.inv(float_root(self.inverted.scale).T) @ np.linalg.inv(bartlett.transpose(0, 2, 1))

    def log_base(self, x: Array) -> Number:
        return fn.number(0)

    def statistics(self, x: Array) -> Array:
        return vector(fn.logdet(x), fn.inverse(x))

    def eta(self) -> Array:
        return vector((self.df + (self.d + 1)) / -2, self.scale / -2)

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        first, matrix = parts(eta)
        return cls(df=-2 * first - (len(matrix) + 1), scale=matrix * -2)

    def log_partition(self) -> Number:
        return self.log_normaliser()

    def mean_stats(self) -> Array:
        return vector(-self.inverted.mean_log_det(), self.inverted.expectation())

    def cov_stats(self) -> Array:
        matrix = self.inverted.cov_stats()
        matrix[0, 1:] = matrix[1:, 0] = -matrix[0, 1:]
        return matrix

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        mean_log_det, mean_inverse = parts(mean_stats)
        df = matching_df(-mean_log_det, mean_inverse, "x^-1")
        return cls(df=df, inverse_scale=mean_inverse / df)
