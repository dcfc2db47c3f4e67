from typing import Self

import numpy as np
from numpy.random import Generator

from conjref.arithmetic import UNDEFINED, Array, Number, fn, to_float
from conjref.arithmetic.matrices import filled, float_root, floats, quadratic
from conjref.caching import cached_property
from conjref.families.multivariate_normal import regressed
from conjref.model import POSITIVE, Domain, Family, PositiveDefinite, Vector, parameter
from conjref.model.formula_helpers import exceeds, heavy_variance


class MultivariateT(Family):
    """A normal vector whose covariance is uncertain."""

    formulas = {
        "density": "Gamma((df + d)/2) / Gamma(df/2) det(df pi shape_matrix)^(-1/2) "
        "(1 + (x - loc)' shape_matrix^-1 (x - loc) / df)^(-(df + d)/2)"
    }

    df = parameter(POSITIVE)
    loc = parameter(Vector("d"))
    shape_matrix = parameter(PositiveDefinite("d"))

    def support(self) -> Domain:
        return Vector(len(self.loc))

    def log_kernel(self, x: Array) -> Number:
        return fn.log1p(quadratic(self._inverse, x - self.loc) / self.df) * (self.df + len(x)) / -2

    def log_normaliser(self) -> Number:
        d = len(self.loc)
        volume = (fn.log(self.df * fn.pi()) * d + fn.logdet(self.shape_matrix)) / 2
        return fn.loggamma(self.df / 2) - fn.loggamma((self.df + d) / 2) + volume

    def expectation(self) -> Array:
        return t_mean(self.df, self.loc)

    def var(self) -> Array:
        return self.cov().diagonal()

    def cov(self) -> Array:
        return t_covariance(self.df, self.shape_matrix, np.eye(len(self.loc), dtype=bool))

    def mode(self) -> Array:
        return self.loc

    def entropy(self) -> Number:
        power = (self.df + len(self.loc)) / 2
        return self.log_normaliser() + power * (fn.digamma(power) - fn.digamma(self.df / 2))

    def conditional(self, indices: Array, values: Array) -> Self:
        loc, shape, distance = regressed(self.loc, self.shape_matrix, indices, values)
        df = self.df + len(indices)
        return type(self)(df=df, loc=loc, shape_matrix=shape * ((self.df + distance) / df))

    def sample(self, rng: Generator, size: int) -> Array:
        normal = rng.standard_normal((size, len(self.loc))) @ float_root(self.shape_matrix).T
        df = to_float(self.df)
        with np.errstate(divide="ignore", over="ignore"):
            return floats(self.loc) + normal / np.sqrt(rng.chisquare(df, (size, 1)) / df)

    @cached_property
    def _inverse(self) -> Array:
        return fn.inverse(self.shape_matrix)


def t_mean(df: Number, loc: Array) -> Array:
    """The means of entries that are each a Student t."""
    return loc if exceeds(df, 1) else filled(UNDEFINED, *loc.shape)


def t_covariance(df: Number, shape: Array, squares: Array | bool) -> Array:
    """The covariances that go with entries of a shape matrix. Only `squares`, the variances, diverge one way."""
    if exceeds(df, 2):
        return shape * (df / (df - 2))
    return np.where(squares, heavy_variance(df), filled(UNDEFINED, *shape.shape))
