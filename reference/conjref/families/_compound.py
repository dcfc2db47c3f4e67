"""What the priors for a normal's mean and spread share, from Normal-Gamma to matrix normal-inverse Wishart."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.random import Generator

from conjref.arithmetic import UNDEFINED, Array, Number, fn, map_numbers, numbers_in
from conjref.arithmetic.matrices import (
    block_diagonal,
    check_covariance_size,
    float_root,
    floats,
    log_det,
    quadratic,
    trace_of_product,
)
from conjref.caching import cached_property
from conjref.families.inverse_wishart import InverseWishart
from conjref.families.multivariate_t import t_covariance, t_mean
from conjref.families.wishart import Wishart, gram
from conjref.model import REAL, Domain, Family, Matrix, Product, Vector, vector

_LOCATION_NAMES = ("mean", "kappa", "inverse_kappa")


class NormalCompound(Family, abstract=True):
    """Points (m, s), where s ~ `Spread` and m is normal about `mean` with precision kappa (x) L.

    L, the precision of the noise, is s or its inverse. The formulas take m as a p by d matrix, with kappa p by p and
    L d by d; a number or a vector is such a matrix with p or d equal to 1. The spread's T is (log det s, L).
    """

    Spread: ClassVar[Any]
    power: ClassVar[int]  # L = s^power

    mean: Any
    kappa: Any

    def student(self) -> tuple[Number, Any]:
        """Averaged over s, normal noise of precision L is a t. This gives its df, and its squared scale or shape."""
        raise NotImplementedError

    @cached_property
    def spread(self) -> Any:
        """The distribution of s."""
        return self.Spread(**{name: value for name, value in self.given.items() if name not in _LOCATION_NAMES})

    @cached_property
    def sizes(self) -> tuple[int, int]:
        """p and d."""
        p = len(self.mean) if self.parameters["kappa"].shape else 1
        return p, np.size(self.mean) // p

    @cached_property
    def mean_matrix(self) -> Array:
        return vector(self.mean).reshape(self.sizes)

    @cached_property
    def kappa_matrix(self) -> Array:
        return square(self.kappa)

    @cached_property
    def inverse_kappa_matrix(self) -> Array:
        return self.given["inverse_kappa"] if "inverse_kappa" in self.given else fn.inverse(self.kappa_matrix)

    def log_det_kappa(self) -> Number:
        return log_det(self, "kappa_matrix", "inverse_kappa")

    def precision_moments(self) -> tuple[Number, Array]:
        """E[log det L] and E[L]."""
        moments, d = self.spread.mean_stats(), self.sizes[1]
        return moments[0] * self.power, moments[1:].reshape(d, d)

    def support(self) -> Domain:
        location: Domain
        match np.shape(self.mean):
            case (rows, columns):
                location = Matrix(rows, Vector(columns))
            case (length,):
                location = Vector(length)
            case _:
                location = REAL
        return Product((location, self.spread.support()))

    def log_normaliser(self) -> Number:
        p, d = self.sizes
        return self.spread.log_normaliser() + (fn.log_2pi() * p - self.log_det_kappa()) * d / 2

    def expectation(self) -> tuple[Any, Any]:
        return self._like_mean(t_mean(self.student()[0], self.mean_matrix)), self.spread.expectation()

    def var(self) -> tuple[Any, Any]:
        df, shape = self.student()
        squares = np.outer(self.inverse_kappa_matrix.diagonal(), square(shape).diagonal())
        return self._like_mean(t_covariance(df, squares, True)), self.spread.var()

    def cov(self) -> Array:
        df, shape = self.student()
        diagonal = np.eye(check_covariance_size(self.mean_matrix.size), dtype=bool)
        location = t_covariance(df, np.kron(self.inverse_kappa_matrix, square(shape)), diagonal)
        spread = self.spread.cov() if np.ndim(shape) else square(self.spread.var())
        # By symmetry m and s are uncorrelated, if m s has a mean: m grows as the root of a variance does.
        exists = fn.sign(df - (1 if self.power > 0 else 3)) > 0
        return block_diagonal(location, spread, elsewhere=0 if exists else UNDEFINED)

    def mode(self) -> tuple[Any, Any]:
        eta = self.spread.eta()
        eta[0] += fn.number(self.power * self.sizes[0]) / 2  # at m = mean, the normal leaves det(L)^(p/2)
        point = self.mean, self.Spread.from_eta(eta).mode()
        corner = numbers_in(point[1])[0]
        if corner is UNDEFINED or corner == 0:  # where L is singular, the density is flat along m
            return map_numbers(lambda _: UNDEFINED, point)
        return point

    def entropy(self) -> Number:
        p, d = self.sizes
        conditional = ((1 + fn.log_2pi()) * p - self.log_det_kappa()) * d - self.precision_moments()[0] * p
        return self.spread.entropy() + conditional / 2

    def kl(self, other: Self) -> Number:
        p, d = self.sizes
        shift = self.mean_matrix - other.mean_matrix
        widths = trace_of_product(other.kappa_matrix, self.inverse_kappa_matrix) - p
        widths += self.log_det_kappa() - other.log_det_kappa()
        distance = trace_of_product(self.precision_moments()[1], shift.T @ other.kappa_matrix @ shift)
        return self.spread.kl(other.spread) + (widths * d + distance) / 2

    def sample(self, rng: Generator, size: int) -> tuple[Array, Array]:
        spreads, roots = self._sample_spread(rng, size)
        noise = float_root(self.inverse_kappa_matrix) @ rng.standard_normal((size, *self.sizes))
        with np.errstate(over="ignore"):
            means = floats(self.mean_matrix) + noise @ roots.transpose(0, 2, 1)
        return means.reshape(size, *np.shape(self.mean)), spreads

    def _sample_spread(self, rng: Generator, size: int) -> tuple[Array, Array]:
        """Draws of s, and for each a root of L^-1."""
        if isinstance(self.spread, InverseWishart):
            roots = self.spread.roots(self.spread.inverted.bartlett(rng, size))
            return gram(roots), roots
        if isinstance(self.spread, Wishart):
            factors = float_root(self.spread.scale) @ self.spread.bartlett(rng, size)
            return gram(factors), np.linalg.inv(factors.transpose(0, 2, 1))
        draws = self.spread.sample(rng, size)
        with np.errstate(divide="ignore"):
            return draws, (draws ** (-self.power / 2)).reshape(size, 1, 1)

    def forecast(self, regressors: Any = 1) -> tuple[Number, Any, Any]:
        """A new x ~ N(m' regressors, L^-1) is a t. This gives its df, its location, and its squared scale or shape."""
        df, shape = self.student()
        row = vector(regressors)
        loc = row @ self.mean_matrix
        return df, loc if np.ndim(shape) else loc[0], shape * (1 + quadratic(self.inverse_kappa_matrix, row))

    def expected_log_normal(self, x: Any, regressors: Any = 1) -> Number:
        """E[log N(x | m' regressors, L^-1)]."""
        row = vector(regressors)
        log_precision, precision = self.precision_moments()
        constant = (fn.log_2pi() + quadratic(self.inverse_kappa_matrix, row)) * self.sizes[1]
        return (log_precision - constant - quadratic(precision, vector(x) - row @ self.mean_matrix)) / 2

    def _like_mean(self, matrix: Array) -> Any:
        return matrix.reshape(np.shape(self.mean))[()]


def square(value: Any) -> Array:
    """A square matrix as it is, and a number as a 1 by 1 matrix."""
    return value if isinstance(value, np.ndarray) else np.full((1, 1), value, dtype=object)
