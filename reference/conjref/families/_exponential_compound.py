"""The compound normal priors as exponential families."""

from math import factorial
from typing import Any, Self

import numpy as np

from conjref.arithmetic import Array, Number, fn
from conjref.arithmetic.matrices import block_diagonal, dimension_of, outer_covariance, symmetric
from conjref.errors import InputError
from conjref.families._compound import NormalCompound
from conjref.families.student_t import StudentT
from conjref.model import CumulantFamily, ExponentialFamily, PositiveDefinite, quantity, vector
from conjref.model.formula_helpers import entries
from conjref.model.parameters import naming
from conjref.numerics.derivatives import log_derivative


class ExponentialCompound(NormalCompound, ExponentialFamily, abstract=True):
    """T = (log det s, L, m L, m L m'), where m is a number or a vector, so that T's length gives its size."""

    def log_base(self, x: tuple[Any, Any]) -> Number:
        return fn.log_2pi() * self.mean_matrix.size / -2

    def statistics(self, x: tuple[Any, Any]) -> Array:
        spread, m = self.spread.statistics(x[1]), vector(x[0]).reshape(self.sizes)
        product = m @ spread[1:].reshape(self.sizes[1], -1)
        return vector(spread, product, product @ m.T)

    def eta(self) -> Array:
        product = self.kappa_matrix @ self.mean_matrix
        tilt = vector(fn.number(self.power * self.sizes[0]), -self.mean_matrix.T @ product) / 2
        return vector(self.spread.eta() + tilt, product, self.kappa_matrix / -2)

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        first, matrix, product, last = cls._parts(eta)
        kappa = symmetric(last) * -2
        if not PositiveDefinite(len(kappa)).contains(kappa):
            raise InputError("the last part of eta, -kappa / 2, must be negative (definite, if it is a matrix)")
        mean = fn.inverse(kappa) @ product
        spread = vector(first - fn.number(cls.power * len(kappa)) / 2, matrix + mean.T @ product / 2)
        with naming(f"in the {cls.Spread.id} that is left once the mean is integrated out"):
            return cls._assemble(mean, kappa, cls.Spread.from_eta(spread))

    def log_partition(self) -> Number:
        return self.spread.log_partition() - self.log_det_kappa() * self.sizes[1] / 2

    def mean_stats(self) -> Array:
        spread, d = self.spread.mean_stats(), self.sizes[1]
        return self._shift(vector(spread, self.mean_matrix * 0, self.inverse_kappa_matrix * d))

    def cov_stats(self) -> Array:
        # With z = m - mean, the spread's T, z L and z L z' are uncorrelated, and the last is a Wishart matrix.
        centred = block_diagonal(
            self.spread.cov_stats(),
            np.kron(self.inverse_kappa_matrix, self.precision_moments()[1]),
            outer_covariance(self.inverse_kappa_matrix) * self.sizes[1],
        )
        return np.apply_along_axis(self._shift, 1, np.apply_along_axis(self._shift, 0, centred))

    def _shift(self, centred: Array) -> Array:
        """T from what it would be with m - mean in place of m, in which it is linear."""
        first, precision, product, last = self._parts(centred)
        shifted = self.mean_matrix @ precision + product
        return vector(first, precision, shifted, last + shifted @ self.mean_matrix.T + self.mean_matrix @ product.T)

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        first, precision, product, last = cls._parts(mean_stats)
        spread = cls.Spread.from_mean_stats(vector(first, precision))
        mean = product @ fn.inverse(symmetric(precision))
        width = symmetric(last - mean @ product.T) / len(precision)
        if not PositiveDefinite(len(width)).contains(width):
            raise InputError("with L the precision, E[m L m'] must exceed E[m L] E[L]^-1 E[m L]', by Cauchy-Schwarz")
        return cls._assemble(mean, symmetric(fn.inverse(width)), spread)

    @classmethod
    def _parts(cls, values: Array) -> tuple[Number, Array, Array, Array]:
        size = dimension_of(values if cls._is_array("mean") else entries(values, 4), numbers=2, vectors=1)
        p, d = (size, 1) if cls._is_array("kappa") else (1, size)
        first, precision, product, last = np.split(values, np.cumsum([1, d * d, p * d]))
        return first[0], precision.reshape(d, d), product.reshape(p, d), last.reshape(p, p)

    @classmethod
    def _assemble(cls, mean: Array, kappa: Array, spread: Any) -> Self:
        return cls(
            mean=mean.ravel() if cls._is_array("mean") else mean.item(),
            kappa=kappa if cls._is_array("kappa") else kappa.item(),
            **spread.given,
        )

    @classmethod
    def _is_array(cls, name: str) -> bool:
        return bool(cls.parameters[name].shape)


class ScalarCompound(ExponentialCompound, CumulantFamily, abstract=True):
    """m and s are numbers, and L is Gamma."""

    def precision_gamma(self) -> tuple[Number, Number]:
        """The shape and rate of L."""
        raise NotImplementedError

    def student(self) -> tuple[Number, Number]:
        shape, rate = self.precision_gamma()
        return 2 * shape, rate / shape

    @quantity(returns=StudentT)
    def marginal_mean(self) -> StudentT:
        df, scale2 = self.student()
        return StudentT(df=df, loc=self.mean, scale=fn.sqrt(scale2 / self.kappa))

    def cumulant(self, *index: int) -> Number:
        # A = log Gamma(shape) - shape log(rate) - log(kappa) / 2, with shape linear in eta_0 and kappa = -2 eta_3.
        shape, rate = self.precision_gamma()
        logs = index.count(0)
        if logs == len(index):
            return (fn.polygamma(logs - 1, shape) - (fn.log(rate) if logs == 1 else 0)) * self.power**logs
        if logs > 1:
            return fn.number(0)
        slope = -log_derivative(index[logs:], rate, self._rate_derivative)
        if logs:
            return slope * self.power
        order = len(index)
        return slope * shape + (factorial(order - 1) * (2 / self.kappa) ** order / 2 if index[0] == 3 else 0)

    def _rate_derivative(self, index: tuple[int, ...]) -> Number:
        """Of rate = -eta_1 - eta_2^2 / (2 kappa)."""
        twos, threes = index.count(2), index.count(3)
        if 1 in index or twos > 2:
            return fn.number(-1 if index == (1,) else 0)
        by_eta_2 = (self.kappa * self.mean * self.mean / 2, self.mean, 1 / self.kappa)[twos]
        return -by_eta_2 * factorial(threes) * (2 / self.kappa) ** threes
