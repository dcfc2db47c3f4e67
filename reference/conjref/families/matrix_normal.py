from typing import Self

import numpy as np
from numpy.random import Generator

from conjref.arithmetic import Array, Number, fn
from conjref.arithmetic.matrices import check_covariance_size, float_root, floats, log_det, trace_of_product
from conjref.model import INVERSE, Domain, Family, Matrix, PositiveDefinite, Vector, alias, parameter


class MatrixNormal(Family):
    """Matrices of p rows and d columns, whose covariance is a product of one between rows and one between columns."""

    formulas = {
        "density": "exp(-tr(column_precision (x - mean)' row_precision (x - mean)) / 2) "
        "/ sqrt((2 pi)^(p d) det(row_covariance)^d det(column_covariance)^p)"
    }

    mean = parameter(Matrix("p", Vector("d")))
    row_covariance = parameter(PositiveDefinite("p"))
    row_precision = alias(row_covariance, INVERSE)
    column_covariance = parameter(PositiveDefinite("d"))
    column_precision = alias(column_covariance, INVERSE)

    def support(self) -> Domain:
        rows, columns = self.mean.shape
        return Matrix(rows, Vector(columns))

    def log_kernel(self, x: Array) -> Number:
        return self._squared_distance(x) / -2

    def log_normaliser(self) -> Number:
        rows, columns = self.mean.shape
        of_rows = log_det(self, "row_covariance", "row_precision")
        of_columns = log_det(self, "column_covariance", "column_precision")
        return (fn.log_2pi() * self.mean.size + of_rows * columns + of_columns * rows) / 2

    def expectation(self) -> Array:
        return self.mean

    def var(self) -> Array:
        return np.outer(self.row_covariance.diagonal(), self.column_covariance.diagonal())

    def cov(self) -> Array:
        """Of the entries, row by row."""
        check_covariance_size(self.mean.size)
        return np.kron(self.row_covariance, self.column_covariance)

    def mode(self) -> Array:
        return self.mean

    def entropy(self) -> Number:
        return self.log_normaliser() + fn.number(self.mean.size) / 2

    def kl(self, other: Self) -> Number:
        of_rows = trace_of_product(other.row_precision, self.row_covariance)
        of_columns = trace_of_product(other.column_precision, self.column_covariance)
        squares = of_rows * of_columns + other._squared_distance(self.mean) - self.mean.size
        return squares / 2 + other.log_normaliser() - self.log_normaliser()

    def sample(self, rng: Generator, size: int) -> Array:
        noise = rng.standard_normal((size, *self.mean.shape))
        return floats(self.mean) + float_root(self.row_covariance) @ noise @ float_root(self.column_covariance).T

    def _squared_distance(self, x: Array) -> Number:
        z = x - self.mean
        return trace_of_product(self.column_precision, z.T @ self.row_precision @ z)
