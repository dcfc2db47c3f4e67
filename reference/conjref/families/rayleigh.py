from typing import Any, Self

from numpy.random import Generator

from conjref.arithmetic import Array, Number, fn, to_float
from conjref.families._moments import by_order
from conjref.families.burr import Burr
from conjref.families.exponential import Exponential
from conjref.model import NON_NEGATIVE, POSITIVE, CumulantFamily, Domain, parameter, quantity, vector
from conjref.model.formula_helpers import entries, matrix, positive
from conjref.tails import Tails, Univariate


class Rayleigh(Univariate, CumulantFamily):
    """The length of two independent centred normals whose standard deviation is `scale`."""

    formulas = {"density": "(x / scale^2) exp(-x^2 / (2 scale^2))", "h": "x", "T": "x^2", "eta": "-1 / (2 scale^2)"}

    scale = parameter(POSITIVE)

    def square(self) -> Exponential:
        """The distribution of x^2."""
        return Exponential(scale=2 * self.scale**2)

    def support(self) -> Domain:
        return NON_NEGATIVE

    def log_kernel(self, x: Number) -> Number:
        z = x / self.scale
        return fn.log(x) - z * z / 2

    def log_normaliser(self) -> Number:
        return 2 * fn.log(self.scale)

    def expectation(self) -> Number:
        return self.scale * fn.sqrt(fn.pi() / 2)

    def var(self) -> Number:
        return (2 - fn.pi() / 2) * self.scale**2

    def moments(self) -> list[Number]:
        return by_order(lambda k: fn.exp(fn.loggamma(1 + fn.number(k) / 2)))

    def mode(self) -> Number:
        return self.scale

    def entropy(self) -> Number:
        return 1 + fn.log(self.scale) - (fn.log(2) + fn.digamma(1)) / 2

    def kl(self, other: Self) -> Number:
        return self.square().kl(other.square())

    def ratio_to(self, other: Self) -> Burr:
        return Burr(power=fn.number(2), shape=fn.number(1), scale=self.scale / other.scale)

    def tails(self, x: Number) -> Tails:
        return self.square().tails(x * x)

    def inverse_cdf(self, q: Number) -> Number:
        return fn.sqrt(self.square().inverse_cdf(q))

    def sample(self, rng: Generator, size: int) -> Array:
        return rng.rayleigh(to_float(self.scale), size)

    @quantity()
    def fisher_information(self) -> Array:
        """In scale."""
        return matrix([4 / self.scale**2])

    def log_base(self, x: Number) -> Number:
        return fn.log(x)

    def statistics(self, x: Number) -> Array:
        return vector(x * x)

    def eta(self) -> Array:
        return self.square().eta()

    @classmethod
    def from_eta(cls, eta: Array, **fixed: Any) -> Self:
        return cls.from_mean_stats(Exponential.from_eta(eta).mean_stats())

    def log_partition(self) -> Number:
        return self.log_normaliser()

    def cumulant(self, *index: int) -> Number:
        return self.square().cumulant(*index)

    @classmethod
    def from_mean_stats(cls, mean_stats: Array, **fixed: Any) -> Self:
        (square,) = entries(mean_stats, 1)
        return cls(scale=fn.sqrt(positive(square, "E[x^2] must be positive") / 2))
