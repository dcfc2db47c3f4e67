from typing import Any, Self

import numpy as np
from numpy.random import Generator

from conjref.arithmetic import UNDEFINED, Array, Number, fn
from conjref.arithmetic.matrices import block_diagonal, check_covariance_size, dimension_of, filled
from conjref.caching import cached_property
from conjref.families.dirichlet import Dirichlet
from conjref.model import POSITIVE, CumulantFamily, Domain, Matrix, Simplex, Vector, parameter, vector

_TABLE = Matrix("r", Vector("k", POSITIVE))


class _UsuallySquare(Matrix):
    """Drawn square, since natural parameters are read back as a square, but read with any number of rows."""

    def read(self, value: Any, dims: dict[str, int]) -> Array:
        return _TABLE.read(value, dims)


class DirichletRows(CumulantFamily):
    """Matrices whose rows are independent Dirichlet vectors: a chain's transitions, or a table of probabilities."""

    formulas = {"density": "prod Dirichlet(x[i] | alpha[i])", "h": "1", "T": "log x", "eta": "alpha - 1"}

    alpha = parameter(_UsuallySquare("k", Vector("k", POSITIVE)))

    @cached_property
    def rows(self) -> list[Dirichlet]:
        return [Dirichlet(alpha=row) for row in self.alpha]

    def support(self) -> Domain:
        return Matrix(len(self.alpha), Simplex(self.alpha.shape[1]))

    def log_kernel(self, x: Array) -> Number:
        return sum(map(Dirichlet.log_kernel, self.rows, x))

    def log_normaliser(self) -> Number:
        return sum(row.log_normaliser() for row in self.rows)

    def expectation(self) -> Array:
        return np.array([row.expectation() for row in self.rows])

    def var(self) -> Array:
        return np.array([row.var() for row in self.rows])

    def cov(self) -> Array:
        check_covariance_size(self.alpha.size)
        return block_diagonal(*(row.cov() for row in self.rows))

    def mode(self) -> Array:
        modes = np.array([row.mode() for row in self.rows])
        return filled(UNDEFINED, *modes.shape) if any(entry is UNDEFINED for entry in modes.flat) else modes

    def entropy(self) -> Number:
        return sum(row.entropy() for row in self.rows)

    def kl(self, other: Self) -> Number:
        return sum(map(Dirichlet.kl, self.rows, other.rows))

    def sample(self, rng: Generator, size: int) -> Array:
        return np.stack([row.sample(rng, size) for row in self.rows], axis=1)

    def log_base(self, x: Array) -> Number:
        return fn.number(0)

    def statistics(self, x: Array) -> Array:
        return vector(*map(fn.log, x.flat))

    def eta(self) -> Array:
        return vector(self.alpha - 1)

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        return cls(alpha=_square(eta) + 1)

    def log_partition(self) -> Number:
        return self.log_normaliser()

    def cumulant(self, *index: int) -> Number:
        k = self.alpha.shape[1]
        if index[0] // k != index[-1] // k:
            return fn.number(0)
        return self.rows[index[0] // k].cumulant(*(i % k for i in index))

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        return cls(alpha=np.array([Dirichlet.from_mean_stats(row).alpha for row in _square(mean_stats)]))


class DirichletTable(DirichletRows, abstract=True):
    """The same family, for a pair whose cases have as many rows as they like."""

    id = DirichletRows.id
    alpha = parameter(_TABLE)


def _square(entries: Array) -> Array:
    return entries.reshape(dimension_of(entries, numbers=0, vectors=0), -1)
